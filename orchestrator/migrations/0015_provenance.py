from django.db import migrations

from orchestrator.models.fields import SealedJSONField


class Migration(migrations.Migration):
    dependencies = [("orchestrator", "0014_plain_names")]

    operations = [migrations.AddField("resource", "provenance", SealedJSONField(default=dict))]
