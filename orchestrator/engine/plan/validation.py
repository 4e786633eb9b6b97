"""Validates a template without a stack, and possibly without all of its parameter values."""

from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import StackRecord
from orchestrator.language.bundle import Bundle, Outside, Source
from orchestrator.language.limits import Limits
from orchestrator.language.problems import Problem, Severity, TemplateError
from orchestrator.language.values import UNKNOWN
from orchestrator.resources.base import Site

from .planner import draft_plan
from .plans import Plan

_NOWHERE = Site("project", "")


def review(bundle: Bundle, *, with_values: bool = True) -> list[Problem]:
    """Return every error and warning. A parameter with no value counts as unknown."""
    return trial_plan(bundle, with_values=with_values).problems


def trial_plan(bundle: Bundle, site: Site = _NOWHERE, *, with_values: bool = True) -> Plan:
    plan = _trial_plan(bundle, site, with_values)
    if not any(problem.code == "bad-format" for problem in plan.problems):
        return plan
    # Published environments have placeholders such as "put an address here", which Heat's
    # validation accepts. So a bad format that comes only from a value is a warning.
    regardless = set(map(_place, _trial_plan(bundle, site, with_values=False).problems))
    problems = [
        _for_later(it) if it.code == "bad-format" and _place(it) not in regardless else it
        for it in plan.problems
    ]
    return replace(plan, problems=bundle.presented(problems))


def _trial_plan(bundle: Bundle, site: Site, with_values: bool) -> Plan:
    with suppress(TemplateError):  # the plan will hit and report the same error
        given, declared = bundle.source.parameters if with_values else {}, bundle.main.parameters
        lacking = [name for name in declared if not (with_values and bundle.has_preset(name))]
        bundle.source = replace(bundle.source, parameters=dict.fromkeys(lacking, UNKNOWN) | given)
    graph = Graph([StackRecord("stack", "stack", datetime.now(UTC))], [], site)
    return draft_plan(graph, bundle)


def _place(problem: Problem) -> tuple[str, str, int | None]:
    return problem.code, problem.file, problem.line


def _for_later(problem: Problem) -> Problem:
    advice = f"{problem.advice} No stack can be made until the parameter has such a value."
    return replace(problem, advice=advice, severity=Severity.WARNING)


def validate(
    source: Source, limits: Limits, *, with_values: bool = True, outside: Outside | None = None
) -> list[Problem]:
    """Returns the warnings, or raises `TemplateError`.

    Without `with_values`, it raises only if some error would show whatever the values were.
    """
    problems = review(Bundle(source, limits, outside))
    errors = {_place(it) for it in problems if it.is_error}
    if errors and not with_values:
        regardless = review(Bundle(source, limits, outside), with_values=False)
        errors &= set(map(_place, regardless))
    if errors:
        raise TemplateError(*problems)
    return [problem for problem in problems if not problem.is_error]
