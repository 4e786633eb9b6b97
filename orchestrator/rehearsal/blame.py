"""Tells a fault of the template from something that only the rehearsal lacks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from orchestrator.language.problems import Problem

from .guests import SAMPLE

SANDBOX_LACKS = "sandbox-lacks"
_MAY_COME_FROM_A_VALUE = ("failed", "bad-value", "bad-format")


def blame_sandbox(problem: Problem, lacks: Sequence[str]) -> Problem:
    """`lacks` is what the sandbox was asked for, and could neither simulate nor make up."""
    if problem.is_error and problem.code in ("failed", "not-in-cloud"):
        if lacks:
            return _excused(problem, f"The sandbox lacks {lacks[0]}, which your cloud may have.")
        if f"'{SAMPLE}'" in problem.what:
            return _excused(problem, f"No guest runs here, so each one reports '{SAMPLE}'.")
    return problem


def blame_values(problem: Problem, assumed: Mapping[str, Any]) -> Problem:
    """`assumed` holds the values that were made up for parameters."""
    named = (it for it in assumed if f"'{it}'" in problem.what or _quotes(problem, assumed[it]))
    if problem.is_error and (name := next(named, None)):
        return _excused(problem, f"The value of '{name}' was made up. Give it one.")
    if assumed and problem.is_error and problem.code in _MAY_COME_FROM_A_VALUE:
        doubt = "A value that was made up may be the cause. Give the real ones to be sure."
        return replace(problem, advice=f"{problem.advice} {doubt}".strip())
    return problem


def only_the_sandbox_failed(problems: Iterable[Problem]) -> bool:
    return {it.code for it in problems if it.is_error} == {SANDBOX_LACKS}


def _quotes(problem: Problem, value: Any) -> bool:
    return isinstance(value, str) and len(value) > 1 and value in problem.what


def _excused(problem: Problem, because: str) -> Problem:
    return replace(problem, code=SANDBOX_LACKS, advice=f"The template may be right. {because}")
