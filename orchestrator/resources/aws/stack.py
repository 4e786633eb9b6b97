from collections.abc import Collection, Sequence
from typing import Any

from orchestrator.language.coercion import require_visible_name
from orchestrator.language.values import UNKNOWN, is_known, is_unknown, lift, reveal

from ..base import Instance, Properties
from ..nesting import Blueprint, Nest, NestedType, child_blueprint, output_of, stack_arn
from ..schema import Integer, Map, String

_PREFIX = "Outputs."


class NestedStack(NestedType):
    """A child stack from one of the files. Each output is an attribute, as `Outputs.NAME`."""

    name = "AWS::CloudFormation::Stack"
    has_outputs = True
    properties = {
        "TemplateURL": String("The template's path or URL.", required=True, in_place=True),
        "Parameters": Map("Its parameters.", in_place=True),
        "TimeoutInMinutes": Integer("How long an action on it may take.", min=0, in_place=True),
    }

    def minutes_allowed(self, properties: Properties) -> int | None:
        return reveal(properties.get("TimeoutInMinutes")) or None

    def blueprint(self, nest: Nest) -> Blueprint:
        given, where = nest.me.properties, nest.where / "TemplateURL"
        with where.blamed():
            url = require_visible_name(given["TemplateURL"], "A template")
        if not is_known(url):
            return Blueprint({}, nest.where, is_known=False)
        template = nest.bundle.template(nest.bundle.locate(url, where))
        parameters = given.get("Parameters", {})
        return child_blueprint(template, parameters, nest.where / "Parameters", nest)

    def reference(self, me: Instance) -> Any:
        return lift(stack_arn, me.site.project_id, me.physical_name, me.physical_id)

    def attribute_names(self, me: Instance) -> Collection[str]:
        return [] if is_unknown(me.attributes) else [_PREFIX + it for it in me.attributes]

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        is_open = is_unknown(me.attributes) and name.startswith(_PREFIX)
        return UNKNOWN if is_open else super().attribute(me, name, path)

    def title(self, me: Instance) -> str:
        return f"The template of '{me.name}'"

    def read(self, me: Instance, name: str) -> Any:
        return output_of(me, name.removeprefix(_PREFIX))
