"""The little that the sandbox's services need of a web framework."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar

from .models import Tenant

Json = dict[str, Any]


@dataclass(frozen=True)
class Request:
    tenant: Tenant
    now: datetime
    query: Mapping[str, list[str]]
    body: Any


class Refusal(Exception):
    def __init__(self, status: int, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.kind = status, message, kind


Handler = TypeVar("Handler", bound=Callable[..., Json | None])


@dataclass
class Service:
    prefix: str
    version: Json
    error_body: Callable[[Refusal], Json]
    _routes: list[tuple[str, re.Pattern[str], int, Callable[..., Json | None]]] = field(
        default_factory=list
    )

    def route(self, method: str, path: str, status: int = 200) -> Callable[[Handler], Handler]:
        """Each `{}` in the path becomes an argument. The first route that matches wins."""
        pattern = re.compile("([^/]+)".join(map(re.escape, (self.prefix + path).split("{}"))))

        def register(handler: Handler) -> Handler:
            self._routes.append((method, pattern, status, handler))
            return handler

        return register

    def discovery(self, url: str) -> Json:
        link = {"rel": "self", "href": f"{url}{self.prefix}/"}
        return {"versions": [{**self.version, "status": "CURRENT", "links": [link]}]}

    def answer(self, method: str, path: str, request: Request) -> tuple[int, Json | None]:
        for verb, pattern, status, handler in self._routes:
            if verb == method and (match := pattern.fullmatch(path.rstrip("/"))):
                return status, handler(request, *match.groups())
        raise Refusal(404, "The resource could not be found.", "HTTPNotFound")


def matching(items: list[Json], query: Mapping[str, list[str]]) -> list[Json]:
    """Filter a listing on its own fields. Like a real service, ignore the other filters."""
    return [
        item
        for item in items
        if all(
            str(item[name]).lower() in map(str.lower, values)
            for name, values in query.items()
            if name in item
        )
    ]
