"""Deletes orphans: objects that a create request made after the engine gave up on it.

A request whose answer was lost can take effect late, so its token is searched for a few more times.
"""

import logging
from dataclasses import replace
from functools import partial

from django.db.models import Q

from orchestrator.cloud.errors import CloudError
from orchestrator.engine.apply.operations.targets import make_target
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import read, region_of
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.engine.state.store import FIRST_SEARCH
from orchestrator.language.values import MASK, scrub
from orchestrator.models import Resource, UnconfirmedCreate
from orchestrator.models.locking import writing
from orchestrator.ops.tracing import tracing
from orchestrator.resources.base import CloudType, Site
from orchestrator.resources.contract.protocols import DeletesLeftovers

logger = logging.getLogger(__name__)

SEARCHES = 4
SLOWDOWN = 6


def delete_orphans(runtime: Runtime, project_id: str = "") -> None:
    """Run the orphan searches that are due, in one project or by default in all."""
    now = runtime.now()
    due = UnconfirmedCreate.objects.filter(due_at__lte=now)
    for unconfirmed in due.filter(resource__root__project=project_id) if project_id else due:
        unclaimed = UnconfirmedCreate.objects.filter(pk=unconfirmed.pk, due_at=unconfirmed.due_at)
        next_due = now + FIRST_SEARCH * SLOWDOWN**unconfirmed.searches
        with writing():
            if not unclaimed.update(due_at=next_due):
                continue
        try:
            with tracing(stack_id=unconfirmed.resource.root_id):
                is_clear = _delete_orphans_of(unconfirmed.resource_id, runtime)
        except CloudError as error:
            logger.warning(
                "Could not search for orphans of %s: %s", unconfirmed.resource_id, error.status
            )
            continue
        with writing():
            claimed = UnconfirmedCreate.objects.filter(pk=unconfirmed.pk, due_at=next_due)
            if is_clear and unconfirmed.searches + 1 >= SEARCHES:
                claimed.delete()
            elif is_clear:
                claimed.update(searches=unconfirmed.searches + 1)


def _delete_orphans_of(resource_id: str, runtime: Runtime) -> bool:
    """Delete the resource's orphans. Returns True only if the search ran and found none."""
    stored = Resource.objects.filter(id=resource_id)
    root = stored.get().root
    row = ResourceRecord(**next(read(stored, ResourceRecord)))
    assert isinstance(row.type, CloudType)
    if not row.type.carries_token:
        return True  # what a search finds now may be someone else's
    if not row.deleted_at and not row.physical_id and (row.is_busy or row.sent_at):
        return False  # the runner has yet to choose its object

    region_in = partial(region_of, default=root.project.region)
    region = region_in(row.stack_id)
    cloud = Connections(runtime, root.project, root.id).cloud(region)
    graph = Graph([StackRecord(root.id, root.name, root.created_at)], [], Site(root.project_id, ""))
    target = make_target(row, row.name, graph, cloud, runtime)
    # The row's own object is never an orphan. Even if the row is deleted, it may have been
    # retained.
    found = [it for it in row.type.find(target) if it != row.physical_id]
    # An association is found by what it joins, so it may be that of a later row.
    held = Resource.objects.filter(root__project=root.project_id, physical_id__in=[*found, MASK])
    claims = held.filter(Q(deleted_at=None) | Q(external=True))
    claimed = {it.id_in_cloud for it in claims if region_in(it.stack_id) == region}
    orphans = [it for it in found if it not in claimed]
    for orphan in orphans:
        shown = scrub(orphan, row.properties)
        logger.warning("Deleting %s, a second object for resource %s.", shown, row.id)
        row.type.delete(replace(target, id=orphan))
    if row.deleted_at and isinstance(row.type, DeletesLeftovers) and not (row.external or orphans):
        row.type.delete_leftovers(target)
    return not orphans
