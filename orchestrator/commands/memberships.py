"""Changes who is in a project. The caller has checked that the acting user manages it."""

import secrets
from collections.abc import Collection, Mapping
from datetime import timedelta
from hashlib import sha256

from django.contrib.auth.models import User
from django.utils import timezone

from orchestrator.datatypes.audit import InvitationEnded, Invited
from orchestrator.models import Invitation, Membership, Project
from orchestrator.models.locking import writing, writing_alone
from orchestrator.ops.audit_log import record
from orchestrator.ops.tracing import tracing

from .accounts import is_local
from .preconditions import Refused

Role = Membership.Role

INVITATION_LIFETIME = timedelta(days=7)
FROM_PROVIDER = "The groups of {} at the sign-in provider decide their roles. Change those instead."


def add(project: Project, username: str, role: str) -> Membership:
    """Add a local user. The refusal is the same for every other name, so it reveals nothing."""
    with writing_alone():
        user = User.objects.filter(username=username, is_active=True).first()
        if user is None or not is_local(user):
            raise Refused("No account of that name can be added. Check it, or invite them.")
        return _join(project, user, role)


def change_role(project: Project, user_id: int, role: str) -> Membership:
    with writing_alone():
        membership = _find(project, user_id)
        if not is_local(membership.user):
            raise Refused(FROM_PROVIDER.format(membership.user))
        if role != Role.OWNER:
            keep_an_owner(project, leaving=[user_id])
        membership.role = role
        membership.save()
    return membership


def remove(project: Project, user_id: int) -> User:
    """Remove a user, which also revokes their tokens and credentials for the project."""
    with writing_alone():
        membership = _find(project, user_id)
        keep_an_owner(project, leaving=[user_id])
        membership.delete()
    return membership.user


def keep_an_owner(project: Project, leaving: Collection[int]) -> None:
    """Refuse if these users are all of the project's active owners."""
    owners = User.objects.filter(
        memberships__project=project, memberships__role=Role.OWNER, is_active=True
    )
    if (last := owners.first()) and not owners.exclude(pk__in=leaving).exists():
        raise Refused(f"{last} is the last owner of {project}. Make someone else an owner first.")


def replace_roles(user: User, roles: Mapping[str, str]) -> None:
    """Give a user exactly these roles, by project id, as Keystone or a provider has decided."""
    if roles == dict(user.memberships.values_list("project", "role")):
        return
    with writing_alone():
        user.memberships.exclude(project__in=roles).delete()
        for project_id, role in roles.items():
            Membership.objects.update_or_create({"role": role}, user=user, project_id=project_id)


def invite(project: Project, label: str, role: str, by: User) -> tuple[Invitation, str]:
    """Return a new invitation and its token. Only the token's hash is stored."""
    token = secrets.token_urlsafe(32)
    with writing():
        invitation = project.invitations.create(
            label=label,
            role=role,
            invited_by=by,
            token_hash=_hashed(token),
            expires_at=timezone.now() + INVITATION_LIFETIME,
        )
        record(Invited(label, role), project)
    return invitation, token


def withdraw(invitation: Invitation) -> None:
    with writing():
        if Invitation.objects.filter(pk=invitation.pk).delete()[0]:
            record(InvitationEnded(invitation.label), invitation.project)


def find_invitation(token: str) -> Invitation | None:
    found = Invitation.objects.filter(token_hash=_hashed(token)).first()
    return found if found and is_open(found) else None


def is_open(invitation: Invitation) -> bool:
    """Whether it is unexpired, and its sender still manages the project."""
    managed = Project.objects.managed_by(invitation.invited_by).filter(id=invitation.project_id)
    return invitation.expires_at > timezone.now() and managed.exists()


def accept(token: str, user: User) -> Membership:
    """Use up an invitation. A user who is not stored yet is stored with it, or not at all."""
    with writing_alone(), tracing(author=user.username):
        if (invitation := find_invitation(token)) is None:
            raise Refused("This invitation has just been used or withdrawn.")
        if user.pk is None:
            if User.objects.filter(username__iexact=user.username).exists():
                raise Refused("That name has just been taken. Choose another.")
            user.save()
        elif not is_local(user):
            raise Refused(
                "Your roles come from where you sign in, so you cannot use an invitation."
            )
        record(InvitationEnded(invitation.label, user.username), invitation.project)
        invitation.delete()
        return _join(invitation.project, user, invitation.role)


def _join(project: Project, user: User, role: str) -> Membership:
    if project.memberships.filter(user=user).exists():
        raise Refused(f"{user} is already in {project}.")
    return project.memberships.create(user=user, role=role)


def _find(project: Project, user_id: int) -> Membership:
    user = User.objects.filter(pk=user_id).first()  # unlike a foreign key, it takes any integer
    if user and (found := project.memberships.filter(user=user).first()):
        return found
    raise Refused(f"That user is no longer in {project}.")


def _hashed(token: str) -> str:
    return sha256(token.encode()).hexdigest()
