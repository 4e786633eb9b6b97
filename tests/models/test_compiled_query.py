"""A prepared query gives what the ORM gives. These would notice a change in Django's compiler."""

from datetime import timedelta

import pytest
from django.db.models import Exists, Model, OuterRef

from orchestrator.models import Event, Resource, Stack
from orchestrator.models.statements import Prepared

TEMPLATE = """
heat_template_version: 2021-04-16
resources:
  first: {type: OS::Heat::RandomString}
  second: {type: OS::Heat::Value, properties: {value: {get_attr: [first, value]}}}
"""
COLUMNS = ("started_at", "name", "properties", "external", "stack__health", "stack")
HAS_EVENTS = Exists(Event.objects.filter(root_id=OuterRef("root_id")))
SHAPES = {
    "instances": lambda rows: rows,
    "deferred": lambda rows: rows.defer("properties", "name"),
    "annotated": lambda rows: rows.annotate(has_events=HAS_EVENTS),
    "all values": lambda rows: rows.annotate(has_events=HAS_EVENTS).values(),
    "some values": lambda rows: rows.annotate(has_events=HAS_EVENTS).values("has_events", *COLUMNS),
    "tuples": lambda rows: rows.values_list(*COLUMNS),
    "named tuples": lambda rows: rows.values_list(*COLUMNS, named=True),
    "flat": lambda rows: rows.values_list("started_at", flat=True),
    "distinct": lambda rows: rows.values_list("type_name").distinct(),
    "sliced": lambda rows: rows[1:2],
}


def contents(row):
    if isinstance(row, Model):
        return vars(row) | {"_state": (row._state.db, row._state.adding)}
    return repr(row), row


def resources(root_id, before, *, shape):
    rows = Resource.objects.filter(root_id=root_id, started_at__lt=before).order_by("-name")
    return SHAPES[shape](rows)


def test_every_shape_of_query_gives_the_same_rows_as_the_orm(world):
    world.create(TEMPLATE)
    world.create(TEMPLATE, name="other")
    prepared, later = Prepared(resources), world.time + timedelta(hours=1)

    for shape in SHAPES:
        for root_id in Stack.objects.values_list("id", flat=True):
            expected = list(map(contents, resources(root_id, later, shape=shape)))
            assert expected
            assert list(map(contents, prepared(root_id, later, shape=shape))) == expected, shape
            assert prepared(root_id, later - timedelta(days=1), shape=shape) == []


def test_select_related_is_refused_by_name(world):
    with pytest.raises(TypeError, match="select_related"):
        Prepared(lambda: Resource.objects.select_related("stack"))()
