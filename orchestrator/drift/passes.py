"""A pass over a project: its shared listings show which stacks need no scan of their own.

A stack's digest covers its rows, by the fencing number, and its objects as they were listed. A pass
stores a new digest only together with a due time for a scan. So a stack that is not due, and whose
digest is the same, has been compared since anything last changed.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from importlib.metadata import version
from typing import NamedTuple

from django.conf import settings
from django.db.models import F, Q

from orchestrator.cloud.client import LAG
from orchestrator.cloud.errors import CloudError
from orchestrator.cloud.listings import PAGE, Listable, Listing, checksum
from orchestrator.datatypes.observed import CloudStatus
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.models import Control, DriftMonitor, Project, Resource, Revision
from orchestrator.models.locking import writing
from orchestrator.models.statements import update_rows
from orchestrator.resources.base import CloudType
from orchestrator.resources.drift import listed_as
from orchestrator.resources.registry import implementation, names_of

FEWEST_STACKS = 3
"""A collection in which fewer stacks have objects is not listed for them."""
MOST_IDS = 30_000
"""SQLite may refuse a statement with more than 32,766 parameters."""
STACKS_PER_COMMIT = 500
_UNKNOWN = -1
"""In place of a digest, for a stack that is left to the next pass."""
_release = cache(lambda: version("hearth-orchestrator"))
"""It is part of each digest, since another release may compare other things."""


class _Object(NamedTuple):
    listable: Listable
    key: str
    may_be_absent: bool
    """True if it is on record as missing, or stands for a set such as a server's ports."""


@dataclass
class _Stack:
    id: str
    fence: int
    digest: int | None
    tried_at: datetime
    needs_scan: bool
    """Whether it must read the cloud itself, whatever the listings show."""
    objects: list[_Object] = field(default_factory=list)


def run_pass(project: Project, runtime: Runtime) -> None:
    """Count each unchanged stack as scanned, and make a scan due for each that has changed."""
    began, stacks = runtime.now(), _idle_stacks(project)
    digests: dict[str, int | None] = {it.id: None for it in stacks}
    for group in _by_credentials(project, [it for it in stacks if not it.needs_scan]):
        if len(group) >= FEWEST_STACKS:
            digests |= _digests(group, Connections(runtime, project, group[0].id), project, began)
    same = [it for it in stacks if it.digest and digests[it.id] == it.digest]
    changed = [it for it in stacks if digests[it.id] not in (it.digest, _UNKNOWN)]
    for start in range(0, len(same), STACKS_PER_COMMIT):
        _confirm(same[start : start + STACKS_PER_COMMIT], began)
    with writing():
        # The scan must not read what is older than the listing.
        soon = runtime.now() + LAG
        rows = [(digests[it.id], soon if digests[it.id] else None, it.id) for it in changed]
        update_rows(DriftMonitor, ("digest", "due_at"), rows, unless_set="due_at")


def _idle_stacks(project: Project) -> list[_Stack]:
    monitors = DriftMonitor.objects.filter(
        root__project=project, due_at=None, root__control__due_at=None
    )
    columns = ("root_id", "root__control__fence", "digest", "tried_at", "problem")
    stacks = {
        root_id: _Stack(root_id, fence, digest, tried_at, bool(problem))
        for root_id, fence, digest, tried_at, problem in monitors.values_list(*columns)
    }
    unwell = Q(root__health__has_any_keys=["drifted", "failed"])
    for root_id in monitors.filter(unwell, heals=True).values_list("root_id", flat=True):
        if root_id in stacks:  # self-healing acts only on a fresh read
            stacks[root_id].needs_scan = True
    if len(stacks) >= FEWEST_STACKS:
        _add_objects(project, stacks)
    return list(stacks.values())


def _add_objects(project: Project, stacks: Mapping[str, _Stack]) -> None:
    rows = Resource.objects.filter(
        root__project=project,
        implementation__in=names_of(CloudType),
        deleted_at=None,
        external=False,
    ).exclude(physical_id="")
    missing = set(
        rows.filter(observed__status=CloudStatus.ABSENT.value).values_list("id", flat=True)
    )
    kinds = cache(implementation)
    columns = ("root_id", "id", "implementation", "physical_id", "secret_id")
    for root_id, row_id, name, physical_id, secret_id in rows.values_list(*columns):
        if stack := stacks.get(root_id):
            places = () if secret_id else listed_as(kinds(name), physical_id)
            stack.needs_scan |= not places
            for listable, key in places:
                stack.objects.append(
                    _Object(listable, key, listable.by != "id" or row_id in missing)
                )


def _by_credentials(project: Project, stacks: Sequence[_Stack]) -> Iterable[Sequence[_Stack]]:
    """In Keystone mode a stack acts as its creator, who may see other objects than others do."""
    if not project.is_served:
        return [stacks]
    firsts = Revision.objects.filter(root__project=project, root__deleted_at=None, number=1)
    creators = dict(firsts.values_list("root_id", "author"))
    groups = defaultdict(list)
    for stack in stacks:
        groups[creators.get(stack.id)].append(stack)
    return groups.values()


def _digests(
    stacks: Sequence[_Stack], connections: Connections, project: Project, began: datetime
) -> dict[str, int | None]:
    """Read the listings that these stacks share. The digest is None if those do not cover one."""
    users = Counter(it for stack in stacks for it in {each.listable for each in stack.objects})
    listings: dict[Listable, Listing] = {}
    failed: set[str] = set()
    for listable in sorted(users, key=lambda it: (it.service, it.path, it.by)):
        if users[listable] < FEWEST_STACKS or listable.service in failed:
            continue
        try:
            if listing := _read(listable, users[listable], connections, project.region):
                listings[listable] = listing
        except CloudError:
            failed.add(listable.service)  # each further request might take the whole timeout
    missed_one = began - 1.5 * settings.HEARTH_SCAN_INTERVAL

    def digest(stack: _Stack) -> int | None:
        parts = []
        for listable, key, may_be_absent in stack.objects:
            if (listing := listings.get(listable)) is None:
                # One failed request must not send thousands of stacks to the cloud.
                can_wait = listable.service in failed and stack.tried_at > missed_one
                return _UNKNOWN if can_wait else None
            if not ((part := listing.digest(key)) or may_be_absent):
                return None  # it may be in another region, or the listing may have skipped it
            parts.append(part)
        return checksum((_release(), stack.fence, sorted(parts)))

    return {it.id: digest(it) for it in stacks}


def _read(listable: Listable, stacks: int, connections: Connections, region: str) -> Listing | None:
    """Bring a listing up to date. Returns None if it is too long to be worth that."""
    listing, cloud = connections.listing(region, listable), connections.budgeted_cloud(region)
    if listing.needs_full_reading or listing.size <= PAGE:  # one request gets it all anyway
        is_read = listing.is_worth_reading(stacks) and listing.read_all(cloud, stacks)
        return listing if is_read else None
    listing.read_changes(cloud)
    return listing


def _confirm(stacks: Collection[_Stack], began: datetime) -> None:
    """Record the pass as a scan of each of these stacks, unless a command has come meanwhile."""
    idle = Control.objects.filter(pk__in=[it.id for it in stacks], due_at=None)
    with writing():
        fences = dict(idle.select_for_update(skip_locked=True).values_list("pk", "fence"))
        ids = [it.id for it in stacks if fences.get(it.id) == it.fence]
        monitors = DriftMonitor.objects.filter(pk__in=ids, due_at=None, tried_at__lte=began)
        monitors.update(tried_at=began, scanned_at=began)
        Control.objects.filter(pk__in=ids).update(sequence=F("sequence") + 1)  # for open pages
