"""A connection for the web process, where a person or a client is waiting for the answer."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from .client import Connection
from .errors import TemporaryError
from .time_limits import TimeLimitExceeded, call_with_limit

T = TypeVar("T")

SECONDS = 5


class InteractiveConnection:
    """Limits each call to `SECONDS`.

    While a call still hangs, later ones fail at once for a while.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._connection, name)
        return partial(self._ask, found) if callable(found) else found

    def _ask(self, method: Callable[..., T], *arguments: Any, **options: Any) -> T:
        work = partial(method, *arguments, **options)
        try:
            return call_with_limit(work, key=id(self._connection), seconds=SECONDS, in_all=SECONDS)
        except TimeLimitExceeded:
            raise TemporaryError(f"The cloud did not answer within {SECONDS} s.") from None


Connect = Callable[[str, Mapping[str, Any] | None], Connection]


def with_short_timeouts(connect: Connect) -> Connect:
    """Add the time limit to connections, except the in-process sandbox's (it has no entry)."""
    return lambda project_id, entry: (
        InteractiveConnection(connect(project_id, entry)) if entry else connect(project_id, entry)
    )
