from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0028_snapshots"),
    ]

    operations = [
        migrations.AddField(
            model_name="applicationcredential",
            name="plan_only",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="revision",
            name="commit",
            field=models.JSONField(null=True),
        ),
    ]
