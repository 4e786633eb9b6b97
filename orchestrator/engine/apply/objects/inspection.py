"""Compares objects in the cloud with their rows, and records how they differ as drift."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from orchestrator.cloud.client import LAG
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.observations import after_comparison
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.base import CloudType
from orchestrator.resources.drift import find_drift, is_listed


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


def listed_rows(rows: Iterable[ResourceRecord]) -> Iterator[ResourceRecord]:
    """Yield the rows that take no request each to read, so that a large group can afford it."""
    return (it for it in rows if is_listed(it.type))


async def record_scan(op: Operation, stack: StackRecord) -> None:
    """Run a drift scan inside an operation: of the root for a check, or of a group's members."""
    group, rows = op.graph.owner(stack), op.graph.below(stack)
    for kind, alike in inspectable(op.graph, listed_rows(rows) if group else rows):
        attempt = partial(_compare, op, kind, alike)
        if group:
            await op.caller.retry(group, attempt)
            continue
        with suppress(Exception):  # the check goes on to read each object, and reports the error
            await attempt()


async def record_drift(op: Operation) -> None:
    """Read every object and record its drift, for an update with `converge`.

    It skips rows that this command has already changed under another worker.
    """

    async def of_type(kind: CloudType, rows: list[ResourceRecord]) -> bool:
        try:
            await op.caller.retry(rows[0], partial(_compare, op, kind, rows))
        except Exception as error:
            op.refuse(rows[0], op.command.action, op.failures.explain(rows[0], error))
            return False
        return True

    rows = (it for it in op.graph.resources.values() if not op.owns(it))
    await all_succeed([op.loop.spawn(of_type(*each)) for each in inspectable(op.graph, rows)])


async def _compare(op: Operation, kind: CloudType, rows: Sequence[ResourceRecord]) -> None:
    """Read the objects, and record how they differ from their rows.

    A read may predate Hearth's own last change, so a difference soon after one is read again.
    """
    reading = partial(find_drift, kind, [op.caller.target(row) for row in rows])
    asked_at = op.now()
    found = (await op.caller.submit(rows[0], reading)).differences
    changes = [it.finished_at for it in rows if it.finished_at and found.get(it.id)]
    if changes and asked_at < (certain_from := max(changes) + LAG):
        await op.loop.sleep_until(certain_from)
        found = (await op.caller.submit(rows[0], reading)).differences
    for row in (it for it in rows if it.id in found):
        op.journal.set_observed(row, after_comparison(op.graph, row, found[row.id], op.now()))
