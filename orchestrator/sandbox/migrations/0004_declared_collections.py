from typing import Any

from django.db import migrations, models

KINDS = {
    "address_scope": "network:address_scope",
    "qos_policy": "network:policy",
    "segment": "network:segment",
    "subnet_pool": "network:subnetpool",
}


def rename_kinds(apps: Any, editor: Any) -> None:
    records = apps.get_model("sandbox", "record").objects.using(editor.connection.alias)
    for old, new in KINDS.items():
        records.filter(kind=old).update(kind=new)


class Migration(migrations.Migration):
    dependencies = [("sandbox", "0003_plain_names")]

    operations = [
        migrations.AlterField("record", "kind", models.CharField(max_length=128)),
        migrations.RunPython(rename_kinds),
    ]
