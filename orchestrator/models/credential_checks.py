from datetime import timedelta

from django.db import models
from django.utils import timezone

from .projects import Project

EXPIRY_WARNING = timedelta(days=14)


class CredentialCheck(models.Model):
    """Whether a project's cloud credentials worked when they were last tried.

    Pages read this row and never call the cloud. A project on the sandbox has none.
    """

    class State(models.TextChoices):
        UNCHECKED = "unchecked", "Not checked yet"
        WORKING = "working"
        READ_ONLY = "read_only", "Read-only"
        EXPIRED = "expired"
        REFUSED = "refused", "Revoked or wrong"
        UNREACHABLE = "unreachable"

    PROBLEMS = (State.READ_ONLY, State.EXPIRED, State.REFUSED, State.UNREACHABLE)

    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="credential_check"
    )
    state = models.CharField(max_length=16, choices=State, default=State.UNCHECKED)
    message = models.TextField(default="")
    """A sentence that says what is wrong, if anything is."""
    since = models.DateTimeField(null=True)
    """The first check that found this state."""
    checked_at = models.DateTimeField(null=True)
    tried_at = models.DateTimeField(default=timezone.now)
    """When the last check began. A worker claims a check by moving this."""
    expires_at = models.DateTimeField(null=True)
    """When the credentials expire, if the cloud has said so."""

    def __str__(self) -> str:
        return f"{self.project}: {self.get_state_display()}"

    @property
    def is_problem(self) -> bool:
        return self.state in self.PROBLEMS

    @property
    def expires_soon(self) -> bool:
        return self.expires_at is not None and self.expires_at < timezone.now() + EXPIRY_WARNING
