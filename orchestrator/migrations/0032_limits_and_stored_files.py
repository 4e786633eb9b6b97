import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import orchestrator.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("orchestrator", "0031_failures_and_former_properties"),
    ]

    operations = [
        migrations.CreateModel(
            name="CommandRate",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="orchestrator.project",
                    ),
                ),
                ("used_until", models.FloatField()),
            ],
        ),
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("digest", models.CharField(max_length=64)),
                ("text", orchestrator.models.fields.SealedJSONField(always=True)),
            ],
        ),
        migrations.AddField(
            model_name="project",
            name="max_commands_per_second",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Leave it empty to use HEARTH_PROJECT_COMMANDS_PER_SECOND.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(1000000),
                ],
                verbose_name="limit on commands a second",
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="max_stacks",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Leave it empty to use HEARTH_PROJECT_STACKS.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(1000000),
                ],
                verbose_name="limit on stacks",
            ),
        ),
        migrations.AddField(
            model_name="revision",
            name="retained_from",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddIndex(
            model_name="notice",
            index=models.Index(
                fields=["target", "state", "due_at"], name="due_notices_of_a_target"
            ),
        ),
        migrations.AddIndex(
            model_name="stack",
            index=models.Index(fields=["project", "name"], name="stacks_by_name"),
        ),
        migrations.AddIndex(
            model_name="stack",
            index=models.Index(
                condition=models.Q(("conditions", []), _negated=True),
                fields=["project"],
                name="troubled_stacks",
            ),
        ),
        migrations.AddIndex(
            model_name="stack",
            index=models.Index(
                condition=models.Q(("state", "FAILED")),
                fields=["project", "finished_at"],
                name="failed_stacks",
            ),
        ),
        migrations.AddField(
            model_name="storedfile",
            name="root",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="files",
                to="orchestrator.stack",
            ),
        ),
        migrations.AddIndex(
            model_name="storedfile",
            index=models.Index(fields=["root", "digest"], name="files_by_digest"),
        ),
        migrations.AddConstraint(
            model_name="storedfile",
            constraint=models.UniqueConstraint(fields=("root", "key"), name="file_key"),
        ),
    ]
