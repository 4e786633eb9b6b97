"""Conditions, and yaql."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from ..confinement import run_confined
from ..document import Location
from ..expressions import Call, Function, Scope
from ..problems import Unacceptable
from ..values import UNKNOWN, is_known, lift
from .shapes import expect, list_of, map_with, plain


def choice(*, may_omit: bool) -> Function:
    form = "[condition, value if true, value if false]"
    fits = list_of(2 if may_omit else 3, 3)
    return Function(lambda it, scope, where: scope.holds(it), form, fits, chooses=True)


def _connective(*, settled_by: bool) -> Function:
    def apply(conditions: Iterable[Any], scope: Scope, where: Location) -> Any:
        outcome: Any = not settled_by
        for condition in conditions:
            if not is_known(holds := scope.holds(condition)):
                outcome = UNKNOWN
            elif bool(holds) is settled_by:
                return settled_by
        return outcome

    return Function(apply, "[condition, condition, ...]", list_of(2, math.inf))


def _negation(form: str, fits: Callable[[Any], bool], pick: Callable[[Any], Any]) -> Function:
    return Function(
        lambda it, scope, where: lift(lambda holds: not holds, scope.holds(pick(it))), form, fits
    )


EQUALS = Function(plain(lambda it, scope: it[0] == it[1]), "[value, value]", list_of(2))
AND = _connective(settled_by=False)
OR = _connective(settled_by=True)
NOT = _negation("condition", lambda it: it is not None, lambda it: it)
FN_NOT = _negation("[condition]", list_of(1), lambda it: it[0])


def _check_syntax(written: dict[str, Any], scope: Scope) -> None:
    try:
        if isinstance(written["expression"], str):
            run_confined("yaql_parse", written["expression"], limits=scope.limits)
    except Unacceptable as fault:
        fault.code = fault.code.replace("bad-value", "bad-call")
        raise


def _yaql(arguments: dict[str, Any], scope: Scope) -> Any:
    expression, data = expect(arguments.get("expression"), str), arguments.get("data", {})
    return run_confined("yaql_evaluate", expression, data, limits=scope.limits)


YAQL = Function(
    plain(_yaql),
    "{expression: text, data: value}",
    lambda it: (
        map_with("expression")(it)
        and isinstance(it["expression"], str | Call)
        and it.keys() <= {"expression", "data"}
    ),
    vet=_check_syntax,
)
