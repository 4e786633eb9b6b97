"""Compares an object's properties with its definition. Scans, repairs and adoptions all use this.

It differs from comparing two definitions (`meaning.py`) in that the cloud fills in what a template
leaves out, sorts lists, and stores numbers as text.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_interface
from typing import Any

from orchestrator.cloud.errors import CloudError, CredentialsRefused, TemporaryError
from orchestrator.language.values import is_secret, json_key, reveal

from .base import Properties, ResourceType, Target
from .differences import Difference
from .meaning import Identify, canonical, references
from .schema import List, Map, Property

MOST_LINES = 8
"""A longer list or map is shown without the entries that are as expected."""
_ANY = Property()
_MAY_BE_ADDRESS = re.compile(r"[0-9a-fA-F:./]+")


def property_differences(
    kind: ResourceType, target: Target, actual: Mapping[str, Any], *, allows_extras: bool = False
) -> Iterator[Difference]:
    """Yield each property that is not as defined. `actual` is the object's `Seen.properties`.

    With `allows_extras`, a list or map may hold more than the template gives it.
    """
    for name, expected in expected_values(kind, target).items():
        if name not in actual:
            continue
        spec, found = kind.properties[name], reveal(actual[name])
        can_change = spec.in_place or name in kind.repairs_in_place
        is_lenient = allows_extras or spec.computed or not can_change
        comparison = _Comparison(target.referent, is_lenient)
        if comparison.agrees(spec, expected, found):
            continue
        if any(references(kind.properties, {name: expected})):
            # One object may go by its name on one side and by its id on the other.
            comparison = _Comparison(_identify_in_cloud(target), is_lenient)
            named = references(kind.properties, {name: expected})
            is_withdrawn = not all(comparison.identify(*it.key) for it in named)
            if is_withdrawn or comparison.agrees(spec, expected, found):
                continue
        yield Difference(
            name,
            *comparison.texts(spec, expected, found),
            "resized" if getattr(spec, "refers_to", "").endswith("flavor") else "changed",
            is_repairable=kind.can_repair(name, target.properties),
            is_secret=is_secret(actual[name]),
        )


def expected_values(kind: ResourceType, target: Target) -> Properties:
    """The value that each property should have, without those that are left to the cloud."""
    written, found = kind.expected_properties(target), {}
    for name, spec in kind.properties.items():
        value = written.get(name)
        is_blank = value in ("", [], {}) and not spec.empty_is_a_value
        if value is None or (is_blank and (spec.computed or value != spec.default)):
            value = _when_omitted(spec) if name in written else None
        if value is not None:
            found[name] = value
    return found


def _when_omitted(spec: Property) -> Any:
    if spec.computed or spec.shown_as or spec.default:
        return None
    if spec.implied is not None or spec.empty_is_a_value or not spec.in_place:
        return spec.implied
    if isinstance(spec, List):
        return []
    return {} if isinstance(spec, Map) and spec.fields is None else None


def _identify_in_cloud(target: Target) -> Identify:
    def identify(kind: str, name: str) -> str | None:
        try:
            return target.cloud.id_of(kind, name)
        except (TemporaryError, CredentialsRefused):
            raise
        except CloudError:  # it is gone, or several objects have that name
            return None

    return identify


@dataclass(frozen=True)
class _Comparison:
    identify: Identify
    allows_extras: bool

    def agrees(self, spec: Property, expected: Any, actual: Any) -> bool:
        # Some services show a default as null.
        if expected == (spec.default if actual is None else actual):
            return True
        return self._fits(spec, *(canonical(spec, it, self.identify) for it in (expected, actual)))

    def texts(self, spec: Property, expected: Any, actual: Any) -> tuple[str, str]:
        """Both values as a user reads them, with a line for each entry of a list or map."""
        sides = [_entries(it) for it in (expected, actual)]
        if max(map(len, sides)) > MOST_LINES:
            unmatched = self._unmatched_entries(spec, expected, actual)
            if (others := len(sides[0]) - len(unmatched[0])) > 0:
                sides = [[*it, f"({others:,} as expected)"] for it in unmatched]
        return "\n".join(sides[0]) or "none", "\n".join(sides[1]) or "none"

    def _unmatched_entries(self, spec: Property, expected: Any, actual: Any) -> list[list[str]]:
        if isinstance(spec, List) and isinstance(actual, list):
            sides = [
                [canonical(spec.of, item, self.identify) for item in it]
                for it in (expected, actual)
            ]
            left = self._unpaired(spec.of, *sides)
            return [
                _entries([values[index] for index in indexes])
                for values, indexes in zip((expected, actual), left, strict=True)
            ]
        one, other = _entries(expected), _entries(actual)
        return [[it for it in one if it not in other], [it for it in other if it not in one]]

    def _fits(self, spec: Property, expected: Any, actual: Any) -> bool:
        """Whether a canonical value in the cloud is what the canonical `expected` asks for."""
        if isinstance(expected, list) and isinstance(actual, list | None):
            of = spec.of if isinstance(spec, List) else _ANY
            lacking, extra = self._unpaired(of, expected, actual or [])
            return not lacking and (not extra or self.allows_extras or spec.computed)
        if isinstance(expected, dict) and isinstance(actual, dict | None):
            wanted, held = (
                {json_key(k): v for k, v in it.items()} for it in (expected, actual or {})
            )
            fields = spec.fields if isinstance(spec, Map) else None
            # The cloud fills in the fields of a schema. Any key of a free map is someone's doing.
            is_free = isinstance(spec, Map) and fields is None and not self.allows_extras
            return not (is_free and held.keys() - wanted.keys()) and all(
                self._fits((fields or {}).get(key, _ANY), it, held.get(key))
                for key, it in wanted.items()
            )
        if expected is None and isinstance(actual, list | dict):
            return self.allows_extras or not actual
        return bool(_spelling(expected) == _spelling(actual))

    def _unpaired(
        self, spec: Property, expected: Sequence[Any], actual: Sequence[Any]
    ) -> tuple[list[int], list[int]]:
        """Pair items in any order, and return the indexes that are left over on each side."""
        free, lacking = list(range(len(actual))), []
        for index in sorted(range(len(expected)), key=lambda it: -len(_text(expected[it]))):
            item = expected[index]  # the most specific choose first
            if (match := next((it for it in free if self._fits(spec, item, actual[it])), -1)) >= 0:
                free.remove(match)
            elif isinstance(item, dict) or not any(self._fits(spec, item, it) for it in actual):
                lacking.append(index)  # a repeated text, though, may be stored only once
        return sorted(lacking), free


def _spelling(value: Any) -> Any:
    """One spelling for the forms in which a service may give back a plain value."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    if text.lower() in ("true", "false", "", "null"):
        return text.lower() == "true"
    if _MAY_BE_ADDRESS.fullmatch(text):
        with suppress(ValueError):
            return ip_interface(text)
    return text


def _entries(value: Any) -> list[str]:
    if isinstance(value, dict):
        return sorted(f"{json_key(key)}: {_text(it)}" for key, it in value.items())
    if isinstance(value, list):
        return sorted(_text(it) for it in value if it != "")
    return [] if value in (None, "") else [_text(value)]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(_entries(value))}}}"
    if isinstance(value, list):
        return f"[{', '.join(_entries(value))}]"
    return json_key(value)
