"""A worker commits between two queries of one read."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from django.db import connection, connections

from tests.support.world import hot

GROUP = hot("""
    parameters:
      size: {type: number}
    resources:
      nodes:
        type: OS::Heat::ResourceGroup
        properties: {count: {get_param: size}, resource_def: {type: node.yaml}}
""")
FILES = {"node.yaml": hot("resources: {it: {type: OS::Heat::Value, properties: {value: 1}}}")}


@pytest.mark.parametrize(
    ("ending", "word"), [("resources?nested_depth=2", "resource_type"), ("export", "resource_id")]
)
def test_a_read_shows_a_group_as_it_was_at_one_instant(world, heat, ending, word):
    stack, sizes = world.create(GROUP, files=FILES, size=1), count(2)
    path = f"/stacks/shop/{stack.id}/{ending}"

    def grow():
        stack.update(size=next(sizes))
        connections.close_all()

    def grow_after_each_query(execute, sql, *rest):
        result = execute(sql, *rest)
        with ThreadPoolExecutor(1) as worker:
            worker.submit(grow).result()
        return result

    before = heat.send("GET", path).content
    with connection.execute_wrapper(grow_after_each_query):
        during = heat.send("GET", path).content

    assert next(sizes) > 4
    assert word.encode() in before
    assert during == before
