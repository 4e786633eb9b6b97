"""What a group does next, once something has gone wrong."""

import json

import pytest

from orchestrator import commands
from orchestrator.sandbox.models import Server
from tests.support.drift import drift_of, server_ids
from tests.support.groups import bare, scaling, signal
from tests.support.templates import failing, of, ref, server, template, volume

pytestmark = pytest.mark.slow

MEMBER = json.dumps(
    {
        "heat_template_version": "2021-04-16",
        "parameters": {"text": {"type": "string", "default": "old"}},
        "resources": {
            "port": of("Neutron::Port", network="private"),
            "server": server(
                networks=[{"port": ref("port")}],
                user_data={"get_param": "text"},
                metadata={"text": {"get_param": "text"}},
            ),
        },
    }
)
FILES = {"member.yaml": MEMBER}


def member(text="old"):
    return {"type": "member.yaml", "properties": {"text": text}}


def running(world):
    return {it.uuid for it in world.cloud.servers if it.status == "ACTIVE"}


def texts(world):
    return sorted(it.metadata["text"] for it in world.cloud.servers)


@pytest.mark.parametrize("resource", [bare(), member()], ids=["servers", "templates"])
def test_scale_outs_that_fail_do_not_pile_up(world, resource):
    stack = world.create(scaling(resource, desired_capacity=2), files=FILES)
    world.cloud.set(max_instances=2)
    before = running(world)

    signal(stack, "up", "up", "up", "down")

    assert stack.signal_outcomes() == ["Applied: from 2 to 3"] * 3 + ["Applied: from 2 to 1"]
    assert len(server_ids(world)) == len(running(world) & before) == 1
    assert stack["web"].status == "UPDATE_COMPLETE"


def test_a_scale_out_that_fails_starts_the_cooldown(world):
    stack = world.create(scaling(bare(), cooldown=600))
    world.cloud.set(max_instances=1)
    world.wait(601)

    signal(stack, "up", "up")

    assert stack.signal_outcomes()[1].startswith("Declined: cooling down")


def test_a_scale_in_builds_nothing_even_below_the_minimum(world, inject_fault):
    stack = world.create(scaling(bare(), min_size=2))
    inject_fault(stack.members("web")[0], "delete")
    stack.scan()

    signal(stack, "down")

    assert stack.signal_outcomes() == ["Declined: the group is below its minimum of 2"]


def test_a_scale_out_counts_from_the_members_that_are_not_lost(world, inject_fault):
    stack = world.create(scaling(bare(), desired_capacity=3))
    lost, stopped, working = stack.members("web")
    inject_fault(lost, "delete")
    inject_fault(stopped, "stop")
    stack.scan()

    signal(stack, "up")

    assert stack.signal_outcomes() == ["Applied: from 2 to 3"]
    assert {stopped.physical_id, working.physical_id} < server_ids(world)
    assert sorted(world.cloud.statuses) == ["ACTIVE", "ACTIVE", "SHUTOFF"]


@pytest.mark.parametrize("fault", ["stop", "break", "delete"])
def test_a_scale_in_reads_the_cloud_first_and_keeps_the_server_that_runs(
    world, inject_fault, fault
):
    stack = world.create(scaling(member()), files=FILES)
    oldest = running(world)
    signal(stack, "up")
    inject_fault(stack[f"web/{stack.members('web')[-1].name}/server"], fault)

    signal(stack, "down")

    assert server_ids(world) == running(world) == oldest


@pytest.mark.parametrize("end", ["cancelled", "failed"])
def test_scaling_after_half_a_roll_spreads_nothing_and_sheds_the_rolled_first(world, end):
    policy = {"desired_capacity": 3, "rolling_updates": {"pause_time": 100}}
    stack = world.create(scaling(member(), **policy), files=FILES)
    stack.start_update(scaling(member("bad"), **policy))
    world.wait(50)
    if end == "cancelled":
        stack.cancel()
    else:
        world.cloud.fail("POST .*/servers$", 400)
    world.settle()
    before = running(world)

    signal(stack, "up")
    assert before < running(world)
    assert texts(world) == ["bad", "old", "old", "old"]

    signal(stack, "down", "down")
    assert texts(world) == ["old", "old"]


def test_a_roll_that_also_shrinks_makes_its_own_room_in_the_quota(world):
    stack = world.create(scaling(bare(user_data="old"), desired_capacity=3))
    world.cloud.set(max_instances=3)

    stack.update(scaling(bare(user_data="new"), desired_capacity=1))

    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])


