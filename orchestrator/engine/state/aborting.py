"""Fails the commands that an internal engine error has stopped, without using the engine."""

from collections.abc import Callable, Sequence
from datetime import datetime

from django.db.models import Case, Value, When

from orchestrator.datatypes import events
from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.conditions import Code, Condition, compare, in_force, replacing
from orchestrator.datatypes.stages import TRANSITIONS, Trigger
from orchestrator.datatypes.status import Action, Kind, Progress, State
from orchestrator.models import Command, Control, Event, Resource, Snapshot, Stack
from orchestrator.notifications.outbox import report_conditions
from orchestrator.ops.audit_log import note_ends

from .commands import CommandRecord


def to_blame(commands: Sequence[CommandRecord], last_read: int | None) -> list[CommandRecord]:
    """Choose the commands to fail: the running ones. Queued commands still get their turn.

    If none is running, the error came from starting one, so one must fail or the error would repeat
    forever. A delete is chosen last, since it is the way out for a broken stack.
    """
    if running := [it for it in commands if it.progress == Progress.RUNNING]:
        return running
    read = [it for it in commands if last_read is None or it.id <= last_read]
    return sorted(read, key=lambda it: it.kind is Kind.DELETE)[:1]


def fail_commands(
    root: Stack,
    commands: Sequence[CommandRecord],
    cause: str,
    now: datetime,
    control: Control,
    notify: Callable[[], None],
) -> None:
    """Fail the commands and the work in progress, with an event for each command.

    Call it in the transaction that locks `control`.
    """
    root.refresh_from_db(
        fields=["action", "state", "command", "conditions", "unresolved_conditions"]
    )
    control.publish([_event(root, it, cause, now) for it in commands], notify)
    failed = {"state": State.FAILED, "reason": cause, "finished_at": now}
    rows = Resource.objects.filter(root_id=root.id)
    stages = (
        When(stage=it, then=Value(to.get(Trigger.FAILED, it))) for it, to in TRANSITIONS.items()
    )
    rows.filter(state=State.IN_PROGRESS).update(
        **failed, stage=Case(*stages), sequence=control.sequence
    )
    rows.exclude(paused_at="").update(paused_at="", sequence=control.sequence)
    ids = [it.id for it in commands]
    Command.objects.filter(id__in=ids).update(
        progress=Progress.DONE, outcome=Outcome.FAILED, payload=None
    )
    Snapshot.objects.filter(root=root, command__in=ids).update(state=State.FAILED, reason=cause)
    stacks = Stack.objects.filter(root_id=root.id)
    busy = stacks.filter(state=State.IN_PROGRESS)
    if Command.objects.filter(id=root.command).exclude(progress=Progress.DONE).exists():
        busy = busy.exclude(id=root.id)  # its status belongs to a command that is still queued
    busy.update(**failed)
    for stack in stacks.only("health"):
        if count := stack.health.pop("in_progress", 0):
            stack.health["failed"] = stack.health.get("failed", 0) + count
            stack.save(update_fields=["health"])
    _set_failed(root, cause, now)
    note_ends(ids, now)


def _set_failed(root: Stack, cause: str, now: datetime) -> None:
    before = in_force(root.conditions, now)
    after = replacing(before, Code.FAILED, Condition(Code.FAILED, cause, now))
    after = replacing(after, Code.WAITING, None)
    hidden = root.unresolved_conditions
    changes, unresolved = compare(before, hidden, after, undecided=[it.code for it in hidden])
    Stack.objects.filter(id=root.id).update(conditions=after, unresolved_conditions=unresolved)
    report_conditions(root, changes, now)


def _event(root: Stack, command: CommandRecord, cause: str, now: datetime) -> Event:
    event = root.event(now, State.FAILED, cause)
    event.command = command.id
    if command.kind.is_for_whole_stack:
        event.action = command.action
        return event
    if row := Resource.objects.filter(id=command.resource_id).first():
        event.stack_id, event.resource_id, event.name = row.stack_id, row.id, row.name
        event.path, event.physical_id = row.name, row.physical_id
    if command.kind is Kind.PRUNE:
        event.action = Action.DELETE
    elif command.kind is Kind.DELETE_SNAPSHOT:
        event.action = Action.SNAPSHOT
    elif command.progress == Progress.RUNNING:  # the signal itself was already accepted
        event.action = Action.UPDATE
    else:
        event.action, event.state = Action.SIGNAL, State.COMPLETE
        event.detail = events.Declined(cause)
        event.reason = str(event.detail)
    return event
