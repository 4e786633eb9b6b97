"""Finds characters that are invisible, or look like ASCII, as copied from a web page or a chat."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

import yaml

MOST_NODES = 50

_SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]")
_GREEK_OR_CYRILLIC = "[\u0391-\u03c9\u0400-\u045f]"
_REMEDIES = {
    _SPACES: "Type a plain space in its place.",
    _INVISIBLE: "Delete it.",
    re.compile("[\u2018\u2019\u201c-\u201e]"): "Type a straight quote in its place.",
    re.compile("[\u2010-\u2015\u2212]"): "Type a plain hyphen in its place.",
    # Full-width forms, and a foreign letter inside a Latin word.
    re.compile(
        f"[\uff01-\uff5e]|(?<=[A-Za-z_]){_GREEK_OR_CYRILLIC}|{_GREEK_OR_CYRILLIC}(?=[A-Za-z_])"
    ): "Type the ASCII character in its place.",
}


def advice_on_lookalike(text: str, line: int | None, *, only_unseen: bool = False) -> str:
    """Name a look-alike in the text, and say what to do. Empty if there is none."""
    for pattern, remedy in _REMEDIES.items():
        if (not only_unseen or pattern in (_SPACES, _INVISIBLE)) and (
            found := pattern.search(text)
        ):
            name = unicodedata.name(found[0], "unusual character").lower()
            article = "an" if name[0] in "aeiou" else "a"
            place = f"Line {line}" if line else "It"
            return f"{place} has {article} {name} (U+{ord(found[0]):04X}). {remedy}"
    return ""


def advice_on_nodes(*nodes: yaml.Node) -> str:
    """Like `advice_on_lookalike`, for the first of these scalars, lists or calls that has one."""
    scalars = islice((it for node in nodes for it in _scalars(node)), MOST_NODES)
    found = (advice_on_lookalike(it.value, it.start_mark.line + 1) for it in scalars)
    return next(filter(None, found), "")


def _scalars(node: yaml.Node) -> Iterator[yaml.ScalarNode]:
    """The scalars that may be syntax. Quoted ones count, since Heat's client sends JSON."""
    if isinstance(node, yaml.ScalarNode):
        if node.style not in ("|", ">"):
            yield node
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value[:MOST_NODES]:
            yield from _scalars(item)
    elif len(node.value) == 1:  # perhaps meant as a function call
        yield from _scalars(node.value[0][0])
