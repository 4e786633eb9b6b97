import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sandbox", "0005_traffic_and_zones"),
    ]

    operations = [
        migrations.AddField(
            model_name="tenant",
            name="backups_fail",
            field=models.BooleanField(default=False, verbose_name="new backups end in error"),
        ),
        migrations.AddField(
            model_name="tenant",
            name="has_backup_service",
            field=models.BooleanField(default=True, verbose_name="Cinder has a backup service"),
        ),
        migrations.AddField(
            model_name="tenant",
            name="max_backup_gigabytes",
            field=models.IntegerField(
                default=1000,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="backups' size in GiB",
            ),
        ),
        migrations.AddField(
            model_name="tenant",
            name="max_backups",
            field=models.IntegerField(
                default=10,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="backups",
            ),
        ),
    ]
