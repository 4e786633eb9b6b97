"""Builds the database, broker and channel layer settings for PostgreSQL and Redis."""

from importlib.util import find_spec
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from orchestrator.ops.outages import first_line

from .environment import URL_ADVICE

CONNECT_SECONDS = 5
SANDBOX_SCHEMA = "sandbox"

# Client and server must each notice when the other's machine dies, or a stack's row stays locked.
_CLIENT_OPTIONS = {
    "application_name": "hearth",
    "connect_timeout": CONNECT_SECONDS,
    "keepalives_idle": 10,
    "keepalives_interval": 3,
    "tcp_user_timeout": 20_000,
}
_SERVER_OPTIONS = (
    "-c tcp_keepalives_idle=10 -c tcp_keepalives_interval=3 -c tcp_user_timeout=20000"
    " -c idle_in_transaction_session_timeout=2min"
)


def postgres_databases(url: str) -> dict[str, dict[str, Any]]:
    """Django's DATABASES setting for HEARTH_DATABASE_URL, or {} if that is not set."""
    if not url:
        return {}
    _require_drivers("HEARTH_DATABASE_URL", "psycopg", "psycopg_pool")
    from psycopg import ProgrammingError, conninfo  # noqa: PLC0415

    try:
        given = conninfo.conninfo_to_dict(url)
    except ProgrammingError:
        given = {}
    # After an unescaped @, libpq takes the rest of the password for the host, which errors quote.
    if not (name := given.pop("dbname", None)) or "@" in str(given.get("host")):
        advice = URL_ADVICE.format("postgresql://USER:PASSWORD@HOST:5432/DATABASE")
        raise ImproperlyConfigured(advice.format("HEARTH_DATABASE_URL"))
    password = given.pop("password", "")

    def database(connections: int, flags: str = "") -> dict[str, Any]:
        # The pool backs off ever longer from a lost server. A short reconnect_timeout resets that.
        pool = {"min_size": 1, "max_size": connections, "timeout": 10, "reconnect_timeout": 2}
        options = f"{_SERVER_OPTIONS} {given.get('options', '')} {flags}"
        return {
            "ENGINE": "dashboard.processes.cluster.postgres",
            "NAME": name,
            "PASSWORD": password,
            "OPTIONS": {**_CLIENT_OPTIONS, **given, "options": options, "pool": pool},
        }

    # The sandbox has its own schema, so that it has its own table of applied migrations.
    return {"default": database(12), "sandbox": database(4, f"-c search_path={SANDBOX_SCHEMA}")}


def has_tables(database: dict[str, Any]) -> bool:
    """Whether the database was ever migrated. Connects directly, as Django is not set up yet."""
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


def redis_layer(url: str) -> dict[str, Any]:
    _require_drivers("HEARTH_REDIS_URL", "redis", "channels_redis")
    host = {"address": url, "socket_connect_timeout": CONNECT_SECONDS, "socket_keepalive": True}
    return {"BACKEND": "dashboard.processes.cluster.redis.Layer", "CONFIG": {"hosts": [host]}}


def redis_transport() -> dict[str, Any]:
    """The broker's options. A failed send is not retried: workers also poll for due stacks."""
    timeouts = ("socket_connect_timeout", "socket_timeout")
    return {**dict.fromkeys(timeouts, CONNECT_SECONDS), "socket_keepalive": True, "max_retries": 0}


def redis_tls(url: str) -> dict[str, Any] | None:
    """The broker's TLS options, unless the URL has its own. Celery would accept any certificate."""
    return {"ssl_cert_reqs": "required"} if url.startswith("rediss:") else None


def _require_drivers(variable: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise ImproperlyConfigured(
            f"{variable} needs drivers that are not installed. In Hearth's checkout, run:"
            " pip install --constraint constraints.txt '.[cluster]'"
        )
