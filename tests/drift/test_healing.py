"""Groups that replace their lost members by themselves."""

from itertools import pairwise

import pytest

from orchestrator import commands
from orchestrator.models import Command, Resource
from orchestrator.sandbox.models import Address, Record

from ..support.drift import MIXED, drift_of, let_time_pass, monitor_of, server_ids
from ..support.groups import bare, scaling
from ..support.world import hot

CHAIN = hot("""
    resources:
      chain:
        type: OS::Heat::ResourceChain
        properties:
          resources: [OS::Nova::Server, OS::Nova::Server]
          resource_properties: {image: cirros, flavor: m1.tiny}
""")
GROUP = hot("""
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 2
          max_size: 5
          resource: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
      disk: {type: OS::Cinder::Volume, depends_on: web, properties: {size: 1}}
""")


def healing(world, template, **inputs):
    stack = world.create(template, **inputs)
    commands.set_self_healing(world.runtime, stack.row, True, by="meg")
    return stack


def attempts():
    return list(Command.objects.filter(kind="heal").order_by("id"))


def test_no_member_is_replaced_unless_the_stack_has_opted_in(world, inject_fault):
    stack = world.create("rolling.yaml")
    inject_fault(stack["nodes/0"], "delete")

    let_time_pass(world, 180, step=30)

    assert (drift_of(stack), attempts()) == ({"0": "Missing"}, [])


@pytest.mark.sample
def test_a_lost_server_is_replaced_and_that_shows_in_events_and_activity(world, inject_fault):
    stack = healing(world, "web_tier.yaml")
    lost, stopped, _ = (f"web/{it.name}" for it in stack.members("web"))
    before, port = server_ids(world), stack[f"{lost}/port"].physical_id
    inject_fault(gone := stack[f"{lost}/server"], "delete")
    inject_fault(stack[f"{stopped}/server"], "stop")
    cooldown = stack["web"].cooldown_until

    let_time_pass(world, 30)
    world.settle()

    assert (before - server_ids(world), len(server_ids(world))) == ({gone.physical_id}, 3)
    assert (stack[f"{lost}/port"].physical_id, drift_of(stack)) == (port, {"server": "Stopped"})
    assert (stack.status, stack["web"].cooldown_until) == ("CREATE_COMPLETE", cooldown)
    assert [it.path for it in stack.events(reason="Replacing its lost members")] == ["web"]
    assert [(it.author, it.summary, it.outcome) for it in Command.objects.order_by("id")][1:] == [
        ("meg", "turn self-healing on", "complete"),
        ("self-healing", "replace the lost members of web", "complete"),
    ]


def test_a_broken_member_goes_first_so_a_full_quota_is_no_obstacle(world, inject_fault):
    stack = healing(world, "rolling.yaml")
    world.cloud.set(max_instances=4)
    inject_fault(stack["nodes/2"], "break")

    let_time_pass(world, 30)
    world.settle()

    assert (world.cloud.statuses, stack.row.health) == (["ACTIVE"] * 4, {"complete": 5})


