"""Revokes a user's tokens, sessions, credentials and invitations when their access ends.

Restoring the access does not make those valid again.
"""

from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import post_delete, pre_save
from django.dispatch import receiver

from .credentials import ApplicationCredential
from .invitations import Invitation
from .projects import Membership, Project
from .sessions import sessions_of

EVERYWHERE = ""


class Revocation(models.Model):
    """Invalidates a user's earlier tokens, which are not stored.

    Each token names its user's newest revocation, and is invalid once there is a newer one.
    """

    # No foreign keys: `project_id` may be EVERYWHERE, and a row may outlive its user.
    user_id = models.BigIntegerField(db_index=True)
    project_id = models.CharField(max_length=64, default=EVERYWHERE)

    def __str__(self) -> str:
        return f"user {self.user_id} in {self.project_id or 'every project'}"

    @classmethod
    def newest(cls, user: User) -> int:
        ids = cls.objects.filter(user_id=user.pk).values_list("id", flat=True)
        return ids.order_by("id").last() or 0


def _revoke(user_id: int, project_id: str) -> None:
    newest = Revocation.objects.create(user_id=user_id, project_id=project_id)
    Revocation.objects.filter(user_id=user_id, project_id=project_id, id__lt=newest.id).delete()
    credentials = ApplicationCredential.objects.filter(user=user_id)
    (credentials.filter(project=project_id) if project_id else credentials).delete()
    invitations = Invitation.objects.filter(invited_by=user_id)
    (invitations.filter(project=project_id) if project_id else invitations).delete()


def _is_by_membership(user_id: int) -> bool:
    """Whether the user's access depends on memberships, unlike a superuser's or Keystone user's."""
    return User.objects.filter(pk=user_id, is_superuser=False, in_cloud=None).exists()


@receiver(post_delete, sender=Membership)
def _on_leaving(instance: Membership, origin: Any = None, **_: Any) -> None:
    # A user or a project that is being deleted takes its tokens and credentials with it.
    is_cascade = getattr(origin, "model", type(origin)) in (User, Project)
    if not is_cascade and _is_by_membership(instance.user_id):
        _revoke(instance.user_id, instance.project_id)


@receiver(pre_save, sender=Membership)
def _on_joining(instance: Membership, raw: bool, **_: Any) -> None:
    old = Membership.objects.filter(pk=instance.pk).first()
    if raw or (old and (old.user_id, old.project_id) == (instance.user_id, instance.project_id)):
        return
    if old:
        _on_leaving(old)
    if _is_by_membership(instance.user_id):  # these are left from an earlier membership
        instance.user.credentials.filter(project=instance.project_id).delete()


@receiver(pre_save, sender=User)
def _on_change_of_rank(instance: User, raw: bool, **_: Any) -> None:
    if raw or (old := User.objects.filter(pk=instance.pk).first()) is None:
        return
    # Also on reactivation, since a bulk update deactivates without a signal.
    if old.is_active != instance.is_active:
        _revoke(instance.pk, EVERYWHERE)
        for session in sessions_of(old):
            session.delete()
    if old.is_superuser and not instance.is_superuser:
        for project in Project.objects.exclude(memberships__user=instance.pk).only("id"):
            _revoke(instance.pk, project.id)
