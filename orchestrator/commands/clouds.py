"""Checks and stores cloud credentials, for a project or for Keystone mode."""

from enum import Enum, auto
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet

from orchestrator.cloud.catalog import region_of
from orchestrator.cloud.entries import PASSWORD, BadEntry, Entry, identity_url
from orchestrator.cloud.errors import CloudError, TemporaryError
from orchestrator.cloud.keystone import Access, Keystone, Named
from orchestrator.datatypes.audit import CloudConnected, CloudServed
from orchestrator.models import Membership, Project, ServedCloud, Stack, Trust, UnconfirmedCreate
from orchestrator.models.locking import writing_alone
from orchestrator.ops.audit_log import record

from . import credential_checks

LONGEST_NAME = 64


def keystone(entry: Entry) -> Keystone:
    return Keystone(entry, settings.HEARTH_CALL_TIMEOUT)


class Outcome(Enum):
    MADE = auto()
    RENEWED = auto()
    MOVED = auto()


def connect(
    name: str, entry: Entry, owner: User | None, *, may_move: bool = True
) -> tuple[Project, Outcome]:
    """Store credentials for the project with this name or id, creating the project if needed.

    With `may_move`, a project that has no stacks may move to another tenant or region.
    """
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable():
        raise BadEntry(f"A project's name has 1 to {LONGEST_NAME} printable characters.")
    entry, access = _checked(entry)
    assert access.project is not None
    finding = credential_checks.assess(keystone(entry), access)
    with writing_alone():
        served, projects = ServedCloud.objects.first(), Project.objects.select_for_update()
        if served and name == access.project.id and _is_same_cloud(served, entry, access):
            served_project(served, access.project)
        project = projects.filter(id=name).first() or projects.filter(name=name).first()
        outcome = Outcome.RENEWED
        if project is None:
            project, outcome = Project(name=name), Outcome.MADE
        elif (project.id_in_cloud, project.region) != (access.project.id, entry["region_name"]):
            _let_move(project, f"{access.project.name} in {entry['region_name']}", may_move)
            outcome = Outcome.MOVED
        project.cloud, project.id_in_cloud = entry, access.project.id
        project.name_in_cloud = access.project.name
        project.save()
        credential_checks.store(project, finding)
        record(CloudConnected(project.tenant, project.region, outcome is Outcome.RENEWED), project)
        if outcome is Outcome.MADE and owner:
            project.memberships.create(user=owner, role=Membership.Role.OWNER)
    return project, outcome


def announcement(project: Project, outcome: Outcome) -> str:
    done = {Outcome.MADE: "Made", Outcome.RENEWED: "Replaced the credentials of"}
    place = f"the tenant '{project.tenant}' ({project.id_in_cloud}) in {project.region}"
    if outcome is Outcome.MOVED:
        return f"Moved the project '{project}' ({project.id}) to {place}."
    return f"{done[outcome]} the project '{project}' ({project.id}), on {place}."


def default_name(cloud: str) -> str:
    """Name a project after its clouds.yaml entry, adding "-cloud" if a sandbox has that name.

    Both are often called "demo".
    """
    is_taken = Project.objects.filter(name=cloud, cloud__isnull=True).exists()
    return f"{cloud}-cloud" if is_taken else cloud


def serve(entry: Entry) -> tuple[ServedCloud, int]:
    """Turn on Keystone mode for this cloud.

    Also returns the number of trusts that were dropped because the service user changed.
    """
    if entry["auth_type"] != PASSWORD:
        raise BadEntry("Keystone lets only a user with a password use trusts.")
    entry, access = _checked(entry)
    region, voided = entry["region_name"], 0
    with writing_alone():
        former, projects = ServedCloud.objects.first(), Project.objects.filter(is_served=True)
        if former and not (
            _is_same_cloud(former, entry, access) and former.entry["region_name"] == region
        ):
            if _have_stacks(projects):
                raise BadEntry(
                    f"Keystone mode serves one cloud and region, and {former} still has stacks."
                )
            _forget_unconfirmed(projects)
            projects.update(cloud={"region_name": region})
        if former and former.trustee_id != access.user.id:
            voided, _ = Trust.objects.all().delete()
        served = former or ServedCloud()
        served.entry, served.trustee_id = entry, access.user.id
        served.save()
        record(CloudServed(access.user.name, region))
    return served, voided


def served_project(served: ServedCloud, named: Named) -> Project | None:
    """Get or create the project for a Keystone project. None if a local project has its id."""
    if (project := Project.objects.filter(id=named.id).first()) is None:
        with writing_alone():
            name = unused(Project.objects.all(), "name", named, LONGEST_NAME)
            bare = {"region_name": served.entry["region_name"]}
            traits = {"name": name, "cloud": bare, "id_in_cloud": named.id, "is_served": True}
            project, _ = Project.objects.get_or_create(id=named.id, defaults=traits)
    return project if project.is_served else None


def unused(rows: QuerySet[Any], column: str, named: Named, longest: int) -> str:
    """Return the Keystone name, with part of the id added if the name is taken or too long."""
    if len(named.name) <= longest and not rows.filter(**{column: named.name}).exists():
        return named.name
    return f"{named.name[: longest - 13]} {named.id[:12]}"


def _checked(entry: Entry) -> tuple[Entry, Access]:
    try:
        access = keystone(entry).sign_in()
    except TemporaryError as error:
        raise BadEntry(str(error)) from None
    except CloudError as error:
        raise BadEntry(f"The cloud refused these credentials: {error}") from None
    if access.project is None:
        raise BadEntry("The entry names no project. Add 'project_name' under 'auth'.")
    return entry | {"region_name": region_of(entry, access.catalog)}, access


def _is_same_cloud(served: ServedCloud, entry: Entry, access: Access) -> bool:
    return identity_url(served.entry) == identity_url(entry) or served.trustee_id == access.user.id


def _let_move(project: Project, destination: str, is_asked: bool) -> None:
    """Raise `BadEntry` unless the project may move to another tenant or region.

    A project with stacks may not, because all their objects would appear to be gone.
    """
    alone, fault = Project.objects.filter(id=project.id), f"These credentials are for {destination}"
    if project.is_served:
        raise BadEntry(f"{fault}, not for {project} in {project.region}.")
    if _have_stacks(alone):
        advice = "Delete those first, or name another project."
        raise BadEntry(f"{fault}, but '{project}' has stacks elsewhere. {advice}")
    if not is_asked:  # its members would get access to that tenant, and deploy there unknowingly
        place = "the sandbox" if project.is_simulated else f"{project.tenant} in {project.region}"
        advice = "Name a new project for them. To move this one, connect a cloud and name it."
        raise BadEntry(f"{fault}, but '{project}' is on {place}. {advice}")
    _forget_unconfirmed(alone)


def _have_stacks(projects: QuerySet[Project]) -> bool:
    return Stack.objects.filter(project__in=projects, deleted_at=None).exists()


def _forget_unconfirmed(projects: QuerySet[Project]) -> None:
    """Stop the search for these projects' orphans, which must not run in another tenant."""
    UnconfirmedCreate.objects.filter(resource__root__project__in=projects).delete()
