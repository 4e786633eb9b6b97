from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from orchestrator.language.problems import Problem, Unacceptable
from orchestrator.language.values import UNKNOWN, is_known, is_secret, is_unknown, reveal, select

from ..base import Instance, Properties, Site
from ..contract.protocols import ChoosesRegion, DerivesProperties
from ..nesting import Blueprint, Nest, NestedType, child_blueprint
from ..schema import Integer, Map, String, unsupported

_MOVED_TO = "region_name"


class Stack(NestedType, ChoosesRegion, DerivesProperties):
    """A child stack whose template is a value. It may run in another region of the same cloud."""

    name = "OS::Heat::Stack"
    properties = {
        "template": String("The template's text.", required=True, in_place=True),
        "parameters": Map("Its parameters.", default={}, in_place=True),
        "timeout": Integer("Minutes that an action on it may take.", min=0, in_place=True),
        "context": Map(
            "Where it runs.",
            fields={
                "region_name": String("Its parent's if left out. A change replaces the stack."),
                **unsupported("ca_cert credential_secret_id insecure"),
            },
            in_place=True,
        ),
    }
    attributes = {"outputs": "Its outputs, by name.", "stack_name": "Its name."}

    def derive(self, properties: Properties, site: Site) -> Properties:
        """Naming the region that it is in anyway is the same as naming none."""
        named = select(properties, ["context", "region_name"])
        is_same = is_known(named) and reveal(named) in (None, "", site.region)
        return {_MOVED_TO: named} if site.region and not is_same else {}

    def region(self, properties: Properties) -> Any:
        return properties.get(_MOVED_TO, "")

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        return {_MOVED_TO}.intersection(changed)

    def inline_template(self, properties: Properties) -> str | None:
        return text if isinstance(text := properties.get("template"), str) else None

    def minutes_allowed(self, properties: Properties) -> int | None:
        return reveal(properties.get("timeout")) or None

    def blueprint(self, nest: Nest) -> Blueprint:
        given = nest.me.properties
        with nest.where.blamed():
            if is_secret(given["template"]):
                what = "This template holds a hidden value, which it could not keep secret."
                raise Unacceptable(what, "Pass the value under 'parameters'.", at="template")
        region = _region(nest)
        if not is_known(given["template"]):
            return Blueprint({}, nest.where, is_known=False)
        template = nest.bundle.template_in(given["template"], nest.where.file)
        blueprint = child_blueprint(template, given["parameters"], nest.where / "parameters", nest)
        return replace(blueprint, problems=[_seen_from(region, it) for it in blueprint.problems])

    def read(self, me: Instance, name: str) -> Any:
        if name != "outputs":
            return me.physical_name if name == "stack_name" else None
        outputs: Mapping[str, Any] = me.attributes
        return UNKNOWN if is_unknown(outputs) else {k: it["value"] for k, it in outputs.items()}


def _region(nest: Nest) -> str:
    """The one that it names, if any."""
    named = select(nest.me.properties, ["context", "region_name"])
    if not (is_known(named) and reveal(named)):
        return ""
    if others := nest.bundle.regions_instead_of(reveal(named)):
        what = f"A stack cannot run in the region '{named}'."
        heat = (
            f'Cannot establish connection to Heat endpoint at region "{named}" due to'
            f' "public endpoint for orchestration service in {named} region not found"'
        )
        where = nest.where / "context" / "region_name"
        raise where.error(
            "other-region", what, f"The cloud's regions are: {', '.join(others)}.", heat
        )
    return str(named)


def _seen_from(region: str, problem: Problem) -> Problem:
    """Heat asks the region's own API, and quotes its answer."""
    if not (region and problem.heat_message):
        return problem
    heat = f'Failed validating stack template using Heat endpoint at region "{region}"'
    return replace(problem, heat_message=f'{heat} due to "ERROR: {problem.heat_message}"')
