"""Measures files and values against the limits, at a cost that those limits bound."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import yaml

from .effort import spend_effort
from .limits import Limits
from .problems import TooBig
from .values import Marked, is_flat

_CHARACTERS_AS_COSTLY_AS_A_VALUE = 4096
_SECTION_DEPTH = 2
_FRAMING = 4
"""The number of YAML events that start and end a stream and its document."""


def measure(value: Any, limits: Limits) -> tuple[int, int]:
    """Count a value's nodes and characters, and enforce the limits.

    Each resource in a chain could double both.
    """
    if not isinstance(value, dict | list | Marked):
        return 0, len(value) if isinstance(value, str) else 0
    level: list[Any] = [value]
    nodes = characters = 0
    for _ in range(limits.yaml_depth + 1):
        containers = []
        if not is_flat(level):
            level = [it.value if isinstance(it, Marked) else it for it in level]
            containers = [it for it in level if isinstance(it, dict | list)]
        nodes += sum(map(len, containers))
        characters += sum([len(it) for it in level if isinstance(it, str)])
        _check_totals("This", nodes, characters, limits)
        if not containers:
            spend_effort(nodes + characters // _CHARACTERS_AS_COSTLY_AS_A_VALUE)
            return nodes, characters
        level = list(chain.from_iterable(containers))
        level += (item for it in containers if isinstance(it, dict) for item in it.values())
    raise too_deep(limits)


def too_deep(limits: Limits, line: int | None = None) -> TooBig:
    return TooBig(f"Values nest more than {limits.yaml_depth} levels deep.", "yaml_depth", line)


def check_text(length: int, limits: Limits) -> None:
    """Refuse a text of this length if it is over the limit. Call this before building it."""
    if length > limits.file_bytes:
        what = f"The result would be longer than {limits.file_bytes:,} characters."
        raise TooBig(what, "file_bytes")


class Budget:
    """The total size of the values that one template's functions may build."""

    CHARACTERS_PER_VALUE = 64

    def __init__(self, limits: Limits) -> None:
        self._most = self._left = limits.computed_values

    def check(self, values: int, characters: int = 0) -> int:
        if (cost := values + characters // self.CHARACTERS_PER_VALUE) > self._left:
            what = f"This template's functions would build over {self._most:,} values."
            raise TooBig(what, "computed_values")
        return cost

    def spend(self, values: int, characters: int = 0) -> None:
        self._left -= self.check(values, characters)


@dataclass
class _OpenCollection:
    anchor: str | None
    size_before: tuple[int, int]
    deepest: int
    children: int = 0


def measure_yaml(text: str, limits: Limits) -> None:
    """Measure a file's stream of events, before anything is built or any alias expanded."""
    # Counted in C, which is five times faster. A list or map is two events, its start and its end.
    # The loop below raises the same error, unless it hits the depth limit first.
    with suppress(yaml.YAMLError):
        _check_totals("This file", yaml.CSafeLoader(text).raw_parse() - _FRAMING, 0, limits)
    nodes = characters = 0
    anchors: dict[str | None, tuple[int, int, int]] = {}  # name: (nodes, characters, levels)
    unclosed: list[_OpenCollection] = []
    event: Any
    for event in yaml.parse(text, yaml.CSafeLoader):
        if isinstance(event, yaml.ScalarEvent):
            nodes, characters = nodes + 1, characters + len(event.value)
            anchors[event.anchor] = (1, len(event.value), 0)
            continue
        depth = len(unclosed)
        if isinstance(event, yaml.AliasEvent):
            more, longer, levels = anchors.get(event.anchor, (1, 0, 0))
            nodes, characters, depth = nodes + more, characters + longer, depth + levels
        elif isinstance(event, yaml.CollectionStartEvent):
            # A recursive alias is infinitely deep.
            anchors[event.anchor] = (1, 0, limits.yaml_depth)
            if depth == _SECTION_DEPTH:
                unclosed[-1].children += 1
                if unclosed[-1].children > limits.resources:
                    raise TooBig(f"A section has over {limits.resources:,} entries.", "resources")
            unclosed.append(_OpenCollection(event.anchor, (nodes, characters), depth + 1))
            nodes, depth = nodes + 1, depth + 1
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = unclosed.pop()
            size = nodes - closed.size_before[0], characters - closed.size_before[1]
            anchors[closed.anchor] = (*size, closed.deepest - depth + 1)
            depth = closed.deepest
        if unclosed and depth > unclosed[-1].deepest:
            unclosed[-1].deepest = depth
        if depth > limits.yaml_depth:
            raise too_deep(limits, event.start_mark.line + 1)
        if nodes > limits.yaml_nodes or characters > limits.request_bytes:
            subject = "With aliases expanded, this file"
            _check_totals(subject, nodes, characters, limits, event.start_mark.line + 1)


def _check_totals(
    subject: str, nodes: int, characters: int, limits: Limits, line: int | None = None
) -> None:
    if nodes > limits.yaml_nodes:
        raise TooBig(f"{subject} holds over {limits.yaml_nodes:,} values.", "yaml_nodes", line)
    if characters > (most := limits.request_bytes):
        raise TooBig(f"{subject} holds over {most:,} characters.", "request_bytes", line)
