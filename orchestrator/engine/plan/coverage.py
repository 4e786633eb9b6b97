"""Turns a plan into its stored form, and looks up which of its steps covers an action on a row."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace as replace_fields
from itertools import pairwise

from msgspec.structs import replace

from orchestrator.datatypes.change_sets import Step, StoredPlan, Verb
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord

from .plans import Change, Plan

ANY_MEMBER = "*"


def to_store(plan: Plan) -> StoredPlan:
    """Return what the runner needs of a plan. A rollout's steps are folded over its members."""
    graph, steps = plan.graph, dict[object, Step]()
    for number, change in enumerate(plan.changes):
        step = Step(change.verb, change.path, change.because, change.certain, change.erases)
        if change.is_rollout and (row := graph.resources.get(change.resource_id)):
            step = replace(step, path=_path_in_any_member(graph, row), is_rollout=True)
            if change.planned and (name := change.planned.names[0]) != row.name:
                path = step.path.removesuffix(row.name) + name
                step = replace(step, path=path, former_path=step.path)
            key = step.verb, step.path, step.former_path, step.erases
            steps[key] = replace(step, copies=steps[key].copies + 1) if key in steps else step
        else:
            steps[number] = replace(step, resource_id=change.resource_id, copies=change.copies)
    rows = graph.resources.values() if graph.has_open_commands else ()
    horizon = max((it.started_at for it in rows if it.started_at), default=graph.root.created_at)
    return StoredPlan(
        tuple(steps.values()),
        horizon=horizon if graph.has_open_commands else None,
        at_horizon=tuple(it.id for it in rows if it.started_at == horizon),
        last_position=graph.last_position,
        removals=plan.removals,
        retained=tuple(plan.retained),
        backed_up=tuple(plan.backed_up),
        restrictions=plan.restrictions,
        takeovers={key: dict(it) for key, it in graph.takeovers.items()},
        news=graph.news,
        found_working=tuple(graph.found_working),
        altered=tuple(sorted(plan.altered)),
    )


def caused_by_drift(plan: Plan, command_id: int) -> Plan:
    """Return the part of a plan that drift can explain, for an update with `converge`.

    That is the work on the drifted objects and on all that uses them, and a group's choice of
    which members to shed. What the command has already repaired no longer shows its drift.
    """
    graph = plan.graph
    rows = graph.resources.values()
    causes = [it.id for it in rows if it.drift or (it.command == command_id and not it.is_nested)]
    causes += (used for it in rows for used in it.uses if used not in graph.resources)
    for change in (it for it in plan.changes if it.verb is Verb.DELETE):
        row = graph.resources[change.resource_id]
        if (group := graph.owner(graph.stacks[row.stack_id])) and group.sizing:
            causes += (it.id for it in graph.with_contents(row))
    affected = graph.affected_by(causes)
    changes = (it for it in plan.changes if it.resource_id in affected)
    return replace_fields(plan, changes=[replace_fields(it, is_rollout=False) for it in changes])


class Coverage:
    """An index of a stored plan's steps."""

    def __init__(self, plan: StoredPlan, graph: Graph) -> None:
        self._graph, self._horizon = graph, plan.horizon
        self._at_horizon, self._last_position = set(plan.at_horizon), plan.last_position
        self._of_row: dict[str, list[Step]] = defaultdict(list)
        self._of_any_member: dict[str, list[Step]] = defaultdict(list)
        for step in plan.steps:
            if step.is_rollout:
                for path in filter(None, (step.path, step.former_path)):
                    self._of_any_member[path].append(step)
            else:
                self._of_row[step.resource_id].append(step)

    def step_for(self, row: ResourceRecord, verb: Verb, *, erases: bool = False) -> Step | None:
        """Return a step that does this to the row, or something worse."""
        steps = self._of_row.get(row.id, [])
        if self._of_any_member:
            steps = steps + self._of_any_member.get(_path_in_any_member(self._graph, row), [])
        for step in sorted(steps, key=lambda it: it.verb is not verb):
            is_enough = verb is step.verb is Verb.CHANGE and (step.erases or not erases)
            if is_enough or step.verb in (Verb.REPLACE, Verb.DELETE):
                return step
        return None

    def is_past_horizon(self, row: ResourceRecord, verb: Verb) -> bool:
        """Whether other work made the row after the plan, or for a change, acted on it after."""
        moment = row.started_at if verb is Verb.CHANGE else row.created_at
        if self._horizon is None or moment is None:
            return self._horizon is not None
        return row.id not in self._at_horizon if moment == self._horizon else moment > self._horizon

    def uncovered(self, later: Plan) -> Iterator[Change]:
        """Yield what a later plan of the same source would do to objects beyond these steps."""
        for change in later.changes:
            row, verb = self._graph.resources.get(change.resource_id), change.verb
            if row is None or not is_guarded(row, verb):
                continue
            # The earlier plan may have listed it as an addition, with these very properties.
            is_excused = not change.destroys and self.is_past_horizon(row, verb)
            is_excused = is_excused or self._rolls_a_later_member(change, row)
            if not (is_excused or self.step_for(row, verb, erases=change.erases)):
                yield change

    def _rolls_a_later_member(self, change: Change, row: ResourceRecord) -> bool:
        """Whether this brings a member that scaling added to the new definition, and loses no data.

        The plan has no step for that if the group was empty.
        """
        if self._last_position is None or (change.destroys and row.is_irreplaceable):
            return False
        members = (it for it, owner in pairwise(self._graph.lineage(row)) if owner.sizing)
        return change.is_rollout and any(it.position > self._last_position for it in members)


def is_guarded(row: ResourceRecord, verb: Verb) -> bool:
    """Whether this needs a reason. A change in place does if it may resize, rebuild or start."""
    if verb is Verb.CHANGE:
        return row.type.is_server or bool(row.type.holds_data)
    return verb in (Verb.REPLACE, Verb.DELETE)


def _path_in_any_member(graph: Graph, row: ResourceRecord) -> str:
    lineage = graph.lineage(row)[::-1]
    names = (ANY_MEMBER if owner.sizing else it.name for owner, it in pairwise(lineage))
    return PATH_SEPARATOR.join([lineage[0].name, *names])
