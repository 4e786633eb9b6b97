"""A worker dies at each commit in turn, and the next one must reach the same end."""

from itertools import count

import pytest


def create(world):
    return world.start("web_tier.yaml", size=1), "CREATE_COMPLETE", ["ACTIVE"]


def scale_out(world):
    stack = world.create("suspend.yaml")
    stack.signal("grow")
    return stack, "CREATE_COMPLETE", ["ACTIVE"] * 3


def replace(world):
    stack = world.create("web_tier.yaml", size=1)
    stack.start_update(greeting="new")
    return stack, "UPDATE_COMPLETE", ["ACTIVE"]


def outgrow_the_quota(world):
    stack = world.create("quota.yaml", size=1)
    stack.start_update(size=4)
    return stack, "UPDATE_FAILED", ["ACTIVE"] * 3


def fail_a_port(world):
    stack = world.create("port.yaml")
    stack.start_update()
    return stack, "UPDATE_FAILED", []


def suspend(world):
    stack = world.create("suspend.yaml")
    stack.suspend()
    return stack, "SUSPEND_COMPLETE", ["SUSPENDED"] * 2


def delete(world):
    stack = world.create("web_tier.yaml", size=1)
    stack.delete()
    return stack, "DELETE_COMPLETE", []


@pytest.mark.parametrize(
    "story", [create, scale_out, replace, outgrow_the_quota, fail_a_port, suspend, delete]
)
@pytest.mark.slow
def test_a_death_at_any_commit_changes_nothing_in_the_outcome(world, story):
    world.cloud.set(max_instances=3, build_seconds=0.2)
    for commit in count(1):
        stack, status, servers = story(world)
        world.after_commits(commit, world.kill_worker)
        world.settle()

        assert (stack.status, world.cloud.statuses) == (status, servers), f"at commit {commit}"
        assert all(port.addresses.exists() for port in world.cloud.ports)
        survived = world.has_pending_actions
        world.forget_pending_actions()
        stack.delete()
        world.settle()
        if survived:
            break
    assert commit > 3


@pytest.mark.parametrize("request_line", ["POST /compute/servers$", "POST /network/ports$"])
def test_a_death_between_making_an_object_and_saving_its_id_makes_no_second(world, request_line):
    world.cloud.fail(request_line, world.kill_worker, lands=True)

    stack = world.create("web_tier.yaml", size=2)

    assert stack.status == "CREATE_COMPLETE"
    assert (
        world.cloud.count(request_line) == len(world.cloud.servers) == len(world.cloud.ports) == 2
    )


def test_a_lost_wake_up_is_made_up_for_by_the_sweep(world):
    stack = world.start("capacity.yaml")
    world.queue.clear()

    world.settle()

    assert stack.status == "CREATE_COMPLETE"


def test_a_doubled_wake_up_applies_a_signal_once(world):
    stack = world.create("capacity.yaml")
    stack.signal("grow")
    world.queue *= 3

    world.settle()

    assert stack.signal_outcomes() == ["Applied: from 4 to 6"]
