"""Chooses the actions that would help a stack in its present state, the best one first."""

from dataclasses import dataclass

from django.urls import reverse

from orchestrator.commands.preconditions import why_refused
from orchestrator.datatypes.commands import Apply
from orchestrator.datatypes.conditions import Code
from orchestrator.datatypes.observed import CloudStatus
from orchestrator.datatypes.status import Action, Kind, State
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.models import Resource, Stack

_PLAN_FIRST = "You see the plan first."
_NO_CHANGE = (Action.CHECK, Action.SUSPEND, Action.RESUME)
"""If one of these fails on a resource, the fault is in the cloud, and not in a change."""


@dataclass(frozen=True)
class Step:
    label: str
    effect: str
    """What it will do, in plain words."""
    command: str = ""
    """The page's command that does it, unless it starts with a plan."""
    plan: str = ""
    """The address that a POST to gives its plan."""
    edit: str = ""
    """The address of the form that it starts with."""


def next_steps(stack: Stack, latest: CommandRecord | None) -> list[Step]:
    """`latest` is the command that set the stack's status."""
    if stack.deleted_at or stack.state == State.IN_PROGRESS:
        return []
    if stack.action == Action.DELETE:
        again = Step("Delete again", "Tries again to delete what is left.", command="delete")
        if not (latest and latest.kind is Kind.CANCEL):
            return [again]
        effect = f"Makes again what was deleted, and keeps the rest. {_PLAN_FIRST}"
        return [Step("Keep the stack", effect, plan=reverse("retry", args=[stack.id])), again]
    if why_refused(stack, Kind.UPDATE):
        return _suspension(stack)
    if (stack.action, stack.state) == (Action.RESTORE, State.FAILED):  # an update restores no data
        return [_restore_again(stack)]
    failures = _failed_actions(stack)
    changes = _changes(stack, latest, has_failed_change=not failures.issubset(_NO_CHANGE))
    repair = _repair(stack, has_failed_check=not failures.isdisjoint(_NO_CHANGE))
    if stack.action in _NO_CHANGE and stack.state == State.FAILED and not changes:
        return [*_suspension(stack), *repair]
    if (stack.action, stack.state) == (Action.SNAPSHOT, State.FAILED):
        effect = "Opens the snapshots, to delete the failed one and take another."
        changes.insert(0, Step("Snapshots", effect, edit=reverse("snapshots", args=[stack.id])))
    return [*changes, *repair, *_suspension(stack)]


def _failed_actions(stack: Stack) -> set[str]:
    """The actions that have failed on the resources that the stack has now."""
    if not any(it.code is Code.FAILED for it in stack.conditions):
        return set()
    rows = Resource.objects.filter(root=stack, deleted_at=None, state=State.FAILED)
    return set(rows.filter(is_secondary_failure=False).values_list("action", flat=True).distinct())


def _changes(stack: Stack, latest: CommandRecord | None, *, has_failed_change: bool) -> list[Step]:
    """The ways to finish, repeat or undo a change that did not succeed."""
    retry = reverse("retry", args=[stack.id])
    if (stack.action, stack.state) == (Action.ROLLBACK, State.COMPLETE):
        if not stack.good_revision and stack.is_rollback_requested:
            return [Step("Retry", f"Creates the stack again. {_PLAN_FIRST}", plan=retry)]
        if not (stack.is_rollback_requested or has_failed_change):
            effect = "Opens the template and parameters, to correct what failed."
            edit = Step("Update", effect, edit=reverse("update", args=[stack.id]))
            if latest and isinstance(latest.arguments, Apply) and latest.arguments.snapshot:
                return [_restore_again(stack)]
            effect = f"Tries the same change again, in case the cause has passed. {_PLAN_FIRST}"
            return [edit, Step("Retry", effect, plan=retry)]
    elif stack.state == State.FAILED and stack.action == Action.ROLLBACK:
        return [Step("Retry", f"Finishes going back. {_PLAN_FIRST}", plan=retry)]
    elif stack.revision != stack.good_revision or not stack.good_revision:
        what = "update" if stack.good_revision else "create"
        finish = Step(
            "Retry", f"Finishes the {what}, keeping what works. {_PLAN_FIRST}", plan=retry
        )
        steps = [finish, *_way_back(stack)]
        return steps[::-1] if latest and latest.kind is Kind.CANCEL else steps
    if has_failed_change or (stack.action, stack.state) == (Action.UPDATE, State.FAILED):
        effect = f"Tries what failed again, with the same template. {_PLAN_FIRST}"
        return [Step("Retry", effect, plan=retry)]
    return []


def _restore_again(stack: Stack) -> Step:
    address = reverse("snapshots", args=[stack.id])
    return Step("Restore again", f"Opens the snapshots. {_PLAN_FIRST}", edit=address)


def _way_back(stack: Stack) -> list[Step]:
    if not (number := stack.good_revision):
        return []
    effect = f"Undoes the unfinished update. {_PLAN_FIRST}"
    address = reverse("go-back", args=[stack.id, number])
    return [Step(f"Roll back to revision {number}", effect, plan=address)]


def _repair(stack: Stack, *, has_failed_check: bool) -> list[Step]:
    codes = {it.code for it in stack.conditions}
    marked = Resource.objects.filter(root=stack, deleted_at=None, tainted=True)
    if Code.DRIFTED in codes or has_failed_check:
        effect = "Puts the cloud back as the template says, and replaces what is lost or broken."
    elif Code.UNHEALTHY in codes and marked.exists():
        effect = "Replaces what is marked unhealthy."
    else:
        return []
    return [Step("Repair", f"{effect} {_PLAN_FIRST}", plan=reverse("repair", args=[stack.id]))]


def _suspension(stack: Stack) -> list[Step]:
    steps = []
    if (stack.action, stack.state) == (Action.SUSPEND, State.FAILED):
        steps.append(Step("Suspend again", "Pauses what still runs.", command="suspend"))
    # A resume cannot help an object that the cloud has lost.
    rows = Resource.objects.filter(root=stack, deleted_at=None, suspended=True)
    lost = rows.filter(observed__status__in=[CloudStatus.ABSENT, CloudStatus.ERROR]).values("id")
    left = rows.exclude(id__in=lost).exclude(
        id__in=Stack.objects.filter(root=stack).values("owner_id")
    )
    if not why_refused(stack, Kind.RESUME) and (stack.action == Action.SUSPEND or left.exists()):
        steps.append(Step("Resume", "Starts what is suspended.", command="resume"))
    return steps
