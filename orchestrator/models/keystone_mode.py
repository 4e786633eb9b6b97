"""Models for Keystone mode, in which Hearth is a cloud's orchestration service."""

from django.conf import settings
from django.db import models

from orchestrator.cloud.entries import identity_url

from .fields import SealedJSONField


class ServedCloud(models.Model):
    """The cloud that Hearth serves.

    There is at most one, because a token does not say which cloud issued it, and must not be sent
    to any other.
    """

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    entry = SealedJSONField(always=True)
    """The clouds.yaml entry of Hearth's service user, which is the trustee of all trusts."""
    trustee_id = models.CharField(max_length=64)

    def __str__(self) -> str:
        return identity_url(self.entry)


class CloudUser(models.Model):
    """Links a Django user to a Keystone user. Keystone alone decides what they may do."""

    id = models.CharField(primary_key=True, max_length=64)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="in_cloud")
    sign_in = SealedJSONField(default=dict, always=True)
    """Holds the `token` that Keystone issued at their last sign-in to the dashboard."""

    def __str__(self) -> str:
        return str(self.user)


class Trust(models.Model):
    """A Keystone trust, which lets Hearth act as a user in a project."""

    id = models.CharField(primary_key=True, max_length=64)
    project = models.ForeignKey("Project", models.CASCADE, related_name="trusts")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    roles = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_trust_each"),)

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
