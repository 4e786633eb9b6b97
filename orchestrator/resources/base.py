"""The contract between the engine and a resource type."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto
from random import Random
from typing import Any, ClassVar

from orchestrator.cloud.client import Cloud
from orchestrator.language.document import Location
from orchestrator.language.problems import Unacceptable, suggest
from orchestrator.language.values import UNKNOWN, is_known, is_secret, reveal, secret, select

from .differences import Audit
from .schema import Property, check_fields

Properties = dict[str, Any]

TOKEN_PREFIX = "hearth-"


class Phase(Enum):
    BUSY = auto()
    READY = auto()
    SUSPENDED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Seen:
    """An object as it was just now. One that does not exist is None instead."""

    phase: Phase = Phase.READY
    id: str = ""
    detail: str = ""
    """What it is busy with, or why it failed."""
    attributes: Mapping[str, Any] | None = None
    """They are laid over the stored ones."""
    until: datetime | None = None
    awaits: str = ""
    """A busy object that is in no cloud is looked at again then, or when this row is signalled."""


@dataclass(frozen=True)
class Site:
    """Where a stack runs."""

    project_id: str
    public_url: str
    find: Callable[[Any], "Instance | None"] = lambda row_id: None
    """By the id of its row: a resource of the same root stack, or any config of the project."""
    region: Any = ""
    """The project's own, or empty. `derive` gets that of its own stack, which may be unknown."""
    attributes_of: Callable[[str], Mapping[str, Any]] = lambda physical_id: {}
    """The stored ones of an object in the cloud, if the same root stack has it."""
    named: Callable[[str, str], "Instance | None"] = lambda stack_id, name: None
    """A resource of the same root stack."""
    is_going: Callable[[str], bool] = lambda physical_id: False
    """Whether the running operation has set out to delete this object."""
    properties_of: Callable[[str], Mapping[str, Any]] = lambda physical_id: {}
    """Those of an object that the same root stack has, and neither retains nor only refers to."""


@dataclass(frozen=True)
class Target:
    """What an action works on. Its values are plain: known, and with secrets unwrapped."""

    cloud: Cloud
    site: Site
    random: Random
    name: str
    """A name for the object, should the template give none."""
    id: str
    row_id: str
    root_id: str
    properties: Properties
    changed: Collection[str]
    attributes: Mapping[str, Any]
    action: str
    now: datetime
    started_at: datetime
    """When this action began."""
    operation_started_at: datetime
    metadata: Mapping[str, Any]
    """The resource's own `metadata` key, beside its properties."""
    suspended: bool = False
    """Whether its stack has suspended it."""
    drifted: Collection[str] = ()
    """What an audit found to differ, by `Difference.what`. An update must put that right."""

    @property
    def token(self) -> str:
        """Unique to this object. `create` stamps it on, and `find` looks for it."""
        return TOKEN_PREFIX + self.row_id

    @property
    def stack_token(self) -> str:
        """Shared by all objects of the root stack, so that one listing finds them."""
        return TOKEN_PREFIX + self.root_id

    @staticmethod
    def is_token(text: str) -> bool:
        return re.fullmatch(f"{TOKEN_PREFIX}[0-9a-f-]{{36}}", text) is not None

    def stamped(self, text: str, longest: int = 255) -> str:
        """For a name or a description that must carry the token. The text gives way to it."""
        return f"{text[: longest - len(self.token) - 1]} {self.token}".lstrip()

    @staticmethod
    def unstamped(text: str) -> str:
        """Whoever's token it ends in, since an adopted object may keep its former one."""
        own, _, last = text.rpartition(" ")
        return own if Target.is_token(last) else text


@dataclass(frozen=True)
class Instance:
    """What a template can read of a resource. Its values may be secret or, in a plan, unknown."""

    type: "ResourceType"
    id: Any
    physical_id: Any
    physical_name: Any
    properties: Properties
    attributes: Any
    site: Site
    children: Callable[[], Mapping[str, "Instance"] | None] = field(default=dict)
    """The working resources of its nested stack; None where a plan cannot tell."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """What a nested type kept from its last blueprint."""
    name: str = ""
    stack_path: str = ""
    """Its name in the template, and its stack's "name/id"."""
    is_lookalike: bool = False
    """In a plan: it has another's attributes, but perhaps not their values."""

    @property
    def reference(self) -> Any:
        return UNKNOWN if self.is_lookalike else self.type.reference(self)

    def attribute(self, name: str, path: Sequence[Any] = ()) -> Any:
        value = self.type.attribute(self, name, path)
        return UNKNOWN if self.is_lookalike else value


@dataclass(frozen=True)
class Claim:
    """Something that the cloud lets only one object have, such as an address on a network."""

    what: str
    """Its noun, such as "MAC address". Claims of different types clash if this and `key` agree."""
    key: tuple[Any, ...]
    is_released: bool = field(default=False, compare=False)
    """Whether `release` frees it for the object's replacement."""
    may_be_shared: bool = field(default=False, compare=False)
    """Whether some, such as multiattach volumes, can have several holders. A taker waits for it."""


