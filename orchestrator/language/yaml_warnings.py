"""Warns of valid YAML that seldom means what its author meant. No message quotes a value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

Keys = tuple[str | int, ...]

_NUMBER_TAGS = ("tag:yaml.org,2002:int", "tag:yaml.org,2002:float")
_FILE_MODES = ("permissions", "mode", "umask")  # here 0755 is meant as octal
_NUMBER_LIKE = {
    re.compile(r".*:.*"): "YAML reads digits with colons, such as a MAC, as one base-60 number.",
    re.compile(r"[-+]?0+[1-9]\d*"): "YAML reads digits after a leading zero as an octal number.",
    re.compile(r"[1-9]\d*\.\d+0"): "YAML reads this as a number, which drops its last zero.",
}


class YamlWarning(NamedTuple):
    code: str
    what: str
    advice: str
    keys: Keys
    line: int


def find_yaml_warnings(
    node: yaml.Node, keys: Keys = (), seen: set[int] | None = None
) -> Iterator[YamlWarning]:
    seen = set() if seen is None else seen
    if isinstance(node, yaml.ScalarNode):
        if node.tag in _NUMBER_TAGS and not (keys and keys[-1] in _FILE_MODES):
            for pattern, what in _NUMBER_LIKE.items():
                if pattern.fullmatch(node.value):
                    yield YamlWarning(
                        "number-like", what, "Quote it, if it is text.", keys, _line(node)
                    )
        return
    if id(node) in seen:  # an alias
        return
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from find_yaml_warnings(item, (*keys, index), seen)
        return
    lines: dict[str, int] = {}
    is_number = any(it.value in ("number", "Number") for _, it in node.value)  # a parameter's type
    for key, item in node.value:
        name = key.value if isinstance(key, yaml.ScalarNode) else "?"
        if name in lines and name != "<<":
            what = f"'{name}' is also on line {lines[name]}, and that one is ignored."
            yield YamlWarning(
                "duplicate-key", what, "Remove or rename one.", (*keys, name), _line(key)
            )
        lines[name] = _line(key)
        if not (is_number and name.lower() == "default"):
            yield from find_yaml_warnings(item, (*keys, name), seen)


def _line(node: yaml.Node) -> int:
    return node.start_mark.line + 1
