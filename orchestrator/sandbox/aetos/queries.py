"""The part of PromQL that the sandbox reads: one selector, in at most one aggregate."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from statistics import fmean

Labels = dict[str, str]
Sample = tuple[Labels, float]

AGGREGATES: Mapping[str, Callable[[list[float]], float]] = {"sum": sum, "avg": fmean, "max": max}

_AGGREGATE = re.compile(rf"({'|'.join(AGGREGATES)})\s*\((.*)\)", re.DOTALL)
_SELECTOR = re.compile(r"(\w+)\s*(?:\{(.*)\})?", re.DOTALL)
_MATCHER = re.compile(
    r"""\s*(\w+)\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|'[^'"]*'|`[^`]*`)\s*(?:,\s*|\Z)"""
)
_REGEX_PART = re.compile(r"\\[^\w*?\[|]|\.[*+]?|[^\\^$*+?()\[\]{}]")
_WILDCARDS = {".": "?", ".*": "*", ".+": "?*"}


class NotUnderstood(Exception):
    pass


@dataclass(frozen=True)
class _Matcher:
    label: str
    is_negated: bool
    values: frozenset[str]
    globs: Sequence[str] = ()

    def accepts(self, labels: Labels) -> bool:
        value = labels.get(self.label, "")
        matches = value in self.values or any(fnmatchcase(value, it) for it in self.globs)
        return matches != self.is_negated


@dataclass(frozen=True)
class Query:
    metric: str
    matchers: Sequence[_Matcher]
    aggregate: str

    def evaluate(self, samples: list[Sample]) -> list[Sample]:
        named = (({"__name__": self.metric, **labels}, value) for labels, value in samples)
        chosen = [it for it in named if all(each.accepts(it[0]) for each in self.matchers)]
        if not (self.aggregate and chosen):
            return chosen
        return [({}, AGGREGATES[self.aggregate]([value for _, value in chosen]))]


def parse(text: str) -> Query:
    outer = _AGGREGATE.fullmatch(text.strip())
    aggregate, inner = outer.groups() if outer else ("", text)
    if not (selector := _SELECTOR.fullmatch(inner.strip())):
        raise NotUnderstood
    written, position, matchers = (selector[2] or "").strip(), 0, []
    while position < len(written):
        if not (found := _MATCHER.match(written, position)):
            raise NotUnderstood
        matchers.append(_matcher(*found.groups()))
        position = found.end()
    return Query(selector[1], matchers, aggregate)


def _matcher(label: str, operator: str, quoted: str) -> _Matcher:
    try:
        value = quoted[1:-1] if quoted[0] == "`" else json.loads(f'"{quoted[1:-1]}"')
    except ValueError:
        raise NotUnderstood from None
    if "~" not in operator:
        return _Matcher(label, "!" in operator, frozenset([value]))
    choices = {_glob(it) for it in value.split("|")}
    globs = [it for it in choices if "*" in it or "?" in it]
    return _Matcher(label, "!" in operator, frozenset(choices), globs)


def _glob(regex: str) -> str:
    """Turn a simple regular expression into a glob. Python's `re` could run for ever on one."""
    parts = _REGEX_PART.findall(regex)
    if "".join(parts) != regex:
        raise NotUnderstood
    return "".join(_WILDCARDS.get(it, it[-1]) for it in parts)
