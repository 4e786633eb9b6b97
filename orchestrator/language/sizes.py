"""Measures files and values against the limits, at a cost that those limits bound."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from .limits import Limits, how_to_raise
from .problems import Unacceptable
from .values import Marked


class TooBig(Unacceptable):
    def __init__(self, what: str, limit: str, line: int | None = None) -> None:
        super().__init__(what, how_to_raise(limit), code="too-big")
        self.line = line


def measure(value: Any, limits: Limits) -> tuple[int, int]:
    """How many values and characters it holds. A chain of resources can double both."""
    level, nodes, characters = [value], 0, 0
    for _ in range(limits.yaml_depth + 1):
        level = [it.value if isinstance(it, Marked) else it for it in level]
        containers = [it for it in level if isinstance(it, dict | list)]
        nodes += sum(map(len, containers))
        characters += sum(len(it) for it in level if isinstance(it, str))
        if nodes > limits.yaml_nodes:
            raise TooBig(f"This holds over {limits.yaml_nodes:,} values.", "yaml_nodes")
        if characters > limits.request_bytes:
            raise TooBig(f"This holds over {limits.request_bytes:,} characters.", "request_bytes")
        if not containers:
            return nodes, characters
        level = [item for it in containers for item in it]
        level += (item for it in containers if isinstance(it, dict) for item in it.values())
    raise too_deep(limits)


def too_deep(limits: Limits, line: int | None = None) -> TooBig:
    return TooBig(f"Values nest more than {limits.yaml_depth} levels deep.", "yaml_depth", line)


def check_text(length: int, limits: Limits) -> None:
    """Call this before building the text."""
    if length > limits.file_bytes:
        what = f"The result would be longer than {limits.file_bytes:,} characters."
        raise TooBig(what, "file_bytes")


class Budget:
    """What the functions of one template may build, in all."""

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
    nodes_before: int
    deepest: int


def measure_yaml(events: Iterable[Any], limits: Limits) -> None:
    """Measure a file's stream of events, before anything is built or any alias expanded."""
    total, most = 0, limits.yaml_nodes
    anchors: dict[str | None, tuple[int, int]] = {}  # name: (nodes, levels)
    unclosed: list[_OpenCollection] = []
    for event in events:
        if type(event) is yaml.ScalarEvent and total < most and not event.anchor:
            total += 1  # nearly all are such, and a million must pass in a second
            continue
        depth = len(unclosed)
        if isinstance(event, yaml.ScalarEvent):
            total += 1
            anchors[event.anchor] = (1, 0)
        elif isinstance(event, yaml.AliasEvent):
            nodes, levels = anchors.get(event.anchor, (1, 0))
            total, depth = total + nodes, depth + levels
        elif isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = (1, limits.yaml_depth)  # inside itself, it never ends
            unclosed.append(_OpenCollection(event.anchor, total, depth + 1))
            total, depth = total + 1, depth + 1
        elif isinstance(event, yaml.CollectionEndEvent):
            closed = unclosed.pop()
            anchors[closed.anchor] = (total - closed.nodes_before, closed.deepest - depth + 1)
            depth = closed.deepest
        if unclosed and depth > unclosed[-1].deepest:
            unclosed[-1].deepest = depth
        if depth > limits.yaml_depth:
            raise too_deep(limits, event.start_mark.line + 1)
        if total > most:
            what = f"With aliases expanded, this file has over {most:,} values."
            raise TooBig(what, "yaml_nodes", event.start_mark.line + 1)
