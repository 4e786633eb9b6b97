"""Splits YAML into coloured pieces for the editor, with the scanner that will read it."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from orchestrator.language.versions import DATES, HOT, dialect

LONGEST_TEXT = 200_000
MOST_FAULTS = 20

_FUNCTIONS = {*dialect(HOT, DATES[-1]).vocabulary.functions, "Ref", "equals", "not", "and", "or"}
_CONSTANT = re.compile(r"[-+]?\d[\d._]*|true|false|yes|no|on|off|null|~", re.I)
_COMMENT = re.compile("(#.*)")

Piece = tuple[str, str]
"""A (kind, text) pair. The kind is empty for plain text."""


def coloured(text: str) -> list[list[Piece]]:
    """The pieces of each line. Empty if the text is too long to be worth it."""
    if len(text) > LONGEST_TEXT:
        return []
    lines: list[list[Piece]] = [[]]
    for kind, piece in _pieces(text):
        first, *rest = piece.split("\n")
        lines[-1] += [(kind, first)] if first else []
        lines += ([(kind, it)] if it else [] for it in rest)
    return lines


def _pieces(text: str) -> Iterator[Piece]:
    done = 0
    for start, end, kind in (*_spans(text), (len(text), len(text), "")):
        for number, gap in enumerate(_COMMENT.split(text[done:start])):
            yield "comment" if number % 2 else "", gap
        yield kind, text[start:end]
        done = end


def _spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, end, kind) for each token.

    Text being typed is often invalid, so scanning resumes on the line after an error.
    """
    offset = done = int(text.startswith("\N{BYTE ORDER MARK}"))
    for _ in range(MOST_FAULTS):
        previous: Any = None
        try:
            for token in yaml.scan(text[offset:], yaml.CSafeLoader):
                start, end = offset + token.start_mark.index, offset + token.end_mark.index
                if start >= done and (kind := _kind(token, previous)) is not None:
                    yield start, end, kind
                    done = end
                previous = token
            return
        except yaml.MarkedYAMLError as error:
            mark = error.context_mark or error.problem_mark
            offset = text.find("\n", max(done, offset + (mark.index if mark else 0))) + 1
        except yaml.YAMLError:
            return
        if not offset:
            return


def _kind(token: Any, previous: Any) -> str | None:
    if isinstance(token, yaml.AnchorToken | yaml.AliasToken | yaml.TagToken):
        return "function"
    if not isinstance(token, yaml.ScalarToken):
        return None
    if isinstance(previous, yaml.KeyToken):
        return "function" if token.value in _FUNCTIONS or token.value.startswith("Fn::") else "key"
    if not token.plain:
        return "string"
    return "constant" if _CONSTANT.fullmatch(token.value) else ""
