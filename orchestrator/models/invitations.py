from django.conf import settings
from django.db import models

from .projects import Membership, Project


class Invitation(models.Model):
    """Lets whoever has its link join a project once, with their own account or a new one.

    It names no account, so the owner who holds the link gains nothing over anyone's.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=16, choices=Membership.Role)
    label = models.CharField(max_length=64)
    """Whom it is meant for, in the owner's words."""
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    token_hash = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ("expires_at",)

    def __str__(self) -> str:
        return self.label
