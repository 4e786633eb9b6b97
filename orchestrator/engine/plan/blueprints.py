"""Works out what a nested stack should hold. For a group, the controller chooses the members."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from orchestrator.engine.groups.controller import (
    Health,
    Member,
    MemberStep,
    Move,
    Occasion,
    reconcile,
)
from orchestrator.engine.groups.members import member_rows, members_of
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.template import Template
from orchestrator.language.values import is_unknown
from orchestrator.resources.base import Instance
from orchestrator.resources.nesting import Blueprint, Nest, NestedType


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
) -> Blueprint:
    """Ask a nested resource's type for its blueprint. A group's has no members yet.

    `row` is the row being kept, if any, and `adopted` are the names of members in an export.
    `removals` are the members that an earlier update named for removal before it was superseded.
    """
    kind, stack = me.type, graph.nested(row) if row else None
    assert isinstance(kind, NestedType)
    rows = cache(lambda: member_rows(graph, stack) if stack else [])
    live_size = row.sizing.size if row and row.sizing else None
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
    return kind.blueprint(nest)


def describe_members(
    graph: Graph, group: ResourceRecord | None, adopted: Collection[str] | None = None
) -> list[Member]:
    if adopted is not None:  # the first in the export counts as the newest, and so stays first
        return [Member(it, Health.WORKING, False, True, -n) for n, it in enumerate(adopted)]
    stack = graph.nested(group) if group else None
    return members_of(graph, stack) if stack else []


def with_members(
    blueprint: Blueprint, members: Sequence[Member], occasion: Occasion = Occasion.UPDATE
) -> tuple[Blueprint, list[MemberStep]]:
    """Fill a group's blueprint with the members that the controller chooses, and give its steps."""
    assert blueprint.group is not None
    steps, define = reconcile(blueprint.group, members, occasion), blueprint.group.define
    definitions = {it.name: define(it.name) for it in steps if it.move is not Move.REMOVE}
    return replace(blueprint, definitions=definitions), steps
