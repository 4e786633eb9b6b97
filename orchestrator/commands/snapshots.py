"""Takes and deletes a stack's snapshots, and plans the update that restores one."""

from typing import Any

from orchestrator.datatypes.change_sets import Intent, Terms
from orchestrator.datatypes.commands import OnSnapshot
from orchestrator.datatypes.status import Action, Kind, Progress, Role, State
from orchestrator.engine.plan.plans import Plan
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.records import StackRecord
from orchestrator.language.bundle import Source
from orchestrator.language.values import masked
from orchestrator.models import Snapshot, Stack

from .admission import accepting
from .approval import once_approved, submitting
from .preconditions import Busy, Refused, check_restorable, why_refused
from .updates import preview_update, update_stack

MOST_SNAPSHOTS = 32
"""For each stack, as in Heat's default."""
LONGEST_NAME = 255


class TooManySnapshots(Refused):
    pass


def take_snapshot(runtime: Runtime, stack: Stack, name: str = "", *, by: str) -> Snapshot:
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise Refused(f"A snapshot's name may have up to {LONGEST_NAME} printable characters.")
    with accepting(runtime, stack, by) as admission:
        if stack.state == State.IN_PROGRESS:  # in Heat's words, as is the next
            raise Busy(f"Stack {stack.name} already has an action ({stack.action}) in progress.")
        if stack.snapshots.count() >= MOST_SNAPSHOTS:
            what = f"You have reached the maximum snapshots per stack, {MOST_SNAPSHOTS}."
            raise TooManySnapshots(f"{what} Delete one first.")
        graph = load_graph(stack, runtime)
        snapshot = Snapshot(
            id=runtime.new_id(),
            root=stack,
            name=name,
            revision=stack.effective_revision().number,
            resources=_resources(graph, graph.root),
            created_at=runtime.now(),
            author=by,
        )
        summary, arguments = f"take the snapshot {snapshot}", OnSnapshot(snapshot.id)
        snapshot.command = admission.accept(Kind.SNAPSHOT, summary, arguments=arguments).id
        snapshot.save(force_insert=True)
    return snapshot


def delete_snapshot(runtime: Runtime, snapshot: Snapshot, *, by: str) -> None:
    """Delete a snapshot and its backups. Asking twice is no error."""
    stack, summary = snapshot.root, f"delete the snapshot {snapshot}"
    with submitting(runtime), accepting(runtime, stack, by) as admission:
        stored = stack.snapshots.filter(id=snapshot.id)
        status = stored.values_list("action", "state").first()
        if status in (None, (Action.DELETE, State.IN_PROGRESS)):
            return
        if status == (Action.CREATE, State.IN_PROGRESS):
            raise Refused("Deleting in-progress snapshot is not supported.")  # Heat's words
        restores = stack.commands.filter(kind=Kind.UPDATE, arguments__snapshot=snapshot.id)
        if restores.exclude(progress=Progress.DONE).exists():
            raise Busy("The stack is being restored from that snapshot.")
        if refusal := why_refused(stack, Kind.DELETE_SNAPSHOT):
            raise Refused(refusal)
        terms, arguments = Terms(snapshot=snapshot.id), OnSnapshot(snapshot.id)
        with once_approved(admission, Intent.DELETE_SNAPSHOT, f"{summary} of {stack.name}", terms):
            command = admission.accept(Kind.DELETE_SNAPSHOT, summary, arguments=arguments)
        stored.update(command=command.id, action=Action.DELETE, state=State.IN_PROGRESS, reason="")


def preview_restore(runtime: Runtime, snapshot: Snapshot, *, back_up: bool = False) -> Plan:
    source, options = _as_an_update(snapshot)
    return preview_update(runtime, snapshot.root, source, back_up=back_up, **options)


def restore_snapshot(
    runtime: Runtime, snapshot: Snapshot, *, by: str, back_up: bool = False
) -> None:
    source, options = _as_an_update(snapshot)
    update_stack(runtime, snapshot.root, source, by=by, back_up=back_up, **options)


def _as_an_update(snapshot: Snapshot) -> tuple[Source, dict[str, Any]]:
    """Return the source and the options of the update that restores a snapshot."""
    stack = snapshot.root
    check_restorable(snapshot.id)
    backups = stack.backups.filter(snapshot_id=snapshot.id).order_by("path")
    return stack.revisions.get(number=snapshot.revision).source, {
        "snapshot": snapshot.id,
        "backups": dict(backups.values_list("path", "physical_id")),
        "keep_sizes": True,  # or a group might shed the very members that are to be restored
        "rollback": stack.latest_revision().rollback,
    }


def _resources(graph: Graph, stack: StackRecord) -> dict[str, Any]:
    """Describe a stack's resources as an export does, but with no secret."""
    entries = {}
    for row in graph.rows(stack):
        if row.role == Role.CURRENT and row.physical_id:
            entries[row.name] = {
                "name": row.name,
                "type": row.type_name,
                "resource_id": row.shown_id,
                "action": row.action,
                "status": row.state,
                "metadata": masked(row.metadata),
            }
            if nested := graph.nested(row):
                entries[row.name]["resources"] = _resources(graph, nested)
    return entries
