"""Fast reads and writes, for the statements that every command runs.

The ORM takes ten times as long to build a statement as the database takes to run it. So reads are
compiled once, and writes are plain SQL.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.expressions import RawSQL

from .compiled_query import CompiledQuery

Row = TypeVar("Row")

_SENT_AS_THEY_ARE = (
    *(models.CharField, models.TextField, models.ForeignKey),
    *(models.IntegerField, models.BooleanField),
)


@dataclass(frozen=True)
class _Slot:
    place: int


class Prepared(Generic[Row]):
    """Decorates a function that builds a query, so that the query is compiled only once.

    The function gets placeholders for its positional arguments, so it may only compare columns with
    them. It gets keyword arguments unchanged, and each combination of them is compiled separately.
    """

    def __init__(self, build: Callable[..., models.QuerySet[Any, Row]]) -> None:
        self._build = build
        self._compiled: dict[Hashable, CompiledQuery] = {}

    def __call__(self, *values: object, **shape: Hashable) -> list[Row]:
        if (key := tuple(shape.items())) not in self._compiled:
            built = self._build(*(RawSQL("%s", [_Slot(n)]) for n in range(len(values))), **shape)
            self._compiled[key] = CompiledQuery(built)
        query = self._compiled[key]
        given = list(map(connections[DEFAULT_DB_ALIAS].ops.adapt_unknown_value, values))
        return query.run(
            [given[it.place] if isinstance(it, _Slot) else it for it in query.parameters]
        )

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
    """Insert one row per source, with the attributes `names` and the next item of each `given`.

    If "id" is among the names, an existing row with that id is overwritten.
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


def update_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]], unless_set: str
) -> None:
    """Update each row whose column `unless_set` is null. `rows` have values, then a key."""
    key = model._meta.pk.name
    changes = ", ".join(f"{it} = %s" for it in _columns(model, names))
    condition = "{} = %s AND {} IS NULL".format(*_columns(model, [key, unless_set]))
    sql = f'UPDATE "{model._meta.db_table}" SET {changes} WHERE {condition}'
    if values := list(map(list, rows)):
        _run(sql, model, [*names, key], values)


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
