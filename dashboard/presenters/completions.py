"""The words that the editor completes. It finds the names in the user's own files by itself."""

from collections.abc import Mapping
from typing import Any

from orchestrator.language import environment, parameters, template
from orchestrator.language.coercion import PARAMETER_KINDS
from orchestrator.language.versions import DATES, HOT, RELEASES, dialect
from orchestrator.resources import schema
from orchestrator.resources.reference import attributes_of, current, description_of, kind_of
from orchestrator.resources.registry import installed_types


def vocabulary() -> dict[str, Any]:
    """The `Vocabulary` of static/js/completion.js."""
    return {
        "keys": {
            "template": [HOT, *template.SECTIONS, "parameter_groups"],
            "environment": environment.SECTIONS,
            "parameters": parameters.HOT_KEYS,
            "resources": template.RESOURCE_KEYS,
            "outputs": template.OUTPUT_KEYS,
        },
        "parameterTypes": list(PARAMETER_KINDS),
        "versions": {name: _functions(RELEASES.get(name, name)) for name in (*DATES, *RELEASES)},
        "types": {
            name: {
                "doc": description_of(kind).partition("\n\n")[0],
                "properties": _properties(kind.properties),
                "attributes": attributes_of(kind),
            }
            for name, kind in installed_types().items()
        },
    }


def _functions(version: str) -> dict[str, dict[str, str]]:
    """The form of each function's arguments. A function that the version refuses has none."""
    values = dialect(HOT, version).vocabulary
    conditions = values.in_conditions.functions if values.in_conditions else {}
    return {
        place: {name: it.form for name, it in functions.items() if it.form}
        for place, functions in (("values", values.functions), ("conditions", conditions))
    }


def _properties(specs: Mapping[str, schema.Property]) -> dict[str, Any]:
    found = {}
    for name, spec in current(specs).items():
        inner = spec.of if isinstance(spec, schema.List) else spec
        found[name] = {
            "doc": spec.doc,
            "kind": kind_of(spec)[0],
            "required": spec.required,
            "choices": list(map(str, inner.choices)) if isinstance(inner, schema.Scalar) else [],
            "properties": _properties(inner.fields or {}) if isinstance(inner, schema.Map) else {},
        }
    return found
