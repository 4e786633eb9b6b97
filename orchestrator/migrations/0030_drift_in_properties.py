from typing import Any

from django.db import migrations, models
from django.db.models import Exists, OuterRef

# The types that drift scans did not cover. A stack that had only these got no monitor.
NEWLY_WATCHED = r"^(OS::(Aodh|Cinder|Designate|Glance|Neutron|Nova|Octavia|Swift|Trove)|AWS::S3)::"


def monitor_every_stack(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    stacks, resources, monitors = (
        apps.get_model("orchestrator", name).objects.using(alias)
        for name in ("Stack", "Resource", "DriftMonitor")
    )
    in_cloud = resources.filter(
        root=OuterRef("id"), deleted_at=None, external=False, implementation__regex=NEWLY_WATCHED
    )
    roots = stacks.filter(Exists(in_cloud), parent=None, deleted_at=None)
    lacking = roots.exclude(id__in=monitors.values("root")).values_list("id", "created_at")
    added = [monitors.model(root_id=root, tried_at=created_at) for root, created_at in lacking]
    monitors.bulk_create(added, batch_size=500)


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0029_commits_and_plan_only_credentials"),
    ]

    operations = [
        migrations.AddField(
            model_name="resource",
            name="ignored",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="driftmonitor",
            name="unwatched",
            field=models.JSONField(default=dict),
        ),
        migrations.RunPython(monitor_every_stack, migrations.RunPython.noop),
    ]
