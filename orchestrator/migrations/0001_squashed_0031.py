"""The tables as they are after 0031, in one step. Only a new database runs this."""

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import orchestrator.models.credentials
import orchestrator.models.fields
import orchestrator.models.projects


class Migration(migrations.Migration):
    replaces = [
        ("orchestrator", "0001_initial"),
        ("orchestrator", "0002_policies_hooks_and_rollback"),
        ("orchestrator", "0003_application_credentials"),
        ("orchestrator", "0004_tags_software_and_workers"),
        ("orchestrator", "0005_real_clouds"),
        ("orchestrator", "0006_who_did_what"),
        ("orchestrator", "0007_failed_sign_ins"),
        ("orchestrator", "0008_secret_key_check"),
        ("orchestrator", "0009_waits_and_batches"),
        ("orchestrator", "0010_drift"),
        ("orchestrator", "0011_revocations_and_tenants"),
        ("orchestrator", "0012_checks_are_no_marks"),
        ("orchestrator", "0013_secret_ids"),
        ("orchestrator", "0014_plain_names"),
        ("orchestrator", "0015_provenance"),
        ("orchestrator", "0016_health_from_objects"),
        ("orchestrator", "0017_stages_and_observations"),
        ("orchestrator", "0018_drop_flags"),
        ("orchestrator", "0019_change_sets_and_conditions"),
        ("orchestrator", "0020_typed_commands"),
        ("orchestrator", "0021_metric_sources"),
        ("orchestrator", "0022_autoscaling"),
        ("orchestrator", "0023_search"),
        ("orchestrator", "0024_people_and_audit_records"),
        ("orchestrator", "0025_events_of_commands"),
        ("orchestrator", "0026_approval_and_protection"),
        ("orchestrator", "0027_notifications"),
        ("orchestrator", "0028_snapshots"),
        ("orchestrator", "0029_commits_and_plan_only_credentials"),
        ("orchestrator", "0030_drift_in_properties"),
        ("orchestrator", "0031_failures_and_former_properties"),
    ]

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AuditRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(db_index=True)),
                ("topic", models.CharField(max_length=32)),
                ("change", models.JSONField()),
                ("project_id", models.CharField(db_index=True, default="", max_length=64)),
                ("project_name", models.CharField(default="", max_length=64)),
                ("stack_id", models.CharField(default="", max_length=36)),
                ("stack_name", models.CharField(default="", max_length=255)),
                ("user_id", models.BigIntegerField(null=True)),
                ("author", models.CharField(max_length=255)),
                ("credential", models.CharField(default="", max_length=64)),
                ("via", models.CharField(default="", max_length=16)),
                ("request_id", models.CharField(default="", max_length=40)),
            ],
        ),
        migrations.CreateModel(
            name="Stack",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=255)),
                ("action", models.CharField(default="INIT", max_length=16)),
                ("state", models.CharField(default="COMPLETE", max_length=16)),
                ("reason", models.TextField(default="")),
                ("command", models.BigIntegerField(default=0)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("deleted_at", models.DateTimeField(null=True)),
                ("owner_id", models.CharField(default="", max_length=36)),
                ("created_at", models.DateTimeField()),
                ("file", models.TextField(default="")),
                ("description", models.TextField(default="")),
                ("parameters", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("outputs", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("health", models.JSONField(default=dict)),
                ("good_revision", models.PositiveIntegerField(default=0)),
                ("has_template", models.BooleanField(default=True)),
                ("is_hot", models.BooleanField(default=True)),
                ("json_parameters", models.JSONField(default=list)),
                ("outputs_are_stale", models.BooleanField(default=False)),
                ("conditions", models.JSONField(default=list)),
                ("scan_problem", models.TextField(default="")),
                ("is_rollback_requested", models.BooleanField(default=False)),
                ("approval", models.PositiveSmallIntegerField(db_default=0)),
                ("is_protected", models.BooleanField(db_default=False)),
                ("unresolved_conditions", models.JSONField(default=list)),
                ("failure", models.JSONField(null=True)),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="orchestrator.stack",
                    ),
                ),
                (
                    "root",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="orchestrator.stack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=orchestrator.models.projects.new_project_id,
                        editable=False,
                        max_length=64,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=64, unique=True)),
                ("cloud", orchestrator.models.fields.SealedJSONField(always=True, null=True)),
                ("id_in_cloud", models.CharField(default="", editable=False, max_length=64)),
                ("is_served", models.BooleanField(default=False, editable=False)),
                ("name_in_cloud", models.CharField(default="", editable=False, max_length=255)),
                ("approval", models.PositiveSmallIntegerField(default=0, editable=False)),
            ],
            options={
                "ordering": ("is_served", "name"),
            },
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("sealed", orchestrator.models.fields.SealedJSONField(always=True, default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Resource",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=255)),
                ("action", models.CharField(default="INIT", max_length=16)),
                ("state", models.CharField(default="COMPLETE", max_length=16)),
                ("reason", models.TextField(default="")),
                ("command", models.BigIntegerField(default=0)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(null=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("deleted_at", models.DateTimeField(null=True)),
                ("sequence", models.BigIntegerField()),
                ("type_name", models.TextField(verbose_name="type")),
                ("implementation", models.CharField(max_length=255)),
                ("position", models.BigIntegerField()),
                ("role", models.CharField(default="current", max_length=16)),
                ("physical_id", models.TextField(default="")),
                ("properties", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("unapplied", models.JSONField(default=list)),
                ("attributes", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("uses", models.JSONField(default=list)),
                ("former_uses", models.JSONField(default=list)),
                ("sent_at", models.DateTimeField(null=True)),
                ("suspended", models.BooleanField(default=False)),
                ("sizing", models.JSONField(null=True)),
                ("cooldown_until", models.DateTimeField(null=True)),
                ("checkpoint", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("deletion_policy", models.CharField(default="Delete", max_length=16)),
                ("external", models.BooleanField(default=False)),
                ("hooks", models.JSONField(default=dict)),
                ("metadata", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("paused_at", models.CharField(default="", max_length=16)),
                ("update_policy", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("created_at", models.DateTimeField(null=True)),
                ("batch", models.PositiveIntegerField(default=0)),
                ("needs", models.JSONField(default=list)),
                ("wait", models.JSONField(null=True)),
                ("secret_id", orchestrator.models.fields.SealedJSONField(null=True)),
                ("provenance", orchestrator.models.fields.SealedJSONField(default=dict)),
                ("tainted", models.BooleanField(default=False)),
                ("is_secondary_failure", models.BooleanField(default=False)),
                ("observed", models.JSONField(null=True)),
                ("stage", models.CharField(default="planned", max_length=16)),
                ("drained_at", models.DateTimeField(null=True)),
                ("group_state", models.JSONField(null=True)),
                ("member_state", models.JSONField(null=True)),
                ("aliases", models.TextField(default="", editable=False)),
                ("protection", models.PositiveSmallIntegerField(default=0)),
                ("ignored", models.JSONField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Revocation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("user_id", models.BigIntegerField(db_index=True)),
                ("project_id", models.CharField(default="", max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="ServedCloud",
            fields=[
                (
                    "id",
                    models.PositiveSmallIntegerField(
                        default=1, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("entry", orchestrator.models.fields.SealedJSONField(always=True)),
                ("trustee_id", models.CharField(max_length=64)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("host", models.CharField(max_length=255)),
                ("started_at", models.DateTimeField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="CloudUser",
            fields=[
                ("id", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("sign_in", orchestrator.models.fields.SealedJSONField(always=True, default=dict)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="in_cloud",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CommandCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("result", models.CharField(max_length=16)),
                ("bucket", models.PositiveSmallIntegerField()),
                ("count", models.BigIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("kind", "result", "bucket"), name="one_tally_each"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Control",
            fields=[
                (
                    "root",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="control",
                        serialize=False,
                        to="orchestrator.stack",
                    ),
                ),
                ("fence", models.BigIntegerField(default=0)),
                ("lease_until", models.DateTimeField(null=True)),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("sequence", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="DriftMonitor",
            fields=[
                (
                    "root",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="orchestrator.stack",
                    ),
                ),
                ("tried_at", models.DateTimeField(db_index=True)),
                ("due_at", models.DateTimeField(db_index=True, null=True)),
                ("unknown_since", models.DateTimeField(null=True)),
                ("problem", models.TextField(default="")),
                ("heals", models.BooleanField(default=False)),
                ("healed_at", models.DateTimeField(null=True)),
                ("heals_in_a_row", models.PositiveIntegerField(default=0)),
                ("heals_next_at", models.DateTimeField(null=True)),
                ("scanned_at", models.DateTimeField(null=True)),
                ("is_requested", models.BooleanField(default=False)),
                ("unwatched", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Command",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=16)),
                ("revision", models.PositiveIntegerField()),
                ("resource_id", models.CharField(default="", max_length=36)),
                ("arguments", models.JSONField(null=True)),
                ("author", models.CharField(max_length=255)),
                ("accepted_at", models.DateTimeField(db_index=True)),
                ("timeout_minutes", models.PositiveIntegerField()),
                ("progress", models.CharField(default="waiting", max_length=16)),
                ("deadline", models.DateTimeField(null=True)),
                ("outcome", models.TextField(default="")),
                ("payload", orchestrator.models.fields.SealedJSONField(always=True, null=True)),
                ("credential", models.CharField(default="", max_length=64)),
                ("ended_at", models.DateTimeField(null=True)),
                ("request_id", models.CharField(default="", max_length=40)),
                ("summary", models.TextField(default="")),
                ("via", models.CharField(default="", max_length=16)),
                ("scaling", models.JSONField(null=True)),
                ("rollback_to", models.PositiveIntegerField(null=True)),
                ("remarks", models.JSONField(default=list)),
                ("cause", models.TextField(default="")),
                (
                    "root",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="commands",
                        to="orchestrator.stack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Backup",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                (
                    "snapshot_id",
                    models.CharField(default="", max_length=36, verbose_name="snapshot"),
                ),
                ("resource_id", models.CharField(max_length=36)),
                ("path", models.TextField()),
                ("implementation", models.CharField(max_length=255)),
                ("region", models.TextField(default="")),
                ("source_id", models.TextField()),
                ("created_at", models.DateTimeField()),
                ("physical_id", models.TextField(default="", verbose_name="id in the cloud")),
                ("sent_at", models.DateTimeField(null=True)),
                ("state", models.CharField(default="IN_PROGRESS", max_length=16)),
                ("reason", models.TextField(default="")),
                (
                    "root",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="backups",
                        to="orchestrator.stack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Autoscaler",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("due_at", models.DateTimeField(db_index=True)),
                ("memory", models.JSONField(null=True)),
                (
                    "root",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="orchestrator.stack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CredentialCheck",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="credential_check",
                        serialize=False,
                        to="orchestrator.project",
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("unchecked", "Not checked yet"),
                            ("working", "Working"),
                            ("read_only", "Read-only"),
                            ("expired", "Expired"),
                            ("refused", "Revoked or wrong"),
                            ("unreachable", "Unreachable"),
                        ],
                        default="unchecked",
                        max_length=16,
                    ),
                ),
                ("message", models.TextField(default="")),
                ("since", models.DateTimeField(null=True)),
                ("checked_at", models.DateTimeField(null=True)),
                ("tried_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="stack",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="stacks",
                to="orchestrator.project",
            ),
        ),
        migrations.CreateModel(
            name="ChangeSet",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField()),
                ("author", models.CharField(max_length=255)),
                ("based_on", models.PositiveIntegerField()),
                ("sequence", models.BigIntegerField()),
                ("options", models.JSONField()),
                ("plan", models.JSONField()),
                ("content", orchestrator.models.fields.SealedJSONField(always=True, null=True)),
                ("intent", models.CharField(default="update", max_length=16)),
                ("summary", models.TextField(default="")),
                ("terms", models.JSONField(default=dict)),
                ("destroys", models.BooleanField(default=False)),
                ("payload", orchestrator.models.fields.SealedJSONField(always=True, null=True)),
                ("state", models.CharField(default="proposed", max_length=16)),
                ("digest", models.CharField(default="", max_length=64)),
                ("reviewer", models.CharField(default="", max_length=255)),
                ("reviewed_at", models.DateTimeField(null=True)),
                ("comment", models.TextField(default="")),
                ("name", models.CharField(max_length=255, verbose_name="stack")),
                (
                    "command",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="change_set",
                        to="orchestrator.command",
                    ),
                ),
                (
                    "root",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="change_sets",
                        to="orchestrator.stack",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="change_sets",
                        to="orchestrator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApplicationCredential",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=orchestrator.models.credentials.new_credential_id,
                        editable=False,
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                ("secret_hash", models.CharField(editable=False, max_length=64)),
                ("read_only", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField(blank=True, null=True)),
                ("last_used_at", models.DateTimeField(blank=True, null=True)),
                ("plan_only", models.BooleanField(db_default=False, default=False)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="credentials",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="credentials",
                        to="orchestrator.project",
                    ),
                ),
            ],
            options={
                "ordering": ("-created_at",),
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.BigIntegerField()),
                ("time", models.DateTimeField()),
                ("stack_id", models.CharField(max_length=36)),
                ("resource_id", models.CharField(default="", max_length=36)),
                ("name", models.CharField(max_length=255)),
                ("path", models.TextField(default="")),
                ("physical_id", models.TextField(default="")),
                ("action", models.CharField(max_length=16)),
                ("state", models.CharField(max_length=16)),
                ("reason", models.TextField(default="")),
                ("sizing", models.JSONField(null=True)),
                ("detail", models.JSONField(null=True)),
                ("command", models.BigIntegerField(default=0)),
                (
                    "former_properties",
                    orchestrator.models.fields.SealedJSONField(always=True, null=True),
                ),
                (
                    "root",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="orchestrator.stack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FailedSignIn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.CharField(max_length=64)),
                ("account", models.CharField(max_length=64)),
                ("time", models.DateTimeField(db_index=True)),
            ],
            options={
                "indexes": [models.Index(fields=["address", "time"], name="failures_by_address")],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("reader", "Reader"), ("member", "Member"), ("owner", "Owner")],
                        max_length=16,
                    ),
                ),
                ("label", models.CharField(max_length=64)),
                ("token_hash", models.CharField(editable=False, max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
                (
                    "invited_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="orchestrator.project",
                    ),
                ),
            ],
            options={
                "ordering": ("expires_at",),
            },
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[("reader", "Reader"), ("member", "Member"), ("owner", "Owner")],
                        default="member",
                        max_length=16,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        limit_choices_to={"is_served": False},
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="orchestrator.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        limit_choices_to={"in_cloud__isnull": True},
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MetricSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                ("endpoint", orchestrator.models.fields.SealedJSONField(always=True)),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="metric_sources",
                        to="orchestrator.project",
                    ),
                ),
            ],
            options={
                "ordering": ("name",),
            },
        ),
        migrations.CreateModel(
            name="NotificationTarget",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=64)),
                ("service", models.CharField(max_length=64)),
                ("endpoint", orchestrator.models.fields.SealedJSONField(always=True)),
                ("stored_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease_until", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notification_targets",
                        to="orchestrator.project",
                    ),
                ),
            ],
            options={
                "ordering": ("name",),
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("public_id", models.CharField(max_length=36)),
                ("report", models.JSONField()),
                ("time", models.DateTimeField(db_index=True)),
                ("stack_id", models.CharField(default="", max_length=36)),
                ("state", models.CharField(default="pending", max_length=16)),
                ("due_at", models.DateTimeField()),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("sent_at", models.DateTimeField(null=True)),
                ("folded", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(default="")),
                (
                    "target",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notices",
                        to="orchestrator.notificationtarget",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OidcIdentity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.TextField()),
                ("subject", models.CharField(max_length=255)),
                ("groups", models.JSONField(default=list)),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="oidc",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "OpenID Connect identity",
                "verbose_name_plural": "OpenID Connect identities",
            },
        ),
        migrations.CreateModel(
            name="UnconfirmedCreate",
            fields=[
                (
                    "resource",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="orchestrator.resource",
                    ),
                ),
                ("due_at", models.DateTimeField(db_index=True)),
                ("searches", models.PositiveSmallIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="resource",
            name="root",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="orchestrator.stack",
            ),
        ),
        migrations.AddField(
            model_name="resource",
            name="stack",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="resources",
                to="orchestrator.stack",
            ),
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField()),
                ("author", models.CharField(max_length=255)),
                ("timeout_minutes", models.PositiveIntegerField()),
                ("content", orchestrator.models.fields.SealedJSONField(always=True)),
                ("rollback", models.BooleanField(default=False)),
                ("commit", models.JSONField(null=True)),
                (
                    "root",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="orchestrator.stack",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("group_id", models.CharField(max_length=36)),
                ("time", models.DateTimeField()),
                ("loads", models.JSONField()),
                ("size", models.PositiveIntegerField()),
                ("ready", models.PositiveIntegerField()),
                ("keep_until", models.DateTimeField(db_index=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["group_id", "time"], name="orchestrato_group_i_825a4e_idx")
                ],
            },
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("name", models.CharField(default="", max_length=255)),
                ("revision", models.PositiveIntegerField()),
                ("resources", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField()),
                ("author", models.CharField(max_length=255)),
                ("command", models.BigIntegerField()),
                ("action", models.CharField(default="CREATE", max_length=16)),
                ("state", models.CharField(default="IN_PROGRESS", max_length=16)),
                ("reason", models.TextField(default="")),
                (
                    "root",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="snapshots",
                        to="orchestrator.stack",
                    ),
                ),
            ],
            options={
                "ordering": ("created_at", "command"),
            },
        ),
        migrations.CreateModel(
            name="SoftwareConfig",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=255)),
                ("properties", orchestrator.models.fields.SealedJSONField(always=True)),
                ("created_at", models.DateTimeField()),
                ("deleted_at", models.DateTimeField(null=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="configs",
                        to="orchestrator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SoftwareDeployment",
            fields=[
                ("id", models.CharField(max_length=36, primary_key=True, serialize=False)),
                ("server_id", models.CharField(db_index=True, max_length=255)),
                ("action", models.CharField(default="INIT", max_length=255)),
                ("status", models.CharField(default="COMPLETE", max_length=255)),
                ("status_reason", models.TextField(default="")),
                (
                    "input_values",
                    orchestrator.models.fields.SealedJSONField(always=True, default=dict),
                ),
                (
                    "output_values",
                    orchestrator.models.fields.SealedJSONField(always=True, null=True),
                ),
                ("created_at", models.DateTimeField()),
                ("updated_at", models.DateTimeField(null=True)),
                (
                    "config",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="deployments",
                        to="orchestrator.softwareconfig",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deployments",
                        to="orchestrator.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                (
                    "stack",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tags",
                        to="orchestrator.stack",
                    ),
                ),
            ],
            options={
                "ordering": ("id",),
            },
        ),
        migrations.CreateModel(
            name="Trust",
            fields=[
                ("id", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("roles", models.JSONField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="trusts",
                        to="orchestrator.project",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="command",
            index=models.Index(
                condition=models.Q(("progress", "done"), _negated=True),
                fields=["root", "id"],
                name="open_commands",
            ),
        ),
        migrations.AddIndex(
            model_name="stack",
            index=models.Index(
                condition=models.Q(("has_template", False)),
                fields=["root"],
                name="groups_of_a_root",
            ),
        ),
        migrations.AddConstraint(
            model_name="stack",
            constraint=models.UniqueConstraint(
                condition=models.Q(("deleted_at", None), ("parent", None)),
                fields=("project", "name"),
                name="one_live_root_per_name",
            ),
        ),
        migrations.AddIndex(
            model_name="changeset",
            index=models.Index(fields=["state", "created_at"], name="change_sets_by_state"),
        ),
        migrations.AddConstraint(
            model_name="applicationcredential",
            constraint=models.UniqueConstraint(fields=("user", "name"), name="credential_name"),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(fields=["root", "command", "number"], name="events_of_command"),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(fields=("root", "number"), name="event_number"),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("user", "project"), name="one_role_each"),
        ),
        migrations.AddConstraint(
            model_name="metricsource",
            constraint=models.UniqueConstraint(
                fields=("project", "name"), name="metric_source_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="notificationtarget",
            constraint=models.UniqueConstraint(
                fields=("project", "name"), name="notification_target_name"
            ),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(fields=["state", "due_at"], name="notices_by_state"),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(fields=["target", "sent_at"], name="notices_of_a_target"),
        ),
        migrations.AddConstraint(
            model_name="oidcidentity",
            constraint=models.UniqueConstraint(fields=("issuer", "subject"), name="oidc_subject"),
        ),
        migrations.AddIndex(
            model_name="resource",
            index=models.Index(fields=["root", "sequence"], name="orchestrato_root_id_922473_idx"),
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("root", "number"), name="revision_number"),
        ),
        migrations.AddConstraint(
            model_name="tag",
            constraint=models.UniqueConstraint(fields=("stack", "name"), name="one_tag_each"),
        ),
        migrations.AddConstraint(
            model_name="trust",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_trust_each"),
        ),
    ]
