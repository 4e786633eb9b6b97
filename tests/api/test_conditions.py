"""A stack's conditions, as the API lists and shows them, from when they start to when they end."""

import pytest

from orchestrator import commands
from orchestrator.models import Stack
from tests.support.groups import bare, scaling, signal
from tests.support.templates import failing, of, server, template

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


def suspend_and_resume(stack):
    for command in (stack.suspend, stack.resume):
        command()
        stack.world.settle()


def test_a_cloud_that_the_first_release_could_not_reach_gets_its_condition(world, conditions):
    stack = world.create(template(vm=server()))
    world.cloud.fail("GET .*servers", 503, times=999)
    stack.scan()
    Stack.objects.update(conditions=[], scan_problem="")  # as the migrations leave it

    stack.scan()

    assert list(conditions()) == ["unreachable"]


def test_a_cancelled_create_still_shows_after_a_suspend_and_resume(world, conditions):
    slow = of("Heat::TestResource", wait_secs=10)
    stack = world.start(template(slow=slow, vm=server() | {"depends_on": ["slow"]}))
    world.wait(2)
    stack.cancel()
    world.settle()

    suspend_and_resume(stack)

    assert conditions() == {"failed": "vm does not exist, until an update succeeds."}
    stack.update()
    assert conditions() == {}


def test_a_failed_update_still_shows_after_a_check(world, conditions):
    stack = world.create(template(vm=server()))
    world.cloud.fail("POST .*/action", 400)
    stack.update(template(vm=server(flavor="m1.small")))

    stack.check()

    assert conditions() == {"failed": "vm has yet to apply flavor, until an update succeeds."}
    stack.update()
    assert conditions() == {}


def test_an_update_that_was_cancelled_between_steps_still_shows_after_a_check(world, conditions):
    def version(text):
        slow = of("Heat::TestResource", value=text, action_wait_secs={"update": 10})
        return template(slow=slow, vm=server(name=text) | {"depends_on": ["slow"]})

    stack = world.create(version("old"))
    stack.start_update(version("new"))
    world.wait(2)
    stack.cancel()
    world.settle()

    stack.check()

    assert conditions() == {"failed": "The last update did not finish."}


def test_a_deleted_nested_stack_shows_until_an_update_makes_it_again(world, conditions):
    files = {"inner.yaml": template(vm=server())}
    stack = world.create(template(inner={"type": "inner.yaml"}), files=files)

    commands.delete_stack(
        world.runtime, Stack.objects.get(id=stack["inner"].physical_id), by="test"
    )
    world.settle()

    assert conditions() == {"failed": "inner does not exist, until an update succeeds."}
    stack.update()
    assert conditions() == {}


def test_a_cancel_that_leaves_the_old_server_beside_the_new_says_so(world, conditions):
    stack = world.create(template(vm=server()))
    stack.start_update(template(vm=server(user_data="new")))
    world.wait(1)

    stack.cancel()
    world.settle()

    assert world.cloud.statuses == ["ACTIVE"] * 2
    assert conditions()["failed"] == (
        "Stack UPDATE cancelled. vm keeps an extra object in the cloud until an update succeeds."
    )
    stack.update()
    assert (conditions(), world.cloud.statuses) == ({}, ["ACTIVE"])


def test_a_mark_still_shows_after_a_suspend_and_resume(world, conditions):
    stack = world.create(template(vm=server()))
    stack.mark("vm")

    suspend_and_resume(stack)

    assert conditions() == {"unhealthy": "vm is marked unhealthy."}


def test_a_group_that_a_failed_resume_leaves_suspended_is_short(world, conditions):
    stack = world.create(scaling(bare(), desired_capacity=2))
    stack.suspend()
    world.settle()
    world.cloud.fail("POST .*/action", 400, times=2)

    stack.resume()
    world.settle()

    assert conditions()["short"] == "web has 0 of 2 members working."


def test_a_failed_suspend_does_not_expect_stopped_or_broken_servers_to_be_suspended(
    world, conditions, inject_fault
):
    def expected():
        stack.scan()
        rows = stack.members("web")
        return [each.expected for it in rows for each in it.observed.differences]

    stack = world.create(scaling(bare(), desired_capacity=4))
    for member, fault in zip(stack.members("web"), ["stop", "break", "delete"], strict=False):
        inject_fault(member, fault)
    stack.scan()

    stack.suspend()
    world.settle()
    assert (stack.status, expected()) == ("SUSPEND_FAILED", ["ACTIVE", "ACTIVE", "present"])

    stack.resume()
    world.settle()
    assert conditions()["short"] == "web has 1 of 4 members working."
    assert expected() == ["ACTIVE", "ACTIVE", "present"]
    stack.repair()
    assert (conditions(), world.cloud.statuses) == ({}, ["ACTIVE"] * 4)
