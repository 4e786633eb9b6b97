"""Masks the values of hidden parameters in source files, and leaves the rest as written.

It matches by parameter name in every file, so an unused environment is covered too.
"""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress

import yaml

from .coercion import BOOLEAN
from .document import BOM
from .environment import ENCRYPTED
from .limits import Limits
from .problems import Unacceptable
from .sizes import measure_yaml
from .values import MASK

_DECLARING = ("parameters", "Parameters")
_GIVING = ("parameters", "parameter_defaults")
_MARKS_OF_A_TEMPLATE = re.compile("heat_template_version|(Heat|AWS)TemplateFormatVersion")
_STACK_FILE = re.compile("|".join([_MARKS_OF_A_TEMPLATE.pattern, *_GIVING]))
_HIDING = re.compile(rf"\b(hidden|NoEcho|{ENCRYPTED})\b")
_PLACEHOLDER = re.compile("\0[0-9]+\0")


class Redactor:
    """Replaces hidden values with tokens.

    Equal values get equal tokens, so a diff still shows which ones changed.
    """

    def __init__(self, texts: Iterable[str], limits: Limits, hidden: Iterable[str] = ()) -> None:
        """A parameter that any of `texts` declares hidden is masked in all of them."""
        self._limits = limits
        self._numbers: dict[str, int] = {}
        self.hidden = set(hidden).union(*(hidden_in(text, limits) for text in set(texts)))

    def redact(self, original: str) -> str:
        """Replace the hidden values with tokens, keeping line numbers.

        `shown` then masks the tokens.
        """
        text, tree = _read(original, self._limits)
        if tree is None:
            return self._replacement(text) if _may_hold_a_secret(text, self.hidden) else text
        return _replaced(text, _secrets(tree, self.hidden), self._replacement)

    def _replacement(self, value: str) -> str:
        return f"\0{self._numbers.setdefault(value, len(self._numbers))}\0"


def hidden_in(text: str, limits: Limits) -> set[str]:
    """The parameters that this text declares hidden, as a template or as an environment."""
    tree = _read(text, limits)[1] if _HIDING.search(text) else None
    listed = _nodes(_under([tree], (ENCRYPTED,)))
    return {it.value for it in listed if isinstance(it, yaml.ScalarNode)} | {
        name
        for name, declaration in _entries(_under([tree], _DECLARING))
        if any(map(_is_on, _under([declaration], ("hidden", "NoEcho"))))
    }


def given_in(text: str, names: Collection[str], limits: Limits) -> Iterator[tuple[str, str]]:
    """Yield (parameter, scalar) for each value in the text.

    For `names`, this includes values passed to a child template.
    """
    if not _STACK_FILE.search(text) or (tree := _read(text, limits)[1]) is None:
        return
    for name, value in (*_values(tree), *_passed(tree, names)):
        yield from ((name, it.value) for it in _nodes([value]) if isinstance(it, yaml.ScalarNode))


def with_placeholders(
    text: str,
    hidden: Collection[str],
    placeholder: Callable[[str], str],
    limits: Limits,
    *,
    or_whole: bool,
) -> str:
    """A template or environment for the editor, with placeholders for its hidden values.

    With `or_whole`, an unparsable file that may hold a secret is replaced entirely.
    """
    if not (_STACK_FILE.search(text) and any(name in text for name in hidden)):
        return text
    readable, tree = _read(text, limits)
    if tree is None:
        return placeholder(text) if or_whole and _may_hold_a_secret(text, hidden) else text
    secrets = list(_secrets(tree, hidden))
    return _replaced(readable, secrets, placeholder) if secrets else text


def _replaced(text: str, values: Iterable[yaml.Node], replacement: Callable[[str], str]) -> str:
    pieces, done = [], 0
    spans = ((it.start_mark.index, it.end_mark.index) for it in _nodes(values))
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done and (value := text[start:end].rstrip()):
            pieces += [text[done:start], replacement(value), "\n" * value.count("\n")]
            done = start + len(value)
    return "".join([*pieces, text[done:]])


def _secrets(tree: yaml.Node, hidden: Collection[str]) -> Iterator[yaml.Node]:
    return (value for name, value in (*_values(tree), *_passed(tree, hidden)) if name in hidden)


def _values(tree: yaml.Node) -> Iterator[tuple[str, yaml.Node]]:
    """A template's defaults, or an environment's values."""
    if any(_MARKS_OF_A_TEMPLATE.fullmatch(key) for key, _ in _entries([tree])):
        for name, declaration in _entries(_under([tree], _DECLARING)):
            yield from ((name, it) for it in _under([declaration], ("default", "Default")))
    else:
        yield from _entries(_under([tree], _GIVING))


def _passed(tree: yaml.Node, names: Collection[str]) -> Iterator[tuple[str, yaml.Node]]:
    """Scalars under these names anywhere, such as what a parent gives its child."""
    for name, value in _entries(_nodes([tree])):
        if name in names and isinstance(value, yaml.ScalarNode):
            yield name, value


def _may_hold_a_secret(text: str, hidden: Collection[str]) -> bool:
    """Guess from its keys whether an unparsable text holds a hidden value."""
    keys = re.findall(r"""(?<![\w.-])([\w.-]+)["']? *:""", text)
    declares = _HIDING.search(text) and _MARKS_OF_A_TEMPLATE.search(text)
    return bool(declares) or any(key in hidden for key in keys)


def shown(redacted: str) -> str:
    return _PLACEHOLDER.sub(MASK, redacted)


def without_hidden_values(text: str, limits: Limits) -> str:
    """Mask the hidden values if the text is a template. Any other text is returned unchanged."""
    if not _MARKS_OF_A_TEMPLATE.search(text):
        return text
    return shown(Redactor([text], limits).redact(text))


def _read(text: str, limits: Limits) -> tuple[str, yaml.Node | None]:
    text = text.removeprefix(BOM)
    if tree := _compose(text, limits):
        return text, tree
    # Some JSON is not valid YAML, so rewrite it in a form that is.
    with suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text), indent=2, ensure_ascii=False)
    return text, _compose(text, limits)


def _compose(text: str, limits: Limits) -> yaml.Node | None:
    with suppress(yaml.YAMLError, ValueError):
        measure_yaml(text, limits)
        tree: yaml.Node | None = yaml.compose(text, yaml.CSafeLoader)
        return tree
    return None


def _entries(nodes: Iterable[yaml.Node | None]) -> Iterator[tuple[str, yaml.Node]]:
    """The entries of those nodes that are maps, including duplicates and `<<` merges."""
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
    """The nodes and all their descendants. An alias resolves to its anchor's node."""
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
    """Read a `hidden` flag.

    As in `parse_parameter`, a value that is not a boolean counts as true.
    """
    try:
        return bool(BOOLEAN.coerce(flag.value or False, ""))
    except Unacceptable:
        return True
