from dataclasses import replace
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models

from orchestrator.commands.admission import DEFAULT_TIMEOUT_MINUTES
from orchestrator.language.bundle import Source
from orchestrator.models import Project, Revision, Stack
from orchestrator.models.fields import SealedJSONField
from orchestrator.models.history import HoldsSource

PASTED_NAME = "template.yaml"
BLANK = Source(PASTED_NAME, {PASTED_NAME: ""})


class Draft(HoldsSource):
    """A create or update that is being edited.

    Storing it keeps secrets out of the forms' pages, and out of the browser's storage. `source`
    holds the last files that were accepted.
    """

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
    typed_files = SealedJSONField(always=True, null=True)
    """The files step as the user left it, valid or not, until they submit it successfully."""
    typed_values = SealedJSONField(always=True, null=True)
    """The fields of the parameters step that are not in `source` or another column yet."""
    step = models.CharField(max_length=16, blank=True, default="")
    """The step that the user last worked on. Empty if they edited nothing, as in a retry."""
    saved_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def blank(cls, author: User, project: Project) -> Self:
        draft = cls(author=author, project=project)
        draft.source = BLANK
        return draft

    @classmethod
    def of_stack(cls, author: User, stack: Stack, number: int | None = None) -> Self:
        """A draft filled from the given revision, by default the one in effect."""
        standing = stack.effective_revision()
        revision = standing if number is None else stack.revisions.get(number=number)
        draft = cls(author=author, project=stack.project, stack=stack, name=stack.name)
        draft.source, draft.timeout_minutes = revision.source, revision.timeout_minutes
        # Keep rollback on if the latest revision had it, even if that one was rolled back.
        draft.rollback = revision.rollback or stack.latest_revision().rollback
        draft.based_on = standing.number
        return draft

    @property
    def is_new(self) -> bool:
        return self._state.adding

    @property
    def has_template(self) -> bool:
        return self.source != BLANK

    @property
    def has_edited_files(self) -> bool:
        return self.typed_files is not None and self.typed_files["is_edited"]

    def unfinished_siblings(self) -> "models.QuerySet[Draft]":
        """The author's edited drafts of the same stack, or of new stacks, newest first."""
        alike = Draft.objects.filter(author=self.author, project=self.project, stack=self.stack)
        return alike.exclude(step="").only("name", "step", "saved_at").order_by("-saved_at")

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
