"""Filters and sorts root stacks by their conditions, in the database."""

import operator
from datetime import UTC, datetime
from functools import reduce

from django.db.models import Case, Q, TextField, Value, When
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce, StrIndex
from django.db.models.lookups import GreaterThan

from orchestrator.datatypes.conditions import Code

_WORST_FIRST = " ".join(Code)
HAS_CONDITIONS = ~Q(conditions=[])
"""It comes first, since an index serves it and a healthy stack's JSON is then not parsed."""


def has_a_condition(now: datetime) -> Q:
    """Only the mildest code can expire, so the first condition decides."""
    return HAS_CONDITIONS & _is_in_force(0, now)


def has_condition(code: Code, now: datetime) -> Q:
    places = range(list(Code).index(code) + 1)  # they are stored worst first
    at_each = (Q(**{f"conditions__{it}__code": code}) & _is_in_force(it, now) for it in places)
    return HAS_CONDITIONS & reduce(operator.or_, at_each)


def severity(now: datetime) -> Case:
    """A number that is lowest for the worst condition, and highest for none."""
    rank = StrIndex(Value(_WORST_FIRST), _text("conditions__0__code"))
    return Case(When(has_a_condition(now), then=rank), default=len(_WORST_FIRST))


def worst_since() -> Cast:
    return _text("conditions__0__since")


def _is_in_force(place: int, now: datetime) -> Q:
    """The times are stored as ISO 8601 in UTC, which sorts as text."""
    until = Coalesce(_text(f"conditions__{place}__until"), Value("9"), output_field=TextField())
    return Q(GreaterThan(until, now.astimezone(UTC).isoformat()))


def _text(path: str) -> Cast:
    return Cast(KT(path), TextField())
