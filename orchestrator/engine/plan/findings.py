"""Collects a plan's errors. Planning continues after each, with the value taken as unknown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.engine.eval.frame import Frame
from orchestrator.engine.eval.scope import Setting
from orchestrator.language.bundle import Bundle
from orchestrator.language.expressions import evaluate
from orchestrator.language.problems import MOST_PROBLEMS, Problem, Problems, Severity, TemplateError
from orchestrator.resources.base import Instance
from orchestrator.resources.nesting import Blueprint

from .plans import Planned

_STRUCTURAL_ERRORS = ("bad-call", "bad-shape", "bad-yaml", "bad-version", "unsupported")
_SURVIVED_IN_AN_OUTPUT = ("bad-value", "missing-file", "unknown-output", "unknown-parameter")


@dataclass(frozen=True)
class Place:
    """Where the plan is in the tree."""

    names: tuple[str, ...] = ()
    copies: int = 1
    """How many resources this one stands for. 0 means dormant: it may never be created."""
    is_planned_alone: bool = False
    """True inside a new member that is planned individually.

    Groups nested in it use only a sample, or the work would multiply.
    """
    heat_prefixes: tuple[tuple[str, str], ...] = ()
    """For each enclosing file, the prefix of its paths in Heat's error messages."""
    heat_prefix: str = ""
    outline: list[Planned] = field(default_factory=list)
    """Where the plan lists the resources of this stack."""

    def __str__(self) -> str:
        return PATH_SEPARATOR.join(self.names)

    def enter(self, name: str, copies: int = 1) -> "Place":
        return replace(self, names=(*self.names, name), copies=self.copies * copies)

    def descend(self, name: str, file: str | None) -> "Place":
        """Return the place inside the nested stack of resource `name`. A group has no `file`."""
        prefix = f"{self.heat_prefix}resources.{name}<{file or 'nested_stack'}>."
        prefixes = (*self.heat_prefixes, (file, prefix)) if file else self.heat_prefixes
        return replace(self, heat_prefix=prefix, heat_prefixes=prefixes)


class StopPlanning(Exception):
    """Stops planning, because a limit is exceeded or there are too many errors to be useful."""


class Findings:
    def __init__(self) -> None:
        self.problems = Problems()
        self.recent: list[Problem] = []
        """The problems found in the current `at` block."""
        self.checks_inactive = True
        self._place, self._is_output = Place(), False

    @contextmanager
    def at(self, place: Place, *, is_output: bool = False) -> Iterator[None]:
        outer = self._place, self._is_output, self.recent
        self._place, self._is_output, self.recent = place, is_output, []
        try:
            yield
        except TemplateError as error:
            self.add(error)
        finally:
            self._place, self._is_output, self.recent = outer

    def add(self, error: TemplateError, *, is_dormant: bool = False) -> None:
        place = self._place
        if is_dormant or not place.copies:
            self.checks_inactive &= not error.is_past_a_limit
            self._keep([_as_warning(it) for it in error.problems if _is_certain(it)])
            return
        self.recent += error.problems
        self._keep([_in_an_output(it) if self._is_output else it for it in error.problems])
        if error.is_past_a_limit or self.problems.errors >= MOST_PROBLEMS:
            raise StopPlanning

    def _keep(self, problems: list[Problem]) -> None:
        prefixes = dict(self._place.heat_prefixes)
        for it in problems:
            heat_path = prefixes.get(it.file, "") + it.heat_path
            self.problems.add(replace(it, path=str(self._place), heat_path=heat_path))


def _is_certain(problem: Problem) -> bool:
    """Whether to report a problem in dormant code, where bad values are normal but bad names
    not.
    """
    return problem.code in _STRUCTURAL_ERRORS or problem.code.startswith(("unknown-", "missing-"))


def _in_an_output(problem: Problem) -> Problem:
    """Make a missing or bad value in an output a warning. In Heat it does not fail the stack."""
    is_reference = problem.heat_path.endswith((".get_resource", ".Ref"))
    is_dangling = is_reference and problem.code in ("unknown-resource", "disabled-resource")
    return (
        _as_warning(problem) if is_dangling or problem.code in _SURVIVED_IN_AN_OUTPUT else problem
    )


def _as_warning(problem: Problem) -> Problem:
    return replace(problem, severity=Severity.WARNING)


class PlanFrame(Frame):
    def __init__(
        self,
        bundle: Bundle,
        blueprint: Blueprint,
        setting: Setting,
        instance: Callable[[str], Instance],
        findings: Findings,
    ) -> None:
        super().__init__(bundle, blueprint, setting, instance)
        self.findings = findings

    @cached_property
    def inactive(self) -> "PlanFrame":
        """A frame for what conditions switch off. It has its own budget, and only warns."""
        return _InactiveFrame(
            self.bundle, self.blueprint, self.setting, self.instance, self.findings
        )

    @property
    def is_inactive(self) -> bool:
        return isinstance(self, _InactiveFrame)

    def fault(self, error: TemplateError) -> None:
        self.findings.add(error)

    def check_inactive(self, expression: Any) -> None:
        if self.findings.checks_inactive:
            evaluate(expression, self.inactive)


class _InactiveFrame(PlanFrame):
    @cached_property
    def inactive(self) -> PlanFrame:
        return self

    def has_resource(self, name: str) -> bool:
        return name in self.blueprint.definitions

    def fault(self, error: TemplateError) -> None:
        self.findings.add(error, is_dormant=True)
