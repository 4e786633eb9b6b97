from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0013_secret_ids")]

    operations = [
        migrations.RenameModel("Watch", "DriftMonitor"),
        migrations.RenameModel("Doubt", "UnconfirmedCreate"),
        migrations.RenameModel("Tally", "CommandCount"),
    ]
