"""Derives a root stack's conditions from what is desired, observed and last done in its tree."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from orchestrator.datatypes.conditions import OUTCOMES, Code, Condition, compare, in_force
from orchestrator.datatypes.groups import APPROVAL
from orchestrator.datatypes.observed import CloudStatus
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, Role, State
from orchestrator.engine.groups.members import count_serving, desired_size
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.nesting import NestedType

AT_MAXIMUM_LASTS = timedelta(hours=1)
_NEVER = datetime.min.replace(tzinfo=UTC)


class _Fault(NamedTuple):
    sentence: str
    resource: str = ""


def update_conditions(graph: Graph, journal: Journal, now: datetime) -> None:
    """Derive the conditions again if they may have changed. One that lasts keeps its `since`."""
    if not journal.pending.conditions_are_stale:
        return
    journal.pending.conditions_are_stale, root = False, graph.root
    before = {it.code: it for it in in_force(root.conditions, now)}
    groups, after = _groups(graph), []
    findings = {} if root.deleted_at else _findings(graph, groups, before)
    capped = [it for it in groups if _capped_until(it) > now] if findings else []
    findings[Code.AT_MAXIMUM] = [_at_maximum(graph, it) for it in capped]
    assessed = [] if root.deleted_at else list(_assessed(graph, groups))
    for code, fault in assessed:
        findings[code] = [*findings[code], fault]
    for code in Code:
        if faults := findings.get(code):
            is_timed = code is Code.AT_MAXIMUM and len(faults) == len(capped)
            until = max(map(_capped_until, capped)) if is_timed else None
            since = before[code].since if code in before else now
            message = _first_of([it.sentence for it in faults])
            after.append(Condition(code, message, since, until, faults[0].resource))
    changes, unresolved = compare(
        list(before.values()),
        root.unresolved_conditions,
        after,
        undecided=_undecided(root),
        is_deleted=bool(root.deleted_at),
    )
    if (after, unresolved) != (root.conditions, root.unresolved_conditions):
        root.conditions, root.unresolved_conditions = after, unresolved
        journal.save(root)
    if changes:
        journal.pending.batch.condition_changes.append(changes)


def _undecided(root: StackRecord) -> Sequence[Code]:
    """Return the codes whose absence does not yet show that the stack has recovered."""
    if root.action == Action.DELETE:
        return list(Code)
    return OUTCOMES if root.state == State.IN_PROGRESS or root.health.get("in_progress") else ()


def _findings(
    graph: Graph, groups: Sequence[ResourceRecord], before: dict[Code, Condition]
) -> dict[Code, list[_Fault]]:
    """Return each thing that is wrong, by the code that it falls under."""
    root, about = graph.root, partial(_about, graph)
    is_healthy = root.health.keys().isdisjoint(["failed", "drifted"])
    unusual = [it for it in graph.resources.values() if _is_unusual(it)]
    rows = list(dict.fromkeys([*groups, *unusual]) if is_healthy else graph.resources.values())
    in_use = [it for it in rows if it.role == Role.CURRENT]
    is_rolled_back = (root.action, root.state) == (Action.ROLLBACK, State.COMPLETE)
    is_rolled_back &= not root.is_rollback_requested  # it is then as someone wanted it
    # A group is short of members while it grows, which is no news. It stays so while it heals.
    judged = (it for it in groups if Code.SHORT in before or not it.is_busy)
    paused = (it for it in unusual if it.paused_at)
    return {
        Code.FAILED: list(map(_Fault, _failed(graph, rows, unusual))),
        Code.SHORT: [about(it, what) for it in judged if (what := _shortage(graph, it))],
        Code.UNHEALTHY: [about(it, f"is {how}") for it in in_use if (how := _unhealthy_as(it))],
        Code.WAITING: [about(it, f"waits for {_awaited(it)}") for it in paused],
        Code.ROLLED_BACK: [_Fault(root.reason)] if is_rolled_back else [],
        Code.UNREACHABLE: [_Fault(root.scan_problem)] if root.scan_problem else [],
        Code.DRIFTED: [about(it, f"was found {it.drift.phrase}") for it in in_use if it.drift],
    }


def _about(graph: Graph, row: ResourceRecord, predicate: str) -> _Fault:
    return _Fault(f"{graph.path(row)} {predicate}", row.id)


def _assessed(graph: Graph, groups: Sequence[ResourceRecord]) -> Iterator[tuple[Code, _Fault]]:
    for group in groups:
        for finding in group.as_group.assessment.findings:
            yield finding.code, _Fault(f"{graph.path(group)}: {finding.message}", group.id)


def _awaited(row: ResourceRecord) -> str:
    if row.paused_at == APPROVAL:
        return "approval of its canary"
    return f"its {row.paused_at} hook to be cleared"


def _is_unusual(row: ResourceRecord) -> bool:
    """Whether it may cause a condition that its stack's health counts do not show."""
    is_whole = row.stage == Stage.CREATED and row.role == Role.CURRENT and not row.unapplied
    return row.tainted or bool(row.paused_at) or not is_whole


