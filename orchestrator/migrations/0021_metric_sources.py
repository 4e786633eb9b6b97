import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import orchestrator.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0020_typed_commands"),
    ]

    operations = [
        migrations.CreateModel(
            name="MetricSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                ("endpoint", orchestrator.models.fields.SealedJSONField(always=True)),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="metric_sources",
                        to="orchestrator.project",
                    ),
                ),
            ],
            options={
                "ordering": ("name",),
                "constraints": [
                    models.UniqueConstraint(fields=("project", "name"), name="metric_source_name")
                ],
            },
        ),
    ]
