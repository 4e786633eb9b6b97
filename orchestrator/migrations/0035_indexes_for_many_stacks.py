from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0034_shared_listings"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="driftmonitor",
            index=models.Index(fields=["heals_next_at"], name="monitors_in_backoff"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(
                condition=models.Q(("deleted_at__isnull", False)),
                fields=["deleted_at"],
                name="deleted_resources",
            ),
        ),
        migrations.AddIndex(
            model_name="stack",
            index=models.Index(
                condition=models.Q(("deleted_at", None), ("parent", None)),
                fields=["project", "parent", "deleted_at", "name"],
                name="live_roots",
            ),
        ),
        migrations.AddIndex(
            model_name="stack",
            index=models.Index(
                condition=models.Q(("deleted_at__isnull", False)),
                fields=["deleted_at"],
                name="deleted_stacks",
            ),
        ),
    ]
