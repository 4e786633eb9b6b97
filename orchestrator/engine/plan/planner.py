"""Works out a plan over the whole tree. Planning is also validation."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.commands import Apply
from orchestrator.datatypes.status import Deletion, Protection, RepairScope, Role
from orchestrator.engine.eval.frame import Desired, Frame
from orchestrator.engine.eval.scope import Setting
from orchestrator.engine.groups.members import count_serving
from orchestrator.engine.groups.rollout import spares_needed
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.engine.state.stale_attributes import is_out_of_date, reflected_by
from orchestrator.language.bundle import Bundle
from orchestrator.language.effort import bounded_effort
from orchestrator.language.limits import how_to_raise
from orchestrator.language.problems import TemplateError
from orchestrator.language.template import check_resource_count
from orchestrator.language.values import UNKNOWN, is_known
from orchestrator.resources.base import Instance, ResourceType
from orchestrator.resources.nesting import Blueprint, NestedType
from orchestrator.resources.registry import Resolver

from .alterations import altered_and_read
from .blueprints import describe_members, draw_blueprint, with_members
from .change_list import ChangeList
from .claims import Renames
from .clashes import warn_of_clashes
from .decisions import Decision, decide, drift_of, restriction
from .findings import Findings, Place, PlanFrame, StopPlanning
from .kept_resources import warn_of_what_is_kept
from .plans import Change, Plan, Planned, Resize, Work
from .rollback_risks import list_risks_of_rollback
from .stack_values import check_parameters, planned_outputs
from .withholding import with_unchanged_secrets

NEW_MEMBER = "(new member)"
MOST_PLANNED_ALONE = 20
NO_OPTIONS = Apply()


def plan(graph: Graph, bundle: Bundle, options: Apply = NO_OPTIONS) -> Plan:
    """Make a plan, or raise `TemplateError` with every problem that shows without a cloud."""
    result = draft_plan(graph, bundle, options)
    if altered := altered_and_read(result):
        result = draft_plan(graph, bundle, options, altered)
    if any(problem.is_error for problem in result.problems):
        raise TemplateError(*result.problems)
    if (options.rollback or result.has_canary) and graph.root.good_revision:
        list_risks_of_rollback(graph, result)
    return result


def draft_plan(
    graph: Graph, bundle: Bundle, options: Apply = NO_OPTIONS, altered: Collection[str] = ()
) -> Plan:
    """Make a plan without raising. If `problems` has an error, the rest is not meaningful."""
    planner, root = _Planner(graph, bundle, options.keep_sizes), graph.root
    findings, planner.plan.altered, planner.plan.options = planner.findings, altered, options
    with suppress(StopPlanning), bounded_effort(bundle.limits), findings.at(Place()):
        with findings.at(Place()):
            bundle.environment.problems.raise_any()
        repair_scope = RepairScope.ALL if options.repair else RepairScope.NOTHING
        setting = Setting(
            planner.site, root.id, root.name, bundle.environment.registry, 0, repair_scope
        )
        setting = replace(setting, backups=options.backups)
        resolver = Resolver(bundle, setting.registry, ())
        check_resource_count(resolver.fewest_resources(bundle.main, {}), bundle.main.where)
        planner.plan.root = Blueprint.main(bundle)
        planner.stack(planner.plan.root, root, Place(outline=planner.plan.outline), setting)
        if not findings.problems.errors:  # after an error, some templates may be unread
            bundle.warn_of_unused_defaults()
            warn_of_clashes(planner.plan, lambda region: partial(bundle.identify, region))
    findings.problems.add(*bundle.warnings())
    problems = list(findings.problems)
    if not all(map(bundle.has_read, bundle.source.environments)):  # an unread one may define these
        problems = [it for it in problems if it.code not in ("unknown-type", "missing-parameter")]
    return replace(
        planner.plan, source=bundle.source_with_identities(), problems=bundle.presented(problems)
    )


def work_for(graph: Graph, frame: Frame, name: str, stack_id: str, keep_sizes: bool) -> Work:
    """Return how much work an update has for a resource and all inside it.

    Its needs must be met.
    """
    decision = decide(frame.desired(name), graph.named(stack_id, name), graph)
    if decision.verb is not Verb.KEEP:
        return Work.REPAIR if decision.is_repair else Work.CHANGE
    if not (decision.row and decision.row.is_nested):
        return Work.NONE
    planner = _Planner(graph, frame.bundle, keep_sizes)
    place = Place(tuple(row.name for row in reversed(graph.lineage(decision.row))))
    with suppress(StopPlanning):
        planner.resource(frame, name, [decision.row], place)
    return Work.CHANGE if planner.findings.problems.errors else Work.of(planner.plan.changes)


@dataclass(frozen=True)
class _Outcome:
    """What the rest of the tree could read from a stack after the update."""

    children: Mapping[str, Instance] | None = None
    outputs: Any = UNKNOWN
    memory: Any = None


class _Planner:
    def __init__(self, graph: Graph, bundle: Bundle, keep_sizes: bool) -> None:
        self.graph, self.bundle, self.keep_sizes = graph, bundle, keep_sizes
        self.plan, self.findings = Plan(bundle.source, graph), Findings()
        self._changes = ChangeList(self.plan)
        self.site = replace(graph.site, attributes_of=self._attributes_after_the_update)
        self._resources, self._is_in_empty_group = 0, False
        self._new_names = (f"/{number}" for number in count())  # no real name has a slash
        self._placeholder = self._uncreated(_Placeholder(), {})
        self._checked_inactive: set[object] = set()
        self._renamed: set[str] = set()
        self._changing: dict[str, Collection[str]] = {}
        """The properties that change in place, by row id. `_renamed` holds row ids too."""
        self._why_shed: dict[tuple[str, str], str] = {}
        """Why a group removes a member, by the id of the group's stack and the member's name."""

    def stack(
        self, blueprint: Blueprint, stack: StackRecord | None, place: Place, setting: Setting
    ) -> _Outcome:
        instances: dict[str, Instance] = {}
        are_known = True
        frame = PlanFrame(
            self.bundle,
            blueprint,
            setting,
            lambda name: instances.get(name, self._placeholder),
            self.findings,
        )
        with self.findings.at(place):
            self.findings.add(TemplateError(*blueprint.problems))
            old = stack.parameters if stack else {}
            check_parameters(frame, old, place, self.plan, self.findings)
            if blueprint.member:
                are_known = self._members(frame, stack, place, instances)
            else:
                if blueprint.is_known:
                    setting.registry.warn_of_unknown_resources(blueprint.definitions)
                self._resources_of(frame, stack, place, instances)
            for row in self.graph.rows(stack) if stack else ():
                is_restricted = "delete" in frame.listed(row.name, "restricted_actions")
                if is_restricted != bool(row.protection & Protection.BY_ENVIRONMENT):
                    self.plan.restrictions[row.id] = is_restricted
                if row.name not in frame.definitions and row.id not in self._renamed:
                    self._changes.add_deletion(row, self._why_gone(row, blueprint))
        children = instances if are_known else None
        return _Outcome(children, planned_outputs(frame, place, self.findings), blueprint.memory)

    def _resources_of(
        self, frame: PlanFrame, stack: StackRecord | None, place: Place, found: dict[str, Instance]
    ) -> None:
        written, present = frame.blueprint.definitions, self.graph.rows(stack) if stack else []
        removed = [row for row in present if row.name not in frame.definitions]
        renames = Renames(lambda: removed, frame.identify)
        for name in frame.order(frame.definitions):
            rows, definition = self._rows(stack, name), written[name]
            if frame.allows(definition.condition, definition.at("condition")) is True:
                if removed and definition.type and all(it.is_unstarted for it in rows):
                    with self.findings.at(place.enter(name)):
                        rows = self._rows(stack, renames.take(frame.desired(name))) or rows
                    self._renamed.update(row.id for row in rows)
                found[name] = self.resource(frame, name, rows, place.enter(name))
                continue
            self._changes.put_at_risk(rows, "its condition is known only after apply")
            if not rows and place.copies:
                maybe = Change(Verb.ADD, str(place.enter(name)), definition.type, certain=False)
                self.plan.changes.append(replace(maybe, because="if its condition holds"))
        for name in written:
            if name not in found:
                self.resource(frame.inactive, name, [], place.enter(name, copies=0))
        for condition in frame.blueprint.template.conditions if frame.blueprint.template else ():
            frame.inactive.allows(condition, frame.blueprint.where)

    def _members(
        self, frame: PlanFrame, stack: StackRecord | None, place: Place, found: dict[str, Instance]
    ) -> bool:
        """Plan a group's members. Returns False if spares may take the place of some."""
        blueprint, changes = frame.blueprint, self.plan.changes
        written = blueprint.definitions
        present = {row.name: row.position for row in (self.graph.rows(stack) if stack else ())}
        changing = []
        for name in sorted(present.keys() & written, key=present.__getitem__):  # Graph's order
            rows, before = self._rows(stack, name), len(changes)
            found[name] = self.resource(frame, name, rows, place.enter(name))
            work = Work.of(changes[before:])
            if work is Work.CHANGE or (work and not is_known(found[name].properties)):
                changing += rows[:1]
            if work is Work.CHANGE and self._is_typical(rows):
                self._note_rollout(blueprint, before)
        self._new_members(frame, [name for name in written if name not in present], place, found)
        if not written and blueprint.member:
            lone = replace(blueprint, definitions={"0": blueprint.member})
            idle = PlanFrame(self.bundle, lone, frame.setting, frame.instance, self.findings)
            was_in_one, self._is_in_empty_group = self._is_in_empty_group, bool(place.copies)
            self.resource(idle, "0", [], place.enter(NEW_MEMBER, copies=0))
            self._is_in_empty_group = was_in_one
        if changing and blueprint.group and (canary := blueprint.group.canary):
            because, path = "a canary, which is deleted afterwards", str(place.enter(NEW_MEMBER))
            changes.append(
                Change(Verb.ADD, path, changing[0].type_name, because, False, canary.size)
            )
            self.plan.has_canary = True
        if blueprint.group and (spares := spares_needed(blueprint.group, len(changing))):
            because, path = "a spare, to keep the minimum in service", str(place.enter(NEW_MEMBER))
            changes.append(Change(Verb.ADD, path, changing[0].type_name, because, False, spares))
            if not (blueprint.group.has_fixed_names or frame.setting.backups):
                before = len(changes)
                changing = [it for it in changing if not it.as_member.is_protected]
                self._changes.put_at_risk(
                    changing, "if it is among the oldest, whose place spares take"
                )
                self._note_rollout(blueprint, before)
                return not changing
        return True

    def _is_typical(self, rows: list[ResourceRecord]) -> bool:
        """Whether a member's steps follow from the definition alone, and so hold for any member.

        Those of a member that is marked, has drifted or was left half updated are its own.
        """
        group = self.graph.resources[self.graph.stacks[rows[0].stack_id].owner_id]
        if (stable := group.provenance.get("stable")) and rows[0].revision > stable["revision"]:
            return False
        parts = (it for row in rows for it in self.graph.with_contents(row))
        return all(it.is_settled and it.role == Role.CURRENT and not it.drift for it in parts)

    def _note_rollout(self, blueprint: Blueprint, start: int) -> None:
        """Mark the changes from `start` on as true of any member, if the members are all alike."""
        if blueprint.group and not blueprint.group.has_fixed_names:
            changes = self.plan.changes
            changes[start:] = [replace(it, is_rollout=True) for it in changes[start:]]

    def _why_gone(self, row: ResourceRecord, blueprint: Blueprint) -> str:
        if row.name in blueprint.definitions:
            return "its condition is false"
        usual = "the group shrinks" if blueprint.member else "it was removed"
        return self._why_shed.get((row.stack_id, row.name), usual)

    def _new_members(
        self, frame: PlanFrame, names: list[str], place: Place, found: dict[str, Instance]
    ) -> None:
        """Plan a group's new members, with one sample standing for them all.

        If their definitions differ, the last `MOST_PLANNED_ALONE` are planned individually.
        """
        written = frame.blueprint.definitions
        differ = bool(names) and written[names[0]] is not written[names[-1]]
        singles = names[-MOST_PLANNED_ALONE:] if differ and not place.is_planned_alone else []
        if rest := names[: len(names) - len(singles)]:
            sample = self.resource(frame, rest[0], [], place.enter(NEW_MEMBER, len(rest)), rest)
            found |= dict.fromkeys(rest, replace(sample, is_extrapolated=differ))
        for name in singles:
            alone = replace(place.enter(name), is_planned_alone=True)
            found[name] = self.resource(frame, name, [], alone)

    def resource(
        self,
        frame: Frame,
        name: str,
        rows: list[ResourceRecord],
        place: Place,
        stands_for: Sequence[str] = (),
    ) -> Instance:
        definition = frame.blueprint.definitions[name]
        if not definition.type or not (
            place.copies or self._should_check_inactive(definition.where)
        ):
            return self._placeholder
        with self.findings.at(place):
            self._resources += place.copies
            check_resource_count(self._resources, definition.where)
            needs, readable = frame.needs(name), frame.desired(name)
            desired = with_unchanged_secrets(readable, rows, self.graph)
            decision, listed = decide(desired, rows, self.graph), len(self.plan.changes)
            warn_of_what_is_kept(desired, decision, str(place))
            decision = self._allowing_for_new_inputs(decision, desired, needs)
            decision, region = self._allowing_for_chance(decision, name), frame.setting.site.region
            planned = Planned(stands_for or [name], desired, decision, needs, str(place), region)
            self._changes.add(planned, rows, place)
            place.outline.extend([planned] if place.copies else [])
            if self._is_in_empty_group and isinstance(frame, PlanFrame) and not frame.is_inactive:
                self.plan.future_members.append(planned)
            me = replace(self._uncreated(desired.type, readable.properties), name=name)
            if desired.deletion_policy == Deletion.SNAPSHOT:  # also for an object that it replaces
                alike = (it for it in rows if it.type is desired.type and not it.is_retained)
                self.plan.backed_up += (it.id for it in alike if not it.is_backed_up)
            if kept := decision.kept:
                if desired.deletion_policy == Deletion.RETAIN and not kept.is_retained:
                    self.plan.retained.append(kept.id)
                me = replace(self.graph.instance(kept), properties=readable.properties)
                if self._may_get_new_attributes(kept):
                    me = replace(me, attributes=UNKNOWN)
            if isinstance(desired.type, NestedType):
                after = self._nested(frame, planned, me, replace(place, outline=planned.inside))
                me = replace(me, attributes=after.outputs, memory=after.memory or {})
                me = replace(me, children=lambda: after.children)
            restricted = frame.listed(name, "restricted_actions")
            if len(self.plan.changes) > listed and (refusal := restriction(decision, restricted)):
                what = f"The update {'will' if decision.certain else 'may'} stop here: {refusal}"
                advice = "Correct it." if decision.refusal else "Lift that in the environment."
                definition.where.warn("restricted", what, advice)
            return me
        return self._placeholder

    def _allowing_for_new_inputs(
        self, decision: Decision, desired: Desired, needs: Sequence[str]
    ) -> Decision:
        """Turn a skipped change into a possible replacement if the resource has a new dependency.

        `decide` assumed that the unknown value comes from a repair, but it may come from that
        dependency.
        """
        unknown = [it for it in decision.skipped if not is_known(desired.properties[it])]
        if not (unknown and (row := decision.kept)):
            return decision
        if set(needs) <= {it.name for it in map(self.graph.resources.get, row.uses) if it}:
            return decision
        return Decision(Verb.REPLACE, row, frozenset(unknown), f"if {unknown[0]} differs", False)

    def _allowing_for_chance(self, decision: Decision, name: str) -> Decision:
        """Adjust a decision for the plan: show a rename, or a replacement that may prove needed."""
        if (row := decision.kept) is None:
            return decision
        may_be_lost = row.may_be_lost and (row.is_busy or row.id not in self.graph.found_working)
        if may_be_lost and row.is_gone and row.has_failed:
            return replace(decision, verb=Verb.REPLACE, because=drift_of(row), certain=True)
        if may_be_lost or row.id in self.graph.awaiting_delete:
            because = "if the delete of its stack begins first"
            if may_be_lost:
                fate = "gone" if row.is_irreplaceable and not row.survived_delete else "broken"
                because = f"if it is {fate}" if row.has_failed else "if its work fails"
            return replace(decision, verb=Verb.REPLACE, because=because, certain=False)
        if row.is_broken and decision.changed:  # the update reads it again first
            because = f"{decision.because}; replaced if it is gone by then"
            return replace(decision, verb=Verb.REPLACE, because=because, certain=False)
        if decision.verb is Verb.CHANGE:
            self._changing[row.id] = decision.changed
        if row.name != name:
            because = "; ".join(filter(None, [f"it is renamed from {row.name}", decision.because]))
            return replace(decision, verb=Verb.CHANGE, because=because)
        return decision

    def _attributes_after_the_update(self, physical_id: str) -> Any:
        row = self.graph.in_cloud.get(physical_id)
        if row and self._may_get_new_attributes(row):
            return UNKNOWN
        return self.graph.site.attributes_of(physical_id)

    def _may_get_new_attributes(self, row: ResourceRecord) -> bool:
        """Whether the update will change it in place, or read its attributes again."""
        if row.id in self.plan.altered or (row.id in self._changing and not row.is_nested):
            return True
        return is_out_of_date(row, self.graph) or any(
            name in self._changing.get(other.id, ())
            for other, names in reflected_by(row, self.graph)
            for name in names
        )

    def _nested(self, frame: Frame, planned: Planned, me: Instance, place: Place) -> _Outcome:
        name, row = planned.names[0], planned.decision.kept
        desired = frame.desired(name)  # `planned.desired` may hold secrets that are withheld
        if len(place.names) > (deepest := self.bundle.limits.nesting):
            what = f"Stacks nest more than {deepest} deep here. Does a template include itself?"
            raise desired.definition.where.error("too-big", what, how_to_raise("nesting"))
        blueprint = planned.blueprint = draw_blueprint(
            self.graph,
            row,
            me,
            bundle=self.bundle,
            where=desired.definition.at("properties"),
            update_policy=desired.update_policy,
            template=desired.template,
            uses=[frame.instance(other) for other in planned.needs],
            keep_size=self.keep_sizes,
            new_name=self._new_names.__next__,
            removals=self.graph.accepted_removals.get(row.id, ()) if row else (),
        )
        if blueprint.group:
            blueprint, steps = with_members(blueprint, describe_members(self.graph, row))
            planned.blueprint = blueprint
            self._why_shed |= {
                (row.physical_id, it.name): it.because for it in steps if row and it.because
            }
        if row and (removed := blueprint.memory.get("removed")):
            self.plan.removals[row.id] = removed
        stack = self.graph.nested(row) if row else None
        rows = self.graph.rows(stack) if stack else []
        setting = frame.setting.inside(name, frame.blueprint.where.file, desired, stack)
        place = place.descend(name, blueprint.where.file if blueprint.template else None)
        before = row.sizing.size if row and row.sizing else None
        working = count_serving(self.graph, stack) if stack and blueprint.member else None
        if not blueprint.is_known:
            if blueprint.member and place.copies:
                self.plan.sizes.append(Resize(str(place), before, None, working=working))
            self._changes.put_at_risk(rows, f"what {name} holds is known only after apply")
            self.stack(blueprint, None, place, setting)  # lists no change, but validates a member
            return _Outcome()
        may_keep_others = False
        if (sizing := blueprint.sizing) and place.copies:
            is_scaled = bool(row and row.sizing and before != row.sizing.configured)
            undoes_scaling = is_scaled and sizing.size != before
            self.plan.sizes.append(Resize(str(place), before, sizing.size, undoes_scaling, working))
            if row and row.is_busy and sizing.size < (before or 0):
                staying = [it for it in rows if it.name in blueprint.definitions]
                self._changes.put_at_risk(
                    staying, "if it fails or lags while the group is still scaling"
                )
                may_keep_others = True
        # An existing stack gets its own effort budget, so that one that grew can still be updated.
        with bounded_effort(self.bundle.limits) if stack else nullcontext():
            after = self.stack(blueprint, stack, place, setting)
        return replace(after, children=None) if may_keep_others else after

    def _should_check_inactive(self, where: object) -> bool:
        """Whether to check a dormant definition. Only once, since a template may include itself."""
        is_new = where not in self._checked_inactive
        self._checked_inactive.add(where)
        return is_new and self.findings.checks_inactive

    def _rows(self, stack: StackRecord | None, name: str) -> list[ResourceRecord]:
        return self.graph.named(stack.id, name) if stack else []

    def _uncreated(self, kind: ResourceType, properties: dict[str, Any]) -> Instance:
        return Instance(kind, UNKNOWN, UNKNOWN, UNKNOWN, properties, UNKNOWN, self.graph.site)


class _Placeholder(ResourceType):
    """A placeholder for a resource that failed to plan, so that its users can still be checked."""

    def attribute(self, me: Instance, name: str, path: Any) -> Any:
        return UNKNOWN

    def read_all(self, me: Instance) -> Any:
        return UNKNOWN
