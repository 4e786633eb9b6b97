"""Compiles a queryset once, to run it many times with other parameters.

Django has no documented way to do that, so this module reads two undocumented things: the
compiler's SQL and select list, and the kind of row that the queryset yields. It changes nothing in
Django. tests/models/test_compiled_query.py compares its results with the ORM's.
"""

from collections import namedtuple
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any

from django.db import connections
from django.db.models import QuerySet, query


class CompiledQuery:
    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        self._alias = queryset.db
        compiler: Any = queryset.query.get_compiler(self._alias)
        self._sql, self.parameters = compiler.as_sql()
        self._width = len(compiler.select)
        self._converters = [
            (index, convert, column)
            for index, (column, _, _) in enumerate(compiler.select)
            for convert in compiler.connection.ops.get_db_converters(column)
            + column.get_db_converters(compiler.connection)
        ]
        names = [alias or column.target.attname for column, _, alias in compiler.select]
        self._make_row = _row_factory(queryset, names)

    def run(self, parameters: Sequence[Any]) -> list[Any]:
        connection = connections[self._alias]
        with connection.cursor() as cursor:
            cursor.execute(self._sql, parameters)
            # DISTINCT adds the columns of ORDER BY to those that were asked for.
            rows = [list(row[: self._width]) for row in cursor.fetchall()]
        for index, convert, column in self._converters:
            for row in rows:
                row[index] = convert(row[index], column, connection)
        return list(map(self._make_row, rows))


def _row_factory(queryset: Any, names: list[str]) -> Callable[[list[Any]], Any]:
    match queryset._iterable_class:
        case query.FlatValuesListIterable:
            return itemgetter(0)
        case query.ValuesListIterable:
            return tuple
        case query.NamedValuesListIterable:
            return namedtuple("Row", names)._make  # type: ignore[attr-defined, no-any-return]
        case query.ValuesIterable:
            return lambda row: dict(zip(names, row, strict=True))
    if queryset.query.select_related:
        raise TypeError("A compiled query cannot use select_related(). Use values() or annotate().")
    fields = [name for name in names if name not in queryset.query.annotation_select]
    annotations = names[len(fields) :]

    def instance(row: list[Any]) -> Any:
        made = queryset.model.from_db(queryset.db, fields, row[: len(fields)])
        for name, value in zip(annotations, row[len(fields) :], strict=True):
            setattr(made, name, value)
        return made

    return instance
