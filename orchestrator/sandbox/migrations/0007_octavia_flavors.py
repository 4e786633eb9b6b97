from typing import Any

from django.db import migrations


def rename_kind(apps: Any, editor: Any) -> None:
    records = apps.get_model("sandbox", "record").objects.using(editor.connection.alias)
    records.filter(kind="load_balancer_flavor").update(kind="load_balancer:flavor")


class Migration(migrations.Migration):
    dependencies = [("sandbox", "0006_backups")]

    operations = [migrations.RunPython(rename_kind)]
