from datetime import datetime

from django.conf import settings
from django.db import models

MISSED_PASSES = 3
"""A stack that passes cover is scanned on its own once so many have failed to."""


class DriftMonitor(models.Model):
    """A root stack's drift scan and self-healing state, created with its first monitored row."""

    root = models.OneToOneField("Stack", models.CASCADE, primary_key=True, related_name="+")
    tried_at = models.DateTimeField(db_index=True)
    """When the last scan started. The scan interval counts from here."""
    due_at = models.DateTimeField(null=True, db_index=True)
    """When to scan, whatever the interval. During a scan, when that scan is presumed dead."""
    is_requested = models.BooleanField(default=False)
    """Whether a user requested a scan and is waiting for it."""
    scanned_at = models.DateTimeField(null=True)
    """When the last scan that reached every service started."""
    digest = models.BigIntegerField(null=True)
    """Of the stack as the last pass saw it. None if passes do not cover the stack."""
    unknown_since = models.DateTimeField(null=True)
    problem = models.TextField(default="")
    unwatched = models.JSONField(default=dict)
    """For each type, the properties that the stack sets and no scan can read, each with why."""

    heals = models.BooleanField(default=False)
    healed_at = models.DateTimeField(null=True)
    heals_in_a_row = models.PositiveIntegerField(default=0)
    heals_next_at = models.DateTimeField(null=True)
    """Set while lost members wait for the backoff to end."""

    class Meta:
        indexes = (
            models.Index(fields=["digest", "tried_at"], name="monitors_outside_passes"),
            models.Index(fields=["heals_next_at"], name="monitors_in_backoff"),
        )

    def __str__(self) -> str:
        return self.root_id


class DriftPass(models.Model):
    """The schedule of the passes over a project, which is created with its first scan."""

    project = models.OneToOneField("Project", models.CASCADE, primary_key=True, related_name="+")
    due_at = models.DateTimeField(db_index=True)
    """During a pass, when that pass is presumed dead."""

    def __str__(self) -> str:
        return self.project_id


def scans_behind(now: datetime) -> int:
    """Count the idle stacks that no scan or pass has reached for longer than one may be missed."""
    if not (interval := settings.HEARTH_SCAN_INTERVAL):
        return 0
    idle = DriftMonitor.objects.filter(root__control__due_at=None)
    return idle.filter(tried_at__lt=now - (MISSED_PASSES + 1) * interval).count()
