"""A check used to mark what it found broken, and a mark has an object replaced whatever it holds.

Without the mark, the next update asks the cloud again about a resource whose check failed.
"""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef


def unmark_what_checks_found(apps: Any, schema_editor: Any) -> None:
    marks = apps.get_model("orchestrator", "Command").objects.filter(
        kind="mark", resource_id=OuterRef("id"), id__gt=OuterRef("command")
    )
    rows = apps.get_model("orchestrator", "Resource").objects.filter(
        ~Exists(marks), condemned=True, action="CHECK", state="FAILED"
    )
    in_cloud = rows.exclude(implementation__startswith="OS::Heat::").exclude(
        implementation="template"
    )
    in_cloud.update(condemned=False)


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0011_revocations_and_tenants")]

    operations = [migrations.RunPython(unmark_what_checks_found, migrations.RunPython.noop)]
