from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Provider:
    """The HEARTH_OIDC_* settings."""

    name: str
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    scopes: list[str]
    groups_claim: str
    roles: Mapping[str, Mapping[str, str]]
    """For each group, the role that it gives in each project."""


@dataclass(frozen=True)
class Claims:
    """What the provider has confirmed about someone who signed in."""

    subject: str
    name: str
    groups: list[str]


class SignInFailed(Exception):
    """Its message is for the person who tried to sign in."""
