"""A change that someone has asked for, with its plan and its approval."""

from datetime import datetime, timedelta

from django.db import models

from orchestrator.datatypes.change_sets import OPEN, Intent, Review, StoredPlan, Terms
from orchestrator.datatypes.commands import Apply

from .fields import SealedJSONField, TypedJSONField
from .history import Command, HoldsSource
from .projects import Project

LIFETIME = timedelta(days=7)
"""After this long a change set is stale, so that a forgotten approval cannot be used."""


class ChangeSetQuerySet(models.QuerySet["ChangeSet"]):
    def open(self, now: datetime) -> "ChangeSetQuerySet":
        return self.filter(state__in=OPEN, created_at__gt=now - LIFETIME)

    def close(self, state: Review) -> None:
        """End them, and drop their files, which may hold secrets and are no longer needed."""
        self.update(state=state, content=None, payload=None)


class ChangeSet(HoldsSource):
    """Every update has one, and its command may do only what that plans.

    Other changes have one only if they are planned ahead or need approval.
    """

    id = models.CharField(primary_key=True, max_length=36)
    project = models.ForeignKey(Project, models.CASCADE, related_name="change_sets")
    root = models.ForeignKey("Stack", models.CASCADE, null=True, related_name="change_sets")
    """None for a stack that has yet to be created."""
    name = models.CharField("stack", max_length=255)
    intent = models.CharField(max_length=16, default=Intent.UPDATE.value)
    summary = models.TextField(default="")
    """What it asks for, such as "delete shop"."""
    command = models.OneToOneField(Command, models.CASCADE, null=True, related_name="change_set")
    created_at = models.DateTimeField()
    author = models.CharField(max_length=255)
    based_on = models.PositiveIntegerField()
    sequence = models.BigIntegerField()
    """The stack's latest revision and its sequence number when the plan was made."""
    options = TypedJSONField(Apply)
    terms = TypedJSONField(Terms, default=dict)
    plan = TypedJSONField(StoredPlan)
    destroys = models.BooleanField(default=False)
    """Whether it may destroy an object, or lifts a safeguard."""
    content = SealedJSONField(always=True, null=True)
    """A proposal's source. Once it is accepted, the command's revision has that."""
    payload = SealedJSONField(always=True, null=True)
    """The resources to adopt."""
    state = models.CharField(max_length=16, default=Review.PROPOSED.value)
    digest = models.CharField(max_length=64, default="")
    """Equal for equal requests, so that repeating a request finds its approval."""
    reviewer = models.CharField(max_length=255, default="")
    reviewed_at = models.DateTimeField(null=True)
    comment = models.TextField(default="")

    objects = ChangeSetQuerySet.as_manager()

    class Meta:
        indexes = (models.Index(fields=["state", "created_at"], name="change_sets_by_state"),)

    def __str__(self) -> str:
        return self.summary or self.id

    def get_absolute_url(self) -> str:
        return f"/plans/{self.id}/"

    def state_at(self, now: datetime) -> Review:
        has_expired = self.state in OPEN and now - self.created_at >= LIFETIME
        return Review.STALE if has_expired else Review(self.state)
