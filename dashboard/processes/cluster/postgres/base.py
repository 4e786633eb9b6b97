import json
import re
from typing import Any

import psycopg
from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import ConnectionPool

from orchestrator.ops.consistent_reads import end_snapshot

_ESCAPE = re.compile(r"\\u0000|\\.")
_NUL_REPLACEMENT = "\N{REPLACEMENT CHARACTER}"


class _TextDumper(StrDumperUnknown):
    """Replaces NUL, which PostgreSQL cannot store but a URL or a cloud's answer may contain."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", _NUL_REPLACEMENT))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: Any) -> Any:
        def replace_nul(escape: re.Match[str]) -> str:
            return _NUL_REPLACEMENT if escape[0] == r"\u0000" else escape[0]

        return Jsonb(value, dumps=lambda it: _ESCAPE.sub(replace_nul, json.dumps(it, cls=encoder)))


class DatabaseWrapper(base.DatabaseWrapper):
    pool: ConnectionPool | None
    ops_class = DatabaseOperations
    # No length limits, as in SQLite: one overlong value would fail a stack's commit on every retry.
    data_types = {**base.DatabaseWrapper.data_types, "CharField": "varchar"}

    def set_autocommit(self, *arguments: Any, **options: Any) -> None:
        end_snapshot(self)  # Django begins a transaction here, without running a statement
        super().set_autocommit(*arguments, **options)

    def close(self) -> None:
        end_snapshot(self)
        super().close()

    def get_connection_params(self) -> dict[str, Any]:
        parameters = super().get_connection_params()
        parameters["context"].register_dumper(str, _TextDumper)
        return parameters

    def get_new_connection(self, conn_params: Any) -> Any:
        """Replaces all pooled connections when one is broken, as all are after a server restart.

        The pool's own health check would find only one of them every few seconds.
        """
        connection = super().get_new_connection(conn_params)
        if self.pool:
            try:
                self.pool.check_connection(connection)
            except psycopg.OperationalError:
                self.pool.putconn(connection)
                self.pool.drain()
                return super().get_new_connection(conn_params)
        return connection
