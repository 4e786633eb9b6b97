"""Compares objects in the cloud with their rows, and records how they differ as drift."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from orchestrator.cloud.errors import CloudError
from orchestrator.engine.apply.operations.failures import Failure
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.observations import after_comparison
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.values import reveal
from orchestrator.resources.base import CloudType, Phase, Target
from orchestrator.resources.contract.protocols import ComparesProperties, DetectsDrift
from orchestrator.resources.differences import MISSING, Difference, Drift, broken


def inspectable(
    graph: Graph, rows: Iterable[ResourceRecord]
) -> Iterator[tuple[CloudType, list[ResourceRecord]]]:
    """Yield the rows that have an object to compare, grouped by type and region."""
    alike: dict[tuple[str, CloudType], list[ResourceRecord]] = defaultdict(list)
    for row in rows:
        is_settled = row.exists and not (row.is_busy or row.may_be_released or row.external)
        if isinstance(kind := row.type, CloudType) and is_settled:
            alike[graph.region(row), kind].append(row)
    return ((kind, rows) for (_, kind), rows in alike.items())


def listed_drift(kind: CloudType, targets: Sequence[Target]) -> Drift:
    return kind.detect_drift(targets) if isinstance(kind, DetectsDrift) else {}


def compare_with_listing(kind: CloudType, targets: Sequence[Target]) -> dict[str, list[Difference]]:
    """Return each object's differences, by row id. Objects that are changing are left out."""
    audit, found = listed_drift(kind, targets), {}
    for target in targets:
        if target.id in audit:
            if (differences := audit[target.id]) is not None:
                found[target.row_id] = [it for it in differences if it.what not in target.changed]
        # A listing may skip objects, so confirm a new absence by reading the object itself.
        elif MISSING.what in target.drifted or kind.observe(target) is None:
            found[target.row_id] = [MISSING]
    return found


def inspect(kind: CloudType, audit: Drift, target: Target) -> list[Difference]:
    """Read one object and list its drift. A property counts only if resetting it loses nothing."""
    if (seen := kind.observe(target)) is None:
        return [MISSING]
    found = list(audit.get(target.id) or ())
    if seen.phase is Phase.FAILED:
        return found or [broken(seen.detail)]
    if seen.phase is Phase.BUSY or not isinstance(kind, ComparesProperties):
        return found
    desired, attributes = target.properties, {**target.attributes, **reveal(seen.attributes or {})}
    unmet = set(kind.differing_properties(replace(target, attributes=attributes))) - {
        it.what for it in found
    }
    unmet -= kind.requires_replace(desired, desired, unmet) | kind.erases_data(desired)
    unmet -= {name for name, it in kind.properties.items() if getattr(it, "only_grows", False)}
    return found + [
        Difference(it, "as in the template", "other", "changed") for it in sorted(unmet)
    ]


def _note(op: Operation, row: ResourceRecord, differences: Sequence[Difference]) -> None:
    op.journal.set_observed(row, after_comparison(op.graph, row, differences, op.now()))


async def record_listed_drift(op: Operation, stack: StackRecord) -> None:
    """Run a drift scan of a stack inside an operation, with one listing for each type."""
    for kind, alike in inspectable(
        op.graph, (it for it in op.graph.below(stack) if it.is_monitored)
    ):
        listing = partial(compare_with_listing, kind, [op.caller.target(row) for row in alike])
        attempt = partial(op.caller.submit, alike[0], listing)
        if group := op.graph.owner(stack):
            found = await op.caller.retry(group, attempt)
        else:
            try:
                found = await attempt()
            except (CloudError, Failure):  # the check goes on to read each object, and reports that
                continue
        for row in alike:
            if row.id in found:
                _note(op, row, found[row.id])


async def record_drift(op: Operation) -> None:
    """Read every object and record its drift, for an update with `converge`.

    This includes types that no scan covers. It skips rows that this command has already changed
    under another worker.
    """

    async def of_type(kind: CloudType, rows: list[ResourceRecord]) -> bool:
        def listing(_: Target) -> Drift:
            return listed_drift(kind, targets)

        targets = [op.caller.target(row) for row in rows]
        try:
            audit = await op.caller.retry(rows[0], partial(op.caller.call, rows[0], listing))
        except Exception as error:
            op.refuse(rows[0], op.command.action, op.failures.explain(rows[0], error))
            return False
        reads = [op.loop.spawn(of_row(kind, row, audit)) for row in rows if not op.owns(row)]
        return await all_succeed(reads)

    async def of_row(kind: CloudType, row: ResourceRecord, audit: Drift) -> bool:
        try:
            found = await op.caller.retry(
                row, partial(op.caller.call, row, partial(inspect, kind, audit))
            )
        except Exception as error:
            op.refuse(row, op.command.action, op.failures.explain(row, error))
            return False
        _note(op, row, found)
        return True

    types = inspectable(op.graph, op.graph.resources.values())
    await all_succeed([op.loop.spawn(of_type(*each)) for each in types])
