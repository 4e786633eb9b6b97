"""OS::Heat::Value and OS::Heat::None, which create nothing."""

from collections.abc import Collection, Sequence
from typing import Any

from orchestrator.language.document import Location
from orchestrator.language.values import reveal

from ..base import Instance, Properties, ResourceType, Seen, Target
from ..schema import Boolean, List, Map, Number, Property, String

_TYPES: dict[str, Property] = {
    "string": String(),
    "number": Number(),
    "boolean": Boolean(),
    "comma_delimited_list": List(of=Property()),
    "json": Map(),
}


class Value(ResourceType):
    """Names a value, so that a template can compute it once."""

    name = "OS::Heat::Value"
    properties = {
        "value": Property("The value.", required=True, nullable=True, in_place=True),
        "type": String("Checks the value, but leaves it.", choices=tuple(_TYPES), in_place=True),
    }
    attributes = {"value": "The value."}

    def check(self, given: Any, where: Location) -> Properties:
        checked = super().check(given, where)
        if "value" in checked and (spec := _TYPES.get(reveal(checked.get("type")))):
            spec.check(checked["value"], "'value'", where / "value")
        return checked

    def read(self, me: Instance, name: str) -> Any:
        return me.properties.get(name)


class Nothing(ResourceType):
    """Takes any properties and does nothing; map a type to it to switch that type off."""

    name = "OS::Heat::None"
    update_policy = None
    reads_properties = False

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        return set()

    def create(self, target: Target) -> Seen:
        return Seen(id=target.row_id)

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> None:
        return None
