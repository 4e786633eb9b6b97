"""The base for resource types that hold a nested stack: child templates and groups."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from orchestrator.datatypes.rows import Sizing
from orchestrator.language.bundle import Bundle
from orchestrator.language.coercion import (
    BOOLEAN,
    JSON,
    LIST,
    NUMBER,
    STRING,
    TEXT,
    Kind,
    require_visible_name,
)
from orchestrator.language.document import Location
from orchestrator.language.effort import spend_effort
from orchestrator.language.problems import Problem, Problems, Unacceptable, closest, suggest
from orchestrator.language.template import Definition, Template
from orchestrator.language.values import (
    UNKNOWN,
    Marked,
    is_known,
    is_unknown,
    lift,
    opened,
    reveal,
    select,
)

from .base import Instance, Properties, ResourceType
from .queries import Query
from .schema import Integer, Number, Property


def rolling_fields(*, with_minimum: bool = True) -> dict[str, Property]:
    minimum = Integer("How many members must stay untouched.", default=0, min=0)
    return {
        "max_batch_size": Integer("How many members change at once.", default=1, min=1),
        "pause_time": Number("Seconds between batches.", default=0, min=0),
        **({"min_in_service": minimum} if with_minimum else {}),
    }


@dataclass(frozen=True)
class Canary:
    """How a new definition is tried on extra members before a rollout touches the others."""

    size: int = 1
    bake: float = 0
    query: Query | None = None
    max: float = 0
    """The highest value of `query` that passes."""
    approve: bool = False


@dataclass(frozen=True)
class Rolling:
    """A group's rolling update policy."""

    batch: int = 1
    pause: float = 0
    min_in_service: int = 0

    @classmethod
    def of(cls, policy: Any, *keys: str) -> "Rolling | None":
        """Read a policy from a template. `keys` are the type's field names, if not the usual."""
        if policy is None:
            return None
        if not is_known(policy):  # in a plan, assume the policy that needs the most spares
            return cls(min_in_service=2**63)
        values = (reveal(policy).get(key) for key in keys or rolling_fields())
        batch, pause, least = values
        return cls(batch or 1, pause or 0, least or 0)


@dataclass(frozen=True)
class GroupSpec:
    """What a group's type wants. The engine's controller chooses the members from it."""

    size: int
    names: Callable[[], Iterator[str]]
    """Yields names for members."""
    define: Callable[[str, str], Definition]
    """Returns the definition of a member, given its name and its zone."""
    has_fixed_names: bool
    """If true, the members are the first `size` names. Otherwise any members will do."""
    named_for_removal: Collection[str] = ()
    rolling: Rolling | None = None
    first_batches: Rolling | None = None
    """The policy for creating the group, if that is done in batches."""
    canary: Canary | None = None
    zones: Sequence[str] = ()


@dataclass(frozen=True)
class Blueprint:
    """What a stack should hold: a template's resources, or a group's members."""

    definitions: Mapping[str, Definition]
    where: Location
    template: Template | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    problems: Sequence[Problem] = ()
    """Errors found while building it. With any, it may be used only to find more errors."""
    is_known: bool = True
    """False in a plan, if the stack's contents depend on unknown values."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """State that the engine stores, and passes back as `Instance.memory` the next time."""

    sizing: Sizing | None = None
    member: Definition | None = None
    """The definition of a group's member, which is set even if the group is empty."""
    group: GroupSpec | None = None
    """A group's type gives this, and leaves `definitions` for the engine to fill in."""
    zones: Mapping[str, str] = field(default_factory=dict)
    """The zone that the engine chose for each member, if the group has zones."""

    @classmethod
    def of(
        cls, template: Template, parameters: Mapping[str, Any], problems: Iterable[Problem] = ()
    ) -> "Blueprint":
        found = (*template.problems, *problems)
        return cls(template.resources, template.where, template, parameters, found)

    @classmethod
    def main(cls, bundle: Bundle) -> "Blueprint":
        problems = Problems()
        return cls.of(bundle.main, bundle.parameters(problems), problems)


