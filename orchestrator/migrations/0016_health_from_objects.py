"""Counts marked nested stacks in health, and notes which were ever applied in full."""

from typing import Any

from django.db import migrations
from django.db.models import F


def count_marked_stacks(apps: Any, schema_editor: Any) -> None:
    stacks, resources = (apps.get_model("orchestrator", it).objects for it in ("Stack", "Resource"))
    marked = resources.filter(deleted_at=None, condemned=True, id__in=stacks.values("owner_id"))
    for stack_id in list(marked.values_list("stack_id", flat=True)):
        while stack_id:
            health, parent_id = stacks.values_list("health", "parent_id").get(id=stack_id)
            stacks.filter(id=stack_id).update(
                health=health | {"failed": health.get("failed", 0) + 1}
            )
            stack_id = parent_id


def note_full_applies(apps: Any, schema_editor: Any) -> None:
    nested = apps.get_model("orchestrator", "Stack").objects.exclude(parent=None)
    made = nested.filter(state="COMPLETE") | nested.exclude(action__in=("CREATE", "ADOPT"))
    made.filter(deleted_at=None).update(good_revision=F("revision"))


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0015_provenance")]

    operations = [
        migrations.RunPython(count_marked_stacks),
        migrations.RunPython(note_full_applies),
    ]
