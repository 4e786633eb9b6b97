"""Apart from the last migration, since PostgreSQL cannot alter a table that it has just updated."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0017_stages_and_observations")]

    operations = [
        migrations.RemoveField("resource", "released"),
        migrations.RemoveField("resource", "stillborn"),
    ]
