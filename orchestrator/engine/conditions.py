"""Derives a root stack's conditions from what is desired, observed and last done in its tree."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from orchestrator.datatypes.conditions import Code, Condition, in_force
from orchestrator.datatypes.groups import APPROVAL
from orchestrator.datatypes.observed import CloudStatus
from orchestrator.datatypes.status import Action, Role, State
from orchestrator.engine.groups.members import count_serving, desired_size
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.nesting import NestedType

AT_MAXIMUM_LASTS = timedelta(hours=1)
_NEVER = datetime.min.replace(tzinfo=UTC)


def update_conditions(graph: Graph, journal: Journal, now: datetime) -> None:
    """Derive the conditions again if they may have changed. One that lasts keeps its `since`."""
    if not journal.conditions_are_stale:
        return
    journal.conditions_are_stale, root = False, graph.root
    before = {it.code: it for it in in_force(root.conditions, now)}
    groups, after = _groups(graph), []
    findings = {} if root.deleted_at else _findings(graph, groups, before)
    capped = [it for it in groups if _capped_until(it) > now] if findings else []
    findings[Code.AT_MAXIMUM] = [_at_maximum(graph, it) for it in capped]
    assessed = [] if root.deleted_at else list(_assessed(graph, groups))
    for code, sentence in assessed:
        findings[code] = [*findings[code], sentence]
    for code in Code:
        if sentences := findings.get(code):
            is_timed = code is Code.AT_MAXIMUM and len(sentences) == len(capped)
            until = max(map(_capped_until, capped)) if is_timed else None
            since = before[code].since if code in before else now
            after.append(Condition(code, _first_of(sentences), since, until))
    if after != root.conditions:
        root.conditions = after
        journal.save(root)


def _findings(
    graph: Graph, groups: Sequence[ResourceRecord], before: dict[Code, Condition]
) -> dict[Code, list[str]]:
    """Return a sentence for each thing that is wrong, by the code that it falls under."""
    root, path = graph.root, graph.path
    is_healthy = root.health.keys().isdisjoint(["failed", "drifted"])
    rows = groups if is_healthy else list(graph.resources.values())
    in_use = [it for it in rows if it.role == Role.CURRENT]
    is_rolled_back = (root.action, root.state) == (Action.ROLLBACK, State.COMPLETE)
    # A group is short of members while it grows, which is no news. It stays so while it heals.
    judged = (it for it in groups if Code.SHORT in before or not it.is_busy)
    paused = (it for it in graph.resources.values() if it.paused_at)
    return {
        Code.FAILED: _failures(graph, rows),
        Code.SHORT: [sentence for it in judged for sentence in _shortage(graph, it)],
        Code.UNHEALTHY: [f"{path(it)} is {how}" for it in in_use if (how := _unhealthy_as(it))],
        Code.WAITING: [f"{path(it)} waits for {_awaited(it)}" for it in paused],
        Code.ROLLED_BACK: [root.reason] if is_rolled_back else [],
        Code.UNREACHABLE: [root.scan_problem] if root.scan_problem else [],
        Code.DRIFTED: [
            f"{path(it)} was found {it.drift.summary.lower()}" for it in in_use if it.drift
        ],
    }


def _assessed(graph: Graph, groups: Sequence[ResourceRecord]) -> Iterator[tuple[Code, str]]:
    for group in groups:
        for finding in group.as_group.assessment.findings:
            yield finding.code, f"{graph.path(group)}: {finding.message}"


def _awaited(row: ResourceRecord) -> str:
    if row.paused_at == APPROVAL:
        return "approval of its canary"
    return f"its {row.paused_at} hook to be cleared"


def _failures(graph: Graph, rows: Sequence[ResourceRecord]) -> list[str]:
    """Return the causes of the failures that stand, newest first."""
    root = graph.root
    if root.state == State.IN_PROGRESS:
        return []
    failed = [it for it in rows if it.has_failed and not it.is_secondary_failure]
    is_latest = all(it.command <= root.command for it in failed)
    # What a check found may have been repaired since. A failed update stays unfinished.
    if root.state == State.FAILED and is_latest and (failed or root.action != Action.CHECK):
        return [root.reason]
    failed = [it for it in failed if not (it.tainted and it.action == Action.CHECK)]  # only marked
    failed.sort(key=lambda it: (-it.command, it.finished_at))
    return [f"{graph.path(it)}: {it.reason}" for it in failed]


def _groups(graph: Graph) -> list[ResourceRecord]:
    owners = (graph.owner(it) for it in graph.stacks.values() if not it.has_template)
    groups = (it for it in owners if it and isinstance(it.type, NestedType) and it.type.is_group)
    return [it for it in groups if it.exists and it.role == Role.CURRENT]


def _shortage(graph: Graph, group: ResourceRecord) -> Iterator[str]:
    members = graph.stacks[group.physical_id]
    if (serving := count_serving(graph, members)) < (size := desired_size(graph, group)):
        yield f"{graph.path(group)} has {serving:,} of {size:,} members working"


def _unhealthy_as(row: ResourceRecord) -> str:
    if row.drift and row.drift.status is CloudStatus.ERROR:
        return "in error"
    return "marked unhealthy" if row.tainted else ""


def _capped_until(group: ResourceRecord) -> datetime:
    sizing = group.sizing
    if sizing and sizing.capped_at and sizing.size == sizing.max:
        return sizing.capped_at + AT_MAXIMUM_LASTS
    return _NEVER


def _at_maximum(graph: Graph, group: ResourceRecord) -> str:
    assert group.sizing is not None
    return f"{graph.path(group)} was asked to grow past its maximum of {group.sizing.max:,}"


def _first_of(sentences: Sequence[str]) -> str:
    first, others = sentences[0].rstrip("."), len(sentences) - 1
    return f"{first} (and {others:,} more)." if others else f"{first}."
