from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0032_limits_and_stored_files"),
    ]

    operations = [
        migrations.AddField(
            model_name="control",
            name="holder",
            field=models.CharField(default="", max_length=36),
        ),
        migrations.AddField(
            model_name="control",
            name="in_flight",
            field=models.JSONField(default=dict),
        ),
    ]
