"""Software configs and deployments that were made through the API, and belong to no stack."""

from django.db import models

from .fields import SealedJSONField
from .projects import Project


class SoftwareConfig(models.Model):
    id = models.CharField(primary_key=True, max_length=36)
    project = models.ForeignKey(Project, models.CASCADE, related_name="configs")
    name = models.CharField(max_length=255)
    properties = SealedJSONField(always=True)
    """The same properties as those of an OS::Heat::SoftwareConfig."""
    created_at = models.DateTimeField()
    deleted_at = models.DateTimeField(null=True)
    """The row is kept after deletion, since a group may still boot members that refer to it."""

    def __str__(self) -> str:
        return self.name


class SoftwareDeployment(models.Model):
    id = models.CharField(primary_key=True, max_length=36)
    project = models.ForeignKey(Project, models.CASCADE, related_name="deployments")
    config = models.ForeignKey(SoftwareConfig, models.RESTRICT, related_name="deployments")
    server_id = models.CharField(max_length=255, db_index=True)
    action = models.CharField(max_length=255, default="INIT")
    status = models.CharField(max_length=255, default="COMPLETE")
    status_reason = models.TextField(default="")
    input_values = SealedJSONField(always=True, default=dict)
    output_values = SealedJSONField(always=True, null=True)
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.id