def test_failed_attempts_are_repeated_ever_more_slowly_until_one_works(world, inject_fault):
    stack = healing(world, "rolling.yaml")
    world.cloud.set(builds_fail=True)
    inject_fault(stack["nodes/2"], "delete")

    let_time_pass(world, 480)
    gaps = [(b.accepted_at - a.accepted_at).seconds for a, b in pairwise(attempts())]
    assert [gap // 30 for gap in gaps] == [1, 2, 4, 8]
    assert monitor_of(stack)["heals_next_at"]
    world.cloud.set(builds_fail=False)
    let_time_pass(world, 540, step=30)

    assert [it.outcome for it in attempts()] == ["failed"] * 5 + ["complete"]
    assert (stack.row.health, monitor_of(stack)["heals_next_at"]) == ({"complete": 5}, None)


@pytest.mark.parametrize("verb", ["delete", "break"])
def test_a_member_with_a_template_is_made_whole_after_a_failed_attempt(world, inject_fault, verb):
    stack = healing(world, "web_tier.yaml")
    world.cloud.set(builds_fail=True)
    inject_fault(stack[f"web/{stack.members('web')[0].name}/server"], verb)
    let_time_pass(world, 25)
    world.cloud.set(builds_fail=False)

    let_time_pass(world, 40)

    assert [it.outcome for it in attempts()] == ["failed", "complete"]
    assert (stack.row.health, world.cloud.statuses) == ({"complete": 9}, ["ACTIVE"] * 3)


def after_a_failed_attempt(world, inject_fault):
    stack = healing(world, GROUP)
    world.cloud.set(builds_fail=True)
    inject_fault(stack.members("web")[0], "delete")
    let_time_pass(world, 25)
    world.settle()
    return stack


@pytest.mark.parametrize("meanwhile", ["resize", "check", "suspend and resume", "cancelled update"])
def test_a_failed_attempt_is_repeated_though_another_command_came_between(
    world, inject_fault, meanwhile
):
    stack = after_a_failed_attempt(world, inject_fault)
    if meanwhile == "resize":
        stack.resize("web", 3)
    elif meanwhile == "check":
        stack.check()
    elif meanwhile == "cancelled update":
        stack.start_update()
        stack.cancel()
    else:
        stack.suspend()
        stack.resume()
    world.settle()
    world.cloud.set(builds_fail=False)

    let_time_pass(world, 120, step=30)

    assert [it.outcome for it in attempts()] == ["failed", "complete"]
    assert world.cloud.statuses == ["ACTIVE"] * stack["web"].sizing.size


def test_a_failed_attempt_is_not_repeated_once_a_resize_has_made_the_group_whole(
    world, inject_fault
):
    stack = after_a_failed_attempt(world, inject_fault)
    for size, builds_fail in ((2, False), (3, True)):
        world.cloud.set(builds_fail=builds_fail)
        stack.resize("web", size)
        world.settle()

    let_time_pass(world, 120, step=30)

    assert (stack["web"].status, len(attempts())) == ("UPDATE_FAILED", 1)


def test_a_balancers_pool_follows_a_healed_member(world, inject_fault):
    stack = healing(world, "balanced.yaml")
    servers = Resource.objects.filter(implementation="OS::Nova::Server")
    size = servers.count()
    inject_fault(servers.first(), "delete")

    let_time_pass(world, 60)
    world.settle()

    pooled = {it.fields["address"] for it in Record.objects.filter(kind="member")}
    addresses = Address.objects.exclude(port__server=None)
    assert (pooled, len(pooled)) == ({it.ip for it in addresses}, size)
    assert (drift_of(stack), [it.outcome for it in attempts()]) == ({}, ["complete"])


@pytest.mark.parametrize(("template", "path"), [(MIXED, "server"), (CHAIN, "chain/1")])
def test_what_is_in_no_group_is_left_to_a_person(world, inject_fault, template, path):
    stack = healing(world, template)
    inject_fault(stack[path], "delete")

    stack.scan()

    assert (drift_of(stack)[stack[path].name], attempts()) == ("Missing", [])


@pytest.mark.parametrize("hindrance", ["suspended", "unreachable"])
def test_nothing_is_replaced_while_the_stack_is_suspended_or_in_doubt(
    world, inject_fault, hindrance
):
    stack = healing(world, "web_tier.yaml")
    if hindrance == "suspended":
        stack.suspend()
        world.settle()
    else:
        world.cloud.fail("GET /network", 503, times=99)
    inject_fault(stack[f"web/{stack.members('web')[0].name}/server"], "delete")

    stack.scan()

    assert (drift_of(stack), attempts()) == ({"server": "Missing"}, [])


@pytest.mark.parametrize("delay", [0, 1])
def test_an_update_takes_over_from_a_healing(world, inject_fault, delay):
    stack = healing(world, "rolling.yaml")
    inject_fault(stack["nodes/2"], "delete")
    stack.scan()
    if delay:
        world.wait(delay)

    stack.update(flavor="m1.small")

    assert [it.outcome for it in attempts()] == ["superseded" if delay else "declined"]
    assert [(it.status, it.flavor) for it in world.cloud.servers] == [("ACTIVE", "m1.small")] * 4


def test_what_a_person_clears_away_after_a_failed_delete_is_not_made_again(world, inject_fault):
    stack = healing(world, GROUP)
    world.cloud.fail("DELETE /block-storage", 403)
    stack.delete()
    world.settle()
    assert stack.status == "DELETE_FAILED"

    inject_fault(stack.members("web")[0], "delete")
    let_time_pass(world, 120, step=30)

    assert (attempts(), len(world.cloud.servers)) == ([], 1)


def test_a_member_whose_update_failed_is_still_scanned_and_healed(world):
    stack = healing(world, scaling(bare()))
    world.cloud.fail("POST .*/action", 400)
    stack.update(scaling(bare(flavor="m1.small")))
    world.wait(30)
    stack.scan()
    assert (stack.status, stack.members("web")[0].observed.differences) == ("UPDATE_FAILED", ())

    world.cloud.servers[0].delete()
    stack.scan()
    world.settle()

    assert [(it.status, it.flavor) for it in world.cloud.servers] == [("ACTIVE", "m1.tiny")]
