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
    """The observed state of an object. A method returns None instead if the object is gone."""

    phase: Phase = Phase.READY
    id: str = ""
    detail: str = ""
    """What it is busy with, or why it failed."""
    attributes: Mapping[str, Any] | None = None
    """New attribute values, which are merged into the stored ones."""
    until: datetime | None = None
    awaits: str = ""
    """For a busy object with no cloud behind it: the engine observes it again at `until`, or
    when the resource with the row id `awaits` is signalled.
    """


@dataclass(frozen=True)
class Site:
    """The context of a stack: its project and region, and lookups of other resources."""

    project_id: str
    public_url: str
    find: Callable[[Any], "Instance | None"] = lambda row_id: None
    """Finds a resource of the same root stack, or any software config of the project, by row id."""
    region: Any = ""
    """The project's region, or empty. In `derive` it is the stack's own, which may be unknown."""
    attributes_of: Callable[[str], Mapping[str, Any]] = lambda physical_id: {}
    """Returns the stored attributes of a cloud object, if it belongs to the same root stack."""
    named: Callable[[str, str], "Instance | None"] = lambda stack_id, name: None
    """Finds a resource of the same root stack by its stack's id and its name."""
    is_going: Callable[[str], bool] = lambda physical_id: False
    """Whether the running operation has set out to delete this object."""
    properties_of: Callable[[str], Mapping[str, Any]] = lambda physical_id: {}
    """Returns the properties of an object of the same root stack, unless retained or external."""


@dataclass(frozen=True)
class Target:
    """The argument of a type's actions. Its values are all known, and secrets are unwrapped."""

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
    """The `Difference.what` of each drift that a scan found. `update` must correct them."""

    @property
    def token(self) -> str:
        """A string unique to this object. `create` stamps it on, and `find` searches for it."""
        return TOKEN_PREFIX + self.row_id

    @property
    def stack_token(self) -> str:
        """A string on all objects of the root stack, so that one listing finds them."""
        return TOKEN_PREFIX + self.root_id

    @staticmethod
    def is_token(text: str) -> bool:
        return re.fullmatch(f"{TOKEN_PREFIX}[0-9a-f-]{{36}}", text) is not None

    def stamped(self, text: str, longest: int = 255) -> str:
        """Append the token to a name or description, cutting the text if it is too long."""
        return f"{text[: longest - len(self.token) - 1]} {self.token}".lstrip()

    @staticmethod
    def unstamped(text: str) -> str:
        """Strip any trailing token, since an adopted object may still carry its former one."""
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
    """What a nested type stored in `Blueprint.memory` the last time."""
    name: str = ""
    stack_path: str = ""
    """Its name in the template, and its stack's "name/id"."""
    is_lookalike: bool = False
    """In a plan, true for a group member that was not planned itself but copied from a sample.

    It has the sample's attribute names, and its values count as unknown.
    """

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
    """Whether `release` frees the claim for the object's replacement."""
    may_be_shared: bool = field(default=False, compare=False)
    """Whether it may have several holders (a multiattach volume). A new holder waits for it."""


@dataclass(frozen=True)
class Blocker:
    """Something that uses an object, and so prevents its deletion."""

    title: str
    ids: Collection[str]
    """The objects whose change or deletion may remove the blocker, such as a port and its
    server.
    """


