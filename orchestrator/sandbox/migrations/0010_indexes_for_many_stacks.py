from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sandbox", "0009_shared_listings"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="port",
            index=models.Index(fields=["tenant", "server"], name="ports_by_server"),
        ),
    ]
