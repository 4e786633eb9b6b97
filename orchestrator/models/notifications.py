"""Where a project's notices go, and the notices themselves."""

from django.db import models
from django.utils import timezone

from orchestrator.datatypes.notices import Delivery, Report

from .fields import SealedJSONField, TypedJSONField
from .projects import Project


class NotificationTarget(models.Model):
    """A chat, mailbox or webhook. Only an operator stores one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="notification_targets")
    name = models.CharField(max_length=64)
    service = models.CharField(max_length=64)
    """Such as "Slack". It is shown in place of the URL."""
    endpoint = SealedJSONField(always=True)
    """`url`, and for a signed webhook its `secret`."""
    stored_at = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField(null=True)
    """Set while a worker sends its notices."""

    class Meta:
        ordering = ("name",)
        constraints = (
            models.UniqueConstraint(fields=["project", "name"], name="notification_target_name"),
        )

    def __str__(self) -> str:
        return self.name


class Notice(models.Model):
    """One report for one target. The rows of a stack are sent in the order of their ids."""

    # With a constraint, removing a target could fail a stack's commit that runs at the same time.
    target = models.ForeignKey(
        NotificationTarget, models.CASCADE, "notices", db_constraint=False, db_index=False
    )
    public_id = models.CharField(max_length=36)
    """The id that receivers see. It is the same on every attempt."""
    report = TypedJSONField(Report)
    time = models.DateTimeField(db_index=True)
    """The report's time. It lies ahead for the end of a condition that ends by time alone."""
    stack_id = models.CharField(max_length=36, default="")
    state = models.CharField(max_length=16, default=Delivery.PENDING.value)
    due_at = models.DateTimeField()
    attempts = models.PositiveIntegerField(default=0)
    sent_at = models.DateTimeField(null=True)
    folded = models.PositiveIntegerField(default=0)
    """How many other notices it stands for."""
    error = models.TextField(default="")
    """Why the last attempt failed. It never quotes the URL or the receiver's answer."""

    class Meta:
        indexes = (
            models.Index(fields=["state", "due_at"], name="notices_by_state"),
            models.Index(fields=["target", "state", "due_at"], name="due_notices_of_a_target"),
            models.Index(fields=["target", "sent_at"], name="notices_of_a_target"),
        )

    def __str__(self) -> str:
        return self.public_id
