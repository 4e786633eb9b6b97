"""Writes an environment for a user to fill in, with the parameters that have no value."""

from collections.abc import Iterator
from textwrap import wrap

import yaml

from orchestrator.engine.plan.validation import review
from orchestrator.language.bundle import Bundle
from orchestrator.language.coercion import PARAMETER_KINDS
from orchestrator.language.parameters import Parameter
from orchestrator.language.problems import TemplateError

_TYPE_NAMES = {kind: name for name, kind in PARAMETER_KINDS.items()}


def skeleton_environment(bundle: Bundle) -> str:
    """Raises `TemplateError` if the files have errors other than missing values."""
    given = set(bundle.source.parameters)
    if errors := [it for it in review(bundle) if it.is_error and it.code != "missing-parameter"]:
        raise TemplateError(*errors)
    declared = bundle.main.parameters
    sections = {
        "parameters": [
            it for name, it in declared.items() if name not in given and not bundle.has_preset(name)
        ],
        "parameter_defaults": list(bundle.unset_parameters.values()),  # those of child templates
    }
    lines = []
    for title, parameters in sections.items():
        if parameters:
            lines += [f"{title}:", *(f"  {line}" for it in parameters for line in _entry(it))]
    return "\n".join(lines or ["# Every parameter has a value."])


def _entry(parameter: Parameter) -> Iterator[str]:
    rules = [it.description or f"It must {it.rule}." for it in parameter.constraints]
    words = " ".join([parameter.description, *rules]).split()
    printable = "".join(filter(str.isprintable, " ".join(words)))
    yield from (f"# {line}" for line in wrap(printable))
    # A null counts as no value, so an entry that is left unfilled is still reported as missing.
    key = yaml.safe_dump({parameter.name: None}, allow_unicode=True).removesuffix(" null\n")
    yield f"{key}  # {_TYPE_NAMES[parameter.kind]}{', hidden' if parameter.hidden else ''}"
