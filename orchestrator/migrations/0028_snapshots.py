import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0027_notifications"),
    ]

    operations = [
        migrations.CreateModel(
            name="Backup",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                (
                    "snapshot_id",
                    models.CharField(default="", max_length=36, verbose_name="snapshot"),
                ),
                ("resource_id", models.CharField(max_length=36)),
                ("path", models.TextField()),
                ("implementation", models.CharField(max_length=255)),
                ("region", models.TextField(default="")),
                ("source_id", models.TextField()),
                ("created_at", models.DateTimeField()),
                ("physical_id", models.TextField(default="", verbose_name="id in the cloud")),
                ("sent_at", models.DateTimeField(null=True)),
                ("state", models.CharField(default="IN_PROGRESS", max_length=16)),
                ("reason", models.TextField(default="")),
                (
                    "root",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="backups",
                        to="orchestrator.stack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("name", models.CharField(default="", max_length=255)),
                ("revision", models.PositiveIntegerField()),
                ("resources", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField()),
                ("author", models.CharField(max_length=255)),
                ("command", models.BigIntegerField()),
                ("action", models.CharField(default="CREATE", max_length=16)),
                ("state", models.CharField(default="IN_PROGRESS", max_length=16)),
                ("reason", models.TextField(default="")),
                (
                    "root",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="orchestrator.stack",
                    ),
                ),
            ],
            options={
                "ordering": ("created_at", "command"),
            },
        ),
    ]
