from django.db import migrations, models

import orchestrator.models.fields


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0018_drop_flags")]

    operations = [
        migrations.AlterField("command", "arguments", models.JSONField(null=True)),
        migrations.AddField("command", "scaling", models.JSONField(null=True)),
        migrations.AddField("command", "rollback_to", models.PositiveIntegerField(null=True)),
        migrations.AddField("command", "remarks", models.JSONField(default=list)),
        migrations.AddField("command", "cause", models.TextField(default="")),
        migrations.AddField("event", "detail", models.JSONField(null=True)),
        migrations.AddField("stack", "conditions", models.JSONField(default=list)),
        migrations.CreateModel(
            "ChangeSet",
            [
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField()),
                ("author", models.CharField(max_length=255)),
                ("based_on", models.PositiveIntegerField()),
                ("sequence", models.BigIntegerField()),
                ("options", models.JSONField()),
                ("plan", models.JSONField()),
                ("content", orchestrator.models.fields.SealedJSONField(always=True, null=True)),
                (
                    "command",
                    models.OneToOneField(
                        "orchestrator.command", models.CASCADE, null=True, related_name="change_set"
                    ),
                ),
                (
                    "root",
                    models.ForeignKey(
                        "orchestrator.stack", models.CASCADE, related_name="change_sets"
                    ),
                ),
            ],
        ),
    ]
