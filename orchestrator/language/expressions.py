"""Template data with function calls in it: compiled once, evaluated against a scope."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from .document import Location
from .limits import Limits
from .problems import TemplateError, Unacceptable
from .sizes import Budget, measure
from .values import UNKNOWN, is_flat, is_known, is_unknown, is_withheld, leaves, withheld

_OMITTED = object()
"""What a two-argument `if` gives when its condition is false."""


class Scope(Protocol):
    """What functions can see. A name that does not exist raises `Unacceptable`."""

    @property
    def limits(self) -> Limits: ...
    @property
    def budget(self) -> Budget: ...
    def parameter(self, name: str) -> Any: ...
    def holds(self, condition: Any) -> Any: ...
    def has_resource(self, name: str) -> bool: ...
    def reference(self, resource: str) -> Any: ...
    def attribute(self, resource: str, name: str, path: Sequence[Any], where: Location) -> Any: ...
    def attributes(self, resource: str) -> Any: ...
    def facade(self, key: str) -> Any: ...
    def mappings(self) -> Any: ...
    def file(self, name: str, where: Location) -> Any: ...
    def zones(self) -> Any: ...

    def fault(self, error: TemplateError) -> None:
        """Raise the error, or record it and return, in which case the failed call is unknown."""

    def check_inactive(self, expression: Any) -> None:
        """Optionally check an expression that is not evaluated, such as a branch not taken."""


class BadArguments(Exception):
    """A function's evaluated arguments have the wrong shape."""


@dataclass(frozen=True)
class Function:
    apply: Callable[[Any, Scope, Location], Any]
    """The implementation, which takes the evaluated arguments."""
    form: str
    """The syntax of its arguments, for error messages."""
    fits: Callable[[Any], bool] = lambda arguments: True
    """Checks the shape of the unevaluated arguments.

    Heat's validation refuses a template that fails this, but not one whose arguments turn out wrong
    later.
    """
    resource: Callable[[Any, Scope], Any] | None = None
    """Picks from the arguments the name of the resource that a call depends on."""
    vet: Callable[[Any, Scope], None] = lambda arguments, scope: None
    """A check like `fits` that raises an error with its own message."""
    builds: bool = True
    """False if it only returns an existing value, which does not count against the size limits."""
    chooses: bool = False
    """For `if`: its first argument is a condition, and only one of the others is evaluated."""


@dataclass(frozen=True, slots=True)
class Call:
    function: Function
    arguments: Any
    where: Location

    def bad_arguments(self, code: str) -> Unacceptable:
        name = self.where.keys[-1]
        what = f"The arguments of {name} have the wrong shape."
        return Unacceptable(what, f"Write {name}: {self.function.form}.", code=code)


@dataclass(frozen=True)
class Vocabulary:
    functions: Mapping[str, Function]
    in_conditions: "Vocabulary | None" = None
    on_plain_map: Callable[[dict[str, Any], Location], None] = lambda items, where: None
    """Called for each map that is not a function call, to warn if it looks like one."""

    def compile(self, data: Any, where: Location) -> Any:
        if isinstance(data, list) and is_flat(data):
            return list(data)
        if isinstance(data, list):
            return [self._compile_item(item, where, n) for n, item in enumerate(data)]
        if not isinstance(data, dict):
            return data
        if len(data) == 1:
            ((name, arguments),) = data.items()
            if name in self.functions:
                return self._call(self.functions[name], arguments, where / name)
        items = {key: self._compile_item(item, where, key) for key, item in data.items()}
        self.on_plain_map(items, where)
        return items

    def _compile_item(self, item: Any, where: Location, key: str | int) -> Any:
        return self.compile(item, where / key) if isinstance(item, dict | list) else item

    def _call(self, function: Function, arguments: Any, where: Location) -> Call:
        if not (function.chooses and self.in_conditions and isinstance(arguments, list)):
            return Call(function, self.compile(arguments, where), where)
        compiled = [
            (self if index else self.in_conditions).compile(item, where / index)
            for index, item in enumerate(arguments)
        ]
        return Call(function, compiled, where)


def evaluate(expression: Any, scope: Scope) -> Any:
    return None if (value := _evaluate(expression, scope)) is _OMITTED else value


def _evaluate(expression: Any, scope: Scope) -> Any:
    if isinstance(expression, list) and is_flat(expression):
        return list(expression)
    if isinstance(expression, list):
        return [value for it in expression if (value := _evaluate(it, scope)) is not _OMITTED]
    if isinstance(expression, dict):
        values = ((key, _evaluate(item, scope)) for key, item in expression.items())
        return {key: value for key, value in values if value is not _OMITTED}
    if not isinstance(expression, Call):
        return expression
    try:
        with expression.where.blamed():
            if not expression.function.fits(expression.arguments):
                scope.check_inactive(expression.arguments)
                raise expression.bad_arguments("bad-call")
            expression.function.vet(expression.arguments, scope)
        if expression.function.chooses:
            return _choose(expression, scope)
        return _apply(expression, scope, evaluate(expression.arguments, scope))
    except TemplateError as error:
        scope.fault(error)
        return UNKNOWN


def _apply(call: Call, scope: Scope, arguments: Any) -> Any:
    function = call.function
    with call.where.blamed(secrets=arguments):
        try:
            if function.builds:
                measure(arguments, scope.limits)
            result = function.apply(arguments, scope, call.where)
        except BadArguments:
            raise call.bad_arguments("bad-value") from None
        if function.builds:
            scope.budget.spend(*measure(result, scope.limits))
            if is_unknown(result) and is_withheld(arguments):
                return withheld(call.where.keys[-1], arguments)
        return result


def _taken(call: Call, scope: Scope) -> int | None:
    """The argument index of the branch that an `if` takes, or None if the condition is unknown."""
    holds = _apply(call, scope, evaluate(call.arguments[0], scope))
    return (1 if holds else 2) if is_known(holds) else None


def _choose(call: Call, scope: Scope) -> Any:
    taken = _taken(call, scope)
    for index, branch in enumerate(call.arguments[1:], 1):
        if index != taken:
            scope.check_inactive(branch)
    if taken is None:
        return UNKNOWN
    return _evaluate(call.arguments[taken], scope) if taken < len(call.arguments) else _OMITTED


def calls_in(expression: Any) -> Iterator[Call]:
    """Every call, also in the branches that may not be taken."""
    for leaf in leaves(expression):
        if isinstance(leaf, Call):
            yield leaf
            yield from calls_in(leaf.arguments)


def resources_named(expression: Any, scope: Scope) -> Iterator[tuple[Any, Location]]:
    """The resources that an expression reads, each as an expression for its name."""
    for call in leaves(expression):
        if not (isinstance(call, Call) and call.function.fits(call.arguments)):
            continue
        arguments = call.arguments
        if call.function.chooses:
            taken = _taken(call, scope)
            arguments = arguments[taken : taken + 1] if taken else []
        yield from resources_named(arguments, scope)
        if call.function.resource:
            yield call.function.resource(arguments, scope), call.where
