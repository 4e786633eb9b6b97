import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("sandbox", "0004_declared_collections"),
    ]

    operations = [
        migrations.AddField(
            model_name="server",
            name="app_fails",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="server",
            name="app_up_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="tenant",
            name="app_seconds",
            field=models.FloatField(
                default=0,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(86400),
                ],
                verbose_name="seconds for an application to start",
            ),
        ),
        migrations.AddField(
            model_name="tenant",
            name="connections",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="tenant",
            name="full_zones",
            field=models.JSONField(blank=True, default=list),
        ),
        migrations.AddField(
            model_name="tenant",
            name="pattern",
            field=models.CharField(blank=True, default="", max_length=16),
        ),
        migrations.AddField(
            model_name="tenant",
            name="pattern_began_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_cores",
            field=models.IntegerField(
                default=20,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="cores",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_floating_ips",
            field=models.IntegerField(
                default=50,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="floating IPs",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_gigabytes",
            field=models.IntegerField(
                default=1000,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="volumes' size in GiB",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_instances",
            field=models.IntegerField(
                default=10,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="servers",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_networks",
            field=models.IntegerField(
                default=100,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="networks",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_ports",
            field=models.IntegerField(
                default=500,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="ports",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_ram",
            field=models.IntegerField(
                default=51200,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="memory in MiB",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_routers",
            field=models.IntegerField(
                default=10,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="routers",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_security_groups",
            field=models.IntegerField(
                default=10,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="security groups",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_server_group_members",
            field=models.IntegerField(
                default=10,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="members of a server group",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_server_groups",
            field=models.IntegerField(
                default=10,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="server groups",
            ),
        ),
        migrations.AlterField(
            model_name="tenant",
            name="max_volumes",
            field=models.IntegerField(
                default=10,
                validators=[
                    django.core.validators.MinValueValidator(-1),
                    django.core.validators.MaxValueValidator(2147483647),
                ],
                verbose_name="volumes",
            ),
        ),
    ]
