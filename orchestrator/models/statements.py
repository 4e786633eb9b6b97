"""For the statements that every command runs. The ORM takes ten times as long to build one as
the database takes to run it, so these are built once, or without it.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.expressions import RawSQL

Row = TypeVar("Row")

_SENT_AS_THEY_ARE = (
    *(models.CharField, models.TextField, models.ForeignKey),
    *(models.IntegerField, models.BooleanField),
)


@dataclass(frozen=True)
class _Slot:
    place: int


class Prepared(Generic[Row]):
    """Decorates a function that builds a query, which is then compiled once.

    It gets placeholders for its positional arguments, so it may only compare columns with them.
    Its keyword arguments arrive as they are, and each combination of them is compiled apart.
    """

    def __init__(self, build: Callable[..., models.QuerySet[Any, Row]]) -> None:
        self._build = build
        self._compiled: dict[Hashable, Any] = {}

    def __call__(self, *values: object, **shape: Hashable) -> list[Row]:
        if (key := tuple(shape.items())) not in self._compiled:
            built = self._build(*(RawSQL("%s", [_Slot(n)]) for n in range(len(values))), **shape)
            compiler = built.query.get_compiler(DEFAULT_DB_ALIAS)
            self._compiled[key] = built, compiler, *compiler.as_sql()
        built, compiler, sql, blanks = self._compiled[key]
        rows, compiler = built.all(), copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # this thread's
        given = list(map(compiler.connection.ops.adapt_unknown_value, values))
        filled = [given[it.place] if isinstance(it, _Slot) else it for it in blanks]
        compiler.as_sql = lambda: (sql, filled)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    def first(self, *values: object, **shape: Hashable) -> Row | None:
        return next(iter(self(*values, **shape)), None)

    def one(self, *values: object, **shape: Hashable) -> Row:
        (row,) = self(*values, **shape)
        return row


def write_rows(
    model: type[models.Model],
    sources: Collection[Any],
    names: Sequence[str],
    **given: Iterable[Any],
) -> None:
    """A row for each source, from its attributes of these names and the next of each `given`.

    If "id" is among the names, a row that has that id is overwritten.
    """
    if not sources:
        return
    each = zip(map(attrgetter(*names), sources), *given.values(), strict=False)
    columns, slots = _columns(model, [*names, *given]), ["%s"] * (len(names) + len(given))
    sql = f'INSERT INTO "{model._meta.db_table}" ({", ".join(columns)}) VALUES ({", ".join(slots)})'
    if "id" in names:
        changes = (f"{it} = excluded.{it}" for it in columns if it != '"id"')
        sql += f" ON CONFLICT (id) DO UPDATE SET {', '.join(changes)}"
    _run(sql, model, [*names, *given], [[*own, *more] for own, *more in each])


def update_row(model: type[models.Model], values: Mapping[str, Any], **where: Any) -> None:
    changes = ", ".join(f"{it} = %s" for it in _columns(model, values))
    conditions = " AND ".join(f"{it} = %s" for it in _columns(model, where))
    sql = f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {conditions}'
    _run(sql, model, [*values, *where], [[*values.values(), *where.values()]])


def _columns(model: Any, names: Iterable[str]) -> list[str]:
    return [f'"{model._meta.get_field(name).column}"' for name in names]


def _run(sql: str, model: Any, names: Sequence[str], rows: list[list[Any]]) -> None:
    connection = connections[DEFAULT_DB_ALIAS]
    for place, field in enumerate(map(model._meta.get_field, names)):
        if not isinstance(field, _SENT_AS_THEY_ARE):
            for row in rows:
                if row[place] is not None:
                    row[place] = field.get_db_prep_save(row[place], connection)
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)
