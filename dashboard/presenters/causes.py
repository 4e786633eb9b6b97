"""Finds the failure that caused a stack's other failures."""

from collections.abc import Mapping

from django.db.models import F

from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.conditions import Code
from orchestrator.datatypes.status import Action, Kind, State
from orchestrator.engine.state.commands import COLUMNS, CommandRecord
from orchestrator.models import Event, Resource, Revision, Stack

Cause = Mapping[str, object]


def latest_command(root: Stack) -> CommandRecord | None:
    """The command that set the stack's status, or None if retention has deleted it."""
    columns = (it for it in COLUMNS if it != "payload")  # an export may be huge
    row = root.commands.filter(id=root.command).values(*columns).first()
    return CommandRecord.of(row) if row else None


def revision_to_retry(root: Stack) -> Revision:
    """The revision that Retry applies, normally the one in effect.

    It is the latest instead if the last thing to happen was an update that failed, without being
    cancelled, and was rolled back.
    """
    command = latest_command(root)
    if command and root.action == Action.ROLLBACK and root.state == State.COMPLETE:
        later = root.commands.filter(id__gt=command.id, outcome=Outcome.FAILED)
        if command.kind is not Kind.CANCEL and not later.exists():
            return root.latest_revision()
    return root.effective_revision()


def first_failure(root: Stack, command: CommandRecord | None) -> Cause | None:
    """The resource that failed first in the latest command to fail. None if no failure stands."""
    if root.deleted_at:
        return None
    failed = Resource.objects.filter(
        root=root, deleted_at=None, state=State.FAILED, is_secondary_failure=False
    )
    in_order = failed.order_by("-command", "finished_at", "position")
    causes = in_order.values("reason", resource=F("id"))
    if root.state == State.IN_PROGRESS and root.action != Action.ROLLBACK:
        return causes.filter(command=root.command).first() if root.health.get("failed") else None
    if not has_ended_badly(root):
        return causes.first()
    latest = causes.filter(command__gte=root.command).first()
    if latest or (command and command.kind is Kind.CANCEL):
        return latest
    return _from_events(root) or (causes.first() if root.state != State.IN_PROGRESS else None)


def has_ended_badly(root: Stack) -> bool:
    """Whether its last operation failed, or was rolled back after a failure.

    A failed check or resume counts only until what it found is put right.
    """
    if root.state == State.FAILED and root.action in (Action.CHECK, Action.RESUME):
        return any(it.code is Code.FAILED for it in root.conditions)
    is_rollback = root.action == Action.ROLLBACK and not root.is_rollback_requested
    return root.state == State.FAILED or is_rollback


def _from_events(root: Stack) -> Cause | None:
    """Find the first failure among the events.

    A rollback deletes the failed resource, and a refused change is not recorded on its row.
    """
    since = Event.objects.filter(root=root, state=State.FAILED, time__gte=root.started_at)
    event = since.exclude(resource_id="").order_by("number").first()
    if event is None:
        return None
    return {"resource": event.resource_id, "reason": event.reason, "path": event.path}
