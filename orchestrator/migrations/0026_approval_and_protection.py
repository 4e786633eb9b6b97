from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Concat

import orchestrator.models.fields


def describe_change_sets(apps: Any, schema_editor: Any) -> None:
    rows = apps.get_model("orchestrator", "ChangeSet").objects
    root = apps.get_model("orchestrator", "Stack").objects.filter(id=OuterRef("root"))
    rows.update(project=Subquery(root.values("project")), name=Subquery(root.values("name")))
    rows.update(summary=Concat(Value("update "), "name"))
    rows.exclude(command=None).update(state="applied")
    rows.filter(command=None).update(destroys=True)  # unknown, so assume the worse
    if schema_editor.connection.vendor == "postgresql":  # or the table cannot be altered below
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


def of_project(**options: Any) -> Any:
    return models.ForeignKey(
        "orchestrator.project",
        django.db.models.deletion.CASCADE,
        related_name="change_sets",
        **options,
    )


NEW_IN_CHANGE_SET: dict[str, Any] = {
    "project": of_project(null=True),
    "intent": models.CharField(default="update", max_length=16),
    "summary": models.TextField(default=""),
    "terms": models.JSONField(default=dict),
    "destroys": models.BooleanField(default=False),
    "payload": orchestrator.models.fields.SealedJSONField(always=True, null=True),
    "state": models.CharField(default="proposed", max_length=16),
    "digest": models.CharField(default="", max_length=64),
    "reviewer": models.CharField(default="", max_length=255),
    "reviewed_at": models.DateTimeField(null=True),
    "comment": models.TextField(default=""),
}


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0025_events_of_commands")]

    operations = [
        migrations.AddField(
            "project", "approval", models.PositiveSmallIntegerField(default=0, editable=False)
        ),
        migrations.AddField("stack", "approval", models.PositiveSmallIntegerField(db_default=0)),
        migrations.AddField("stack", "is_protected", models.BooleanField(db_default=False)),
        migrations.AddField("resource", "protection", models.PositiveSmallIntegerField(default=0)),
        *(migrations.AddField("changeset", *it) for it in NEW_IN_CHANGE_SET.items()),
        migrations.AddField(
            "changeset",
            "name",
            models.CharField("stack", default="", max_length=255),
            preserve_default=False,
        ),
        migrations.RunPython(describe_change_sets),
        migrations.AlterField("changeset", "project", of_project()),
        migrations.AlterField(
            "changeset",
            "root",
            models.ForeignKey(
                "orchestrator.stack",
                django.db.models.deletion.CASCADE,
                null=True,
                related_name="change_sets",
            ),
        ),
        migrations.AddIndex(
            "changeset", models.Index(fields=["state", "created_at"], name="change_sets_by_state")
        ),
    ]
