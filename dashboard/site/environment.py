"""The HEARTH_* environment variables, with their types and defaults. See docs/running.md.

HEARTH_MAX_* and HEARTH_FETCH_HOSTS are read in `orchestrator.language.limits` and
`orchestrator.fetching` instead: `hearth validate` needs them, and must not wait for pydantic.
"""

import json
from datetime import timedelta
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from dashboard.oidc.provider import Provider

MAX_KEEP_DAYS = 36_500
MAX_LIMIT = 1_000_000
MAX_SCAN_SECONDS = 7 * 86_400
MAX_CALL_SECONDS = MAX_SCALE_SECONDS = 3600
URL_ADVICE = "Write {{}} as {}, with the password percent-encoded."

_EMPTY_MEANS_NONE = ("HEARTH_HIDDEN_TAGS", "HEARTH_DELEGATED_ROLES")


def _secret(*, min_length: int, hex_bytes: int) -> Any:
    advice = f"needs {min_length} characters or more. Make one with: openssl rand -hex {hex_bytes}"
    return Field(default="", min_length=min_length, repr=False, description=f"{{}} {advice}")


Words = Annotated[list[str], NoDecode, BeforeValidator(lambda it: it.replace(",", " ").split())]
GroupRoles = Annotated[
    dict[str, dict[str, Literal["reader", "member", "owner"]]],
    NoDecode,
    BeforeValidator(json.loads),
]
Days = Annotated[
    Annotated[int, Field(ge=1, le=MAX_KEEP_DAYS)] | Literal["forever"],
    Field(description=f"Set {{}} to a whole number from 1 to {MAX_KEEP_DAYS}, or to 'forever'."),
]
ProjectLimit = Annotated[
    int, Field(ge=1, le=MAX_LIMIT, description=f"Set {{}} to a whole number from 1 to {MAX_LIMIT}.")
]


