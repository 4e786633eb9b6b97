"""Reads a root stack's rows into a `Graph`."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from itertools import starmap
from typing import Any

from django.db.models import Q, QuerySet

from orchestrator.engine.runtime import Runtime
from orchestrator.models import Resource, Stack
from orchestrator.models.statements import Prepared
from orchestrator.ops.consistent_reads import snapshot
from orchestrator.resources.base import Site

from .graph import Graph, region_below
from .records import ResourceRecord, StackRecord
from .software_configs import site_of


def load_graph(root: Stack, runtime: Runtime) -> Graph:
    with snapshot():
        stacks, rows = _live_stacks(root.id), _live_rows(root.id)
    return _graph_of(stacks, rows, site_of(root.project, runtime, root.id))


def load_branch(stacks: QuerySet[Stack], rows: QuerySet[Resource], site: Site) -> Graph:
    """Load part of a tree. `stacks` must include the root and the stack of each row."""
    with snapshot():
        return _graph_of(_as(StackRecord, stacks), _as(ResourceRecord, _in_order(rows)), site)


def region_of(stack_id: str, default: str) -> str:
    """Return the region of a stack's objects, without loading its tree. It may be deleted."""
    return region_below(_owners(stack_id), default)


def _owners(stack_id: str) -> Iterator[ResourceRecord]:
    """Yield a stack's owners, innermost first."""
    while owner_id := Stack.objects.values_list("owner_id", flat=True).get(id=stack_id):
        owner = ResourceRecord(**next(read(Resource.objects.filter(id=owner_id), ResourceRecord)))
        yield owner
        stack_id = owner.stack_id


def _graph_of(stacks: Iterable[Any], rows: Iterable[Any], site: Site) -> Graph:
    return Graph(starmap(StackRecord, stacks), starmap(ResourceRecord, rows), site)


def read(rows: QuerySet[Any], record: type) -> Iterator[dict[str, Any]]:
    return iter(rows.values(*columns_of(record)))


@Prepared
def _live_stacks(root_id: str) -> QuerySet[Any]:
    live = Q(deleted_at=None) | Q(id=root_id)
    return _as(StackRecord, Stack.objects.filter(live, root_id=root_id))


@Prepared
def _live_rows(root_id: str) -> QuerySet[Any]:
    return _as(ResourceRecord, _in_order(Resource.objects.filter(root_id=root_id, deleted_at=None)))


def _in_order(rows: QuerySet[Resource]) -> QuerySet[Resource]:
    return rows.order_by("position", "id")


def _as(record: type, rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.values_list(*columns_of(record))


def columns_of(record: Any) -> list[str]:
    return [field.name for field in fields(record)]
