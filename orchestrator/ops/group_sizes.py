"""Reads the size of every group in a few queries, for Prometheus."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from orchestrator.datatypes.rows import Sizing
from orchestrator.datatypes.status import Role
from orchestrator.engine.groups.members import count_serving
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.loading import load_graph
from orchestrator.models import Resource, Stack
from orchestrator.models.stacks import bare_stack
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.registry import installed_types

_counted: dict[tuple[str, int], dict[str, int]] = {}
"""The last scrape's counts from `_count_working`, by the root's id and sequence number."""


@dataclass(frozen=True)
class GroupSize:
    project: str
    stack: str
    path: str
    desired: int
    working: int
    sizing: Sizing | None


def groups_holding(stacks: QuerySet[Stack]) -> QuerySet[Resource]:
    """The groups in use whose members are in these nested stacks."""
    types = installed_types().items()
    kinds = [name for name, it in types if isinstance(it, NestedType) and it.is_group]
    in_use = Resource.objects.filter(role=Role.CURRENT, deleted_at=None)
    return in_use.filter(id__in=stacks.values("owner_id"), implementation__in=kinds)


def group_sizes(runtime: Runtime) -> Iterator[GroupSize]:
    """A tree is loaded only if one of its groups has a member that is not simply complete, and
    then only once for each change to the tree.
    """
    global _counted
    holders = Stack.objects.filter(has_template=False, deleted_at=None, root__deleted_at=None)
    in_use = Resource.objects.filter(role=Role.CURRENT, deleted_at=None)
    owners = groups_holding(holders)
    columns = ("name", "stack_id", "root_id", "physical_id", "sizing")
    of_root = ("root__name", "root__project__name", "root__control__sequence")
    groups: list[Any] = list(owners.values_list(*columns, *of_root, named=True))
    if not groups:
        return
    healths = dict(holders.values_list("id", "health"))
    members = in_use.filter(stack__in=holders.values("id"))
    counts = dict(members.values_list("stack").annotate(Count("id")))
    prefixes = _prefixes({it.stack_id for it in groups if it.stack_id != it.root_id})
    counted: dict[tuple[str, int], dict[str, int]] = {}
    for it in groups:
        prefix = "" if it.stack_id == it.root_id else prefixes.get(it.stack_id)
        if prefix is None or it.physical_id not in healths:
            continue
        working = count = counts.get(it.physical_id, 0)
        if healths[it.physical_id].keys() - {"complete"}:
            if (key := (it.root_id, it.root__control__sequence)) not in counted:
                counted[key] = _counted.get(key) or _count_working(it.root_id, runtime)
            working = counted[key].get(it.physical_id, 0)
        desired = it.sizing.size if it.sizing else count
        where = (it.root__project__name, it.root__name, prefix + it.name)
        yield GroupSize(*where, desired, working, it.sizing)
    _counted = counted


def _count_working(root_id: str, runtime: Runtime) -> dict[str, int]:
    graph = load_graph(bare_stack.one(root_id), runtime)
    return {it.id: count_serving(graph, it) for it in graph.stacks.values() if not it.has_template}


def _prefixes(stack_ids: Collection[str]) -> dict[str, str]:
    """Return the path to each nested stack, such as "tier/". One that was replaced has none."""
    if not stack_ids:
        return {}
    owner_ids = Stack.objects.filter(id__in=list(stack_ids)).values("owner_id")
    owners = Resource.objects.filter(id__in=owner_ids, role=Role.CURRENT, deleted_at=None)
    rows = list(owners.values_list("physical_id", "name", "stack_id", "root_id"))
    above = _prefixes({parent for _, _, parent, root in rows if parent != root})
    above |= {root: "" for *_, root in rows}
    return {own: f"{above[parent]}{name}/" for own, name, parent, _ in rows if parent in above}
