"""The ways in which a field of an object can carry Hearth's token."""

from dataclasses import dataclass
from typing import Any, Literal

from orchestrator.cloud.client import Json

from ..base import Target


@dataclass(frozen=True)
class InText:
    """The token is appended to a text field, such as a description."""

    field: str
    longest: int = 255
    filter: Literal["exact", "wildcard", "none"] = "none"
    """How the service can filter a listing by this field."""

    def stamp(self, value: Any, target: Target) -> str:
        return target.stamped(str(value or ""), self.longest)

    def unstamp(self, value: Any) -> Any:
        return value and Target.unstamped(value)

    def has_token(self, value: Any, target: Target) -> bool:
        return bool((value or "").endswith(target.token))

    def query(self, stamped: Any, target: Target) -> Json:
        if self.filter == "none":
            return {}
        return {self.field: stamped if self.filter == "exact" else f"*{target.token}"}


@dataclass(frozen=True)
class InTags:
    """The token is one of the object's tags."""

    field: str = "tags"
    filter: str = "tags"
    """The query parameter that filters a listing by a tag."""
    with_stack_token: bool = False

    def stamp(self, value: Any, target: Target) -> list[str]:
        tokens = [target.token, target.stack_token] if self.with_stack_token else [target.token]
        return [*dict.fromkeys(filter(None, value or ())), *tokens]

    def unstamp(self, value: Any) -> Any:
        return value and [it for it in value if not Target.is_token(it)]

    def has_token(self, value: Any, target: Target) -> bool:
        return target.token in (value or ())

    def query(self, stamped: Any, target: Target) -> Json:
        return {self.filter: target.token}


@dataclass(frozen=True)
class InMap:
    """The token is under one key of a map, such as the object's labels."""

    field: str
    key: str = "hearth_token"
    filter: str = "none"

    def stamp(self, value: Any, target: Target) -> Json:
        return {**(value or {}), self.key: target.token}

    def unstamp(self, value: Any) -> Any:
        return value and {key: it for key, it in value.items() if key != self.key}

    def has_token(self, value: Any, target: Target) -> bool:
        return bool((value or {}).get(self.key) == target.token)

    def query(self, stamped: Any, target: Target) -> Json:
        return {}


@dataclass(frozen=True)
class NoMarker:
    """No field can carry the token, so the object is found by its type's `unique` properties."""

    field: str = ""
    filter: str = "none"

    def stamp(self, value: Any, target: Target) -> Any:
        return value

    def unstamp(self, value: Any) -> Any:
        return value

    def has_token(self, value: Any, target: Target) -> bool:
        return False

    def query(self, stamped: Any, target: Target) -> Json:
        return {}


Marker = InText | InTags | InMap | NoMarker
