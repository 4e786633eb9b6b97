"""Bounds on what one stack may ask of the server."""

import os
from dataclasses import dataclass, fields
from typing import Self

MIB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 4 * MIB
    request_bytes: int = 16 * MIB
    yaml_depth: int = 100
    yaml_nodes: int = 1_000_000
    nesting: int = 10
    resources: int = 50_000
    computed_values: int = 500_000
    expression_seconds: int = 1

    @classmethod
    def from_environment(cls) -> Self:
        """Read each limit from its variable, such as HEARTH_MAX_NESTING."""
        given = {limit.name: os.environ.get(variable(limit.name)) for limit in fields(cls)}
        for name, text in given.items():
            if text and not text.strip().replace("_", "").isdecimal():
                raise ValueError(f"Set {variable(name)} to a whole number.")
        return cls(**{name: int(text) for name, text in given.items() if text})


def variable(limit: str) -> str:
    return f"HEARTH_MAX_{limit.upper()}"


def how_to_raise(limit: str) -> str:
    return f"An operator can raise the limit with {variable(limit)}."
