"""What a type declares, and the methods that interpret it. None of them calls a cloud."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from orchestrator.language.document import Location
from orchestrator.language.problems import Unacceptable, suggest
from orchestrator.language.values import is_known, reveal, select

from ..schema import Property, check_fields
from .instance import Instance, Properties
from .target import Target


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


class Declarations:
    """A type's schema. Only `name` is required, and every method has a default."""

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
    """Whether Heat reports a wrong attribute only when it is read, as for a child's outputs."""
    reads_properties: ClassVar[bool] = True
    is_always_replaced: ClassVar[bool] = False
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
    is_admin_only: ClassVar[bool] = False
    """Whether a cloud's usual policy lets only an administrator make it."""
    is_updated_after_create: ClassVar[bool] = False
    """Whether `update` follows every `create`, even if no `after_create` property is set."""
    unique: ClassVar[Collection[str]] = ()
    """The cloud refuses a second object that agrees in all these properties."""
    made_from: ClassVar[Collection[str]] = ()
    """Properties that name what it needs only at first, such as an image.

    If a repair makes that object anew, this one is neither replaced nor erased for it.
    """
    repairs_in_place: ClassVar[Collection[str]] = ()
    """Properties whose drift `update` can correct, though a new value replaces the object."""
    why_unwatched: ClassVar[Mapping[str, str]] = {}
    """For a property that is not read back, the reason, if the usual one does not fit."""
    example: ClassVar[str] = ""
    """YAML for a `resources` section, in which the one named `it` is of this type.

    It may read the parameters image, flavor, network, subnet and external_network.
    """
    example_change: ClassVar[Mapping[str, Any]] = {}
    """Properties that an update of the example can set in place."""
    example_needs: ClassVar[Collection[str]] = ()
    """What else a real cloud must have to run the example.

    That is a type in its catalog, a Neutron extension as "network:ALIAS", "admin", or "sandbox" if
    no real cloud can. The types' `service` and `is_admin_only`, and a Neutron `path`, count anyway.
    """
    portable: ClassVar[Mapping[str, str]] = {}
    """Stored attributes that adoption must copy from an export, each with its exported name."""

    def check(self, given: Any, where: Location) -> Properties:
        checked = check_fields(self.properties, given, self.name, where)
        with where.blamed(secrets=checked):
            self.validate(reveal(checked))
        return checked

    def validate(self, properties: Properties) -> None:
        """Raise `Unacceptable` if the properties do not go together. Some may be unknown."""

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        """Return the properties that force a replacement."""
        fixed = {name for name, spec in self.properties.items() if not spec.in_place}
        return fixed.intersection(changed)

    def erases_data(self, new: Properties) -> set[str]:
        """Return the properties whose in-place update may erase the object's data."""
        return {name for name, it in self.properties.items() if it.erases or it.erases_if_lowered}

    def expected_properties(self, target: Target) -> Properties:
        """Return what a drift scan should read back, where None stands for an omitted property.

        A property that is left out of the result is not compared.
        """
        return {name: it.default for name, it in self.properties.items()} | target.properties

    def can_repair(self, name: str, properties: Properties) -> bool:
        """Whether `update` can correct this property's drift, and lose nothing by it."""
        if name in self.repairs_in_place:
            return True
        costly = self.requires_replace(properties, properties, {name}) | self.erases_data(
            properties
        )
        return name not in costly and not (
            name in self.properties and self.properties[name].only_grows
        )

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


def may_set(properties: Properties, name: str, value: Any) -> bool:
    """Whether a property has this value, or may turn out to."""
    return not is_known(given := properties.get(name)) or given == value
