"""Makes up values for the parameters that have none."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import yaml

from orchestrator.engine.plan.validation import review
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.coercion import BOOLEAN, JSON, LIST, NUMBER
from orchestrator.language.parameters import Parameter
from orchestrator.language.problems import Problem, TemplateError, Unacceptable

ENVIRONMENT = "(assumed values)"
LONGEST_VALUE = 1000
MOST_ROUNDS = 20
_WORDS = {"cidr": "10.77.{0}.0/24", "ip": "10.77.0.{0}", "mac": "fa:16:3e:77:00:{0:02x}"}
"""For a word in a parameter's name, the value to try first."""
_TEXTS = ("1", "true", "rehearsal", "Rehearsal1", "rehearsal.example.", "2099-01-01T00:00:00Z", "")


def with_assumed_values(given: Bundle) -> tuple[Bundle, dict[str, Any]]:
    """Return the bundle with an environment that fills the gaps, and the values in it.

    A value that validation quotes in a complaint gives way to the parameter's next candidate.
    """
    source, candidates = given.source, dict[str, list[Any]]()
    for _ in range(MOST_ROUNDS):
        values = {name: it[0] for name, it in candidates.items() if it}
        files = source.files | {ENVIRONMENT: yaml.safe_dump({"parameter_defaults": values})}
        filled = replace(source, files=files, environments=[ENVIRONMENT, *source.environments])
        bundle = given.with_source(filled)
        faults = [it for it in review(bundle) if it.is_error or it.code == "bad-format"]
        refused = [it for it in values if candidates[it][1:] and _is_quoted(values[it], faults)]
        lacking = [it for it in _without_value(bundle, source) if it.name not in candidates]
        if not (refused or lacking):
            break
        for name in refused:
            del candidates[name][0]
        for parameter in lacking:
            candidates[parameter.name] = list(_accepted(parameter, len(candidates)))
    return (given.with_source(filled) if values else given), values


def _without_value(bundle: Bundle, source: Source) -> Iterator[Parameter]:
    with suppress(TemplateError):  # the rehearsal reports it
        for name, parameter in bundle.main.parameters.items():
            if name not in source.parameters and not bundle.has_preset(name):
                yield parameter
    yield from bundle.unset_parameters.values()


def _is_quoted(value: Any, problems: Sequence[Problem]) -> bool:
    first = value[0] if isinstance(value, list) and value else value
    return any(repr(first) in it.what for it in problems)


def _accepted(parameter: Parameter, serial: int) -> Iterator[Any]:
    for value in _candidates(parameter, serial):
        with suppress(Unacceptable):
            parameter.accept(value)
            yield value


def _candidates(parameter: Parameter, serial: int) -> Iterator[Any]:
    """Yield values, likeliest first. `serial` keeps the addresses of two parameters apart."""
    rules = dict(it.written for it in parameter.constraints)
    if "allowed_values" in rules:
        yield from rules["allowed_values"]
    elif parameter.kind is BOOLEAN:
        yield False
    elif parameter.kind is JSON:
        yield from ({}, [], [parameter.name])
    elif parameter.kind is NUMBER:
        bounds = rules.get("range", {}).values()
        yield from (1, *(it for it in bounds if it is not None), *range(2, 100))
    else:
        shortest = min(int(rules.get("length", {}).get("min") or 1), LONGEST_VALUE)
        for text in _texts(parameter.name, 10 + serial % 240):
            yield [text] * shortest if parameter.kind is LIST else text.ljust(shortest, "x")


def _texts(name: str, number: int) -> list[str]:
    words = re.findall("[a-z]+", name.lower())
    addresses = {word: form.format(number) for word, form in _WORDS.items()}
    likely = [addresses[it] for it in _WORDS if it in words[-2:] and words[-1] not in ("id", "net")]
    return list(dict.fromkeys([*likely, f"some-{'-'.join(words)}", *addresses.values(), *_TEXTS]))
