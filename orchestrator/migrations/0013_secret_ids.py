"""An id that repeats a secret, such as a key pair's hidden name, was stored in the clear."""

from typing import Any

from django.db import migrations

from orchestrator.language.values import MASK, is_secret, taint
from orchestrator.models.fields import SEALED_PREFIX, SealedJSONField


def seal_secret_ids(apps: Any, schema_editor: Any) -> None:
    resources, events = (apps.get_model("orchestrator", it).objects for it in ("Resource", "Event"))
    in_cloud = resources.exclude(implementation__startswith="OS::Heat::").exclude(
        implementation="template"
    )
    with_secrets = in_cloud.filter(properties__startswith=SEALED_PREFIX).exclude(physical_id="")
    columns = ("id", "root_id", "physical_id", "properties")
    found = [
        (row_id, root_id, marked)
        for row_id, root_id, plain, properties in with_secrets.values_list(*columns).iterator()
        if is_secret(marked := taint(plain, properties))
    ]
    for row_id, root_id, marked in found:
        resources.filter(id=row_id).update(physical_id=MASK, secret_id=marked)
        events.filter(root_id=root_id, physical_id=marked.value).update(physical_id=MASK)


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0012_checks_are_no_marks")]

    operations = [
        migrations.AddField("resource", "secret_id", SealedJSONField(null=True)),
        migrations.RunPython(seal_secret_ids),
    ]
