"""Translates between a type's properties and the fields of its service's API."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, ClassVar

from orchestrator.cloud.client import Json
from orchestrator.language.values import select

from ..base import Properties, Target
from ..contract.declarations import Declarations
from ..schema import List, Map, Property


class FieldMapping(Declarations):
    """Each property is the field of the same name, and a reference is sent as `NAME_id`."""

    renamed: ClassVar[Mapping[str, str]] = {}
    """The fields of the properties that do not follow that rule."""
    unsent: ClassVar[Collection[str]] = ()
    """The properties that are not fields, or that the type's own `fields` method handles."""
    unset: ClassVar[Mapping[str, Any]] = {}
    """What to send, in place of null, when an update removes a property that has no default."""
    null_resets: ClassVar[bool] = True
    """Whether the service resets a field that is sent as null. If not, only `unset` is sent."""

    @cached_property
    def references(self) -> Mapping[str, str]:
        """The kind of object that each reference property names."""
        kinds = {name: getattr(it, "refers_to", "") for name, it in self.properties.items()}
        return {name: kind for name, kind in kinds.items() if kind}

    def field_name(self, name: str) -> str:
        return self.renamed.get(name) or _usual_field(name, self.properties.get(name))

    def fields(self, target: Target, names: Collection[str]) -> Json:
        """The fields to send for these properties. In a create, `target.id` is empty."""
        fields = {}
        for name in sorted(set(names).difference(self.unsent)):
            value = target.properties.get(name, "")
            if name in self.references and (value or self.properties[name].required):
                value = target.cloud.id_of(self.references[name], value)
            elif isinstance(value, list):
                value = [item for item in value if item != ""]
            elif value == "" and name == "name":
                value = target.name
            elif value == "":  # templates write "" for what they do not set
                if not (target.id and (self.null_resets or name in self.unset)):
                    continue
                value = self.unset.get(name)
            fields[self.field_name(name)] = value
        return fields

    def properties_in(self, shown: Json) -> Properties:
        """The values that the object has, for each property that its fields show."""
        found = {}
        for name, spec in self.properties.items():
            if spec.takes_effect and (path := spec.shown_as or [self.field_name(name)])[0] in shown:
                found[name] = _as_written(spec, select(shown, path))
        return found


def _usual_field(name: str, spec: Property | None) -> str:
    is_reference = getattr(spec, "refers_to", "") and not name.endswith("_id")
    return f"{name}_id" if is_reference else name


def _as_written(spec: Property, value: Any) -> Any:
    """Give the maps inside a field's value the keys that the schema has, and no others."""
    if isinstance(spec, List) and isinstance(value, list):
        return [_as_written(spec.of, item) for item in value]
    if isinstance(spec, Map) and spec.fields and isinstance(value, dict):
        named = ((name, it, _usual_field(name, it)) for name, it in spec.fields.items())
        return {name: _as_written(it, value[key]) for name, it, key in named if key in value}
    return value