@dataclass(frozen=True)
class Nest:
    """The input of `NestedType.blueprint`."""

    me: Instance
    where: Location
    """The location of the resource's properties in the template."""
    update_policy: Mapping[str, Any]
    bundle: Bundle
    template: Template | None
    uses: Sequence[Instance]
    members: Callable[[], Sequence[str]]
    """Returns the names of the group's current members."""
    present: Callable[[], Mapping[str, Instance]]
    """Returns the instances of `members`, including those that have failed."""
    live_size: int | None
    keep_size: bool
    new_name: Callable[[], str]
    revision: int
    """The revision being applied, or 0 in a plan. After a takeover it may be applied again."""


class NoSuchMember(Unacceptable):
    pass


class NestedType(ResourceType, ABC):
    """A type whose resource holds a nested stack, with the contents that `blueprint` returns."""

    has_outputs = True
    is_group: ClassVar[bool] = False
    """Whether it holds members, and no template."""
    member_properties: ClassVar[Collection[str]] = ()
    """The properties that define a member. Scaling uses them as they were last rolled out."""

    @property
    def can_heal(self) -> bool:
        """Whether it can replace a lost member and leave the others as they are."""
        return self.is_group

    @abstractmethod
    def blueprint(self, nest: Nest) -> Blueprint: ...

    def inline_template(self, properties: Properties) -> str | None:
        """Return the template's text, if it is given in a property and not as a file."""
        return None

    def zones(self, properties: Properties) -> Sequence[str]:
        return ()

    def drain_seconds(self, properties: Properties) -> float:
        """Return how long a member may finish its connections after it has left its pools."""
        return 0

    def memory_of(self, members: Collection[str]) -> dict[str, Any]:
        """Return the `Blueprint.memory` that makes a group use these adopted members' names."""
        return {}

    def minutes_allowed(self, properties: Properties) -> int | None:
        """Return the nested stack's own timeout, if any. The root's timeout still applies."""
        return None


class TemplateResource(NestedType):
    """A child template. Its parameters are the properties, and its outputs the attributes."""

    name = "template"
    update_policy = None

    def check(self, given: Any, where: Location) -> Properties:
        if is_unknown(given := opened(given)):
            return {_ALL_UNKNOWN: given}
        return where.mapping(given, "The properties")

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        return set()

    def blueprint(self, nest: Nest) -> Blueprint:
        assert nest.template is not None
        given, declared = nest.me.properties, nest.template.parameters
        if _ALL_UNKNOWN in given:
            return child_blueprint(nest.template, given[_ALL_UNKNOWN], nest.where, nest)
        passed, problems = dict.fromkeys(given, UNKNOWN), Problems()
        for name, value in given.items():
            kind = declared[name].kind if name in declared else JSON
            with problems.gathered(), (nest.where / name).blamed():
                passed[name] = _passed_down(value, kind, f"Parameter '{name}'")
        blueprint = child_blueprint(nest.template, passed, nest.where, nest)
        return replace(blueprint, problems=(*problems, *blueprint.problems))

    def reference(self, me: Instance) -> Any:
        output = select(me.attributes, ["OS::stack_id"])
        if output and not select(output, ["error"]):
            return select(output, ["value"])
        return lift(stack_arn, me.site.project_id, me.physical_name, me.physical_id)

    def attribute_names(self, me: Instance) -> Collection[str]:
        return list(me.attributes)

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        if name.startswith("resource."):
            children = me.children()
            if children is not None and name.split(".")[1] not in children:
                return None  # as in Heat: a condition may have switched it off
            return reach_inside(me, name, path, lambda children, key: children[key])
        return super().attribute(me, name, path)

    def title(self, me: Instance) -> str:
        return f"The template of '{me.name}'"

    def read(self, me: Instance, name: str) -> Any:
        return output_of(me, name)


_ALL_UNKNOWN = ""
_VALUES_AS_COSTLY_AS_AN_ATTRIBUTE = 4


