"""What a create or update would do, over the whole tree. Planning is also validation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from orchestrator.language.bundle import Bundle
from orchestrator.language.limits import how_to_raise
from orchestrator.language.problems import Problems, TemplateError
from orchestrator.language.template import Definition
from orchestrator.language.values import UNKNOWN, is_known, same
from orchestrator.resources.base import Instance, ResourceType
from orchestrator.resources.nesting import Blueprint, NestedType
from orchestrator.status import Action

from .decisions import Decision, Verb, decide, draw_blueprint
from .frame import Frame, Identity, Wanted
from .graph import PATH_SEPARATOR, Graph
from .records import ResourceRecord, StackRecord

NEW_MEMBER = "(new member)"


@dataclass(frozen=True)
class Change:
    verb: Verb
    path: str
    type_name: str
    because: str = ""
    certain: bool = True
    copies: int = 1
    """The new members of a group are alike, and listed once."""
    resource_id: str = ""
    physical_id: str = ""
    erases: bool = False
    """The object stays, but loses what is stored on it."""

    @property
    def destroys(self) -> bool:
        return self.erases or self.verb in (Verb.REPLACE, Verb.DELETE)


@dataclass(frozen=True)
class Resize:
    path: str
    before: int | None
    after: int | None
    """None if it is known only after apply."""
    undoes_scaling: bool = False


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    sizes: list[Resize] = field(default_factory=list)
    unchanged: int = 0

    @property
    def destroys(self) -> frozenset[str]:
        """The rows that will or may be replaced, erased or deleted."""
        return frozenset(change.resource_id for change in self.changes if change.destroys)


def plan(graph: Graph, bundle: Bundle, *, keep_sizes: bool = False) -> Plan:
    """Raises `TemplateError` with every fault that can be found without a cloud."""
    planner = _Planner(graph, bundle, keep_sizes)
    blueprint = Blueprint.of(bundle.main, bundle.parameters())
    _refuse_immutable_changes(blueprint, graph.root.parameters)
    try:
        planner.stack(blueprint, graph.root, _Place())
    except _TooBig as stop:
        raise stop.args[0] from None
    planner.problems.raise_any()
    return planner.plan


@dataclass(frozen=True)
class _Place:
    names: tuple[str, ...] = ()
    copies: int = 1
    """How many resources this one stands for; 0 inside an empty group."""

    def __str__(self) -> str:
        return PATH_SEPARATOR.join(self.names)

    def enter(self, name: str, copies: int = 1) -> "_Place":
        return _Place((*self.names, name), self.copies * copies)


@dataclass(frozen=True)
class _Outcome:
    """What the rest of the tree could read from a stack after the update."""

    children: Mapping[str, Instance] | None
    outputs: Mapping[str, Any]


class _TooBig(Exception):
    """Carries a problem past every attempt to gather more."""


class _Planner:
    def __init__(self, graph: Graph, bundle: Bundle, keep_sizes: bool) -> None:
        self.graph, self.bundle, self.keep_sizes = graph, bundle, keep_sizes
        self.plan, self.problems = Plan(), Problems()
        self._resources = 0
        self._new_names = (f"/{number}" for number in count())  # no real name has a slash
        self._faulty = self._unknown_instance(_Anything(), {})

    def stack(self, blueprint: Blueprint, stack: StackRecord | None, place: _Place) -> _Outcome:
        instances: dict[str, Instance] = {}
        identity = Identity(UNKNOWN, UNKNOWN, self.graph.project_id)
        if stack:
            identity = replace(identity, stack_id=stack.id, stack_name=stack.name)
        frame = Frame(self.bundle, blueprint, identity, lambda it: instances.get(it, self._faulty))
        rows = self.graph.rows(stack) if stack else []
        names = list(blueprint.definitions)
        newcomers: dict[str, Instance] = {}
        if blueprint.member:
            present = {row.name: row.position for row in rows}
            new = [name for name in names if name not in present]
            names = sorted(present.keys() & names, key=present.__getitem__)  # as Graph lists them
            sample = self._resource(frame, blueprint.member, [], place.enter(NEW_MEMBER, len(new)))
            newcomers = dict.fromkeys(new, sample)
        with self.problems.gathered(str(place)):
            for name in frame.order(names):
                named = self.graph.named(stack.id, name) if stack else []
                uses = [instances[other] for other in frame.needs(name)]
                definition = blueprint.definitions[name]
                instances[name] = self._resource(frame, definition, named, place.enter(name), uses)
        for row in rows:
            if row.name not in blueprint.definitions:
                self._delete(row, "the group shrinks" if blueprint.member else "it was removed")
        return _Outcome(instances | newcomers, self._outputs(frame, place))

    def _resource(
        self,
        frame: Frame,
        definition: Definition,
        rows: list[ResourceRecord],
        place: _Place,
        uses: list[Instance] | None = None,
    ) -> Instance:
        self._count(definition, place)
        with self.problems.gathered(str(place)):
            wanted = frame.wanted(definition)
            decision = decide(wanted, rows)
            if decision.kept and decision.kept.is_suspect:
                because = "if it is broken" if decision.kept.has_failed else "if its work fails"
                decision = replace(decision, verb=Verb.REPLACE, because=because, certain=False)
            self._list(decision, wanted, rows, place)
            kept = decision.kept
            me = self._unknown_instance(wanted.type, wanted.properties)
            if kept:
                me = replace(self.graph.instance(kept), properties=wanted.properties)
                if decision.verb is Verb.CHANGE and kept.is_in_cloud:
                    me = replace(me, attributes=UNKNOWN)
            if isinstance(wanted.type, NestedType):
                outcome = self._nested(wanted, kept, me, uses or [], place)
                me = replace(me, attributes=outcome.outputs, children=lambda: outcome.children)
            return me
        return self._faulty

    def _nested(
        self,
        wanted: Wanted,
        row: ResourceRecord | None,
        me: Instance,
        uses: list[Instance],
        place: _Place,
    ) -> _Outcome:
        where = wanted.definition.where
        if len(place.names) > (deepest := self.bundle.limits.nesting):
            what = f"Stacks nest more than {deepest} deep here. Does a template include itself?"
            raise _TooBig(where.error("too-big", what, how_to_raise("nesting")))
        blueprint = draw_blueprint(
            self.graph,
            row,
            me,
            bundle=self.bundle,
            where=where,
            template=wanted.template,
            uses=uses,
            keep_size=self.keep_sizes,
            new_name=self._new_names.__next__,
        )
        stack = self.graph.nested(row) if row else None
        rows = self.graph.rows(stack) if stack else []
        before = row.sizing["size"] if row and row.sizing else None
        if not blueprint.is_known:
            self.plan.sizes.append(Resize(str(place), before, None))
            self._put_at_risk(rows, "the group is known only after apply")
            self.stack(blueprint, None, place)  # lists nothing, but finds the member's faults
            return _Outcome(None, {})
        if sizing := blueprint.sizing:
            self._resize(row, before, sizing.size, place)
            if row and row.is_busy and sizing.size < (before or 0):
                staying = [it for it in rows if it.name in blueprint.definitions]
                self._put_at_risk(staying, "if it fails or lags while the group is still scaling")
        if stack:
            _refuse_immutable_changes(blueprint, stack.parameters)
        return self.stack(blueprint, stack, place)

    def _resize(
        self, row: ResourceRecord | None, before: int | None, after: int, place: _Place
    ) -> None:
        scaled = bool(row and row.sizing and row.sizing["size"] != row.sizing["configured"])
        if place.copies:
            self.plan.sizes.append(Resize(str(place), before, after, scaled and after != before))

    def _list(
        self, decision: Decision, wanted: Wanted, rows: list[ResourceRecord], place: _Place
    ) -> None:
        row = decision.row
        if decision.verb is Verb.KEEP:
            self.plan.unchanged += 1
        elif place.copies:
            erasing = {name for name, spec in wanted.type.properties.items() if spec.erases}
            self.plan.changes.append(
                Change(
                    decision.verb,
                    str(place),
                    wanted.definition.type,
                    decision.because,
                    decision.certain,
                    place.copies,
                    resource_id=row.id if row else "",
                    physical_id=row.physical_id if row else "",
                    erases=decision.verb is Verb.CHANGE and bool(erasing & decision.changed),
                )
            )
        if row and decision.verb is Verb.REPLACE and (nested := self.graph.nested(row)):
            for inner in self.graph.rows(nested):
                self._delete(inner, f"{row.name} is replaced", certain=decision.certain)
        for other in rows:
            if other is not row:
                self._delete(other, "an earlier update left it behind", certain=decision.certain)

    def _delete(self, row: ResourceRecord, because: str, *, certain: bool = True) -> None:
        # One that has not started may have by the time the plan is applied.
        certain = certain and row.action != Action.INIT
        path, ids = self.graph.path(row), (row.id, row.physical_id)
        self.plan.changes.append(
            Change(Verb.DELETE, path, row.type_name, because, certain, 1, *ids)
        )
        if nested := self.graph.nested(row):
            for inner in self.graph.rows(nested):
                self._delete(inner, f"it is part of {row.name}", certain=certain)

    def _put_at_risk(self, rows: list[ResourceRecord], because: str) -> None:
        for row in rows:
            self._delete(row, because, certain=False)

    def _outputs(self, frame: Frame, place: _Place) -> dict[str, Any]:
        outputs = {}
        template = frame.blueprint.template
        for name, output in template.outputs.items() if template else ():
            outputs[name] = {"value": UNKNOWN}
            with self.problems.gathered(str(place)):
                try:
                    outputs[name] = {"value": frame.evaluate(output.value, output.where)}
                except TemplateError as error:
                    # As in Heat, an output that merely finds no good value does not stop a stack.
                    if any(problem.code != "bad-value" for problem in error.problems):
                        raise
        return outputs

    def _count(self, definition: Definition, place: _Place) -> None:
        self._resources += max(place.copies, 1)
        if self._resources > (most := self.bundle.limits.resources):
            what = f"With its groups and children, this stack has more than {most:,} resources."
            raise _TooBig(definition.where.error("too-big", what, how_to_raise("resources")))

    def _unknown_instance(self, kind: ResourceType, properties: dict[str, Any]) -> Instance:
        return Instance(kind, UNKNOWN, UNKNOWN, UNKNOWN, properties, UNKNOWN, self.graph.public_url)


class _Anything(ResourceType):
    """Stands in for a resource with a fault, so that its users report only their own."""

    def attribute(self, me: Instance, name: str, path: Any) -> Any:
        return UNKNOWN


def _refuse_immutable_changes(blueprint: Blueprint, before: Mapping[str, Any]) -> None:
    for name, parameter in blueprint.template.parameters.items() if blueprint.template else ():
        value = blueprint.parameters[name]
        if parameter.immutable and is_known(value) and not same(value, before.get(name, value)):
            what = f"Parameter '{name}' is immutable, and its value would change."
            raise parameter.where.error("immutable", what, "Keep the value that it has.")