class Environment(BaseSettings):
    """Each field is one variable: `log_level` is HEARTH_LOG_LEVEL.

    A field's description is the error for a bad value, with {} for the variable's name.
    """

    model_config = SettingsConfigDict(
        alias_generator=lambda name: f"HEARTH_{name.upper()}",
        case_sensitive=True,
        validate_default=False,
        frozen=True,
    )

    data_dir: str = ""
    admin_password: str = Field(default="", repr=False)
    secret_key: str = _secret(min_length=50, hex_bytes=32)
    new_secret_key: str = _secret(min_length=50, hex_bytes=32)
    database_url: str = Field(default="", repr=False)  # libpq parses it, in cluster.py
    redis_url: str = Field(
        default="", repr=False, description=URL_ADVICE.format("redis://:PASSWORD@HOST:6379/0")
    )

    public_url: str = Field(default="", description="Write {} as https://HOST or http://HOST:PORT.")
    allowed_hosts: Words = []
    proxies: int | None = Field(
        default=None, ge=0, description="Set {} to the number of proxies in front of Hearth."
    )

    oidc_issuer: str = Field(
        default="", description="Write {} as https://HOST/PATH. Only loopback may use http."
    )
    oidc_client_id: str = ""
    oidc_client_secret: str = Field(default="", repr=False)
    oidc_name: str = "single sign-on"
    oidc_scopes: Words = ["openid", "profile", "email", "groups"]
    oidc_groups_claim: str = "groups"
    oidc_groups: GroupRoles = Field(
        default={},
        description='Write {} as JSON: {{"GROUP": {{"PROJECT": "ROLE"}}}}.'
        " A role is reader, member or owner.",
    )

    project_stacks: ProjectLimit = 20_000
    project_commands_per_second: ProjectLimit = 100

    hidden_tags: Words = ["hidden"]
    delegated_roles: Words = [
        *("member", "_member_", "heat_stack_owner", "load-balancer_member", "creator")
    ]
    call_timeout: float = Field(
        default=20.0,
        gt=0,
        le=MAX_CALL_SECONDS,
        description=f"Set {{}} to a number above 0, up to {MAX_CALL_SECONDS}.",
    )
    scale_seconds: float = Field(
        default=15,
        ge=1,
        le=MAX_SCALE_SECONDS,
        description=f"Set {{}} to a number from 1 to {MAX_SCALE_SECONDS}.",
    )
    cloud_reads_per_second: float = Field(
        default=50, ge=1, le=100_000, description="Set {} to a number from 1 to 100,000."
    )
    look_seconds: int = Field(
        default=60,
        ge=0,
        le=MAX_SCAN_SECONDS,
        description=f"Set {{}} to a whole number up to {MAX_SCAN_SECONDS},"
        " or to 0 to scan for drift only on demand.",
    )

    log_level: Annotated[
        Literal["DEBUG", "INFO", "WARNING", "ERROR"], BeforeValidator(lambda it: it.upper())
    ] = Field(default="INFO", description="Set {} to one of DEBUG, INFO, WARNING, ERROR.")
    metrics_token: str = _secret(min_length=16, hex_bytes=16)
    keep_events_days: Days = 90
    keep_commands_days: Days = 365
    keep_deleted_days: Days = 90
    keep_revisions_days: Days = 365
    keep_drafts_days: Days = 7

    @property
    def retention(self) -> dict[str, timedelta]:
        """How long each kind of row is kept. A kind that is kept for ever has no entry."""
        days = {
            "events": self.keep_events_days,
            "commands": self.keep_commands_days,
            "deleted": self.keep_deleted_days,
            "revisions": self.keep_revisions_days,
            "drafts": self.keep_drafts_days,
        }
        return {kind: timedelta(days=it) for kind, it in days.items() if it != "forever"}

    @property
    def oidc(self) -> Provider | None:
        """The OpenID Connect provider, if one is configured."""
        needed = {
            "HEARTH_OIDC_ISSUER": self.oidc_issuer,
            "HEARTH_OIDC_CLIENT_ID": self.oidc_client_id,
            "HEARTH_OIDC_GROUPS": self.oidc_groups,
        }
        if not any(needed.values()):
            return None
        if missing := [name for name, value in needed.items() if not value]:
            raise ImproperlyConfigured(f"OpenID Connect also needs {' and '.join(missing)}.")
        return Provider(
            name=self.oidc_name,
            issuer=self.oidc_issuer,
            client_id=self.oidc_client_id,
            client_secret=self.oidc_client_secret,
            scopes=list(dict.fromkeys(["openid", *self.oidc_scopes])),
            groups_claim=self.oidc_groups_claim,
            roles=self.oidc_groups,
        )

    @model_validator(mode="before")
    @classmethod
    def _drop_empty_values(cls, given: dict[str, str]) -> dict[str, str]:
        """An empty variable counts as unset. Keys and tokens lose the white space around them."""
        trimmed = {
            name: text.strip() if name.endswith(("_KEY", "_TOKEN", "_SECRET")) else text
            for name, text in given.items()
        }
        return {name: text for name, text in trimmed.items() if text or name in _EMPTY_MEANS_NONE}

    @field_validator("public_url")
    @classmethod
    def _check_public_url(cls, url: str) -> str:
        """A mistyped https address would silently turn off the settings in security.py."""
        _check_url(url, "http", "https")
        return url.rstrip("/")

    @field_validator("oidc_issuer")
    @classmethod
    def _check_issuer(cls, url: str) -> str:
        """Over plain HTTP, anyone on the path could replace the provider's keys."""
        is_loopback = urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
        _check_url(url, "https", *["http"] * is_loopback)
        return url

    @field_validator("redis_url")
    @classmethod
    def _check_redis_url(cls, url: str) -> str:
        _check_url(url, "redis", "rediss")
        int(urlsplit(url).path.removeprefix("/") or 0)  # the path must be a database's number
        return url


def read_environment() -> Environment:
    """Reports a bad value in one line. Pydantic's own message would quote it, secret or not."""
    try:
        return Environment()
    except ValidationError as error:
        variable = error.errors()[0]["loc"][0]
    advice = {it.alias: it.description for it in Environment.model_fields.values()}
    raise ImproperlyConfigured((advice[str(variable)] or "Check {}.").format(variable))


def host_in_url(host: str) -> str:
    """Puts an IPv6 address in brackets, as a URL and the Host header write it."""
    return f"[{host}]" if ":" in host else host


def _check_url(url: str, *schemes: str) -> None:
    parts = urlsplit(url)
    if parts.scheme not in schemes or not parts.hostname or parts.port == 0:
        raise ValueError
