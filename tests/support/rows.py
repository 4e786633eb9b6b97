"""Reads rows with plain SQL."""

from collections import namedtuple
from functools import cache

from django.db import connections, router

_row_type = cache(lambda columns: namedtuple("Row", columns))


def select(model, columns, condition="TRUE", *values):
    """For checks after every commit, since the ORM would take ten times as long."""
    with connections[router.db_for_read(model)].cursor() as cursor:
        names = columns.replace(" ", ", ")
        cursor.execute(f"SELECT {names} FROM {model._meta.db_table} WHERE {condition}", values)
        return list(map(_row_type(columns)._make, cursor.fetchall()))
