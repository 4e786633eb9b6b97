"""Limits the total work of a plan, since many steps that are each within their limit add up.

The allowance is a context variable, because it is spent far below the planner.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from .limits import Limits
from .problems import TooBig

TIMES_ONE_STEP = 5


@dataclass
class _Allowance:
    values: float
    seconds: float


_allowance: ContextVar[_Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def bounded_effort(limits: Limits) -> Iterator[None]:
    most = (TIMES_ONE_STEP * it for it in (limits.computed_values, limits.expression_seconds))
    token = _allowance.set(_Allowance(*most))
    try:
        yield
    finally:
        _allowance.reset(token)


def spend_effort(values: int = 0, seconds: float = 0) -> None:
    if (left := _allowance.get()) is None:
        return
    left.values, left.seconds = left.values - values, left.seconds - seconds
    if left.values < 0:
        raise TooBig("In all, this stack's templates handle too many values.", "computed_values")
    if left.seconds < 0:
        raise TooBig("In all, this stack's expressions run for too long.", "expression_seconds")
