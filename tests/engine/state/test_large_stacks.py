"""What a stack costs in queries and cloud calls, as it grows."""

import math
from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from dashboard.live import feed
from orchestrator import commands
from orchestrator.engine.state.store import Store
from tests.support.remote import SERVERS, STRINGS
from tests.support.world import hot, source_of

CHILDREN = hot("""
    parameters:
      size: {type: number}
    resources:
      group:
        type: OS::Heat::ResourceGroup
        properties: {count: {get_param: size}, resource_def: {type: child.yaml}}
""")
CHILD = {"child.yaml": hot("resources: {a: {type: OS::Heat::RandomString}}")}
UNCHECKED_COMMIT = Store.commit
PER_COMMIT = 10


@contextmanager
def queries(world, monkeypatch):
    """Yields a list that will hold their number, and that of the engine's commits."""
    batches, counts = [], []

    def commit(store, batch, *changing):
        batches.append(batch)
        UNCHECKED_COMMIT(store, batch, *changing)

    with monkeypatch.context() as patch, CaptureQueriesContext(connection) as seen:
        patch.setattr(Store, "commit", commit)  # the promises' checks would be counted too
        yield counts
        for due in world.pending():
            world.take_turn(due)
    counts += [len(seen), len(batches)]


@pytest.mark.slow
@pytest.mark.parametrize("template", [STRINGS, CHILDREN], ids=["members", "child stacks"])
def test_queries_go_by_the_commit_and_a_commit_takes_a_hundred_resources(
    world, monkeypatch, template
):
    source = source_of(template, CHILD, size=1000)
    with queries(world, monkeypatch) as create:
        stack = commands.create_stack(world.runtime, world.project, "shop", source, by="test")
    with queries(world, monkeypatch) as update:
        commands.update_stack(world.runtime, stack, source, by="test")
    resources = stack.root.resources.model.objects.count()
    with queries(world, monkeypatch) as delete:
        commands.delete_stack(world.runtime, stack, by="test")

    stack.refresh_from_db()
    assert (stack.status, resources > 1000) == ("DELETE_COMPLETE", True)
    for count, commits in (create, update, delete):
        assert commits <= 5 + math.ceil(resources / 100)
        assert count <= 45 + PER_COMMIT * commits


def test_a_signal_starts_its_member_with_as_little_in_a_large_group_as_in_a_small(
    world, monkeypatch
):
    def first_rows(size):
        stack = world.create(STRINGS, name=f"of-{size}", size=size)
        policy, batches = stack["grow"], []
        with monkeypatch.context() as patch, CaptureQueriesContext(connection) as seen:
            patch.setattr(
                Store, "commit", lambda *it: batches.append(it[1]) or UNCHECKED_COMMIT(*it)
            )
            commands.signal_resource(world.runtime, policy, by="test")
            world.take_turn(next(iter(world.pending())))
        world.settle()
        assert stack.outputs["size"] == size + 1
        return len(seen), len(batches[0].resources), batches[0].events[-1].action

    assert first_rows(1000) == first_rows(10)


def test_a_page_takes_as_few_queries_for_a_large_stack_as_for_a_small(world):
    def count(size):
        stack = world.create(STRINGS, name=f"of-{size}", size=size)
        with CaptureQueriesContext(connection) as seen:
            assert len(feed.changes(stack.id, None, feed.sequence(stack.id))["resources"]) > size
        return len(seen)

    assert count(500) == count(1)


@pytest.mark.slow
def test_a_hundred_building_servers_are_polled_with_one_listing_a_round(world):
    room = {"max_instances": 100, "max_cores": 100, "max_ram": 100 * 512}
    world.cloud.set(build_seconds=600, **room)
    stack = world.start(SERVERS, size=100)
    world.wait(100)
    assert world.cloud.statuses == ["BUILD"] * 100
    world.cloud.requests.clear()

    world.wait(40)  # ten rounds

    assert [it.partition("?")[0] for it in world.cloud.requests] == [
        "GET /compute/servers/detail"
    ] * 10
    world.settle()
    assert stack.status == "CREATE_COMPLETE"
