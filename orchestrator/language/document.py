"""YAML files, and places in them."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import yaml

from .limits import Limits, how_to_raise
from .problems import Problem, TemplateError, Unacceptable, suggest
from .values import describe, scrub

YAML_TAG = "tag:yaml.org,2002:"


def decode(name: str, content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        what, advice = "This file is not UTF-8 text.", "Save it as UTF-8."
        raise TemplateError(Problem("bad-encoding", what, advice, name, line)) from None


class _Loader(yaml.CSafeLoader):
    """YAML 1.1 narrowed to what JSON can hold, which is all that Heat's clients can send."""

    yaml_constructors = dict(yaml.CSafeLoader.yaml_constructors)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        return {
            key if isinstance(key, str) else json.dumps(key): value
            for key, value in super().construct_mapping(node, deep).items()
        }

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            value = super().construct_object(node, deep)
            if isinstance(value, int | float):
                json.dumps(value, allow_nan=False)
            return value
        except (ValueError, LookupError, OverflowError):
            problem = f"this value is no {node.tag.removeprefix(YAML_TAG)} that JSON can hold"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark) from None


for _tag in ("timestamp", "value"):
    _Loader.yaml_constructors[YAML_TAG + _tag] = _Loader.construct_yaml_str
for _tag in ("binary", "set", "omap", "pairs"):
    del _Loader.yaml_constructors[YAML_TAG + _tag]


class Document:
    def __init__(self, name: str, text: str, limits: Limits) -> None:
        self.name, self._text = name, text
        try:
            self._check_size(limits)
            self.data = yaml.load(text, _Loader)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            what = "This file holds a control character, which YAML does not allow."
            raise self._error("bad-yaml", what, "Save it as plain UTF-8 text.", line) from None

    def line_of(self, keys: tuple[str | int, ...]) -> int | None:
        """The line of the deepest of these keys that is written out."""
        node, line = self._tree, None
        for key in keys:
            if (found := self._children(node).get(key)) is None:
                break
            line, node = found[0].start_mark.line + 1, found[1]
        return line

    @cached_property
    def _tree(self) -> Any:
        # Parsed again only when something is wrong, so good templates pay nothing for lines.
        return yaml.compose(self._text, _Loader)

    @staticmethod
    def _children(node: Any) -> dict[Any, tuple[yaml.Node, yaml.Node]]:
        if isinstance(node, yaml.MappingNode):
            return {str(key.value): (key, value) for key, value in node.value}
        if isinstance(node, yaml.SequenceNode):
            return {index: (item, item) for index, item in enumerate(node.value)}
        return {}

    def _check_size(self, limits: Limits) -> None:
        """Measure the stream of events, before anything is built or any alias expanded."""
        total = 0
        anchors: dict[str | None, tuple[int, int]] = {}  # name: (nodes, levels)
        unclosed: list[_OpenCollection] = []
        for event in yaml.parse(self._text, _Loader):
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
                what = f"Values nest more than {limits.yaml_depth} levels deep."
                raise self._too_big(what, "yaml_depth", event.start_mark)
            if total > limits.yaml_nodes:
                what = f"With aliases expanded, this file has over {limits.yaml_nodes:,} values."
                raise self._too_big(what, "yaml_nodes", event.start_mark)

    def _too_big(self, what: str, limit: str, mark: Any) -> TemplateError:
        return self._error("too-big", what, how_to_raise(limit), mark.line + 1)

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> TemplateError:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        lines = self._text.splitlines()
        written = lines[line - 1] if line <= len(lines) else ""
        if "\t" in written[: len(written) - len(written.lstrip())]:
            advice = "This line is indented with a tab. Use spaces."
        elif written.startswith("```"):
            advice = "Remove the ``` lines, which belong to the page that this was copied from."
        elif odd := [n for n, it in enumerate(lines[:line], 1) if "\N{NO-BREAK SPACE}" in it]:
            advice = f"Line {odd[-1]} has a no-break space. Type a plain one in its place."
        elif error.context_mark and error.context_mark.line + 1 != line:
            start = error.context_mark.line + 1
            advice = f"Check the indentation, quotes and brackets from line {start} on."
        else:
            advice = "Check the indentation, and quote text that holds ': ', ' #' or brackets."
        cause = ", ".join(filter(None, [error.context, error.problem]))
        return self._error("bad-yaml", f"This is not valid YAML: {cause}.", advice, line)

    def _error(self, code: str, what: str, advice: str, line: int) -> TemplateError:
        return TemplateError(Problem(code, what, advice, self.name, line))


@dataclass
class _OpenCollection:
    anchor: str | None
    nodes_before: int
    deepest: int


@dataclass(frozen=True, slots=True)
class Location:
    document: Document
    keys: tuple[str | int, ...] = ()

    def __truediv__(self, key: str | int) -> "Location":
        return Location(self.document, (*self.keys, key))

    @property
    def file(self) -> str:
        return self.document.name

    def error(self, code: str, what: str, advice: str = "") -> TemplateError:
        line = self.document.line_of(self.keys)
        return TemplateError(Problem(code, what, advice, self.file, line))

    def unsupported(self, feature: str) -> TemplateError:
        what = f"Hearth does not support {feature}."
        return self.error("unsupported", what, "Remove it to run this template.")

    @contextmanager
    def blamed(self, secrets: Any = None) -> Iterator[None]:
        """Give this location to a bad value found inside the block, and mask these secrets."""
        try:
            yield
        except Unacceptable as fault:
            where = self / fault.at if fault.at else self
            what, advice = scrub(fault.what, secrets), scrub(fault.advice, secrets)
            raise where.error(fault.code, what, advice) from None

    def mapping(
        self,
        value: Any,
        subject: str,
        keys: Collection[str] | None = None,
        unsupported: Collection[str] = (),
    ) -> dict[str, Any]:
        """Check that the value written here is a map with these keys. Left empty, it is one."""
        if value is None:
            return {}
        if not isinstance(value, dict):
            what = f"{subject} must be a map, not {describe(value)}."
            raise self.error("bad-shape", what, "Write it as indented 'key: value' lines.")
        for key, item in value.items():
            if key in unsupported:
                if item not in (None, {}, []):
                    raise (self / key).unsupported(f"'{key}'")
            elif keys is not None and key not in keys:
                what = f"{subject} has no key '{key}'."
                raise (self / key).error("unknown-key", what, suggest(key, keys))
        return value

    def sequence(self, value: Any, subject: str) -> list[Any]:
        if value is None:
            return []
        if not isinstance(value, list):
            what = f"{subject} must be a list, not {describe(value)}."
            raise self.error("bad-shape", what, "Start each item with '- '.")
        return value
