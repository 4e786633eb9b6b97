"""The resource types, described from their schemas."""

from typing import Any

from django.conf import settings

from orchestrator.language.coercion import PARAMETER_KINDS
from orchestrator.language.confinement import run_confined
from orchestrator.language.parameters import CFN_KINDS
from orchestrator.language.versions import CONDITIONS_SINCE, HOT
from orchestrator.resources import schema
from orchestrator.resources.base import ResourceType
from orchestrator.resources.reference import attributes_of, current, description_of, kind_of
from orchestrator.resources.registry import installed_types

from .calls import Call, Json
from .errors import bad_request, not_found, not_supported
from .inputs import flag

_SUPPORTED = "SUPPORTED"


def index(call: Call) -> Json:
    query, names = call.query, sorted(installed_types())
    if query.get("version"):
        raise not_supported("The filter 'version' is not supported: Hearth's types have none.")
    if query.get("support_status", _SUPPORTED).upper() != _SUPPORTED:
        names = []
    if pattern := query.get("name"):
        start, limits = f"(?:{pattern}).*", settings.HEARTH_LIMITS
        names = [it for it in names if run_confined("pattern_matches", start, it, limits=limits)]
    if not flag(query, "with_description"):
        return {"resource_types": names}
    described = ({"resource_type": it, "description": description_of(_find(it))} for it in names)
    return {"resource_types": list(described)}


def show(call: Call, type_name: str) -> Json:
    kind = _find(type_name)
    support = {"status": _SUPPORTED, "message": None, "version": None, "previous_status": None}
    shown = {
        "resource_type": kind.name,
        "properties": {name: _property(it) for name, it in current(kind.properties).items()},
        "attributes": {name: {"description": doc} for name, doc in attributes_of(kind).items()},
        "support_status": support,
    }
    return shown | (
        {"description": description_of(kind)} if flag(call.query, "with_description") else {}
    )


def template(call: Call, type_name: str) -> Json:
    """Generate a template that wraps the type, as a starting point for a provider template."""
    kind, form = _find(type_name), call.query.get("template_type", "cfn").lower()
    if form not in ("hot", "cfn"):
        raise bad_request("'template_type' must be hot or cfn.")
    is_hot, name, specs = form == "hot", kind.name.rpartition(":")[2], current(kind.properties)
    get_param, get_resource, get_attr = (
        ("get_param", "get_resource", "get_attr") if is_hot else ("Ref", "Ref", "Fn::GetAtt")
    )

    def keyed(**items: Any) -> Json:
        return {key if is_hot else key.title(): it for key, it in items.items() if it is not None}

    def parameter(spec: schema.Property) -> Json:
        hot = kind_of(spec)[1]
        cfn = next(key for key, it in CFN_KINDS.items() if it is PARAMETER_KINDS[hot])
        return keyed(type=hot if is_hot else cfn, description=spec.doc, default=spec.default)

    outputs = {
        key: keyed(value={get_attr: [name, key]}, description=doc)
        for key, doc in attributes_of(kind).items()
    }
    body = keyed(
        description=description_of(kind),
        parameters={key: parameter(spec) for key, spec in specs.items()},
        resources={name: keyed(type=kind.name, properties={it: {get_param: it} for it in specs})},
        outputs=outputs | {"OS::stack_id": keyed(value={get_resource: name})},
    )
    version = {HOT: CONDITIONS_SINCE} if is_hot else {"HeatTemplateFormatVersion": "2012-12-12"}
    return version | body


def _find(name: str) -> ResourceType:
    if (kind := installed_types().get(name)) is None:
        raise not_found("Resource Type", name)
    return kind


def _property(spec: schema.Property) -> Json:
    inner: dict[str, schema.Property] = {}
    constraints: list[Json] = []
    if isinstance(spec, schema.Scalar):
        bounds = {key: it for key, it in (("min", spec.min), ("max", spec.max)) if it is not None}
        rules = {"range": bounds, "allowed_values": list(spec.choices)}
        constraints = [{key: rule} for key, rule in rules.items() if rule]
    elif isinstance(spec, schema.List):
        inner = {"*": spec.of}
    elif isinstance(spec, schema.Map):
        inner = current(spec.fields or {})
    shown = {
        "type": kind_of(spec)[0],
        "description": spec.doc or None,
        "default": spec.default,
        "required": spec.required,
        "update_allowed": spec.in_place,
        "immutable": False,
        "constraints": constraints or None,
        "schema": {name: _property(it) for name, it in inner.items()} or None,
    }
    return {key: item for key, item in shown.items() if item is not None}