class ResourceType:
    """The base of all resource types. A direct subclass exists only in Hearth's database, and a
    `CloudType` in a cloud.

    Actions must not block. An action that leaves its object BUSY is called again once the object is
    idle, and after any crash, so it must read the object first and do only the step that is still
    missing. The exception is `create`, which the engine never repeats without searching for the
    token. The request that creates the object must be the last one in `create`.

    To wait for something else, raise `NotYet`. The action is then retried until the deadline.
    """

    name: ClassVar[str]
    formerly: ClassVar[str] = ""
    """An old name that Heat still accepts."""
    properties: ClassVar[Mapping[str, Property]] = {}
    update_policy: ClassVar[Mapping[str, Property] | None] = {}
    """The schema of the resource's `update_policy`. None accepts any policy."""
    attributes: ClassVar[Mapping[str, str]] = {}
    """Each attribute's name and meaning."""
    old_attributes: ClassVar[Mapping[str, str]] = {}
    """Deprecated attributes, which Heat hides, each with the name of its successor."""
    unsupported_attributes: ClassVar[Collection[str]] = ()
    has_outputs: ClassVar[bool] = False
    """Whether users declare its attributes. Heat then reports a wrong name only when it is read."""
    reads_properties: ClassVar[bool] = True
    is_renewed: ClassVar[bool] = False
    """Whether every update replaces it."""
    holds_data: ClassVar[str] = ""
    """A noun such as "volume", if deleting the object loses data. A plan highlights that."""
    provides: ClassVar[str] = ""
    awaits: ClassVar[Collection[str]] = ()
    """With `provides`, declares implicit dependencies.

    For example, a port awaits "addresses" and a subnet provides them, so the port is created after
    the subnet.
    """
    reflects: ClassVar[Mapping[str, Collection[str]]] = {}
    """For each kind of object that it refers to, the properties of that object which show in this
    type's attributes.

    For example, a port's addresses show in its server's attributes.
    """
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
    """Stored attributes that adoption must copy from an export, each with its exported name."""

    def check(self, given: Any, where: Location) -> Properties:
        checked = check_fields(self.properties, given, self.name, where)
        with where.blamed(secrets=checked):
            self.validate(reveal(checked))
        return checked

    def validate(self, properties: Properties) -> None:
        """Raise `Unacceptable` if the properties do not go together. Some may be unknown."""

    def derive(self, properties: Properties, site: Site) -> Properties:
        """Return extra values for an update to compare, read from the resources it refers to."""
        return {}

    def forcing(self, old: Properties, new: Properties, changed: Collection[str]) -> set[str]:
        """Return the properties that force a replacement."""
        fixed = {name for name, spec in self.properties.items() if not spec.in_place}
        return fixed.intersection(changed)

    def erasing(self, new: Properties) -> set[str]:
        """Return the properties whose in-place update erases the object's data."""
        return {name for name, spec in self.properties.items() if spec.erases}

    def goes_first(self, old: Properties, new: Properties) -> bool:
        """Whether the old object must be deleted before its replacement can be made."""
        return False

    def claims(self, properties: Properties) -> Iterable[Claim]:
        """Yield what no other object can have at the same time, such as an address.

        References in `properties` are already resolved to ids. A claim with None in its key is
        ignored.
        """
        if self.unique:
            yield Claim(" and ".join(self.unique), (self.name, *map(properties.get, self.unique)))

    def is_irreplaceable(self, properties: Properties) -> bool:
        """Whether a repair must keep the object even if broken, unless it is marked unhealthy."""
        return bool(self.holds_data)

    def region(self, properties: Properties) -> Any:
        """For a nested type, the region of its stack. Empty means the enclosing stack's region.

        A change of region must force a replacement, since the old objects are found through the old
        row.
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
        """Take over an object from a stack export. `target.id` is its id in the export.

        `data` is the exported `resource_data`, plus the exported metadata under the key "metadata".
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
    """Throttles creates in a service that accepts more parallel requests than its quota allows."""

    service: str
    room: Callable[[Cloud], Mapping[str, float]]
    demand: Callable[[Target], Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Allowance:
    """One of a project's quotas, which the quota check compares with a plan's needs."""

    one: str
    many: str
    """What it counts, such as "server" and "servers"."""
    room: Callable[[Cloud], Mapping[str, float]]
    key: str
    """This quota's key in the mapping that `room` returns."""


Footprint = Mapping[Allowance, int | None]
"""How much of each quota an object uses. An amount is None if it is not known yet."""
Find = Callable[[str, Any], Mapping[str, Any]]
"""Like `Cloud.find`, but empty for whatever is unknown or cannot be found."""


class CloudType(ResourceType, ABC):
    """A type whose methods call a cloud, and so run on the thread pool."""

    quota: Quota | None = None
    synchronous: ClassVar[bool] = False
    """Whether creation is quick, so that the engine observes a new object without a delay."""
    is_link: ClassVar[bool] = False
    """Whether it is an association, whose id is built from the ids of the objects that it joins.

    Two resources may stand for one link, which is removed when the last of them is deleted.
    """

    takes_turns: ClassVar[bool] = False
    makes_more: ClassVar[bool] = False
    may_be_in_use: ClassVar[bool] = False
    audited_in: ClassVar[str] = ""
    """For a type that implements `audit`, the name of the service that it calls."""

    def footprint(self, properties: Properties, find: Find) -> Footprint:
        """Return the quota that one object uses. Some properties may be unknown."""
        return {}

    def frees(self, properties: Properties, find: Find) -> Footprint:
        """Return the quota that deleting the object frees."""
        return self.footprint(properties, find)

    def turn(self, target: Target) -> str:
        """With `takes_turns`, the id to lock: an object that accepts one change at a time."""
        return ""

    def prepare(self, target: Target) -> Mapping[str, Any]:
        """Return attributes to store before the create request, such as a key. No cloud calls."""
        return {}

    @property
    def alters_others(self) -> bool:
        return type(self).altered is not CloudType.altered

    def altered(self, target: Target) -> Collection[str]:
        """Return the ids of other objects whose attributes this one changes. No cloud calls."""
        return ()

    @property
    def has_host(self) -> bool:
        return type(self).host is not CloudType.host

    def host(self, physical_id: str) -> str:
        """Return the id of the object, if any, that must not be suspended while this one is
        detached from it.
        """
        return ""

    def blockers(self, target: Target) -> list[Blocker]:
        """With `may_be_in_use`, return the users of the object that would block its deletion."""
        return []

    def clear_up(self, target: Target) -> None:
        """With `makes_more`, delete the extra objects that `create` made.

        It is called when the main object is gone or was never created.
        """

    @abstractmethod
    def find(self, target: Target) -> list[str]:
        """The ids of all objects that bear the target's token."""

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        seen = self.observe(target) if target.id else None
        return seen and replace(seen, id=target.id)

    def unmet(self, target: Target) -> Collection[str]:
        """During adoption, return the properties in which the object differs from the template."""
        return ()

    def claim(self, target: Target) -> Seen | None:
        """Put this stack's tokens on an adopted object, replacing any former ones."""
        return None

    def release(self, target: Target) -> Seen | None:
        """Free what the object's replacement needs, such as an address."""
        return Seen()

    def restore(self, target: Target) -> Seen | None:
        """Undo `release`."""
        return Seen()

    def survey(self, target: Target) -> Mapping[str, Seen | None]:
        """Observe all objects of this type with the stack's token in one listing, keyed by id."""
        return {}

    def audit(self, targets: Sequence[Target]) -> Audit:
        """Find drift in objects of one stack and region, from a listing and no per-object calls."""
        return {}


def adding(seen: Seen | None, **attributes: Any) -> Seen | None:
    return seen and replace(seen, attributes={**(seen.attributes or {}), **attributes})


def may_set(properties: Properties, name: str, value: Any) -> bool:
    """Whether a property has this value, or may turn out to."""
    return not is_known(given := properties.get(name)) or given == value
