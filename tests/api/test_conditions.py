"""A stack's conditions, as the API lists and shows them, from when they start to when they end."""

import pytest

from orchestrator import commands
from tests.support.groups import bare, scaling, signal
from tests.support.templates import failing, server, template

HOOK = "resource_registry: {resources: {vm: {hooks: pre-create}}}"


@pytest.fixture
def conditions(heat):
    def conditions(field="message"):
        (listed,) = heat.get("/stacks")["stacks"]
        shown = heat.get(f"/stacks/{listed['stack_name']}/{listed['id']}")["stack"]
        assert listed["conditions"] == shown["conditions"]
        assert all(it.keys() == {"code", "message", "since"} for it in shown["conditions"])
        return {it["code"]: it[field] for it in shown["conditions"]}

    return conditions


def test_a_failed_or_rolled_back_update_shows_until_one_succeeds(world, conditions):
    good, bad = template(vm=server()), template(vm=server(), last=failing("vm"))
    stack = world.create(good)
    assert conditions() == {}

    stack.update(bad)
    assert conditions() == {"failed": "last: Test Resource failed last."}
    stack.update(bad, rollback=True)
    assert conditions() == {"rolled_back": "Rolled back after: last: Test Resource failed last."}
    stack.update(good)
    assert conditions() == {}


def test_a_group_is_short_from_a_failed_scale_out_until_it_is_whole(world, conditions):
    world.cloud.set(max_instances=2)
    stack = world.create(scaling(bare(), desired_capacity=2))

    signal(stack, "up")
    since = conditions("since")["short"]
    assert list(conditions()) == ["failed", "short"]
    assert conditions()["short"] == "web has 2 of 3 members working."
    assert "Quota exceeded" in conditions()["failed"]

    world.wait(60)
    signal(stack, "up")
    assert conditions("since")["short"] == since
    world.cloud.set(max_instances=9)
    signal(stack, "up")
    assert conditions() == {}


def test_a_broken_member_shows_until_it_is_healed(world, conditions, inject_fault):
    stack = world.create(scaling(bare(), desired_capacity=2))
    inject_fault(member := stack.members("web")[0], "break")

    stack.check()
    assert list(conditions()) == ["failed", "short", "unhealthy", "drifted"]
    assert conditions()["drifted"] == f"web > {member.name} was found broken."

    commands.set_self_healing(world.runtime, stack.row, True, by="test")
    stack.scan()
    world.settle()
    assert (stack.status, conditions()) == ("CHECK_FAILED", {})


def test_a_check_finds_all_that_a_scan_does(world, conditions, inject_fault):
    stack = world.create(template(vm=server()))
    inject_fault(stack["vm"], "stop")

    stack.check()

    assert conditions() == {"drifted": "vm was found stopped."}


def test_a_suspended_group_is_not_short_and_a_mark_is_no_failure(world, conditions):
    stack = world.create(scaling(bare(), desired_capacity=2))
    stack.suspend()
    world.settle()
    assert conditions() == {}
    stack.resume()
    world.settle()

    stack.mark(path := f"web/{stack.members('web')[0].name}")
    assert list(conditions()) == ["unhealthy"]
    stack.mark(path, unhealthy=False)
    assert conditions() == {}


@pytest.mark.parametrize("ending", ["a scale-in", "an hour", "a higher maximum"])
def test_a_group_is_at_its_maximum_only_while_more_is_asked_for(world, conditions, ending):
    stack = world.create(scaling(bare(), max_size=2))
    signal(stack, "up")
    assert conditions() == {}

    signal(stack, "up")
    assert conditions() == {"at_maximum": "web was asked to grow past its maximum of 2."}

    if ending == "a scale-in":
        signal(stack, "down")
    elif ending == "an hour":
        world.wait(3601)
    else:
        stack.update(scaling(bare(), max_size=3))
    assert conditions() == {}


def test_a_stack_waits_for_a_person_at_a_hook(world, conditions):
    stack = world.start(template(vm=server()), environment=HOOK)
    world.wait(1)
    assert conditions() == {"waiting": "vm waits for its pre-create hook to be cleared."}

    stack.clear_hook("vm")
    world.wait(0.1)
    assert (stack.status, conditions()) == ("CREATE_IN_PROGRESS", {})
    world.settle()


def test_a_cloud_is_unreachable_until_a_scan_gets_its_answer(world, conditions):
    stack = world.create(scaling(bare()))
    world.cloud.fail("GET .*servers", 503, times=99)
    stack.scan()
    assert list(conditions()) == ["unreachable"]

    world.cloud.heal()
    signal(stack, "up")
    assert list(conditions()) == ["unreachable"]
    stack.scan()
    assert conditions() == {}
