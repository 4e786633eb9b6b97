from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.db import migrations, models

from orchestrator.language.values import leaves

ADDRESSES = ("addresses", "fixed_ips", "floating_ip_address", "vip_address", "ip")


def find_aliases(apps: Any, schema_editor: Any) -> None:
    rows, last = apps.get_model("orchestrator", "Resource").objects, ""
    live = rows.filter(deleted_at=None).order_by("id").values_list("id", "attributes")
    while batch := list(live.filter(id__gt=last)[:500]):
        for last, attributes in batch:
            if isinstance(shown := attributes.get("show"), dict) and (names := names_in(shown)):
                rows.filter(id=last).update(aliases="\n" + "\n".join(names) + "\n")


def names_in(shown: dict[str, Any]) -> list[str]:
    names = [shown.get("name")]
    for leaf in leaves([shown.get(it) for it in ADDRESSES]):
        with suppress(ValueError):
            ip_address(str(leaf))
            names.append(leaf)
    return [it.replace("\0", "") for it in names if it and isinstance(it, str)]  # so no secret


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0022_autoscaling")]

    operations = [
        migrations.AddField(
            model_name="resource",
            name="aliases",
            field=models.TextField(default="", editable=False),
        ),
        migrations.AddIndex(
            model_name="stack",
            index=models.Index(
                condition=models.Q(("has_template", False)),
                fields=["root"],
                name="groups_of_a_root",
            ),
        ),
        migrations.RunPython(find_aliases),
    ]