@pytest.mark.parametrize(("between", "left"), [("", ["0", "3", "4"]), ("cancel", ["0", "1", "3"])])
def test_a_named_removal_outlasts_a_later_update_but_not_a_cancel(world, between, left):
    def nodes(count, *remove):
        first = of("Heat::TestResource", value=str(count), action_wait_secs={"update": 30})
        policies = [{"resource_list": list(remove)}]
        member = {"type": "OS::Heat::None"}
        terms = {"count": count, "removal_policies": policies, "resource_def": member}
        return template(first=first, nodes=of("Heat::ResourceGroup", ["first"], **terms))

    stack = world.create(nodes(5))
    stack.start_update(nodes(4, "1"))
    world.wait(5)
    if between:
        stack.cancel()

    stack.update(nodes(3, "2"))

    assert sorted(it.name for it in stack.members("nodes")) == left


def test_suspend_and_resume_do_not_make_a_member_with_no_server_complete(world):
    stack = world.create(scaling(member()), files=FILES)
    world.cloud.set(max_instances=1)
    signal(stack, "up")
    (working,) = running(world)

    for action in (stack.suspend, stack.resume):
        action()
        world.settle()

    assert stack.status == "RESUME_COMPLETE"
    assert [it.status for it in stack.members("web")] == ["RESUME_COMPLETE", "RESUME_FAILED"]
    world.cloud.set(max_instances=2)
    stack.resize("web", 2)
    world.settle()
    assert {working} < running(world)


def test_a_server_that_vanished_while_suspended_fails_only_the_first_resume(world):
    stack = world.create(scaling(bare(), desired_capacity=2))
    stack.suspend()
    world.settle()
    Server.objects.filter(uuid=stack.members("web")[0].physical_id).delete()

    for status in ("RESUME_FAILED", "RESUME_COMPLETE"):
        stack.resume()
        world.settle()
        assert stack.status == status

    stack.repair()
    assert world.cloud.statuses == ["ACTIVE"] * 2


def test_what_a_check_finds_missing_is_drift(world, inject_fault):
    stack = world.create(template(it=server()))
    inject_fault(stack["it"], "delete")

    stack.check()

    assert (stack.status, stack.row.health) == ("CHECK_FAILED", {"failed": 1})
    assert drift_of(stack) == {"it": "Missing"}


def test_a_marked_member_counts_in_health_for_as_long_as_it_is_marked(world):
    stack = world.create(scaling(member()), files=FILES)
    (row,) = stack.members("web")

    commands.mark_resource(world.runtime, row, by="test")
    assert stack.row.health == {"complete": 4, "failed": 1}

    commands.mark_resource(world.runtime, row, by="test", unhealthy=False)
    assert stack.row.health == {"complete": 4}


def test_healing_spares_a_member_whose_lost_server_a_cancelled_roll_has_replaced(
    world, inject_fault
):
    def lose(member):
        inject_fault(stack[f"web/{member.name}/server"], "delete")
        world.wait(10)
        stack.scan()

    stack = world.create(scaling(member(), desired_capacity=2), files=FILES)
    first, second = stack.members("web")
    lose(first)
    stack.start_update(scaling(member("new"), desired_capacity=2))
    world.eventually(lambda: "BUILD" in world.cloud.statuses)
    stack.cancel()
    world.settle()
    renewed = stack[f"web/{first.name}/server"].physical_id

    commands.set_self_healing(world.runtime, stack.row, True, by="test")
    lose(second)
    world.settle()

    assert (texts(world), renewed in running(world)) == (["new", "old"], True)


def set_status(world, members, status):
    world.cloud.servers[0].tenant.servers.filter(
        uuid__in=[it.physical_id for it in members]
    ).update(status=status)


def test_a_scale_in_counts_the_members_that_have_come_back_since_the_last_scan(world):
    stack = world.create(scaling(bare(), desired_capacity=5))
    set_status(world, sick := stack.members("web")[:3], "ERROR")
    stack.scan()
    set_status(world, sick, "ACTIVE")
    signal(stack, "down")
    assert world.cloud.statuses == ["ACTIVE"] * 4


def test_a_scale_in_rebuilds_no_lost_member(world):
    stack = world.create(scaling(bare(), desired_capacity=3))
    before = server_ids(world)
    set_status(world, stack.members("web")[:2], "ERROR")
    signal(stack, "down")
    assert server_ids(world) < before
    assert world.cloud.statuses == ["ACTIVE", "ERROR"]


def test_an_update_that_shrinks_a_group_reads_its_members_first(world):
    stack = world.create(scaling(bare(), desired_capacity=2))
    set_status(world, stack.members("web")[1:], "ERROR")
    stack.update(scaling(bare(), desired_capacity=1))
    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])


@pytest.mark.parametrize("is_resumed", [True, False])
def test_a_member_that_runs_again_is_not_shed_as_stopped(world, is_resumed):
    stack = world.create(scaling(bare(), desired_capacity=2))
    _, newest = stack.members("web")
    if is_resumed:
        stack.suspend()
        world.settle()
        set_status(world, [newest], "ACTIVE")  # as after a request whose answer was lost
        stack.resume()
        world.settle()
    else:
        set_status(world, [newest], "SHUTOFF")
        stack.scan()
        row = stack[f"web/{newest.name}"]
        commands.accept_difference(world.runtime, row, "status", True, by="test")
        world.settle()
        set_status(world, [newest], "ACTIVE")

    stack.update(scaling(bare(), desired_capacity=1))
    assert running(world) == {newest.physical_id}


