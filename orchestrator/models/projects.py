from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from orchestrator.cloud.entries import Entry, through_trust
from orchestrator.datatypes.change_sets import Approval

from .fields import SealedJSONField
from .keystone_mode import ServedCloud

SANDBOX_REGION = "RegionOne"
HIGHEST_LIMIT = 1_000_000


def new_project_id() -> str:
    return uuid4().hex


def _limit(name: str, variable: str) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(
        name,
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(HIGHEST_LIMIT)],
        help_text=f"Leave it empty to use {variable}.",
    )


class ProjectQuerySet(models.QuerySet["Project"]):
    def readable_by(self, user: User | AnonymousUser) -> "ProjectQuerySet":
        if not user.is_active:
            return self.none()
        return self.all() if user.is_superuser else self.filter(memberships__user=user.pk)

    def changeable_by(self, user: User | AnonymousUser) -> "ProjectQuerySet":
        if not user.is_active:
            return self.none()
        if user.is_superuser:
            return self.all()
        roles = (Membership.Role.MEMBER, Membership.Role.OWNER)
        return self.filter(memberships__user=user.pk, memberships__role__in=roles)

    def managed_by(self, user: User | AnonymousUser) -> "ProjectQuerySet":
        """The projects whose members this user chooses. Keystone chooses a served project's."""
        if not user.is_active:
            return self.none()
        local = self.filter(is_served=False)
        if user.is_superuser:
            return local
        return local.filter(memberships__user=user.pk, memberships__role=Membership.Role.OWNER)


class Project(models.Model):
    id = models.CharField(primary_key=True, max_length=64, default=new_project_id, editable=False)
    name = models.CharField(max_length=64, unique=True)
    cloud = SealedJSONField(null=True, always=True)
    """An entry of clouds.yaml, or None for the sandbox. A served project may have only a region."""
    id_in_cloud = models.CharField(max_length=64, default="", editable=False)
    name_in_cloud = models.CharField(max_length=255, default="", editable=False)
    is_served = models.BooleanField(default=False, editable=False)
    """Whether it mirrors a Keystone project, with the same id and members (Keystone mode)."""
    approval = models.PositiveSmallIntegerField(default=Approval.NONE.value, editable=False)
    """Which changes to its stacks need a second person's approval."""
    max_stacks = _limit("limit on stacks", "HEARTH_PROJECT_STACKS")
    max_commands_per_second = _limit(
        "limit on commands a second", "HEARTH_PROJECT_COMMANDS_PER_SECOND"
    )

    requested_by = ""
    """The user whose request loaded this object. A new stack is planned with their credentials."""

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ("is_served", "name")

    def __str__(self) -> str:
        return self.name

    @property
    def is_simulated(self) -> bool:
        return self.cloud is None

    @property
    def region(self) -> str:
        return SANDBOX_REGION if self.is_simulated else str(self.cloud.get("region_name") or "")

    @property
    def tenant(self) -> str:
        """The display name of the project in the cloud. Empty for the sandbox."""
        if self.is_simulated:
            return ""
        name = self.name_in_cloud or self.cloud.get("auth", {}).get("project_name")
        return str(name or (self.name if self.is_served else self.id_in_cloud))

    def entries(self, username: str) -> list[Entry | None]:
        """The credentials with which to act for this user, best first."""
        if not self.is_served:
            return [self.cloud]
        trustee, rows = ServedCloud.objects.get().entry, self.trusts.order_by("-created_at")
        trusts = {
            name: through_trust(trustee, trust_id)
            for name, trust_id in rows.values_list("user__username", "id")
        }
        own = [trusts.pop(username)] if username in trusts else []
        stored = [self.cloud] if "auth" in self.cloud else []
        return [*own, *stored, *trusts.values()]


class Membership(models.Model):
    class Role(models.TextChoices):
        """Each role may do all that those before it may."""

        READER = "reader"
        MEMBER = "member"
        OWNER = "owner"

    # The served cloud's memberships are copied from Keystone, and no form may mix the two kinds.
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.CASCADE,
        related_name="memberships",
        limit_choices_to={"in_cloud__isnull": True},
    )
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="memberships", limit_choices_to={"is_served": False}
    )
    role = models.CharField(max_length=16, choices=Role, default=Role.MEMBER)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["user", "project"], name="one_role_each"),)

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
