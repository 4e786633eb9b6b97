"""The settings that HEARTH_DATABASE_URL and HEARTH_REDIS_URL stand for."""

import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from orchestrator.ops.outages import first_line

from .environment import secret

CONNECT_SECONDS = 5
SANDBOX_SCHEMA = "sandbox"
SHORTEST_KEY = 50

# Both ends must notice that the other's machine is gone: it may hold a stack's row locked.
_CLIENT = {
    "application_name": "hearth",
    "connect_timeout": CONNECT_SECONDS,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "tcp_user_timeout": 20_000,
}
_SERVER = (
    "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=3 -c tcp_user_timeout=20000"
    " -c idle_in_transaction_session_timeout=2min"
)


def given_secret_key() -> str:
    return secret("HEARTH_SECRET_KEY", shortest=SHORTEST_KEY, hex_bytes=32)


def postgres_databases() -> dict[str, dict[str, Any]]:
    """Empty if there is no URL."""
    if not (url := os.environ.get("HEARTH_DATABASE_URL")):
        return {}
    _need("HEARTH_DATABASE_URL", "psycopg", "psycopg_pool")
    from psycopg import ProgrammingError, conninfo  # noqa: PLC0415

    try:
        given = conninfo.conninfo_to_dict(url)
    except ProgrammingError:
        given = {}
    # With a bare @ in the password, the rest of that would be printed as the host.
    if not (name := given.pop("dbname", None)) or "@" in str(given.get("host")):
        raise _malformed("HEARTH_DATABASE_URL", "postgresql://USER:PASSWORD@HOST:5432/DATABASE")
    password = given.pop("password", "")

    def database(connections: int, flags: str = "") -> dict[str, Any]:
        # The pool tries a lost server ever more rarely, unless it gives up and starts afresh.
        pool = {"min_size": 1, "max_size": connections, "timeout": 10, "reconnect_timeout": 2}
        options = f"{_SERVER} {given.get('options', '')} {flags}"
        return {
            "ENGINE": "dashboard.processes.cluster.postgres",
            "NAME": name,
            "PASSWORD": password,
            "OPTIONS": {**_CLIENT, **given, "options": options, "pool": pool},
        }

    # A schema of its own gives the sandbox its own table of applied migrations.
    return {"default": database(12), "sandbox": database(4, f"-c search_path={SANDBOX_SCHEMA}")}


def has_tables(database: dict[str, Any]) -> bool:
    """Asked before Django is set up, and so with a connection of its own."""
    import psycopg  # noqa: PLC0415

    options = {name: it for name, it in database["OPTIONS"].items() if name != "pool"}
    try:
        with psycopg.connect(
            dbname=database["NAME"], password=database["PASSWORD"] or None, **options
        ) as own:
            return own.execute("SELECT to_regclass('django_migrations')").fetchone() != (None,)
    except psycopg.Error as error:
        cause = first_line(error).rstrip(".")
        raise ImproperlyConfigured(
            f"Cannot use the database: {cause}. Check HEARTH_DATABASE_URL."
        ) from None


def redis_url() -> str:
    if url := os.environ.get("HEARTH_REDIS_URL", ""):
        _need("HEARTH_REDIS_URL", "redis", "channels_redis")
        try:
            parts = urlsplit(url)
            is_sound = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0
            int(parts.path.removeprefix("/") or 0)
        except ValueError:
            is_sound = False
        if not is_sound:
            raise _malformed("HEARTH_REDIS_URL", "redis://:PASSWORD@HOST:6379/0")
    return url


def redis_layer(url: str) -> dict[str, Any]:
    host = {"address": url, "socket_connect_timeout": CONNECT_SECONDS, "socket_keepalive": True}
    return {"BACKEND": "dashboard.processes.cluster.redis.Layer", "CONFIG": {"hosts": [host]}}


def redis_transport() -> dict[str, Any]:
    """A message that cannot be sent at once is dropped, since the sweep makes up for it."""
    timeouts = ("socket_connect_timeout", "socket_timeout")
    return {**dict.fromkeys(timeouts, CONNECT_SECONDS), "socket_keepalive": True, "max_retries": 0}


def _need(variable: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise ImproperlyConfigured(
            f"{variable} needs drivers that are not installed. In Hearth's checkout, run:"
            " pip install --constraint constraints.txt '.[cluster]'"
        )


def _malformed(variable: str, form: str) -> ImproperlyConfigured:
    """Never quotes the value, which may hold a password."""
    return ImproperlyConfigured(f"Write {variable} as {form}, with the password percent-encoded.")
