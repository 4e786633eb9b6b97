"""A stack's snapshots, and the backups that Hearth has asked a cloud for."""

from django.db import models

from orchestrator.datatypes.status import Action, State

from .stacks import Stack


class Snapshot(models.Model):
    """A revision of a root stack, with a backup of each object whose type can make one."""

    id = models.CharField(primary_key=True, max_length=36)
    root = models.ForeignKey(Stack, models.CASCADE, related_name="snapshots")
    name = models.CharField(max_length=255, default="")
    revision = models.PositiveIntegerField()
    resources = models.JSONField(default=dict)
    """The stack's resources at the time, in Heat's format. Secrets are masked."""
    created_at = models.DateTimeField()
    author = models.CharField(max_length=255)
    command = models.BigIntegerField()
    """The command that takes or deletes it. Its end sets `state` and `reason`."""
    action = models.CharField(max_length=16, default=Action.CREATE.value)
    state = models.CharField(max_length=16, default=State.IN_PROGRESS.value)
    reason = models.TextField(default="")

    class Meta:
        ordering = ("created_at", "command")

    def __str__(self) -> str:
        return self.name or self.id

    @property
    def is_restorable(self) -> bool:
        return (self.action, self.state) == (Action.CREATE, State.COMPLETE)


class Backup(models.Model):
    """`BackupRecord` in `orchestrator.engine.state.records` says what the columns mean."""

    id = models.CharField(primary_key=True, max_length=36)
    root = models.ForeignKey(Stack, models.CASCADE, related_name="backups")
    snapshot_id = models.CharField("snapshot", max_length=36, default="")
    resource_id = models.CharField(max_length=36)
    path = models.TextField()
    implementation = models.CharField(max_length=255)
    region = models.TextField(default="")
    source_id = models.TextField()
    created_at = models.DateTimeField()
    physical_id = models.TextField("id in the cloud", default="")
    sent_at = models.DateTimeField(null=True)
    state = models.CharField(max_length=16, default=State.IN_PROGRESS.value)
    reason = models.TextField(default="")

    def __str__(self) -> str:
        return f"backup of {self.path}"
