from django.db import models
from django.utils import timezone

from .fields import SealedJSONField
from .projects import Project


class MetricSource(models.Model):
    """A Prometheus that a project's templates may query by name. Only an operator stores one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="metric_sources")
    name = models.CharField(max_length=64)
    endpoint = SealedJSONField(always=True)
    """`url`, which has no credentials, and optionally `authorization` (the header) and `ca`."""
    stored_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("name",)
        constraints = (
            models.UniqueConstraint(fields=["project", "name"], name="metric_source_name"),
        )

    def __str__(self) -> str:
        return self.name

    @property
    def url(self) -> str:
        return str(self.endpoint["url"])

    @property
    def authentication(self) -> str:
        """The HTTP scheme, `Basic` or `Bearer`. Empty if the source has no credentials."""
        return str(self.endpoint.get("authorization", "").partition(" ")[0])
