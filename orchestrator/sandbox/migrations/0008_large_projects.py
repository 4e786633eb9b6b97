from collections import defaultdict
from typing import Any

from django.db import migrations, models


def note_volumes(apps: Any, editor: Any) -> None:
    records, servers = (
        apps.get_model("sandbox", it).objects.using(editor.connection.alias)
        for it in ("record", "server")
    )
    held = defaultdict(list)
    for volume in records.filter(kind="volume"):
        for holder in volume.fields["holders"]:
            held[volume.tenant_id, holder["server_id"]].append(volume.uuid)
    for (tenant_id, uuid), ids in held.items():
        servers.filter(tenant_id=tenant_id, uuid=uuid).update(volume_ids=ids)


class Migration(migrations.Migration):
    dependencies = [
        ("sandbox", "0007_octavia_flavors"),
    ]

    operations = [
        migrations.AddField(
            model_name="server",
            name="volume_ids",
            field=models.JSONField(default=list),
        ),
        migrations.AddIndex(
            model_name="address",
            index=models.Index(fields=["subnet", "ip"], name="addresses_by_ip"),
        ),
        migrations.AddIndex(
            model_name="port",
            index=models.Index(fields=["network", "mac_address"], name="ports_by_mac"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["tenant", "kind"], name="records_of_a_kind"),
        ),
        migrations.AddIndex(
            model_name="record",
            index=models.Index(fields=["tenant", "due_at"], name="records_with_work_due"),
        ),
        migrations.AddIndex(
            model_name="server",
            index=models.Index(fields=["tenant", "due_at"], name="servers_with_work_due"),
        ),
        migrations.AddIndex(
            model_name="server",
            index=models.Index(fields=["tenant", "flavor", "task"], name="servers_by_flavor"),
        ),
        migrations.RunPython(note_volumes),
    ]
