"""Types that only hold a place or a value."""

from collections.abc import Collection, Sequence
from typing import Any

from orchestrator.language.coercion import PARAMETER_KINDS
from orchestrator.language.document import Location
from orchestrator.language.values import is_known, reveal

from ..base import Instance, Properties, ResourceType
from ..schema import Property, String


class Value(ResourceType):
    """Names a value, so that a template can compute it once."""

    name = "OS::Heat::Value"
    properties = {
        "value": Property("The value.", required=True, in_place=True),
        "type": String("Converts the value.", choices=tuple(PARAMETER_KINDS), in_place=True),
    }
    attributes = {"value": "The value."}

    def check(self, given: Any, where: Location) -> Properties:
        checked = super().check(given, where)
        if "type" not in checked:
            return checked
        if not is_known(kind := reveal(checked["type"])):
            return {**checked, "value": kind}
        with (where / "value").blamed():
            return {**checked, "value": PARAMETER_KINDS[kind].coerce(checked["value"], "'value'")}

    def read(self, me: Instance, name: str) -> Any:
        return me.properties.get(name)


class Nothing(ResourceType):
    """Takes any properties and does nothing; map a type to it to switch that type off."""

    name = "OS::Heat::None"

    def check(self, given: Any, where: Location) -> Properties:
        return {}

    def forcing(self, properties: Properties, changed: Collection[str]) -> set[str]:
        return set()

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> None:
        return None
