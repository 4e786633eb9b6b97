"""A connection that has several credentials to try."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from .client import Connection
from .entries import Entry
from .errors import CredentialsRefused

T = TypeVar("T")

NO_CREDENTIALS = "Hearth has no credentials with which to act in this project."


class FirstAccepted:
    """Tries each entry's credentials until one is accepted.

    A request with refused credentials had no effect, so it is safe to resend.
    """

    def __init__(self, connect: Callable[[Entry | None], Connection]) -> None:
        self._connect = connect
        self.entries: Sequence[Entry | None] = ()
        self.refused: list[Entry | None] = []
        """Entries whose credentials were refused before. They are tried last."""

    def request(self, service: str, method: str, path: str, **options: Any) -> Any:
        return self._attempt(lambda it: it.request(service, method, path, **options))

    def find(self, service: str, kind: str, name_or_id: str) -> Mapping[str, Any]:
        return self._attempt(lambda it: it.find(service, kind, name_or_id))

    def discover(self, service: str) -> None:
        self._attempt(lambda it: it.discover(service))

    def regions(self, wanted: str) -> set[str]:
        return self._attempt(lambda it: it.regions(wanted))

    def _attempt(self, call: Callable[[Connection], T]) -> T:
        refusal = CredentialsRefused(NO_CREDENTIALS)
        for entry in sorted(self.entries, key=lambda it: it in self.refused):
            try:
                return call(self._connect(entry))
            except CredentialsRefused as error:
                refusal = error
                if entry not in self.refused:
                    self.refused.append(entry)
        raise refusal
