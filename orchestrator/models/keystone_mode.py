"""What Hearth keeps in order to be a cloud's orchestration service."""

from django.conf import settings
from django.db import models

from orchestrator.cloud.entries import identity_url

from .fields import SealedJSONField


class ServedCloud(models.Model):
    """There is at most one: a token does not say whose it is, and must reach no other cloud."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    entry = SealedJSONField(always=True)
    """Of Hearth's own user there, to whom members give their trusts."""
    trustee_id = models.CharField(max_length=64)

    def __str__(self) -> str:
        return identity_url(self.entry)


class CloudUser(models.Model):
    """Marks a user as the served cloud's. Keystone alone says what they may do."""

    id = models.CharField(primary_key=True, max_length=64)
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="in_cloud")
    sign_in = SealedJSONField(default=dict, always=True)
    """Has the `token` that Keystone gave when they last signed in to the dashboard."""

    def __str__(self) -> str:
        return str(self.user)


class Trust(models.Model):
    """A member's leave for Hearth to act as them in a project."""

    id = models.CharField(primary_key=True, max_length=64)
    project = models.ForeignKey("Project", models.CASCADE, related_name="trusts")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    roles = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_trust_each"),)

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