def test_an_update_that_shrinks_a_growing_group_sheds_the_member_that_still_boots(world):
    stack = world.create(scaling(bare(), desired_capacity=1))
    before = server_ids(world)
    world.cloud.set(build_seconds=60)
    stack.signal("up")
    world.wait(10)
    stack.update()
    assert server_ids(world) == before


@pytest.mark.parametrize(("policy", "size"), [("up", 6), ("down", 4)])
def test_scaling_counts_the_members_that_a_failed_update_had_yet_to_shed(world, policy, size):
    stack = world.create(scaling(bare(), desired_capacity=5))
    stack.update(scaling(bare(user_data="v2", metadata={"sandbox_fail": "x"}), desired_capacity=3))
    assert stack.status == "UPDATE_FAILED"
    signal(stack, policy)
    assert world.cloud.statuses == ["ACTIVE"] * size


def test_a_member_still_counts_if_an_update_failed_to_add_a_second_server_to_it(world):
    def member(**more):
        return {"m.yaml": template(vm=server(), **more)}

    stack = world.create(scaling({"type": "m.yaml"}, desired_capacity=3), files=member())
    stack.update(files=member(gate=failing("vm"), side=server() | {"depends_on": ["gate"]}))
    assert "short" not in [it.code for it in stack.row.conditions]
    signal(stack, "down")
    assert world.cloud.statuses == ["ACTIVE"] * 2


def test_rebuilding_a_member_leaves_the_volume_that_a_failed_update_gave_it(world):
    def member(**more):
        return {"m.yaml": template(vm=server(), **more)}

    stack = world.create(scaling({"type": "m.yaml"}), files=member())
    stack.update(files=member(disk=volume(), gate=failing("disk")))
    set_status(world, [stack[f"web/{stack.members('web')[0].name}/vm"]], "ERROR")
    stack.scan()
    signal(stack, "up")

    assert (stack["web"].status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])
    assert world.cloud.count("DELETE .*/volumes/") == 0


def test_a_resize_sheds_its_surplus_even_if_a_member_that_stays_fails_again(world):
    files = {"m.yaml": template(vm=server(), gate=failing("vm"))}
    stack = world.create(scaling({"type": "m.yaml"}, desired_capacity=3), files=files)
    stack.resize("web", 2)
    world.settle()
    assert len(server_ids(world)) == 2


@pytest.mark.parametrize("path", ["web", "tier/web"])
def test_a_rollout_that_failed_in_the_first_release_does_not_spread(world, path):
    def version(value):
        properties = {"value": value, "fail": value == "bad"}
        member = {"type": "OS::Heat::TestResource", "properties": properties}
        group = scaling(member, desired_capacity=2, rolling_updates={"max_batch_size": 1})
        text = group if path == "web" else template(tier={"type": "tier.yaml"})
        return text, {"tier.yaml": group}

    text, files = version("good")
    stack = world.create(text, files=files)
    text, files = version("bad")
    stack.update(text, files=files)
    world.forget_provenance()

    signal(stack, path.replace("web", "up"))

    assert [it.properties["value"] for it in stack.members(path)][1:] == ["good"] * 2


def test_a_member_that_vanished_holds_up_no_other_resume(world):
    stack = world.create(scaling(bare(), desired_capacity=2))
    stack.suspend()
    world.settle()
    Server.objects.filter(uuid=stack.members("web")[0].physical_id).delete()

    stack.resume()
    world.settle()

    assert (stack.status, stack["web"].status) == ("RESUME_FAILED",) * 2
    assert (stack["up"].status, world.cloud.statuses) == ("RESUME_COMPLETE", ["ACTIVE"])
    signal(stack, "up")
    assert world.cloud.statuses == ["ACTIVE"] * 2


def test_what_a_failed_resume_left_suspended_can_be_resumed_after_a_check(world):
    stack = world.create(template(db=server(), app=server() | {"depends_on": ["db"]}))
    stack.suspend()
    world.settle()
    world.cloud.fail("POST .*/action", 400)
    stack.resume()
    world.settle()
    stack.check()

    stack.resume()
    world.settle()

    assert (stack.status, world.cloud.statuses) == ("RESUME_COMPLETE", ["ACTIVE"] * 2)


def test_the_plan_is_sure_to_replace_a_server_that_a_check_found_missing(world, inject_fault):
    stack = world.create(template(vm=server()))
    inject_fault(stack["vm"], "delete")
    stack.check()

    (change,) = stack.plan().changes

    assert (change.verb, change.certain) == ("replace", True)
    assert change.because == "it was found missing"
