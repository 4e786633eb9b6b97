"""What `converge` asks of the cloud first: each object, as it is now, against its row.

A drift scan takes one listing for a type. This also reads every object, watched or not.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

from orchestrator.cloud.errors import brief, printable
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.engine.state.secrets import quotable
from orchestrator.language.values import reveal, scrub
from orchestrator.resources.base import CloudType, Phase, Target
from orchestrator.resources.differences import MISSING, Audit, Difference, broken

from .operation import Operation


def inspectable(graph: Graph) -> Iterator[tuple[CloudType, list[ResourceRecord]]]:
    """The rows of each type and region. One that failed is read again by any update."""
    alike: dict[tuple[str, CloudType], list[ResourceRecord]] = defaultdict(list)
    for row in graph.resources.values():
        is_settled = row.is_standing and not (row.is_busy or row.released or row.external)
        if isinstance(kind := row.type, CloudType) and is_settled:
            alike[graph.region(row), kind].append(row)
    return ((kind, rows) for (_, kind), rows in alike.items())


def inspect(kind: CloudType, audit: Audit, target: Target) -> list[Difference]:
    """A property is listed only if setting it again would lose nothing."""
    if (seen := kind.observe(target)) is None:
        return [MISSING]
    found = list(audit.get(target.id) or ())
    if seen.phase is Phase.FAILED:
        return found or [broken(seen.detail)]
    if seen.phase is Phase.BUSY:
        return found
    desired, attributes = target.properties, {**target.attributes, **reveal(seen.attributes or {})}
    unmet = set(kind.unmet(replace(target, attributes=attributes))) - {it.what for it in found}
    unmet -= kind.forcing(desired, desired, unmet) | kind.erasing(desired)
    unmet -= {name for name, it in kind.properties.items() if getattr(it, "only_grows", False)}
    return found + [
        Difference(it, "as in the template", "other", "changed") for it in sorted(unmet)
    ]


def describe_drift(
    graph: Graph, row: ResourceRecord, differences: Sequence[Difference], now: datetime
) -> dict[str, Any] | None:
    """As a row stores it, with no secret."""
    if not differences:
        return None
    secrets = quotable(graph, row)

    def safe(text: str) -> str:
        return printable(brief(scrub(text, secrets)))

    return {
        "summary": " and ".join(dict.fromkeys(it.word for it in differences)).capitalize(),
        "since": row.drift["since"] if row.drift else now.isoformat(),
        "differences": [
            {"what": it.what, "expected": safe(it.expected), "actual": safe(it.actual)}
            for it in differences
        ],
        "is_fatal": any(it.is_fatal for it in differences),
    }


async def record_drift(op: Operation) -> None:
    """What this command has changed already, before a change of worker, is left out."""

    async def of_type(kind: CloudType, rows: list[ResourceRecord]) -> bool:
        def listing(_: Target) -> Audit:
            return kind.audit(targets)

        targets = [op.target(row) for row in rows]
        try:
            audit = await op.retry(rows[0], partial(op.call, rows[0], listing))
        except Exception as error:
            op.refuse(rows[0], op.command.action, op.explain(rows[0], error))
            return False
        reads = [op.loop.spawn(of_row(kind, row, audit)) for row in rows if not op.owns(row)]
        return await all_succeed(reads)

    async def of_row(kind: CloudType, row: ResourceRecord, audit: Audit) -> bool:
        try:
            found = await op.retry(row, partial(op.call, row, partial(inspect, kind, audit)))
        except Exception as error:
            op.refuse(row, op.command.action, op.explain(row, error))
            return False
        if (drift := describe_drift(op.graph, row, found, op.now())) != row.drift:
            op.journal.set_drift(row, drift)
        return True

    await all_succeed([op.loop.spawn(of_type(*each)) for each in inspectable(op.graph)])
