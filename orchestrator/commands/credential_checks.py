"""Finds out whether a project's cloud credentials work, by signing in. It creates nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from orchestrator.cloud.entries import Entry
from orchestrator.cloud.errors import CloudError, TemporaryError, printable
from orchestrator.cloud.keystone import Access, Keystone
from orchestrator.datatypes import status
from orchestrator.language.values import Marked, scrub
from orchestrator.models import CredentialCheck, Project, Stack
from orchestrator.models.locking import writing_alone

State = CredentialCheck.State

INTERVAL = timedelta(minutes=10)

_READING_ROLES = ("reader", "observer", "auditor")
"""The endings of roles that only read, such as Octavia's `load-balancer_observer`."""


@dataclass(frozen=True)
class Finding:
    state: State
    message: str = ""
    expires_at: datetime | None = None


def check(project: Project, timeout: float) -> CredentialCheck:
    """Try a real cloud's credentials, and store the result."""
    entries = project.entries("")
    known = CredentialCheck.objects.filter(project=project)
    finding = _try(project, entries, timeout, known.values_list("expires_at", flat=True).first())
    with writing_alone():
        now = Project.objects.filter(id=project.id).first()
        if now and now.entries("") == entries:  # else they were replaced during the check
            return store(project, finding)
        return known.first() or CredentialCheck(project=project)


def assess(keystone: Keystone, access: Access) -> Finding:
    """Judge credentials that the cloud has accepted, by what their token allows."""
    expires_at = keystone.expiry_of(access)
    if access.roles and all(it.lower().endswith(_READING_ROLES) for it in access.roles):
        cause = f"their only roles are: {printable(', '.join(sorted(access.roles)))}"
    elif access.allowed_methods and access.allowed_methods <= {"GET", "HEAD"}:
        cause = "their access rules allow only reads"
    else:
        return Finding(State.WORKING, expires_at=expires_at)
    return Finding(State.READ_ONLY, f"The credentials can change nothing, as {cause}.", expires_at)


def store(project: Project, finding: Finding) -> CredentialCheck:
    row, _ = CredentialCheck.objects.get_or_create(project=project)
    row.checked_at = row.tried_at = timezone.now()
    if row.state != finding.state:
        row.since = row.checked_at
    row.state, row.message, row.expires_at = finding.state, finding.message, finding.expires_at
    row.save()
    return row


def sweep(start: Callable[..., None]) -> None:
    """Start the due checks, in one lane per project so that a hung cloud delays no other."""
    for project_id in _due().values_list("id", flat=True):
        start(_claim_and_check, project_id, lane=project_id)


def _due() -> QuerySet[Project]:
    """The projects on real clouds whose last check is old, or older than a stack's failure.

    Keystone mode may know thousands of projects, so only those with stacks are checked.
    """
    roots = Stack.objects.filter(project=OuterRef("id"), parent=None, deleted_at=None)
    failed = roots.filter(
        state=status.State.FAILED, finished_at__gt=OuterRef("credential_check__tried_at")
    )
    is_old = Q(credential_check=None) | Q(credential_check__tried_at__lt=timezone.now() - INTERVAL)
    real = Project.objects.filter(Q(is_served=False) | Exists(roots), cloud__isnull=False)
    return real.filter(is_old | Exists(failed))


def _claim_and_check(project_id: str) -> None:
    with writing_alone():
        if (project := _due().filter(id=project_id).first()) is None:
            return  # another worker has claimed it
        CredentialCheck.objects.update_or_create({"tried_at": timezone.now()}, project=project)
    check(project, settings.HEARTH_CALL_TIMEOUT)


def _try(
    project: Project, entries: list[Entry | None], timeout: float, expires_at: datetime | None
) -> Finding:
    """Judge the first entry that the cloud accepts, which is the one that stacks would use.

    Keystone refuses expired credentials without saying why. `expires_at`, which an earlier check
    learned, tells them from revoked ones.
    """
    finding = Finding(State.UNCHECKED, "A member's first change gives Hearth a trust to act with.")
    for entry in filter(None, entries):
        keystone = Keystone(entry, timeout)
        try:
            access = keystone.sign_in()
        except TemporaryError as error:
            return Finding(State.UNREACHABLE, _without_secrets(error, entry), expires_at)
        except CloudError as error:
            if expires_at and expires_at <= timezone.now():
                message = f"The credentials expired on {expires_at:%Y-%m-%d at %H:%M} UTC."
                finding = Finding(State.EXPIRED, message, expires_at)
            else:
                message = f"The cloud refuses the credentials: {_without_secrets(error, entry)}"
                finding = Finding(State.REFUSED, message, expires_at)
            continue
        if access.project and access.project.id == project.id_in_cloud:
            return assess(keystone, access)
        finding = Finding(State.REFUSED, f"The credentials no longer lead to {project.tenant}.")
    return finding


def _without_secrets(error: CloudError, entry: Entry) -> str:
    secrets = [it for key, it in entry["auth"].items() if key.endswith(("password", "secret"))]
    return printable(scrub(str(error), [Marked(it, secret=True) for it in secrets]))
