"""The lines that problems point at."""

from collections.abc import Iterable, Mapping
from functools import cache

from .problems import Problem

LONGEST_QUOTE = 160


def quoted(problems: Iterable[Problem], files: Mapping[str, str]) -> list[tuple[Problem, str]]:
    """Each problem with its line, unless that may hold a secret."""
    lines_of = cache(lambda file: files.get(file, "").split("\n"))

    def line(problem: Problem) -> str:
        if (
            not problem.line
            or not problem.is_quotable
            or problem.line > len(lines_of(problem.file))
        ):
            return ""
        text = lines_of(problem.file)[problem.line - 1].strip()[:LONGEST_QUOTE]
        return "".join(char if char.isprintable() else " " for char in text)

    return [(problem, line(problem)) for problem in problems]
