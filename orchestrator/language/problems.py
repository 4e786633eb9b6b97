"""Faults in what a user sent, as data: where, what, and what to do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from itertools import islice

from .file_names import is_from_a_client, place_by_keys
from .limits import how_to_raise

MOST_PROBLEMS = 200
MOST_CHOICES = 12
MOST_COMPARED = 1000
"""Bounds the cost of a suggestion. It is above the number of time zones."""


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"


@dataclass(frozen=True)
class Problem:
    code: str
    what: str
    advice: str = ""
    file: str = ""
    line: int | None = None
    path: str = ""
    """The resources that lead to the fault, such as "web > server"."""
    severity: Severity = Severity.ERROR
    heat_path: str = ""
    """The place as Heat writes it, such as "resources.web.properties.flavor"."""
    heat_message: str = ""
    """Heat's wording, for the faults that its clients recognise by it."""
    source: str = ""
    """The source line, without any part that might hold a secret."""

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    @property
    def place(self) -> str:
        if self.heat_path and is_from_a_client(self.file):
            return place_by_keys(self.file, self.heat_path.rpartition(">.")[2])
        return f"{self.file}, line {self.line}" if self.line else self.file

    def __str__(self) -> str:
        message = f"{self.what} {self.advice}".strip()
        return f"{self.place}: {message}" if self.place else message


class TemplateError(Exception):
    """A list of problems, of which at least one is an error. The rest may be warnings."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(" ".join(str(problem) for problem in problems if problem.is_error))
        self.problems = problems

    @property
    def is_past_a_limit(self) -> bool:
        """Whether a size limit was exceeded.

        Checking stops then, since going on could be too costly.
        """
        return any(problem.code == "too-big" for problem in self.problems)


class Unacceptable(ValueError):
    """A bad value, raised by code that does not know where the value was written."""

    def __init__(
        self,
        what: str,
        advice: str = "",
        *,
        at: str | None = None,
        code: str = "bad-value",
        heat: str = "",
    ) -> None:
        super().__init__(f"{what} {advice}".strip())
        self.what, self.advice, self.at, self.code, self.heat = what, advice, at, code, heat


class TooBig(Unacceptable):
    def __init__(self, what: str, limit: str, line: int | None = None) -> None:
        super().__init__(what, how_to_raise(limit), code="too-big")
        self.line = line


class Problems:
    """Gathers the faults of independent parts, so that one attempt reports them all."""

    def __init__(self) -> None:
        self._found: dict[Problem, Problem] = {}

    def __iter__(self) -> Iterator[Problem]:
        return iter(self._found.values())

    @property
    def errors(self) -> int:
        return sum(problem.is_error for problem in self)

    def add(self, *problems: Problem) -> None:
        for problem in problems:
            # Every member of a group repeats its template's faults; one mention is enough.
            key = replace(problem, path="", heat_path="", severity=Severity.ERROR)
            known = self._found.get(key)
            if known is None and not problem.is_error and len(self._found) >= MOST_PROBLEMS:
                continue
            if known is None or (problem.is_error and not known.is_error):
                self._found[key] = problem

    @contextmanager
    def gathered(self) -> Iterator[None]:
        try:
            yield
        except TemplateError as error:
            self.add(*error.problems)
            if error.is_past_a_limit or len(self._found) >= MOST_PROBLEMS:
                self.raise_any()

    def raise_any(self) -> None:
        if self.errors:
            raise TemplateError(*self)


def closest(name: str, choices: Iterable[str], cutoff: float = 0.75) -> str | None:
    spellings = {choice.lower(): choice for choice in islice(choices, MOST_COMPARED)}
    close = get_close_matches(name.lower()[:200], spellings, n=1, cutoff=cutoff)
    return spellings[close[0]] if close else None


def suggest(name: str, choices: Iterable[str]) -> str:
    """Advice for a name that is not among the choices."""
    listed = sorted(islice(choices, MOST_COMPARED), key=str.lower)
    if close := closest(name, listed):
        return f"Did you mean '{close}'?"
    if not listed:
        return "There are none to choose from."
    more = ", and more" if len(listed) > MOST_CHOICES else ""
    return f"Choose from: {', '.join(listed[:MOST_CHOICES])}{more}."
