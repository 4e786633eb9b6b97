"""Keystone mode: validates the cloud's tokens, maps its users and roles, and keeps their trusts."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth.models import User
from django.core.cache import cache
from django.utils import timezone

from orchestrator.cloud.errors import CloudError, TemporaryError
from orchestrator.cloud.keystone import Access, Keystone, Named
from orchestrator.commands import clouds
from orchestrator.datatypes.audit import TrustCreated
from orchestrator.models import CloudUser, Membership, Project, ServedCloud, Trust
from orchestrator.models.locking import writing_alone
from orchestrator.ops.audit_log import record
from orchestrator.ops.tracing import Via, tracing

from .errors import Denied, Unavailable

logger = logging.getLogger(__name__)

CACHE_SECONDS = 30
LONGEST_USERNAME = 150
KEYSTONE = "Keystone"
"""The author, in the audit log, of what Hearth copies from Keystone."""
PLANNER_ROLE = "hearth_planner"
"""Without a member's role beside it, it makes a token plan-only."""

_MEMBER_ROLES = {"member", "_member_", "heat_stack_owner", "admin"}
_IMPLIED_ROLES = {
    "admin": ("manager", "member", "reader"),
    "manager": ("member", "reader"),
    "member": ("reader",),
}
_KEYSTONE_TOKEN = re.compile(r"[A-Za-z0-9_=.-]{16,8192}")
"""Does not match Hearth's own tokens, which all contain a colon."""


@contextmanager
def asking_keystone() -> Iterator[None]:
    """Wrap calls to Keystone. A refusal ends the block silently; an outage raises `Unavailable`."""
    try:
        yield
    except TemporaryError as error:
        logger.warning("Keystone is unavailable: %s", error)
        raise Unavailable from None
    except CloudError:
        pass


@tracing(via=Via.API, author=KEYSTONE)
def admit(token: str, *, to_change: bool) -> tuple[User, Project, bool, bool] | None:
    """Validate a Keystone token. Returns (user, project, may change, is plan-only), or None."""
    if not _KEYSTONE_TOKEN.fullmatch(token) or (served := ServedCloud.objects.first()) is None:
        return None
    if (access := _validated(served, token)) is None or access.project is None:
        return None
    role, plans = role_of(access), PLANNER_ROLE in map(str.lower, access.roles)
    if role is None and not plans:
        raise Denied(HTTPStatus.FORBIDDEN, "You need the role member or reader in this project.")
    user, project = user_for(access.user).user, clouds.served_project(served, access.project)
    if project is None or not user.is_active:
        return None
    may_change, project.requested_by = role == Membership.Role.MEMBER, user.username
    if may_change and to_change:
        delegate(served, access, user, project)
    return user, project, may_change, plans and not may_change


def role_of(access: Access) -> Membership.Role | None:
    roles = {role.lower() for role in access.roles}
    if roles & _MEMBER_ROLES:
        return Membership.Role.MEMBER
    return Membership.Role.READER if "reader" in roles else None


@tracing(via=Via.SIGN_IN, author=KEYSTONE)
def user_for(named: Named) -> CloudUser:
    """Get or create the local record of a Keystone user, matched by id alone.

    Its username contains a slash, so it cannot clash with a local user's.
    """
    known = CloudUser.objects.filter(id=named.id).select_related("user")
    if found := known.first():
        return found
    with writing_alone():
        if found := known.first():
            return found
        user = User(username=clouds.unused(User.objects.all(), "username", named, LONGEST_USERNAME))
        user.set_unusable_password()
        user.save()
        return CloudUser.objects.create(id=named.id, user=user)


def delegate(served: ServedCloud, access: Access, user: User, project: Project) -> None:
    """Ensure that Hearth holds a working trust from this member, if their token can create one."""
    wanted = {role.lower() for role in settings.HEARTH_DELEGATED_ROLES}
    roles = sorted(role for role in access.roles if role.lower() in wanted)
    if access.is_delegated or not roles:
        return
    # Keystone lets Aodh redelegate this trust only if it also lists the implied roles.
    implied = {it for role in roles for it in _IMPLIED_ROLES.get(role.lower(), ())}
    roles = sorted({*roles, *(role for role in access.roles if role.lower() in implied)})
    keystone, own = clouds.keystone(served.entry), project.trusts.filter(user=user)
    with asking_keystone():
        held = own.first()
        if held and held.roles == roles and keystone.has_trust(access, held.id):
            return
        made = keystone.make_trust(access, served.trustee_id, roles)
        with writing_alone():
            former = list(own.values_list("id", flat=True))
            own.delete()
            Trust.objects.create(id=made, project=project, user=user, roles=roles)
            with tracing(author=user.username):
                record(TrustCreated(user.username, roles), project)
        for trust_id in former:
            with suppress(CloudError):
                keystone.end_trust(access, trust_id)


def _validated(served: ServedCloud, token: str) -> Access | None:
    key = f"token:{sha256(f'{served.trustee_id} {token}'.encode()).hexdigest()}"
    access: Access | None = cache.get(key)
    if access is None:
        with asking_keystone():
            access = _validate(clouds.keystone(served.entry), token)
            cache.set(key, access, CACHE_SECONDS)
    return access if access and access.expires_at > timezone.now() else None


def _validate(keystone: Keystone, token: str) -> Access:
    try:
        return keystone.validate(token)
    except CloudError as refusal:
        if refusal.status != HTTPStatus.FORBIDDEN:
            raise
    # A 403 means a valid trust-scoped token, such as Aodh's for a `trust+` action.
    try:
        return keystone.validate(token, keystone.sign_in().token)
    except CloudError as refusal:
        if refusal.status != HTTPStatus.FORBIDDEN:
            raise
    advice = "An administrator must give Hearth's own user the role 'service'."
    logger.warning("A token from a trust could not be checked. %s", advice)
    raise Denied(HTTPStatus.FORBIDDEN, f"Hearth may not check a token from a trust. {advice}")
