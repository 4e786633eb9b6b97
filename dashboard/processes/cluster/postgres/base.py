import json
import re
from typing import Any

import psycopg
from django.db.backends.postgresql import base, operations
from psycopg.types.json import Jsonb
from psycopg.types.string import StrDumperUnknown
from psycopg_pool import ConnectionPool

from orchestrator.models.consistent_reads import end_snapshot

_ESCAPE = re.compile(r"\\u0000|\\.")
_IN_PLACE_OF_NUL = "\N{REPLACEMENT CHARACTER}"


class _Text(StrDumperUnknown):
    """PostgreSQL has no NUL, but an address, a description or a cloud's answer may."""

    def dump(self, obj: str) -> Any:
        return super().dump(obj.replace("\0", _IN_PLACE_OF_NUL))


class DatabaseOperations(operations.DatabaseOperations):
    def adapt_json_value(self, value: Any, encoder: Any) -> Any:
        def mend(escape: re.Match[str]) -> str:
            return _IN_PLACE_OF_NUL if escape[0] == r"\u0000" else escape[0]

        return Jsonb(value, dumps=lambda it: _ESCAPE.sub(mend, json.dumps(it, cls=encoder)))


class DatabaseWrapper(base.DatabaseWrapper):
    pool: ConnectionPool | None
    ops_class = DatabaseOperations
    # Lengths are checked where input arrives. One that slipped by must not wedge a commit.
    data_types = {**base.DatabaseWrapper.data_types, "CharField": "varchar"}

    def set_autocommit(self, *arguments: Any, **options: Any) -> None:
        end_snapshot(self)  # a transaction begins so, and with no statement
        super().set_autocommit(*arguments, **options)

    def close(self) -> None:
        end_snapshot(self)
        super().close()

    def get_connection_params(self) -> dict[str, Any]:
        parameters = super().get_connection_params()
        parameters["context"].register_dumper(str, _Text)
        return parameters

    def get_new_connection(self, conn_params: Any) -> Any:
        """After a restart all are broken. The pool's own check would find one every few seconds."""
        connection = super().get_new_connection(conn_params)
        if self.pool:
            try:
                self.pool.check_connection(connection)
            except psycopg.OperationalError:
                self.pool.putconn(connection)
                self.pool.drain()
                return super().get_new_connection(conn_params)
        return connection