def _failed(
    graph: Graph, rows: Sequence[ResourceRecord], unusual: Sequence[ResourceRecord]
) -> list[str]:
    """Say what failed or was left unfinished, and which extra objects that left in the cloud."""
    if graph.root.state == State.IN_PROGRESS:
        return []
    at_rest = [it for it in unusual if not any(each.is_busy for each in graph.lineage(it))]
    causes = _failures(graph, rows) or list(_unfinished(graph, at_rest))
    extra = [
        f"{graph.path(it)} keeps an extra object in the cloud until an update succeeds"
        for it in at_rest
        if _is_extra(graph, it)
    ]
    return [f"{_first_of(causes)} {_first_of(extra)}"] if causes and extra else causes or extra


def _unfinished(graph: Graph, rows: Sequence[ResourceRecord]) -> Iterator[str]:
    """Yield what the stack still lacks, though a later check or resume has replaced its status."""
    root = graph.root
    lacking = [it for it in rows if it.role == Role.CURRENT and (it.is_unstarted or it.unapplied)]
    for row in lacking:
        what = f"has yet to apply {', '.join(row.unapplied)}" if row.unapplied else "does not exist"
        yield f"{graph.path(row)} {what}, until an update succeeds"
    if not lacking and root.revision != root.good_revision and root.action != Action.ROLLBACK:
        yield f"The last {'update' if root.good_revision else 'create'} did not finish"


def _is_extra(graph: Graph, row: ResourceRecord) -> bool:
    """Whether it was replaced, or shed by its group, and has yet to be deleted."""
    if row.role == Role.CURRENT or not row.exists or row.is_gone or row.is_kept_in_cloud:
        return False
    is_member = not graph.stacks[row.stack_id].has_template
    is_replaced = any(it is not row and it.exists for it in graph.named(row.stack_id, row.name))
    return (is_member or is_replaced) and any(it.is_in_cloud for it in graph.with_contents(row))


def _failures(graph: Graph, rows: Sequence[ResourceRecord]) -> list[str]:
    """Return the causes of the failures that stand, newest first."""
    root = graph.root
    failed = [it for it in rows if it.has_failed and not it.is_secondary_failure]
    is_latest = all(it.command <= root.command for it in failed)
    # What failed a check or a resume may have been repaired since. An update stays unfinished.
    is_resumed = root.action == Action.RESUME and "suspended" not in root.health
    may_be_repaired = root.action == Action.CHECK or is_resumed
    if root.state == State.FAILED and is_latest and (failed or not may_be_repaired):
        return [root.reason]
    failed = [it for it in failed if not (it.tainted and it.action == Action.CHECK)]  # only marked
    failed.sort(key=lambda it: (-it.command, it.finished_at))
    return [f"{graph.path(it)}: {it.reason}" for it in failed]


def _groups(graph: Graph) -> list[ResourceRecord]:
    owners = (graph.owner(it) for it in graph.stacks.values() if not it.has_template)
    groups = (it for it in owners if it and isinstance(it.type, NestedType) and it.type.is_group)
    return [it for it in groups if it.exists and it.role == Role.CURRENT]


def _shortage(graph: Graph, group: ResourceRecord) -> str:
    serving = count_serving(graph, graph.stacks[group.physical_id])
    size = desired_size(graph, group)
    return f"has {serving:,} of {size:,} members working" if serving < size else ""


def _unhealthy_as(row: ResourceRecord) -> str:
    if row.drift and row.drift.status is CloudStatus.ERROR:
        return "in error"
    return "marked unhealthy" if row.tainted else ""


def _capped_until(group: ResourceRecord) -> datetime:
    sizing = group.sizing
    if sizing and sizing.capped_at and sizing.size == sizing.max:
        return sizing.capped_at + AT_MAXIMUM_LASTS
    return _NEVER


def _at_maximum(graph: Graph, group: ResourceRecord) -> _Fault:
    assert group.sizing is not None
    return _about(graph, group, f"was asked to grow past its maximum of {group.sizing.max:,}")


def _first_of(sentences: Sequence[str]) -> str:
    first, others = sentences[0].rstrip("."), len(sentences) - 1
    return f"{first} (and {others:,} more)." if others else f"{first}."
