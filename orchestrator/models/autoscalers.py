"""The autoscaler's schedule and memory, and the samples behind a group's chart."""

from django.db import models

from orchestrator.datatypes.autoscaler import AutoscalerMemory

from .fields import TypedJSONField


class Autoscaler(models.Model):
    """The next evaluation of one group that has a target, a schedule or a health rule."""

    id = models.CharField(primary_key=True, max_length=36)
    """The group's physical id, which is that of the stack that holds its members."""
    root = models.ForeignKey("Stack", models.CASCADE, related_name="+")
    due_at = models.DateTimeField(db_index=True)
    """When to evaluate. During an evaluation, when its worker is presumed dead."""
    memory = TypedJSONField(AutoscalerMemory, null=True)

    def __str__(self) -> str:
        return self.id


class Sample(models.Model):
    """What one evaluation saw."""

    group_id = models.CharField(max_length=36)
    time = models.DateTimeField()
    loads = TypedJSONField(dict[str, float])
    """Each target's total, by the target's name. One that had no data is left out."""
    size = models.PositiveIntegerField()
    ready = models.PositiveIntegerField()
    keep_until = models.DateTimeField(db_index=True)

    class Meta:
        indexes = (models.Index(fields=["group_id", "time"]),)

    def __str__(self) -> str:
        return f"{self.group_id} at {self.time}"
