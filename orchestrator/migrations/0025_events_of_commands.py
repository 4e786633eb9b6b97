"""Notes which command caused each event, and which rollbacks were asked for."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import migrations, models


def _causes(events: Any, commands: list[Any]) -> Iterator[tuple[int, int]]:
    """Pair each event's number with the oldest command that was open at its time, or with 0."""
    place = 0
    for number, time in events.order_by("number").values_list("number", "time"):
        while place + 1 < len(commands):
            command, following = commands[place], commands[place + 1]
            if following.accepted_at > time or (command.ended_at and command.ended_at >= time):
                break
            place += 1
        command = commands[place]
        is_open = command.accepted_at <= time <= (command.ended_at or time)
        yield number, command.id if is_open else 0


def attribute_events(apps: Any, schema_editor: Any) -> None:
    events, commands = (apps.get_model("orchestrator", it).objects for it in ("Event", "Command"))
    for root_id in list(commands.values_list("root", flat=True).distinct()):
        own, history = events.filter(root=root_id), commands.filter(root=root_id).order_by("id")
        spans = list(history.values_list("id", "accepted_at", "ended_at", named=True))
        for command_id, run in groupby(list(_causes(own, spans)), key=itemgetter(1)):
            numbers = [number for number, _ in run]
            own.filter(number__range=(numbers[0], numbers[-1])).update(command=command_id)


def note_requested_rollbacks(apps: Any, schema_editor: Any) -> None:
    stacks, commands = (apps.get_model("orchestrator", it).objects for it in ("Stack", "Command"))
    cancels = commands.filter(kind="cancel").values("id")
    stacks.filter(parent=None, action="ROLLBACK", command__in=cancels).update(
        is_rollback_requested=True
    )


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0024_people_and_audit_records")]

    operations = [
        migrations.AddField("event", "command", models.BigIntegerField(default=0)),
        migrations.AddField("stack", "is_rollback_requested", models.BooleanField(default=False)),
        migrations.AddIndex(
            "event", models.Index(fields=["root", "command", "number"], name="events_of_command")
        ),
        migrations.RunPython(attribute_events),
        migrations.RunPython(note_requested_rollbacks),
    ]
