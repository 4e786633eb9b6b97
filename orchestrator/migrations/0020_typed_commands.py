"""Splits each command's arguments and outcome into typed columns, and gives old events codes."""

import re
from typing import Any

from django.db import migrations
from django.db.models import F, Q

COLUMNS = ("arguments", "revision", "rollback_to", "scaling", "remarks", "outcome", "cause")
FIELDS = {
    "create": ("apply", "rollback", "adopts"),
    "update": ("apply", "rollback", "keep_sizes", "repair", "converge"),
    "cancel": ("cancel", "interrupts", "rollback"),
    "signal": ("signal",),
    "resize": ("resize", "size"),
    "unhook": ("clearhook", "hook"),
}
DETAILS = {
    "Found ": ("drift_found", "summary"),
    "Declined: ": ("declined", "because"),
    "Cannot signal resource during ": ("signal_refused", "during"),
}


def convert(command: Any) -> None:
    old = command.arguments
    command.outcome, _, command.cause = command.outcome.partition(": ")
    command.remarks = old.get("remarks", [])
    if "rolls_back_after" in old:  # the rollback overwrote the command's options and its revision
        command.rollback_to, command.cause = command.revision, old["rolls_back_after"]
        old = {"interrupts": old.get("interrupts"), "rollback": True}
        named = re.search(r"revision (\d+)", command.summary)
        command.revision = int(named[1]) if named else command.revision or 1
    if "group" in old:
        command.scaling = {
            name: old.get(name, 0) for name in ("group", "before", "after", "cooldown")
        }
    command.arguments = None
    if command.kind in FIELDS:
        tag, *names = FIELDS[command.kind]
        command.arguments = {"type": tag} | {name: old[name] for name in names if name in old}


def convert_commands(apps: Any, schema_editor: Any) -> None:
    commands = apps.get_model("orchestrator", "Command").objects
    last = 0
    while batch := list(commands.filter(id__gt=last).defer("payload").order_by("id")[:500]):
        for command in batch:
            convert(command)
            command.save(update_fields=COLUMNS)
        last = batch[-1].id


def describe_events(apps: Any, schema_editor: Any) -> None:
    events = apps.get_model("orchestrator", "Event").objects
    for prefix, (code, name) in DETAILS.items():
        found = events.filter(reason__startswith=prefix, state="COMPLETE")
        for event_id, reason in list(found.values_list("id", "reason")):
            detail = {"code": code, name: reason.removeprefix(prefix)}
            events.filter(id=event_id).update(detail=detail)


def schedule_conditions(apps: Any, schema_editor: Any) -> None:
    """Make the stacks that may have a condition due, so that a worker derives their conditions."""
    roots = apps.get_model("orchestrator", "Stack").objects.filter(parent=None, deleted_at=None)
    troubled = (
        Q(state="FAILED") | Q(action="ROLLBACK") | Q(health__has_any_keys=["failed", "drifted"])
    )
    controls = apps.get_model("orchestrator", "Control").objects
    for root in roots.filter(troubled).values("id", due_at=F("created_at")):
        controls.filter(root=root["id"], due_at=None).update(due_at=root["due_at"])


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0019_change_sets_and_conditions")]

    operations = [
        migrations.RunPython(convert_commands),
        migrations.RunPython(describe_events),
        migrations.RunPython(schedule_conditions),
    ]