@dataclass(frozen=True)
class Blocker:
    title: str
    ids: Collection[str]
    """Of the objects with whose change or delete it may go, such as a port and its server."""


class ResourceType:
    """A type that lives in Hearth's database alone. `CloudType` adds a cloud.

    No action waits. One that leaves its object BUSY is called again once the object is idle,
    and after any crash, so each must look first and take only the step that is still missing.
    The exception is `create`, which the engine never repeats without looking for the token.
    The request that makes the object must be its last.
    To wait for something else, raise `NotYet`: the action is tried again until the deadline.
    """

    name: ClassVar[str]
    formerly: ClassVar[str] = ""
    """An old name that Heat still accepts."""
    properties: ClassVar[Mapping[str, Property]] = {}
    update_policy: ClassVar[Mapping[str, Property] | None] = {}
    """None allows any."""
    attributes: ClassVar[Mapping[str, str]] = {}
    """Each attribute's name and meaning."""
    old_attributes: ClassVar[Mapping[str, str]] = {}
    """Those of them that Heat hides, each with its successor."""
    unsupported_attributes: ClassVar[Collection[str]] = ()
    has_outputs: ClassVar[bool] = False
    """Whether users declare its attributes. Heat then finds a wrong one only once it is read."""
    reads_properties: ClassVar[bool] = True
    is_renewed: ClassVar[bool] = False
    """Whether every update replaces it."""
    holds_data: ClassVar[str] = ""
    """If losing one loses data, its noun, such as "volume". A plan makes that stand out."""
    provides: ClassVar[str] = ""
    awaits: ClassVar[Collection[str]] = ()
    """What templates leave unsaid. A port awaits "addresses", which any subnet provides."""
    reflects: ClassVar[Mapping[str, Collection[str]]] = {}
    """By kind of object, the properties that show in its own attributes, as a port's addresses do
    in a server's."""
    findable_as: ClassVar[str] = ""
    """The kind by which other types' `refers_to` name its objects, such as "port"."""
    is_server: ClassVar[bool] = False
    """A group judges a member's health by its servers, if it has any."""
    unique: ClassVar[Collection[str]] = ()
    """The cloud refuses a second object that agrees in all these properties."""
    example: ClassVar[str] = ""
    """YAML for a `resources` section, in which the one named `it` is of this type.

    It may read the parameters image, flavor, network, subnet and external_network.
    """
    example_change: ClassVar[Mapping[str, Any]] = {}
    """Properties that an update of the example can set in place."""
    portable: ClassVar[Mapping[str, str]] = {}
    """The stored attributes that an adoption could not work out, each with its exported name."""

    def check(self, given: Any, where: Location) -> Properties:
        checked = check_fields(self.properties, given, self.name, where)
        with where.blamed(secrets=checked):
            self.validate(reveal(checked))
        return checked

    def validate(self, properties: Properties) -> None:
        """Raise `Unacceptable` if the properties do not go together. Some may be unknown."""

    def derive(self, properties: Properties, site: Site) -> Properties:
        """Further values to compare in an update, taken from the resources that it names."""
        return {}

    def forcing(self, old: Properties, new: Properties, changed: Collection[str]) -> set[str]:
        """The properties that call for a replacement."""
        fixed = {name for name, spec in self.properties.items() if not spec.in_place}
        return fixed.intersection(changed)

    def erasing(self, new: Properties) -> set[str]:
        """The properties whose change in place loses what is stored on the resource."""
        return {name for name, spec in self.properties.items() if spec.erases}

    def goes_first(self, old: Properties, new: Properties) -> bool:
        """Whether the old object must be deleted before its replacement can be made."""
        return False

    def claims(self, properties: Properties) -> Iterable[Claim]:
        """What only it can have. References are ids here, and a key with None in it is ignored."""
        if self.unique:
            yield Claim(" and ".join(self.unique), (self.name, *map(properties.get, self.unique)))

    def is_irreplaceable(self, properties: Properties) -> bool:
        """Whether it must outlast a repair, however broken it looks, unless someone names it."""
        return bool(self.holds_data)

    def region(self, properties: Properties) -> Any:
        """For a type that holds a stack: where all below it is made, if not where it is itself.

        A change must force a replacement, since the old objects are found through the old row.
        """
        return ""

    def reference(self, me: Instance) -> Any:
        return me.physical_id

    def attribute_names(self, me: Instance) -> Collection[str]:
        return self.attributes

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        if name in self.unsupported_attributes:
            what = f"Hearth does not support the attribute '{name}' of {self.name}."
            raise Unacceptable(what, "Remove it to run this template.", code="unsupported")
        if name != "show" and name not in (names := self.attribute_names(me)):
            what = f"{self.title(me)} has no attribute '{name}'."
            code = "unknown-output" if self.has_outputs else "unknown-attribute"
            heat = f"The Referenced Attribute ({me.name} {name}) is incorrect."
            raise Unacceptable(what, suggest(name, names), code=code, heat=heat)
        return select(self.read(me, name), path)

    def title(self, me: Instance) -> str:
        return self.name

    def read_all(self, me: Instance) -> Any:
        return {name: self.read(me, name) for name in self.attribute_names(me)}

    def read(self, me: Instance, name: str) -> Any:
        """The value of an attribute that is known to exist."""
        return select(me.attributes, [name])

    def create(self, target: Target) -> Seen:
        return Seen(id=target.name)

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        """Take over what an export describes. `target.id` is the id that it had there.

        `data` is its `resource_data`, and its `metadata` under that key.
        """
        seen = self.create(target)
        attributes = dict(seen.attributes or {})
        for name, exported in self.portable.items():
            fresh, value = attributes.get(name, {}), data.get(exported)
            if isinstance(value, type(reveal(fresh))):
                attributes[name] = secret(value) if is_secret(fresh) else value
        is_found_by_row = seen.id == target.row_id
        return Seen(id=seen.id if is_found_by_row else target.id or seen.id, attributes=attributes)

    def observe(self, target: Target) -> Seen | None:
        return Seen()

    def update(self, target: Target) -> Seen | None:
        return Seen()

    def delete(self, target: Target) -> Seen | None:
        return None

    def suspend(self, target: Target) -> Seen | None:
        return Seen()

    def resume(self, target: Target) -> Seen | None:
        return Seen()


