"""Faults in what a user sent, as data: where, what, and what to do."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches

MOST_PROBLEMS = 20
MOST_CHOICES = 12


@dataclass(frozen=True)
class Problem:
    code: str
    what: str
    advice: str = ""
    file: str = ""
    line: int | None = None
    path: str = ""
    """The resources that lead to the fault, such as "web > server"."""

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    def __str__(self) -> str:
        message = f"{self.what} {self.advice}".strip()
        return f"{self.place}: {message}" if self.place else message


class TemplateError(Exception):
    def __init__(self, *problems: Problem) -> None:
        super().__init__(" ".join(map(str, problems)))
        self.problems = problems


class Unacceptable(ValueError):
    """A bad value, raised by code that does not know where the value was written."""

    def __init__(
        self, what: str, advice: str = "", *, at: str | None = None, code: str = "bad-value"
    ) -> None:
        super().__init__(f"{what} {advice}".strip())
        self.what, self.advice, self.at, self.code = what, advice, at, code


class Problems:
    """Gathers the faults of independent parts, so that one attempt reports them all."""

    def __init__(self) -> None:
        self._found: dict[Problem, Problem] = {}

    @contextmanager
    def gathered(self, path: str = "") -> Iterator[None]:
        try:
            yield
        except TemplateError as error:
            for problem in error.problems:
                # Every member of a group repeats its template's faults; one mention is enough.
                located = replace(problem, path=problem.path or path)
                self._found.setdefault(replace(problem, path=""), located)
            if len(self._found) >= MOST_PROBLEMS:
                self.raise_any()

    def raise_any(self) -> None:
        if self._found:
            raise TemplateError(*self._found.values())


def suggest(name: str, choices: Iterable[str]) -> str:
    """Advice for a name that is not among the choices."""
    spellings = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(name.lower()[:200], spellings, n=1, cutoff=0.75):
        return f"Did you mean '{spellings[close[0]]}'?"
    if not spellings:
        return "There are none to choose from."
    listed = sorted(spellings.values())
    more = ", and more" if len(listed) > MOST_CHOICES else ""
    return f"Choose from: {', '.join(listed[:MOST_CHOICES])}{more}."
