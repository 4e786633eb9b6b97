"""Files as they were written, but for the values of hidden parameters.

It goes by names and not by a file's role, so an environment that is not in use is covered too.
"""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

import yaml

from .coercion import BOOLEAN
from .limits import Limits
from .problems import Unacceptable
from .sizes import measure_yaml
from .values import MASK

_DECLARING = ("parameters", "Parameters")
_GIVING = ("parameters", "parameter_defaults")
_MARKS_OF_A_TEMPLATE = re.compile("heat_template_version|(Heat|AWS)TemplateFormatVersion")
_STAND_IN = re.compile("\0[0-9]+\0")


class Redactor:
    """Equal values get equal stand-ins, so a comparison still sees which ones changed."""

    def __init__(self, texts: Iterable[str], limits: Limits) -> None:
        """A name that any of these texts hides is hidden in all."""
        self._read = {text: _read(text, limits) for text in set(texts)}
        self._numbers: dict[str, int] = {}
        self.hidden = {
            name
            for _, tree in self._read.values()
            for name, declaration in _entries(_under([tree], _DECLARING))
            if any(map(_is_on, _under([declaration], ("hidden", "NoEcho"))))
        }

    def redact(self, original: str) -> str:
        """Each line keeps its number. Pass the result through `shown`."""
        text, tree = self._read[original]
        if tree is None:
            return self._by_lines(text)
        pieces, done = [], 0
        spans = ((it.start_mark.index, it.end_mark.index) for it in _nodes(self._secrets(tree)))
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= done:
                value = text[start:end].rstrip()
                pieces += [text[done:start], self._stand_in(value), "\n" * value.count("\n")]
                done = start + len(value)
        return "".join([*pieces, text[done:]])

    def _secrets(self, tree: yaml.Node) -> Iterator[yaml.Node]:
        is_template = any(_MARKS_OF_A_TEMPLATE.fullmatch(key) for key, _ in _entries([tree]))
        if is_template:
            declarations = _under(_under([tree], _DECLARING), self.hidden)
            yield from _under(declarations, ("default", "Default"))
        else:
            yield from _under(_under([tree], _GIVING), self.hidden)
        for value in _under(_nodes([tree]), self.hidden):  # such as what a parent gives its child
            if isinstance(value, yaml.ScalarNode):
                yield value

    def _by_lines(self, text: str) -> str:
        """With no structure to go by, a text that may hold such a value is withheld whole."""
        declares = re.search(r"\b(hidden|NoEcho)\b", text) and _MARKS_OF_A_TEMPLATE.search(text)
        gives = self.hidden.intersection(re.findall(r"""(?<![\w.-])([\w.-]+)["']? *:""", text))
        return self._stand_in(text) if declares or gives else text

    def _stand_in(self, value: str) -> str:
        return f"\0{self._numbers.setdefault(value, len(self._numbers))}\0" if value else ""


def shown(redacted: str) -> str:
    return _STAND_IN.sub(MASK, redacted)


def without_hidden_values(text: str, limits: Limits) -> str:
    """For a value that may be a template's text."""
    if not _MARKS_OF_A_TEMPLATE.search(text):
        return text
    return shown(Redactor([text], limits).redact(text))


def _read(text: str, limits: Limits) -> tuple[str, yaml.Node | None]:
    text = text.removeprefix("\N{BYTE ORDER MARK}")
    if tree := _compose(text, limits):
        return text, tree
    with suppress(ValueError, RecursionError):  # not all JSON is YAML, but this spelling of it is
        text = json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    return text, _compose(text, limits)


def _compose(text: str, limits: Limits) -> yaml.Node | None:
    with suppress(yaml.YAMLError, ValueError):
        measure_yaml(text, limits)
        tree: yaml.Node | None = yaml.compose(text, yaml.CSafeLoader)
        return tree
    return None


def _entries(nodes: Iterable[yaml.Node | None]) -> Iterator[tuple[str, yaml.Node]]:
    """Of those that are maps, with duplicates and with what `<<` merges in."""
    for node in nodes:
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if key.value == "<<":
                yield from _entries(value.value if isinstance(value.value, list) else ())
                yield from _entries([value])
            elif isinstance(key.value, str):
                yield key.value, value


def _under(nodes: Iterable[yaml.Node | None], keys: Collection[str]) -> Iterator[yaml.Node]:
    return (value for key, value in _entries(nodes) if key in keys)


def _nodes(roots: Iterable[yaml.Node]) -> set[yaml.Node]:
    """With all inside them. An alias leads to where its anchor is written."""
    found, waiting = set(), list(roots)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            if isinstance(node, yaml.MappingNode):
                waiting += (value for _, value in node.value)
            elif isinstance(node, yaml.SequenceNode):
                waiting += node.value
    return found


def _is_on(flag: yaml.Node) -> bool:
    """As for a parameter, what is no boolean counts as true."""
    try:
        return bool(BOOLEAN.coerce(flag.value or False, ""))
    except Unacceptable:
        return True
