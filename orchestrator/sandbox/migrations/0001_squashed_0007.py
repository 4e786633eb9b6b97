"""The tables as they are after 0007, in one step. Only a new database runs this."""

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    replaces = [
        ("sandbox", "0001_initial"),
        ("sandbox", "0002_more_services"),
        ("sandbox", "0003_plain_names"),
        ("sandbox", "0004_declared_collections"),
        ("sandbox", "0005_traffic_and_zones"),
        ("sandbox", "0006_backups"),
        ("sandbox", "0007_octavia_flavors"),
    ]

    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Address",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ip", models.CharField(max_length=45)),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Network",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                ("is_external", models.BooleanField(default=False)),
                ("options", models.JSONField(default=dict)),
                (
                    "origin",
                    models.CharField(
                        choices=[("made", "Made"), ("provided", "Provided"), ("stub", "Stub")],
                        default="made",
                        max_length=8,
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="SecurityGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                ("options", models.JSONField(default=dict)),
                (
                    "origin",
                    models.CharField(
                        choices=[("made", "Made"), ("provided", "Provided"), ("stub", "Stub")],
                        default="made",
                        max_length=8,
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Server",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                ("status", models.CharField(default="BUILD", max_length=32)),
                ("task", models.CharField(default="", max_length=32)),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("fault", models.TextField(default="")),
                ("flavor", models.CharField(max_length=255)),
                ("image", models.CharField(max_length=36)),
                ("tags", models.JSONField(default=list)),
                ("metadata", models.JSONField(default=dict)),
                ("options", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField()),
                ("app_fails", models.BooleanField(default=False)),
                ("app_up_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ServerGroup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                ("policy", models.CharField(max_length=32)),
                ("rules", models.JSONField(default=dict)),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Tenant",
            fields=[
                ("id", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("ids_issued", models.BigIntegerField(default=0)),
                (
                    "max_instances",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="servers",
                    ),
                ),
                (
                    "max_cores",
                    models.IntegerField(
                        default=20,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="cores",
                    ),
                ),
                (
                    "max_ram",
                    models.IntegerField(
                        default=51200,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="memory in MiB",
                    ),
                ),
                (
                    "max_server_groups",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="server groups",
                    ),
                ),
                (
                    "max_server_group_members",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="members of a server group",
                    ),
                ),
                (
                    "max_ports",
                    models.IntegerField(
                        default=500,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="ports",
                    ),
                ),
                (
                    "build_seconds",
                    models.FloatField(
                        default=2,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                        verbose_name="seconds to build a server",
                    ),
                ),
                (
                    "builds_fail",
                    models.BooleanField(default=False, verbose_name="new servers end in ERROR"),
                ),
                (
                    "max_floating_ips",
                    models.IntegerField(
                        default=50,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="floating IPs",
                    ),
                ),
                (
                    "max_gigabytes",
                    models.IntegerField(
                        default=1000,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="volumes' size in GiB",
                    ),
                ),
                (
                    "max_networks",
                    models.IntegerField(
                        default=100,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="networks",
                    ),
                ),
                (
                    "max_routers",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="routers",
                    ),
                ),
                (
                    "max_security_groups",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="security groups",
                    ),
                ),
                (
                    "max_volumes",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="volumes",
                    ),
                ),
                ("is_permissive", models.BooleanField(default=False, editable=False)),
                (
                    "app_seconds",
                    models.FloatField(
                        default=0,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(86400),
                        ],
                        verbose_name="seconds for an application to start",
                    ),
                ),
                ("connections", models.PositiveIntegerField(default=0)),
                ("full_zones", models.JSONField(blank=True, default=list)),
                ("pattern", models.CharField(blank=True, default="", max_length=16)),
                ("pattern_began_at", models.DateTimeField(editable=False, null=True)),
                (
                    "backups_fail",
                    models.BooleanField(default=False, verbose_name="new backups end in error"),
                ),
                (
                    "has_backup_service",
                    models.BooleanField(default=True, verbose_name="Cinder has a backup service"),
                ),
                (
                    "max_backup_gigabytes",
                    models.IntegerField(
                        default=1000,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="backups' size in GiB",
                    ),
                ),
                (
                    "max_backups",
                    models.IntegerField(
                        default=10,
                        validators=[
                            django.core.validators.MinValueValidator(-1),
                            django.core.validators.MaxValueValidator(2147483647),
                        ],
                        verbose_name="backups",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FloatingIP",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                (
                    "origin",
                    models.CharField(
                        choices=[("made", "Made"), ("provided", "Provided"), ("stub", "Stub")],
                        default="made",
                        max_length=8,
                    ),
                ),
                ("options", models.JSONField(default=dict)),
                (
                    "fixed",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="floating_ips",
                        to="sandbox.address",
                    ),
                ),
                (
                    "network",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="floating_ips",
                        to="sandbox.network",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="address",
            name="floating_ip",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="addresses",
                to="sandbox.floatingip",
            ),
        ),
        migrations.CreateModel(
            name="Port",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                ("mac_address", models.CharField(max_length=17)),
                ("made_by_nova", models.BooleanField(default=False)),
                ("options", models.JSONField(default=dict)),
                (
                    "origin",
                    models.CharField(
                        choices=[("made", "Made"), ("provided", "Provided"), ("stub", "Stub")],
                        default="made",
                        max_length=8,
                    ),
                ),
                (
                    "network",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="ports",
                        to="sandbox.network",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="address",
            name="port",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="addresses",
                to="sandbox.port",
            ),
        ),
        migrations.CreateModel(
            name="Router",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                (
                    "origin",
                    models.CharField(
                        choices=[("made", "Made"), ("provided", "Provided"), ("stub", "Stub")],
                        default="made",
                        max_length=8,
                    ),
                ),
                ("options", models.JSONField(default=dict)),
                (
                    "gateway",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="routers",
                        to="sandbox.network",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="sandbox.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="port",
            name="router",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ports",
                to="sandbox.router",
            ),
        ),
        migrations.AddField(
            model_name="floatingip",
            name="router",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="floating_ips",
                to="sandbox.router",
            ),
        ),
        migrations.AddField(
            model_name="address",
            name="router",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="addresses",
                to="sandbox.router",
            ),
        ),
        migrations.AddField(
            model_name="port",
            name="server",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="ports",
                to="sandbox.server",
            ),
        ),
        migrations.AddField(
            model_name="server",
            name="group",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="members",
                to="sandbox.servergroup",
            ),
        ),
        migrations.CreateModel(
            name="Subnet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                ("cidr", models.CharField(max_length=64)),
                ("options", models.JSONField(default=dict)),
                (
                    "origin",
                    models.CharField(
                        choices=[("made", "Made"), ("provided", "Provided"), ("stub", "Stub")],
                        default="made",
                        max_length=8,
                    ),
                ),
                (
                    "network",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="subnets",
                        to="sandbox.network",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="sandbox.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="address",
            name="subnet",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="addresses",
                to="sandbox.subnet",
            ),
        ),
        migrations.AddField(
            model_name="servergroup",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="sandbox.tenant",
            ),
        ),
        migrations.AddField(
            model_name="server",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="sandbox.tenant",
            ),
        ),
        migrations.CreateModel(
            name="SecurityRule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                (
                    "origin",
                    models.CharField(
                        choices=[("made", "Made"), ("provided", "Provided"), ("stub", "Stub")],
                        default="made",
                        max_length=8,
                    ),
                ),
                ("options", models.JSONField(default=dict)),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rules",
                        to="sandbox.securitygroup",
                    ),
                ),
                (
                    "remote_group",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="sandbox.securitygroup",
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="sandbox.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="securitygroup",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="sandbox.tenant",
            ),
        ),
        migrations.CreateModel(
            name="Record",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.CharField(max_length=36)),
                ("name", models.CharField(default="", max_length=255)),
                ("kind", models.CharField(max_length=128)),
                ("fields", models.JSONField(default=dict)),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("outcome", models.JSONField(null=True)),
                (
                    "tenant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="sandbox.tenant",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="port",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="sandbox.tenant",
            ),
        ),
        migrations.AddField(
            model_name="network",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="sandbox.tenant",
            ),
        ),
        migrations.AddField(
            model_name="floatingip",
            name="tenant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="sandbox.tenant",
            ),
        ),
        migrations.AddConstraint(
            model_name="subnet",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="subnet_uuid"),
        ),
        migrations.AddConstraint(
            model_name="servergroup",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="servergroup_uuid"),
        ),
        migrations.AddConstraint(
            model_name="server",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="server_uuid"),
        ),
        migrations.AddConstraint(
            model_name="securityrule",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="securityrule_uuid"),
        ),
        migrations.AddConstraint(
            model_name="securitygroup",
            constraint=models.UniqueConstraint(
                fields=("tenant", "uuid"), name="securitygroup_uuid"
            ),
        ),
        migrations.AddConstraint(
            model_name="router",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="router_uuid"),
        ),
        migrations.AddConstraint(
            model_name="record",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="record_uuid"),
        ),
        migrations.AddConstraint(
            model_name="port",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="port_uuid"),
        ),
        migrations.AddConstraint(
            model_name="network",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="network_uuid"),
        ),
        migrations.AddConstraint(
            model_name="floatingip",
            constraint=models.UniqueConstraint(fields=("tenant", "uuid"), name="floatingip_uuid"),
        ),
    ]
