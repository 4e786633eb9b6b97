"""Hearth's own tokens, which are signed and not stored.

A token names a user and a project. The role is read from the database at each use.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core import signing
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from orchestrator.models import ApplicationCredential, Project, Revocation
from orchestrator.models.revocations import EVERYWHERE
from orchestrator.models.statements import Prepared

from .errors import only_plans
from .keystone_mode import admit

LIFETIME = timedelta(hours=8)
_SALT = "hearth.identity.token"


@dataclass(frozen=True)
class Caller:
    user: User
    project: Project
    may_change: bool
    credential_name: str = ""
    is_plan_only: bool = False


@dataclass(frozen=True)
class Token:
    user: User
    methods: list[str]
    audit_id: str
    issued_at: datetime
    expires_at: datetime
    credential: ApplicationCredential | None
    caller: Caller | None
    """None if the token is unscoped."""
    revocation: int
    """The id of the user's newest `Revocation` at the time of sign-in."""

    @property
    def is_revoked(self) -> bool:
        project_id = self.caller.project.id if self.caller else EVERYWHERE
        return not _local_user(self.user.pk, self.revocation, project_id)


def caller_of(request: HttpRequest, *, is_to_plan: bool = False) -> Caller | None:
    """None if X-Auth-Token is absent, bad, expired, revoked or unscoped. May raise `Denied`."""
    caller = _bearer(request)
    if caller and caller.is_plan_only and not is_to_plan:
        raise only_plans()
    return caller


def _bearer(request: HttpRequest) -> Caller | None:
    text = request.headers.get("X-Auth-Token", "")
    if token := read_token(text):
        return token.caller
    if (admitted := admit(text, to_change=request.method not in ("GET", "HEAD"))) is None:
        return None
    user, project, may_change, is_plan_only = admitted
    return Caller(user, project, may_change, is_plan_only=is_plan_only)


def caller_in(
    user: User, credential: ApplicationCredential | None, **project: str
) -> Caller | None:
    """None unless the user, and their credential if they used one, may read that project."""
    found = _readable.first(
        user.pk,
        *project.values(),
        by=tuple(project),
        is_active=user.is_active,
        is_superuser=user.is_superuser,
    )
    if found is None or (credential and credential.project_id != found.id):
        return None
    if credential and credential.plan_only:  # it needs a member, and never acts as a reader
        return Caller(user, found, False, credential.name, True) if found.is_member else None
    may_change = found.is_member and not (credential and credential.read_only)
    return Caller(user, found, may_change, credential.name if credential else "")


def write_token(token: Token) -> str:
    claims = {
        "user": token.user.pk,
        "password": _password_mark(token.user),
        "project": token.caller.project.id if token.caller else None,
        "credential": token.credential.id if token.credential else None,
        "methods": token.methods,
        "audit": token.audit_id,
        "revocation": token.revocation,
        "issued": token.issued_at.timestamp(),
        "expires": token.expires_at.timestamp(),
    }
    return signing.Signer(salt=_SALT).sign_object(claims)


def read_token(text: str) -> Token | None:
    """Verify and load a token.

    None if it is invalid or expired, or if its user, password, credential or project access has
    been changed or revoked.
    """
    try:
        claims = signing.Signer(salt=_SALT).unsign_object(text)
    except signing.BadSignature:
        return None
    issued_at, expires_at = (
        datetime.fromtimestamp(claims[it], UTC) for it in ("issued", "expires")
    )
    if expires_at <= timezone.now():
        return None
    revocation = claims.get("revocation", 0)
    user = _local_user.first(claims["user"], revocation, claims["project"] or EVERYWHERE)
    if user is None or not constant_time_compare(claims["password"], _password_mark(user)):
        return None
    credential = caller = None
    if claims["credential"]:
        credential = ApplicationCredential.objects.filter(id=claims["credential"]).first()
        if credential is None:
            return None
    if claims["project"] and not (caller := caller_in(user, credential, id=claims["project"])):
        return None
    times = issued_at, expires_at
    return Token(user, claims["methods"], claims["audit"], *times, credential, caller, revocation)


@Prepared
def _local_user(user_id: int, revocation: int, project_id: str) -> QuerySet[User]:
    """The active local user, unless a revocation newer than `revocation` covers the project."""
    there = Q(project_id=EVERYWHERE) | Q(project_id=project_id)
    ended = Revocation.objects.filter(there, user_id=OuterRef("pk"), id__gt=revocation)
    return User.objects.filter(~Exists(ended), pk=user_id, is_active=True, in_cloud=None)


@Prepared
def _readable(user_id: int, *values: str, by: tuple[str, ...], **standing: bool) -> QuerySet[Any]:
    user = User(pk=user_id, **standing)
    changeable = Project.objects.changeable_by(user).filter(id=OuterRef("id"))
    readable = Project.objects.readable_by(user).annotate(is_member=Exists(changeable))
    return readable.filter(**dict(zip(by, values, strict=True)))


def _password_mark(user: User) -> str:
    """A keyed hash that changes with the password, and reveals nothing to the token's bearer."""
    return salted_hmac(f"{_SALT}.password", user.password, algorithm="sha256").hexdigest()[:32]
