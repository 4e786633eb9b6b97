from collections import Counter

import pytest


def test_a_group_that_outgrows_the_quota_fails_only_the_member_with_no_room(world):
    stack = world.create("quota.yaml")
    first_seven = stack.members("servers")
    assert world.cloud.statuses == ["ACTIVE"] * 7

    stack.update(size=11)

    assert stack.status == "UPDATE_FAILED"
    assert "Quota exceeded for instances" in stack.reason
    assert world.cloud.statuses == ["ACTIVE"] * 10
    members = stack.members("servers")
    assert Counter(it.status for it in members) == {"CREATE_COMPLETE": 10, "CREATE_FAILED": 1}
    assert [(it.physical_id, it.finished_at) for it in members[:7]] == [
        (it.physical_id, it.finished_at) for it in first_seven
    ]
    assert stack.row.health == {"complete": 11, "failed": 1}  # the server group is the eleventh


@pytest.mark.needs("sandbox")
def test_the_retry_replaces_only_the_failed_member(world):
    stack = world.create("quota.yaml")
    stack.update(size=11)
    working = {server.uuid for server in world.cloud.servers}

    world.cloud.set(max_instances=11, max_server_group_members=11)
    assert [(it.verb, it.because) for it in stack.plan().changes] == [("replace", "it failed")]
    stack.update()

    assert stack.status == "UPDATE_COMPLETE"
    assert world.cloud.statuses == ["ACTIVE"] * 11
    assert working < {server.uuid for server in world.cloud.servers}
    assert [it.status for it in stack.members("servers")] == ["CREATE_COMPLETE"] * 11


@pytest.mark.needs("sandbox")
def test_far_past_the_quota_one_member_fails_and_the_rest_say_why_they_never_started(world):
    world.cloud.set(max_instances=3)

    stack = world.create("quota.yaml")

    members = stack.members("servers")
    assert Counter(it.status for it in members) == {
        "CREATE_COMPLETE": 3,
        "CREATE_FAILED": 1,
        "INIT_COMPLETE": 3,
    }
    (failed,) = (it for it in members if it.state == "FAILED")
    excuses = {it.reason for it in members if it.action == "INIT"}
    assert excuses == {f"Not started, because servers > {failed.name} failed."}
    assert world.cloud.statuses == ["ACTIVE"] * 3
