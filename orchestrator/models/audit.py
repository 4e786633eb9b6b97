from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.db.models import Q

from orchestrator.datatypes.audit import AnyChange

from .fields import TypedJSONField
from .projects import Project


class AuditQuerySet(models.QuerySet["AuditRecord"]):
    def readable_by(self, user: User | AnonymousUser) -> "AuditQuerySet":
        if not user.is_active:
            return self.none()
        if user.is_superuser:
            return self.all()
        projects = Project.objects.readable_by(user).values("id")
        return self.filter(Q(project_id__in=projects) | Q(user_id=user.pk))


class AuditRecord(models.Model):
    """A change that is not a stack's command, such as a new member. `audit_log.record` adds one.

    It has no foreign keys, because it outlives the project, stack or user that it is about.
    """

    time = models.DateTimeField(db_index=True)
    topic = models.CharField(max_length=32)
    change = TypedJSONField(AnyChange)
    project_id = models.CharField(max_length=64, default="", db_index=True)
    project_name = models.CharField(max_length=64, default="")
    stack_id = models.CharField(max_length=36, default="")
    stack_name = models.CharField(max_length=255, default="")
    user_id = models.BigIntegerField(null=True)
    """The user whose account changed, who may see this record."""
    author = models.CharField(max_length=255)
    credential = models.CharField(max_length=64, default="")
    via = models.CharField(max_length=16, default="")
    request_id = models.CharField(max_length=40, default="")

    objects = AuditQuerySet.as_manager()

    def __str__(self) -> str:
        return str(self.change)
