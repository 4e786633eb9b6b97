"""Gives each row a stage and an observation, worked out from its last status and its flags."""

from typing import Any

from django.db import migrations, models
from django.db.models import Q

MAKING = Q(action__in=("CREATE", "ADOPT"))


def set_stages(apps: Any, schema_editor: Any) -> None:
    stacks, rows = (apps.get_model("orchestrator", it).objects for it in ("Stack", "Resource"))
    nested = stacks.exclude(parent=None)
    never_built = nested.filter(good_revision=0).values("owner_id")
    rules = {  # a later rule overrides an earlier one
        "created": Q(),
        "released": Q(released=True),
        "creating": MAKING & Q(state="IN_PROGRESS"),
        "create_failed": MAKING & Q(state="FAILED") | Q(stillborn=True),
        "partial": Q(id__in=never_built)
        | MAKING & ~Q(state="COMPLETE") & Q(id__in=nested.values("owner_id")),
        "deleting": Q(action="DELETE", state="IN_PROGRESS"),
        "delete_failed": Q(action="DELETE", state="FAILED"),
        "deleted": Q(action="DELETE", state="COMPLETE"),
        "planned": Q(action="INIT"),
    }
    for stage, rule in rules.items():
        rows.filter(rule).update(stage=stage)


def describe_drift(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("orchestrator", "Resource").objects
    for row_id, drift, is_suspended in list(
        rows.filter(observed__isnull=False).values_list("id", "observed", "suspended")
    ):
        if drift:
            names = {it["what"] for it in drift["differences"]}
            status = "stopped" if ("status" in names) != is_suspended else "running"
            if drift.pop("is_fatal"):
                status = "absent" if "existence" in names else "error"
            rows.filter(id=row_id).update(observed=drift | {"status": status})


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0016_health_from_objects")]

    operations = [
        migrations.RenameField("resource", "condemned", "tainted"),
        migrations.RenameField("resource", "followed", "is_secondary_failure"),
        migrations.RenameField("resource", "drift", "observed"),
        migrations.RenameField("driftmonitor", "looked_at", "scanned_at"),
        migrations.RenameField("driftmonitor", "is_asked", "is_requested"),
        migrations.RenameField("unconfirmedcreate", "audits", "searches"),
        migrations.AddField(
            "resource", "stage", models.CharField(default="planned", max_length=16)
        ),
        migrations.RunPython(set_stages),
        migrations.RunPython(describe_drift),
    ]
