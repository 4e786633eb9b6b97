"""Two texts, compared line by line. Both the work and the result are bounded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, takewhile

CONTEXT = 3
LINES_SHOWN = 1000
LONGEST_LINE = 2000
MOST_PAIRS_COMPARED = 4_000_000


@dataclass(frozen=True)
class Line:
    kind: str
    """One of "added", "removed", "same" and "gap"."""
    number: int = 0
    text: str = ""


@dataclass(frozen=True)
class Diff:
    lines: list[Line]
    unlisted: int


def diff(old: str, new: str, show: Callable[[str], str] = str, most: int = LINES_SHOWN) -> Diff:
    """Compare two texts. `show` transforms each line for display, after the comparison."""
    every = _lines(_split(old), _split(new))
    lines = [Line(it.kind, it.number, _cut(show(it.text))) for it in islice(every, most)]
    return Diff(lines, sum(1 for _ in every))


def _split(text: str) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…"


def _lines(old: list[str], new: list[str]) -> Iterator[Line]:
    shown_up_to = 0

    def same(start: int, end: int) -> Iterator[Line]:
        return (Line("same", n + 1, new[n]) for n in range(start, end))

    def context(end: int, *, is_last: bool) -> Iterator[Line]:
        after = min(end, shown_up_to + CONTEXT) if has_begun else 0
        before = end if is_last else max(after, end - CONTEXT)
        yield from same(shown_up_to, after)
        yield from [Line("gap")] * (before > after)
        yield from same(before, end)

    has_begun = False
    for old_start, old_end, new_start, new_end in edits(old, new):
        yield from context(new_start, is_last=False)
        yield from (Line("removed", n + 1, old[n]) for n in range(old_start, old_end))
        yield from (Line("added", n + 1, new[n]) for n in range(new_start, new_end))
        shown_up_to, has_begun = new_end, True
    if has_begun:
        yield from context(len(new), is_last=True)


def edits(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Yield (old start, old end, new start, new end) for each run of changed lines."""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    if len(old) * len(new) > MOST_PAIRS_COMPARED:  # too costly: report one correct but coarse edit
        yield head, head + len(old), head, head + len(new)
        return
    for tag, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield head + a, head + b, head + c, head + d


def _shared(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
