from dataclasses import replace
from uuid import uuid4

from django.conf import settings
from django.db import models

from orchestrator.commands.admission import DEFAULT_TIMEOUT_MINUTES
from orchestrator.language.bundle import Source
from orchestrator.models import Project, Revision, Stack
from orchestrator.models.history import HoldsSource


class Draft(HoldsSource):
    """A create or update that is being edited. Storing it keeps secrets out of the forms' pages."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    stack = models.ForeignKey(Stack, models.CASCADE, null=True, related_name="+")
    """None for a create."""
    based_on = models.PositiveIntegerField(null=True)
    """The revision that was in effect when the form was opened."""
    name = models.CharField(max_length=255)
    timeout_minutes = models.PositiveIntegerField(default=DEFAULT_TIMEOUT_MINUTES)
    rollback = models.BooleanField(default=False)
    repair = models.BooleanField(default=False)
    """Whether the update also repairs drift."""
    saved_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name

    @property
    def edition(self) -> str:
        """A version stamp that changes with every save, to detect edits from another tab."""
        return f"{self.saved_at.timestamp():.6f}"

    def superseded_by(self) -> Revision | None:
        """The revision now in effect, if it is newer than this draft and would be overwritten by
        it.
        """
        if self.stack is None or self.based_on is None:
            return None
        standing = self.stack.effective_revision()
        if standing.number == self.based_on:
            return None
        base = self.stack.revisions.filter(number=self.based_on).first()
        is_alike = base and _inputs(base) == _inputs(standing)  # as after a repair
        return None if is_alike else standing


def _inputs(revision: Revision) -> tuple[Source, int]:
    return replace(revision.source, identities=[]), revision.timeout_minutes
