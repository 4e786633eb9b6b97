"""Works out what a nested stack should hold. For a group, the controller chooses the members."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from msgspec import structs

from orchestrator.engine.groups.controller import (
    Health,
    Member,
    MemberStep,
    Move,
    Occasion,
    reconcile,
)
from orchestrator.engine.groups.members import count_protected, member_rows, members_of
from orchestrator.engine.groups.placement import Placement
from orchestrator.engine.groups.rules import has_target
from orchestrator.engine.groups.sizing import scheduled_bounds
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.template import Template
from orchestrator.language.values import is_unknown
from orchestrator.resources.base import Instance
from orchestrator.resources.nesting import Blueprint, Nest, NestedType
from orchestrator.resources.scaling import clamp


def draw_blueprint(
    graph: Graph,
    row: ResourceRecord | None,
    me: Instance,
    *,
    bundle: Bundle,
    where: Location,
    update_policy: Any,
    template: Template | None,
    uses: Sequence[Instance],
    keep_size: bool,
    new_name: Callable[[], str],
    revision: int = 0,
    adopted: Collection[str] | None = None,
    removals: Collection[str] = (),
    command: int | None = None,
) -> Blueprint:
    """Ask a nested resource's type for its blueprint. A group's has no members yet.

    `row` is the row being kept, if any, and `adopted` are the names of members in an export.
    `removals` are the members that an earlier update named for removal before it was superseded.
    `command` is the id of the running command, or None in a plan.
    """
    kind, stack = me.type, graph.nested(row) if row else None
    assert isinstance(kind, NestedType)
    rows = cache(lambda: member_rows(graph, stack) if stack else [])
    live_size = row.sizing.size if row and row.sizing else None
    if row and has_target(graph, row):
        keep_size = True
    elif row and row.sizing and row.sizing.unscheduled is not None:
        live_size = row.sizing.unscheduled
    if removals:
        removed = [*me.memory.get("removed", ()), *removals]
        me = replace(me, memory={**me.memory, "removed": removed})
    if adopted is not None:
        me, live_size, keep_size = replace(me, memory=kind.memory_of(adopted)), len(adopted), True
    if is_unknown(update_policy):
        update_policy = dict.fromkeys(kind.update_policy or (), update_policy)
    nest = Nest(
        me=me,
        where=where,
        update_policy=update_policy,
        bundle=bundle,
        template=template,
        uses=uses,
        members=lambda: [it.name for it in rows()] if adopted is None else list(adopted),
        present=lambda: {it.name: graph.instance(it) for it in rows()},
        live_size=live_size,
        keep_size=keep_size,
        new_name=new_name,
        revision=revision,
    )
    blueprint = kind.blueprint(nest)
    return _with_final_size(graph, row, blueprint, command) if blueprint.sizing else blueprint


def _with_final_size(
    graph: Graph, row: ResourceRecord | None, blueprint: Blueprint, command: int | None
) -> Blueprint:
    """Adjust a scaling group's size to its schedules, protected members and recent growth."""
    assert blueprint.sizing is not None
    assert blueprint.group is not None
    size = configured = blueprint.sizing.size
    unscheduled = None
    if row and row.sizing and (stack := graph.nested(row)):
        if any(it.as_member.added_during == command for it in graph.rows(stack)):
            size = max(size, min(row.sizing.size, blueprint.sizing.max))
        scheduled = clamp(size, *scheduled_bounds(blueprint.sizing, row.as_group.assessment.window))
        unscheduled = None if scheduled == size else size
        size = max(scheduled, count_protected(graph, stack))
    sizing = structs.replace(
        blueprint.sizing, size=size, configured=configured, unscheduled=unscheduled
    )
    return replace(blueprint, sizing=sizing, group=replace(blueprint.group, size=size))


def describe_members(
    graph: Graph,
    group: ResourceRecord | None,
    adopted: Collection[str] | None = None,
    command: int | None = None,
) -> list[Member]:
    if adopted is not None:  # the first in the export counts as the newest, and so stays first
        return [Member(it, Health.WORKING, False, True, -n) for n, it in enumerate(adopted)]
    stack = graph.nested(group) if group else None
    return members_of(graph, stack, command) if stack else []


def with_members(
    blueprint: Blueprint,
    members: Sequence[Member],
    occasion: Occasion = Occasion.UPDATE,
    **options: Any,
) -> tuple[Blueprint, list[MemberStep]]:
    """Fill a group's blueprint with the members that the controller chooses, and give its steps.

    `options` are those of `reconcile`.
    """
    assert blueprint.group is not None
    steps = reconcile(blueprint.group, members, occasion, **options)
    zones = {it.name: it.zone for it in steps if it.move is not Move.REMOVE}
    return _defining(blueprint, zones), steps


def with_names(
    blueprint: Blueprint, names: Sequence[str], others: Mapping[str, str], full: Collection[str]
) -> Blueprint:
    """Fill a group's blueprint with these members, and spread those that have no zone yet.

    `others` has the zones of the members that have one, and `full` are the zones to avoid.
    """
    assert blueprint.group is not None
    new = [it for it in names if it not in others]
    zones = {**others, **Placement(blueprint.group.zones, full).spread(new, others)}
    return _defining(blueprint, {name: zones.get(name, "") for name in names})


def _defining(blueprint: Blueprint, zones: Mapping[str, str]) -> Blueprint:
    assert blueprint.group is not None
    definitions = {name: blueprint.group.define(name, zone) for name, zone in zones.items()}
    return replace(blueprint, definitions=definitions, zones=zones)
