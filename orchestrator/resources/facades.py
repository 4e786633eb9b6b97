"""Checks a provider template against its facade: the template that its type usually means.

An environment can give one resource another template for a type. Users of that type must notice no
difference.
"""

from collections.abc import Collection, Iterator

from orchestrator.language.document import Location
from orchestrator.language.template import Template


def check_provider(
    provider: Template, facade: Template, type_name: str, where: Location, preset: Collection[str]
) -> None:
    """`preset` names the parameters that the environment gives a default."""
    for what, heat in _mismatches(provider, facade, type_name, preset):
        advice = f"Make it match {facade.where.file}, since both stand for {type_name}."
        raise where.error("unlike-facade", f"{provider.where.file} {what}.", advice, heat)


def _mismatches(
    provider: Template, facade: Template, type_name: str, preset: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yield each mismatch in our words and in Heat's."""
    for name, expected in facade.parameters.items():
        given = provider.parameters.get(name)
        if given is None and expected.default is None and name not in preset:
            heat = f"Required property {name} for facade {type_name} missing in provider"
            yield f"lacks the parameter '{name}'", heat
        elif given and given.kind is not expected.kind:
            heat = f"Property {name} type mismatch between facade {type_name} and provider"
            yield f"gives the parameter '{name}' another type", heat
    for name, given in provider.parameters.items():
        if given.default is None and name not in (*facade.parameters, *preset):
            heat = f"Provider requires property {name} unknown in facade {type_name}"
            yield f"requires the extra parameter '{name}'", heat
    for name in (it for it in facade.outputs if it not in provider.outputs):
        heat = f"Attribute {name} for facade {type_name} missing in provider"
        yield f"lacks the output '{name}'", heat