def output_of(me: Instance, name: str) -> Any:
    """The value of one output of the resource's nested stack."""
    if error := select(me.attributes, [name, "error"]):
        cause = select(me.attributes, [name, "heat_error"]) or error
        heat = f"Error in {me.name} output {name}: {cause}"
        raise Unacceptable(f"The child's output '{name}' has no value: {error}", heat=heat)
    return select(me.attributes, [name, "value"])


def stack_arn(project_id: str, name: str, stack_id: str) -> str:
    return f"arn:openstack:heat::{project_id}:stacks/{name}/{stack_id}"


def _passed_down(value: Any, kind: Kind, subject: str) -> Any:
    """Convert a property to a child's parameter.

    As in Heat, null becomes an empty value and not the parameter's default.
    """
    if reveal(value) is None:
        return {NUMBER: 0, BOOLEAN: False, JSON: {}}.get(kind, "")
    if kind is STRING:
        return TEXT.coerce(value, subject)
    return lift(_as_delimited_text, value) if kind is LIST else value


def _as_delimited_text(value: Any) -> Any:
    """Join a list with commas, as Heat does for a child. An item with a comma becomes two.

    A list of maps is first flattened to items of the form `.member.INDEX.KEY=VALUE`.
    """
    if not isinstance(value, list):
        return value
    if value and all(isinstance(item, dict) for item in value):
        value = [f".member.{n}.{k}={v}" for n, item in enumerate(value) for k, v in item.items()]
    return ",".join(["" if item is None else str(item) for item in value])


def child_blueprint(template: Template, given: Any, where: Location, nest: Nest) -> Blueprint:
    declared, problems = template.parameters, Problems()
    if is_unknown(given):
        given = dict.fromkeys(declared, given)
    for name in given:
        with problems.gathered():
            if name not in declared:
                what = f"{template.where.file} has no parameter '{name}'."
                advice, heat = suggest(name, declared), f"Unknown Property {name}"
                raise (where / name).error("unknown-property", what, advice, heat)
    misspelt = (closest(name, declared) for name in given if name not in declared)
    given = dict.fromkeys(filter(None, misspelt), UNKNOWN) | given  # report a typo only once
    return Blueprint.of(template, nest.bundle.bind(template, given, where, problems), problems)


def member_type(definition: Any, where: Location) -> Any:
    with (where / "type").blamed():
        return require_visible_name(select(definition, ["type"]), "A type")


def gather(
    members: Mapping[str, Instance] | None, name: str, path: Sequence[Any], *, as_list: bool
) -> Any:
    """Collect the attribute `path` from every member. `name` is used only in the error."""
    if not path:
        what = f"'{name}' needs an attribute to gather."
        raise Unacceptable(what, f"Write [group, {name}, NAME].")
    if members is None:
        return UNKNOWN
    spend_effort(len(members) * _VALUES_AS_COSTLY_AS_AN_ATTRIBUTE)
    gathered = {key: each.attribute(str(path[0]), path[1:]) for key, each in members.items()}
    return list(gathered.values()) if as_list else gathered


def reach_inside(
    me: Instance,
    name: str,
    path: Sequence[Any],
    pick: Callable[[Mapping[str, Instance], str], Instance],
) -> Any:
    """Read `resource.KEY` or `resource.KEY.ATTRIBUTE` from the nested stack."""
    _, key, *rest = name.split(".", 2)
    if (children := me.children()) is None:
        return UNKNOWN
    try:
        child = pick(children, key)
    except (LookupError, ValueError):
        raise NoSuchMember(f"The group has no member '{key}'.", suggest(key, children)) from None
    attribute = [*rest, *path]
    return child.attribute(str(attribute[0]), attribute[1:]) if attribute else child.reference


def substituted(marker: str, text: str, properties: Any) -> Any:
    """Replace a marker, such as "%index%", in every string of a member's properties."""

    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: fill(item) for key, item in value.items()}
        if isinstance(value, list):
            return [it.replace(marker, text) if type(it) is str else fill(it) for it in value]
        if isinstance(value, Marked):
            return lift(fill, value)
        return value.replace(marker, text) if isinstance(value, str) else value

    return fill(properties)
