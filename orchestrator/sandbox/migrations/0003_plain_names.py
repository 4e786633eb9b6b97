from typing import Any

from django.db import migrations, models

TABLES = ("floatingip", "network", "port", "router", "securitygroup", "securityrule", "subnet")
ORIGINS = [("made", "Made"), ("provided", "Provided"), ("stub", "Stub")]


def rename_origin(apps: Any, editor: Any) -> None:
    for name in TABLES:
        rows = apps.get_model("sandbox", name).objects.using(editor.connection.alias)
        rows.filter(origin="invented").update(origin="stub")


class Migration(migrations.Migration):
    dependencies = [("sandbox", "0002_more_services")]

    operations = [
        migrations.RenameField("tenant", "is_obliging", "is_permissive"),
        *(
            migrations.AlterField(
                name, "origin", models.CharField(choices=ORIGINS, default="made", max_length=8)
            )
            for name in TABLES
        ),
        migrations.RunPython(rename_origin),
    ]
