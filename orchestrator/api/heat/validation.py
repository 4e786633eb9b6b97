"""Checks a template, and describes its parameters for a client's form."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django.conf import settings

from orchestrator.commands.preview import WebAndCatalog
from orchestrator.engine.plan.plans import Planned
from orchestrator.engine.plan.validation import trial_plan
from orchestrator.engine.state.software_configs import site_of
from orchestrator.language.bundle import Bundle
from orchestrator.language.parameters import CFN_KINDS, Parameter
from orchestrator.language.problems import TemplateError
from orchestrator.language.registry import names_a_template
from orchestrator.language.template import Template
from orchestrator.language.values import is_known, masked

from .calls import Call, Json
from .inputs import flag
from .sources import SOURCE, body_with_files, source_from, whole_environment
from .stacks import NO_DESCRIPTION

_TYPE_NAMES = {kind: name for name, kind in CFN_KINDS.items()}
_WHOLE = {
    "allowed_values": "AllowedValues",
    "allowed_pattern": "AllowedPattern",
    "custom_constraint": "CustomConstraint",
}
_IN_PARTS = {
    "length": {"min": "MinLength", "max": "MaxLength"},
    "range": {"min": "MinValue", "max": "MaxValue"},
    "modulo": {"step": "Step", "offset": "Offset"},
}


def validate(call: Call) -> Json:
    source, show_nested = (
        source_from(body_with_files(call, SOURCE)),
        flag(call.query, "show_nested"),
    )
    bundle = Bundle(source, settings.HEARTH_LIMITS, WebAndCatalog(call.runtime, call.project))
    plan = trial_plan(bundle, site_of(call.project, call.runtime))
    # With `show_nested`, Heat describes child templates without validating them, and callers rely
    # on that.
    errors = [it for it in plan.problems if it.is_error]
    is_only_in_children = show_nested and all(it.file not in _top_files(bundle) for it in errors)
    if errors and not is_only_in_children:
        raise TemplateError(*plan.problems)
    environment = whole_environment(source)
    types = (definition.type for definition in bundle.main.resources.values())
    environment["resource_registry"] |= {it: it for it in types if names_a_template(it)}
    answer = _describe(bundle.main, environment["parameters"], plan.outline if show_nested else ())
    if flag(call.query, "show_problems"):
        answer["Problems"] = list(map(asdict, plan.problems))
    return answer | {"Environment": environment}


def _top_files(bundle: Bundle) -> tuple[str, ...]:
    return "", bundle.source.template, *bundle.source.environments


def _describe(template: Template, given: Mapping[str, Any], outline: Sequence[Planned]) -> Json:
    described: Json = {
        "Description": template.description or NO_DESCRIPTION,
        "Parameters": {
            name: _parameter(it, given.get(name)) for name, it in template.parameters.items()
        },
    }
    if template.groups:
        described["ParameterGroups"] = template.where.document.data["parameter_groups"]
    return described | _nested(outline)


def _nested(outline: Sequence[Planned]) -> Json:
    found: Json = {}
    for planned in outline:
        if blueprint := planned.blueprint:
            if blueprint.template:
                inside = _describe(blueprint.template, planned.desired.properties, planned.inside)
            else:
                inside = {"Description": NO_DESCRIPTION, "Parameters": {}} | _nested(planned.inside)
            found[planned.names[0].lstrip("/")] = {
                "Type": planned.desired.definition.type,
                **inside,
            }
    return {"NestedParameters": found} if found else {}


def _parameter(parameter: Parameter, value: Any) -> Json:
    shown: Json = {
        "Type": _TYPE_NAMES[parameter.kind],
        "Label": parameter.label,
        "Description": parameter.description,
        "NoEcho": str(parameter.hidden).lower(),
    }
    rules = parameter.constraints
    optional = {
        "Default": masked(parameter.default),
        "Value": masked(value) if is_known(value) else None,
        "Tags": parameter.tags,
        "ConstraintDescription": " ".join(filter(None, (it.description for it in rules))) or None,
    }
    for name, data in (rule.written for rule in rules):
        parts = _IN_PARTS.get(name, {})
        optional |= {key: data.get(part) for part, key in parts.items()} or {_WHOLE[name]: data}
    return shown | {key: item for key, item in optional.items() if item is not None}
