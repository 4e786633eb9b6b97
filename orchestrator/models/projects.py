from uuid import uuid4

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import models

from .fields import SealedJSONField

SANDBOX_REGION = "RegionOne"


def new_project_id() -> str:
    return uuid4().hex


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
        return self.filter(memberships__user=user.pk, memberships__role=Membership.Role.MEMBER)


class Project(models.Model):
    id = models.CharField(primary_key=True, max_length=64, default=new_project_id, editable=False)
    name = models.CharField(max_length=64, unique=True)
    cloud = SealedJSONField(null=True, always=True)
    """An entry of clouds.yaml, or None for the sandbox."""

    objects = ProjectQuerySet.as_manager()

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @property
    def is_simulated(self) -> bool:
        return self.cloud is None

    @property
    def region(self) -> str:
        return SANDBOX_REGION if self.is_simulated else str(self.cloud.get("region_name") or "")


class Membership(models.Model):
    class Role(models.TextChoices):
        READER = "reader"
        MEMBER = "member"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.MEMBER)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["user", "project"], name="one_role_each"),)

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