@dataclass(frozen=True)
class Quota:
    """For a service that accepts more parallel requests than it has room for."""

    service: str
    room: Callable[[Cloud], Mapping[str, float]]
    demand: Callable[[Target], Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Allowance:
    """One of a project's quotas, against which a plan holds what it needs."""

    one: str
    many: str
    """What it counts, such as "server" and "servers"."""
    room: Callable[[Cloud], Mapping[str, float]]
    key: str
    """Its key in what `room` returns."""


Footprint = Mapping[Allowance, int | None]
"""An amount is None if it cannot be told yet."""
Find = Callable[[str, Any], Mapping[str, Any]]
"""Like `Cloud.find`, but empty for whatever is unknown or cannot be found."""


class CloudType(ResourceType, ABC):
    """A type whose methods call a cloud, and so run on the thread pool."""

    quota: Quota | None = None
    synchronous: ClassVar[bool] = False
    """Whether a new object is worth looking at straight away."""
    is_link: ClassVar[bool] = False
    """Its id is made of those that it joins. Two resources may share it, and the last undoes it."""

    takes_turns: ClassVar[bool] = False
    makes_more: ClassVar[bool] = False
    may_be_in_use: ClassVar[bool] = False
    audited_in: ClassVar[str] = ""
    """For a type that has an `audit`: the name of the service that it asks."""

    def footprint(self, properties: Properties, find: Find) -> Footprint:
        """What one object takes of the project's quotas. Some properties may be unknown."""
        return {}

    def frees(self, properties: Properties, find: Find) -> Footprint:
        """What deleting it gives back."""
        return self.footprint(properties, find)

    def turn(self, target: Target) -> str:
        """With `takes_turns`: the id of an object that bears only one change at a time."""
        return ""

    def prepare(self, target: Target) -> Mapping[str, Any]:
        """Attributes to store before the create request, such as a key. It calls no cloud."""
        return {}

    @property
    def alters_others(self) -> bool:
        return type(self).altered is not CloudType.altered

    def altered(self, target: Target) -> Collection[str]:
        """The ids of other objects whose attributes this one changes. It calls no cloud."""
        return ()

    def host(self, physical_id: str) -> str:
        """The id of an object that lets go of this one only while it is not suspended."""
        return ""

    def blockers(self, target: Target) -> list[Blocker]:
        """With `may_be_in_use`: what uses the object, so that the cloud would refuse its delete."""
        return []

    def clear_up(self, target: Target) -> None:
        """With `makes_more`: delete what was made beside an object that is gone, or never came."""

    @abstractmethod
    def find(self, target: Target) -> list[str]:
        """The ids of all objects that bear the target's token."""

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        seen = self.observe(target) if target.id else None
        return seen and replace(seen, id=target.id)

    def unmet(self, target: Target) -> Collection[str]:
        """The properties that an object which is being adopted does not have as they are given."""
        return ()

    def claim(self, target: Target) -> Seen | None:
        """Stamp an adopted object as `create` would have, in place of any former tokens."""
        return None

    def release(self, target: Target) -> Seen | None:
        """Give up what a replacement needs, such as an address."""
        return Seen()

    def restore(self, target: Target) -> Seen | None:
        """Take back what `release` gave up."""
        return Seen()

    def survey(self, target: Target) -> Mapping[str, Seen | None]:
        """Observe by one listing, by id, the objects of this type that have the stack's token."""
        return {}

    def audit(self, targets: Sequence[Target]) -> Audit:
        """Compare the objects, all of one stack and region, with a listing. No call for each."""
        return {}


def adding(seen: Seen | None, **attributes: Any) -> Seen | None:
    return seen and replace(seen, attributes={**(seen.attributes or {}), **attributes})


def may_set(properties: Properties, name: str, value: Any) -> bool:
    """Whether a property has this value, or may turn out to."""
    return not is_known(given := properties.get(name)) or given == value
