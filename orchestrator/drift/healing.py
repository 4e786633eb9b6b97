"""Self-healing: makes groups replace their lost members, in stacks that have opted in."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.db.models import Max, Q

from orchestrator.commands.admission import accepting
from orchestrator.commands.preconditions import why_refused
from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.status import Action, Kind, Role
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.models import Command, DriftMonitor, Resource, Stack
from orchestrator.resources.nesting import NestedType

AUTHOR = "self-healing"
PAUSES = [timedelta(minutes=it) for it in (0.5, 1, 2, 4, 8, 16, 32)]
"""The backoff after each consecutive attempt.

It resets if no attempt is needed for the longest pause after the last backoff has ended.
"""


def has_failed_to_heal(root: Stack) -> bool:
    return bool(root.health.get("failed")) and any(_unhealed(root.id))


def groups_to_heal(graph: Graph) -> dict[str, str]:
    """Return the paths, by id, of the groups that have lost members.

    That includes groups whose last healing failed: a failed replacement is not drift, but the
    member is still missing.
    """
    lost = (row for row in graph.resources.values() if row.is_lost)
    groups = [group for row in lost if (group := _innermost_group(graph.lineage(row)))]
    if graph.root.health.get("failed"):
        groups += filter(None, map(graph.resources.get, _unhealed(graph.root.id)))
    return {it.id: graph.path(it) for it in groups if all(map(_is_desired, graph.lineage(it)))}


def heal(runtime: Runtime, monitor: DriftMonitor, groups: Mapping[str, str]) -> None:
    """Accept a HEAL command for each group, unless the backoff has yet to end.

    The caller must hold the root's lock, and save `monitor` afterwards.
    """
    monitor.heals_next_at = None
    if not groups:
        return
    now = runtime.now()
    with accepting(runtime, monitor.root, AUTHOR) as admission:
        if why_refused(admission.stack, Kind.HEAL):
            return
        if monitor.healed_at:
            allowed_at = monitor.healed_at + PAUSES[min(monitor.heals_in_a_row, len(PAUSES)) - 1]
            if now < allowed_at:
                monitor.heals_next_at = allowed_at
                return
            if now > allowed_at + PAUSES[-1]:
                monitor.heals_in_a_row = 0
        monitor.healed_at, monitor.heals_in_a_row = now, monitor.heals_in_a_row + 1
        monitor.due_at = now  # scan again afterwards, to see whether it worked
        for group_id, path in groups.items():
            admission.accept(Kind.HEAL, f"replace the lost members of {path}", resource_id=group_id)


def _innermost_group(lineage: list[ResourceRecord]) -> ResourceRecord | None:
    if all(it.role == Role.CURRENT for it in lineage):
        for owner in lineage[1:]:
            if isinstance(owner.type, NestedType) and owner.type.can_heal:
                return owner
    return None


def _is_desired(holder: ResourceRecord) -> bool:
    return holder.role == Role.CURRENT and holder.action != Action.DELETE


def _unhealed(root_id: str) -> Iterator[str]:
    """Yield the ids of groups whose last healing failed and has not been superseded."""
    commands = Command.objects.filter(root=root_id)
    live = Resource.objects.filter(root=root_id, deleted_at=None)
    failed = commands.filter(
        kind=Kind.HEAL, outcome=Outcome.FAILED, resource_id__in=live.values("id")
    )
    for group_id, attempt in failed.values_list("resource_id").annotate(Max("id")):
        is_new_intent = Q(kind__in=[Kind.UPDATE, Kind.DELETE])
        made_it_whole = Q(scaling__group=group_id, outcome=Outcome.COMPLETE)
        successors = commands.filter(is_new_intent | made_it_whole, id__gt=attempt)
        # A later update does not count if it stopped before it reached the group.
        if live.filter(id=group_id, command=attempt).exists() or not successors.exists():
            yield group_id
