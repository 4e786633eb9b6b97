"""Says why a stack cannot accept a command now, for refusals and for disabled buttons."""

from orchestrator.datatypes.status import MAKING, Action, Kind, Progress, State
from orchestrator.engine.state.commands import COLUMNS, CommandRecord
from orchestrator.models import Resource, Snapshot, Stack


class Refused(Exception):
    """A command was refused and nothing was changed. The message says why."""


class Busy(Refused):
    """The command was refused only because work is running. It can be retried afterwards."""


class Protected(Refused):
    pass


class PlanChanged(Refused):
    pass


def why_refused(stack: Stack, kind: Kind) -> str:
    """Return why the stack's status rules out this kind of command, or "" if it does not."""
    if kind.is_notice:  # a delete or suspend may be waiting for this very notice
        return ""
    if kind is Kind.CANCEL:
        refusal = f"Cancelling update when stack is {stack.status} is not supported."
        return "" if being_applied(stack) else refusal
    action = "" if stack.state == State.FAILED else stack.action
    if action == Action.DELETE:
        return f"The stack {'has been' if stack.deleted_at else 'is being'} deleted."
    if kind is Kind.UPDATE and stack.status == "SNAPSHOT_IN_PROGRESS":
        return "A snapshot is being taken. Wait for it, or cancel it."
    if kind is Kind.HEAL and stack.action == Action.DELETE:  # someone may be finishing it by hand
        return "The stack is meant to be deleted."
    if kind in (Kind.UPDATE, Kind.SIGNAL, Kind.RESIZE, Kind.HEAL) and _is_half_adopted(stack):
        return "The stack is not wholly adopted, and this would make the rest anew."
    is_empty = not (stack.good_revision or stack.health or stack.state == State.IN_PROGRESS)
    if kind in (Kind.CHECK, Kind.SNAPSHOT) and is_empty:
        return f"The stack was never created, so there is nothing to {kind}."
    if kind is Kind.RESUME:
        return "" if _can_resume(stack) else "The stack is not suspended."
    if kind is Kind.SUSPEND:
        return "The stack is already suspended." if action == Action.SUSPEND else ""
    # An update is allowed after a failed suspend, because it resumes every member. Scaling would
    # not.
    is_suspended = (action if kind is Kind.UPDATE else stack.action) == Action.SUSPEND
    if is_suspended and kind not in (Kind.DELETE, Kind.PRUNE, Kind.DELETE_SNAPSHOT):
        return "The stack is suspended. Resume it first."
    return ""


def check_updatable(stack: Stack) -> None:
    if refusal := why_refused(stack, Kind.UPDATE):
        raise Busy(refusal) if stack.status == "SNAPSHOT_IN_PROGRESS" else Refused(refusal)


def check_restorable(snapshot_id: str) -> None:
    snapshot = Snapshot.objects.filter(id=snapshot_id).defer("resources").first()
    if snapshot is None or snapshot.action == Action.DELETE:
        raise PlanChanged("That snapshot has been deleted, wholly or in part.")
    if not snapshot.is_restorable:
        raise Refused("Restoring incomplete snapshot is not supported.")  # Heat's words


def _can_resume(stack: Stack) -> bool:
    if stack.action == Action.SUSPEND or stack.status == "RESUME_FAILED":
        return True
    # A check or a failed update may have followed a failed resume, and replaced its status.
    may_hold_any = stack.state == State.FAILED or "suspended" in stack.health
    if stack.action == Action.ADOPT or (may_hold_any and stack.state != State.IN_PROGRESS):
        return Resource.objects.filter(root=stack, suspended=True, deleted_at=None).exists()
    return False


def _is_half_adopted(stack: Stack) -> bool:
    return not stack.good_revision and stack.commands.filter(arguments__adopts=True).exists()


def why_no_rollback(stack: Stack) -> str:
    """Why the running create or update could not be cancelled with a rollback."""
    if (action := being_applied(stack)) == Action.ROLLBACK:
        return "The stack is already rolling back."
    if action == Action.DELETE:
        return "A delete cannot be rolled back. An update makes again what it has deleted."
    if action == Action.SNAPSHOT:
        return "A snapshot changes nothing that could be rolled back."
    if action == Action.CREATE and stack.is_protected:
        return "The stack is protected, and a rollback would delete all that it has."
    if action == Action.ADOPT:
        return "A rollback would delete what has been adopted."
    if stack.good_revision == stack.latest_revision().number:
        return "It is too late to roll back: old resources are being deleted."
    if action in (Action.UPDATE, Action.RESTORE) and not stack.good_revision:
        return "No earlier revision of this stack was applied in full."
    return ""


def being_applied(stack: Stack) -> str:
    """Return the action that a cancel would stop, or "". The stack's status may not show it,
    because the status is that of the newest command, which may still be queued.
    """
    if stack.state != State.IN_PROGRESS:
        return ""
    if stack.action == Action.DELETE:  # only while a hook holds it
        held = Resource.objects.filter(root=stack, paused_at__endswith="-delete")
        return stack.action if held.exists() else ""
    if stack.action in (*MAKING, Action.UPDATE, Action.RESTORE, Action.ROLLBACK, Action.SNAPSHOT):
        return stack.action
    applying = stack.commands.filter(kind__in=[Kind.CREATE, Kind.UPDATE, Kind.CANCEL])
    newest = applying.exclude(progress=Progress.DONE).order_by("id").values(*COLUMNS).last()
    return CommandRecord.of(newest).action if newest else ""
