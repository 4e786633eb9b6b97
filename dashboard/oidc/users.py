"""Finds or creates the user behind a provider's claims, and gives them their groups' roles."""

import logging
from hashlib import sha256

from django.contrib.auth.models import User

from orchestrator.api.identity.keystone_mode import LONGEST_USERNAME
from orchestrator.cloud.keystone import Named
from orchestrator.commands import clouds, memberships
from orchestrator.models import Membership, OidcIdentity, Project
from orchestrator.models.locking import writing_alone
from orchestrator.ops.tracing import Via, tracing

from .provider import Claims, Provider, SignInFailed

logger = logging.getLogger(__name__)

PREFIX = "sso/"
"""A local user's name cannot contain a slash, so no one at the provider can pose as one."""


def user_for(provider: Provider, claims: Claims) -> User:
    """Match by issuer and subject alone. Roles are taken away even if the sign-in is refused."""
    with writing_alone(), tracing(via=Via.SIGN_IN, author=provider.name):
        roles = _roles(provider, claims.groups)
        known = OidcIdentity.objects.filter(issuer=provider.issuer, subject=claims.subject)
        identity = known.first() or (_create(provider, claims) if roles else None)
        if identity:
            known.update(groups=claims.groups)
            memberships.replace_roles(identity.user, roles)
    if identity is None or not (roles or identity.user.is_superuser):
        logger.info("%r has no role. Their groups are %r.", claims.name, claims.groups)
        raise SignInFailed("None of your groups has a role in Hearth. Ask an administrator.")
    if not identity.user.is_active:
        raise SignInFailed("Your account in Hearth is deactivated. Ask an administrator.")
    return identity.user


def _roles(provider: Provider, groups: list[str]) -> dict[str, str]:
    """The highest role that the groups give in each project, by the project's id."""
    local, roles = Project.objects.filter(is_served=False), dict[str, str]()
    granted = [pair for it in groups for pair in provider.roles.get(it, {}).items()]
    for name, role in sorted(granted, key=lambda pair: Membership.Role.values.index(pair[1])):
        if project := local.filter(id=name).first() or local.filter(name=name).first():
            roles[project.id] = role
        else:
            logger.warning("HEARTH_OIDC_GROUPS names %r, which is no project of Hearth's.", name)
    return roles


def _create(provider: Provider, claims: Claims) -> OidcIdentity:
    digest = sha256(f"{provider.issuer} {claims.subject}".encode()).hexdigest()
    named = Named(digest, PREFIX + claims.name)
    user = User(username=clouds.unused(User.objects.all(), "username", named, LONGEST_USERNAME))
    user.set_unusable_password()
    user.save()
    return OidcIdentity.objects.create(user=user, issuer=provider.issuer, subject=claims.subject)
