"""Records changes to people, projects, credentials and integrations in the audit log.

These rows change through pages, the admin, `hearth`, `manage.py` and cascading deletes. Model
signals see all of those, in the transaction that makes the change.
"""

from typing import Any

from django.contrib.auth.models import Group, Permission, User
from django.db.models import Model
from django.db.models.signals import m2m_changed, post_save, pre_delete, pre_save
from django.dispatch import receiver

from orchestrator.datatypes import audit
from orchestrator.models import (
    ApplicationCredential,
    Membership,
    MetricSource,
    NotificationTarget,
    Project,
)

from .audit_log import record

_PROFILE = {"first_name": "first name", "last_name": "last name", "email": "e-mail address"}
_STATUSES = {"is_staff": "staff status", "is_superuser": "superuser status"}


@receiver(pre_save, sender=Membership)
@receiver(pre_save, sender=Project)
@receiver(pre_save, sender=User)
@receiver(pre_save, sender=Group)
def _remember_stored_row(sender: type[Model], instance: Any, **_: Any) -> None:
    instance.before_save = sender._default_manager.filter(pk=instance.pk).first()


@receiver(post_save, sender=Membership)
def _membership_saved(instance: Any, raw: bool, **_: Any) -> None:
    if raw:
        return
    old = instance.before_save
    if old and (old.user_id, old.project_id) != (instance.user_id, instance.project_id):
        _membership_deleted(old)
        old = None
    if (role := old.role if old else "") != instance.role:
        change = audit.RoleChanged(instance.user.username, role, str(instance.role))
        record(change, instance.project)


@receiver(pre_delete, sender=Membership)
def _membership_deleted(instance: Membership, **_: Any) -> None:
    record(audit.RoleChanged(instance.user.username, old=str(instance.role)), instance.project)


@receiver(post_save, sender=ApplicationCredential)
def _credential_saved(instance: ApplicationCredential, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        change = audit.CredentialCreated(
            instance.name, instance.user.username, instance.read_only, instance.plan_only
        )
        record(change, instance.project)


@receiver(pre_delete, sender=ApplicationCredential)
def _credential_deleted(instance: ApplicationCredential, **_: Any) -> None:
    record(audit.CredentialRevoked(instance.name, instance.user.username), instance.project)


@receiver(post_save, sender=MetricSource)
def _source_saved(instance: MetricSource, created: bool, raw: bool, **_: Any) -> None:
    if not raw:
        record(audit.MetricSourceStored(instance.name, created), instance.project)


@receiver(pre_delete, sender=MetricSource)
def _source_deleted(instance: MetricSource, **_: Any) -> None:
    record(audit.MetricSourceRemoved(instance.name), instance.project)


@receiver(post_save, sender=NotificationTarget)
def _target_saved(instance: NotificationTarget, created: bool, raw: bool, **_: Any) -> None:
    if not raw:
        change = audit.NotificationTargetStored(instance.name, instance.service, created)
        record(change, instance.project)


@receiver(pre_delete, sender=NotificationTarget)
def _target_deleted(instance: NotificationTarget, **_: Any) -> None:
    record(audit.NotificationTargetRemoved(instance.name), instance.project)


@receiver(post_save, sender=Project)
def _project_saved(instance: Any, raw: bool, **_: Any) -> None:
    if raw:
        return
    old = instance.before_save or Project()
    if old.name != instance.name:
        record(audit.ProjectChanged(old.name, instance.name), instance)
    limits = (instance.max_stacks, instance.max_commands_per_second)
    if limits != (old.max_stacks, old.max_commands_per_second):
        record(audit.LimitsChanged(*limits), instance)


@receiver(pre_delete, sender=Project)
def _project_deleted(instance: Project, **_: Any) -> None:
    record(audit.ProjectChanged(old=instance.name), instance)


@receiver(post_save, sender=User)
def _user_saved(instance: Any, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    if raw or update_fields == frozenset(["last_login"]):
        return
    old, name = instance.before_save or User(), instance.username
    if old.username != name:
        record(audit.UserChanged(old.username, name), instance)
    if old.is_active != instance.is_active:
        record(audit.ActiveChanged(name, instance.is_active), instance)
    for field, status in _STATUSES.items():
        if getattr(old, field) != (has_it := getattr(instance, field)):
            record(audit.PrivilegesChanged(name, [status], has_it), instance)
    edited = [
        it for field, it in _PROFILE.items() if getattr(old, field) != getattr(instance, field)
    ]
    # Django keeps `_password` until a new password is saved, but not when it only rehashes one.
    if instance._password or old.has_usable_password() != instance.has_usable_password():
        edited.append("password")
    if old.pk and edited:
        record(audit.ProfileChanged(name, edited), instance)


@receiver(pre_delete, sender=User)
def _user_deleted(instance: User, **_: Any) -> None:
    record(audit.UserChanged(old=instance.username), instance)


@receiver(post_save, sender=Group)
def _group_saved(instance: Any, raw: bool, **_: Any) -> None:
    if not raw and (name := str(instance.before_save or "")) != instance.name:
        record(audit.GroupChanged(name, instance.name))


@receiver(pre_delete, sender=Group)
def _group_deleted(instance: Group, **_: Any) -> None:
    record(audit.GroupChanged(old=instance.name))


@receiver(m2m_changed, sender=User.groups.through)
@receiver(m2m_changed, sender=User.user_permissions.through)
@receiver(m2m_changed, sender=Group.permissions.through)
def _privileges_changed(
    instance: Model, action: str, reverse: bool, model: type[Model], pk_set: set[int], **_: Any
) -> None:
    if action not in ("post_add", "post_remove") or not pk_set:
        return
    others = list(model._default_manager.filter(pk__in=pk_set))
    grants = [(it, [instance]) for it in others] if reverse else [(instance, others)]
    for holder, privileges in grants:
        names = sorted(map(_name_of, privileges))
        change = audit.PrivilegesChanged(_name_of(holder), names, action == "post_add")
        record(change, holder if isinstance(holder, User) else None)


def _name_of(row: Model) -> str:
    if isinstance(row, Permission):
        return row.codename
    return f"the group {row}" if isinstance(row, Group) else str(row)
