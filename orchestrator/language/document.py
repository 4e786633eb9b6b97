"""Parsed YAML and JSON files, and locations in them for error messages."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import yaml

from .limits import Limits
from .lookalikes import advice_on_lookalike, advice_on_nodes
from .problems import (
    MOST_PROBLEMS,
    Problem,
    Problems,
    Severity,
    TemplateError,
    TooBig,
    Unacceptable,
    suggest,
)
from .sizes import measure, measure_yaml, too_deep
from .values import describe, json_key, scrub
from .yaml_warnings import Keys, find_yaml_warnings

YAML_TAG = "tag:yaml.org,2002:"
BOM = "\N{BYTE ORDER MARK}"


def decode(name: str, content: bytes) -> str:
    """Decode a file as UTF-8. A BOM is kept, since `get_file` must pass on every byte."""
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        what, advice = "This file is not UTF-8 text.", "Save it as UTF-8."
        raise TemplateError(Problem("bad-encoding", what, advice, name, line)) from None


class _Loader(yaml.CSafeLoader):
    """YAML 1.1 narrowed to what JSON can hold, which is all that Heat's clients can send."""

    yaml_constructors = dict(yaml.CSafeLoader.yaml_constructors)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        return {
            json_key(key): value for key, value in super().construct_mapping(node, deep).items()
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
        text = text.removeprefix(BOM)
        self.name, self.text, self.limits = name, text, limits
        self._cautions: dict[tuple[Keys, str, str, str], int | None] = {}
        self.concealed: set[Keys] = set()
        self._indexes: dict[int, dict[Any, tuple[yaml.Node, yaml.Node]]] = {}
        try:
            self._is_json = bool(data := self._read_json(limits))
            self.data = data or self._read_yaml(limits)
        except TooBig as excess:
            raise self._error(excess.code, excess.what, excess.advice, excess.line) from None
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = text.encode().count(b"\n", 0, error.position) + 1
            what = "This file holds a control character, which YAML does not allow."
            raise self._error("bad-yaml", what, "Save it as plain UTF-8 text.", line) from None

    @property
    def takes_warnings(self) -> bool:
        return len(self._cautions) < MOST_PROBLEMS

    def warn(self, keys: Keys, code: str, what: str, advice: str, line: int | None = None) -> None:
        if self.takes_warnings:
            self._cautions[keys, code, what, advice] = line

    def warnings(self) -> Iterator[Problem]:
        """The warnings found so far in reading and evaluating this file."""
        # Done late for JSON: it takes a second parse, which a worker does not need.
        if self._is_json:
            self._note_yaml_warnings(self._tree)
        for (keys, code, what, advice), line in self._cautions.items():
            line = line or self.line_of(keys)
            yield Problem(code, what, advice, self.name, line, "", Severity.WARNING, _dotted(keys))

    def line_of(self, keys: Keys) -> int | None:
        """The line of the deepest of these keys that is written out."""
        node, line = keys and self._tree, None
        for key in keys:
            if (found := self._children(node).get(key)) is None:
                break
            line, node = found[0].start_mark.line + 1, found[1]
        return line

    def with_lookalike(self, keys: Keys, advice: str) -> str:
        """The advice for an error at `keys`, led by any look-alike character that is there."""
        key, node = None, self._tree
        for step in keys:
            if (found := self._children(node).get(step)) is None:
                return advice
            key, node = found
        if key is None or self.conceals(node.start_mark.line + 1):
            return advice
        if isinstance(node, yaml.MappingNode) and (broken_call := advice_on_nodes(node)):
            return broken_call  # the usual advice would be about a map that was never meant
        return f"{advice_on_nodes(key, node)} {advice}".strip()

    def conceals(self, line: int) -> bool:
        """Whether the line is part of a value that is secret, or of a duplicate of one."""

        def spans(node: Any, keys: Keys) -> bool:
            if not keys:
                end = node.end_mark
                return bool(node.start_mark.line < line <= end.line + (end.column > 0))
            if isinstance(node, yaml.MappingNode):
                return any(spans(it, keys[1:]) for key, it in node.value if key.value == keys[0])
            child = self._children(node).get(keys[0])
            return child is not None and spans(child[1], keys[1:])

        return any(spans(self._tree, keys) for keys in self.concealed)

    def _read_json(self, limits: Limits) -> Any:
        """Parse the text as JSON, or return None. YAML 1.1 would misread some JSON, such as 1e3."""
        if not self.text.lstrip().startswith("{"):
            return None
        try:
            data = json.loads(self.text)
            # Reject NaN and lone surrogates, which `json.loads` accepts.
            json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
        except ValueError:
            return None
        except RecursionError:
            raise too_deep(limits) from None
        measure(data, limits)
        return data

    def _read_yaml(self, limits: Limits) -> Any:
        measure_yaml(self.text, limits)
        loader = _Loader(self.text)
        self._note_yaml_warnings(tree := loader.get_single_node())
        return tree and loader.construct_document(tree)

    def _note_yaml_warnings(self, tree: yaml.Node | None) -> None:
        for warning in islice(find_yaml_warnings(tree), MOST_PROBLEMS) if tree else ():
            self.warn(warning.keys, warning.code, warning.what, warning.advice, warning.line)

    @cached_property
    def _tree(self) -> Any:
        # Parsed again only when something is wrong, so good templates pay nothing for lines.
        with suppress(yaml.YAMLError):  # not all JSON is YAML
            return yaml.compose(self.text, _Loader)

    def _children(self, node: Any) -> dict[Any, tuple[yaml.Node, yaml.Node]]:
        if id(node) not in self._indexes:
            index = self._indexes[id(node)] = {}
            if isinstance(node, yaml.MappingNode):
                index |= {str(key.value): (key, value) for key, value in node.value}
            elif isinstance(node, yaml.SequenceNode):
                index |= {number: (item, item) for number, item in enumerate(node.value)}
        return self._indexes[id(node)]

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> TemplateError:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        if "nesting depth" in str(error.problem):  # libyaml reads ahead, and meets its own limit
            excess = too_deep(self.limits)
            return self._error(excess.code, excess.what, excess.advice, line)
        lines = self.text.splitlines()
        written = lines[line - 1] if line <= len(lines) else ""
        if comment := next((n for n, it in enumerate(lines[:line], 1) if it[:2] == "//"), None):
            advice = f"Remove the // comment on line {comment}. JSON has no comments."
        elif "\t" in written[: len(written) - len(written.lstrip())]:
            advice = "This line is indented with a tab. Use spaces."
        elif written.startswith("```"):
            advice = "Remove the ``` lines, which belong to the page that this was copied from."
        elif lookalike := _last_lookalike(lines[:line]):
            advice = lookalike
        elif error.context_mark and error.context_mark.line + 1 != line:
            start = error.context_mark.line + 1
            advice = f"Check the indentation, quotes and brackets from line {start} on."
        else:
            advice = "Check the indentation, and quote text that holds ': ', ' #' or brackets."
        # PyYAML's message would quote the tag, which may be a password.
        if "constructor for the tag" in str(error.problem):
            what = "This value starts with '!', which YAML reads as a tag."
            advice = "Quote it. Heat has no short forms such as !Ref."
            return self._error("bad-yaml", what, advice, line)
        cause = ", ".join(filter(None, [error.context, error.problem]))
        return self._error("bad-yaml", f"This is not valid YAML: {cause}.", advice, line)

    def _error(self, code: str, what: str, advice: str, line: int | None) -> TemplateError:
        return TemplateError(Problem(code, what, advice, self.name, line))


def _last_lookalike(lines: list[str]) -> str:
    """Advice on a look-alike in the last line, or on an invisible character in an earlier one."""
    found = (
        advice_on_lookalike(text, number, only_unseen=number < len(lines))
        for number, text in reversed(list(enumerate(lines, 1)))
    )
    return next(filter(None, found), "")


def _dotted(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


@dataclass(frozen=True, slots=True)
class Location:
    document: Document
    keys: Keys = ()

    def __truediv__(self, key: str | int) -> "Location":
        return Location(self.document, (*self.keys, key))

    @property
    def file(self) -> str:
        return self.document.name

    def written(self) -> Any:
        """The data here, before it is evaluated. Raises `LookupError` if there is none."""
        data = self.document.data
        for key in self.keys:
            if not isinstance(data, list if isinstance(key, int) else dict):
                raise LookupError(key)
            data = data[key]
        return data

    def error(self, code: str, what: str, advice: str = "", heat: str = "") -> TemplateError:
        advice = self.document.with_lookalike(self.keys, advice)
        line, path = self.document.line_of(self.keys), _dotted(self.keys)
        return TemplateError(
            Problem(code, what, advice, self.file, line, heat_path=path, heat_message=heat)
        )

    def warn(self, code: str, what: str, advice: str) -> None:
        self.document.warn(self.keys, code, what, advice)

    def conceal(self) -> None:
        """Mark the value here as secret, so that no error message quotes its source line."""
        self.document.concealed.add(self.keys)

    def unsupported(self, feature: str) -> TemplateError:
        what = f"Hearth does not support {feature}."
        return self.error("unsupported", what, "Remove it to run this template.")

    @contextmanager
    def blamed(self, secrets: Any = None) -> Iterator[None]:
        """Turn an `Unacceptable` in the block into an error at this location, with `secrets`
        masked.
        """
        try:
            yield
        except Unacceptable as fault:
            where = self / fault.at if fault.at else self
            words = (scrub(each, secrets) for each in (fault.what, fault.advice, fault.heat))
            raise where.error(fault.code, *words) from None

    def mapping(
        self, value: Any, subject: str, keys: Collection[str] | None = None
    ) -> dict[str, Any]:
        """Check that the value here is a map with no keys but `keys`.

        Null counts as an empty map.
        """
        if value is None:
            return {}
        if not isinstance(value, dict):
            what = f"{subject} must be a map, not {describe(value)}."
            raise self.error("bad-shape", what, "Write it as indented 'key: value' lines.")
        problems = Problems()
        for key in value:
            if keys is not None and key not in keys:
                with problems.gathered():
                    what = f"{subject} has no key '{key}'."
                    raise (self / key).error("unknown-key", what, suggest(key, keys))
        problems.raise_any()
        return value

    def sequence(self, value: Any, subject: str) -> list[Any]:
        if value is None:
            return []
        if not isinstance(value, list):
            what = f"{subject} must be a list, not {describe(value)}."
            raise self.error("bad-shape", what, "Start each item with '- '.")
        return value
