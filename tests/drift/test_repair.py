"""A repair puts right what a look has found, and its plan says so first."""

import pytest
from django.test import Client

from orchestrator import commands
from orchestrator.sandbox.models import Port, Record, Server

from ..support.drift import MIXED, drift_of, let_time_pass, server_ids
from ..support.identity import add_user
from ..support.templates import of, ref, server, template, volume
from ..support.world import hot

ONE = hot("""
    resources:
      it: {type: AWS::EC2::Instance, properties: {ImageId: cirros, InstanceType: m1.tiny}}
""")


def listed(plan):
    return {it.path: (it.verb, it.because) for it in plan.changes}


@pytest.mark.sample
def test_one_repair_replaces_the_lost_starts_the_stopped_and_resizes_back(world, inject_fault):
    stack = world.create("rolling.yaml")
    for name, verbs in enumerate((["delete"], ["break"], ["stop", "resize"])):
        inject_fault(stack[f"nodes/{name}"], *verbs)
    sound = {stack[f"nodes/{name}"].physical_id for name in "23"}
    before = server_ids(world)
    stack.scan()

    plan = listed(stack.plan(repair=True))
    stack.repair()

    assert [plan[f"nodes > {name}"] for name in "012"] == [
        ("replace", "it was found missing"),
        ("replace", "it was found broken"),
        ("change", "it was found stopped and resized"),
    ]
    assert (stack.status, stack.row.health) == ("UPDATE_COMPLETE", {"complete": 5})
    assert [(it.status, it.flavor) for it in world.cloud.servers] == [("ACTIVE", "m1.tiny")] * 4
    assert server_ids(world) & before == sound
    assert stack.plan(repair=True).changes == []


@pytest.mark.parametrize("victim", ["server", "port", "disk"])
def test_what_uses_a_lost_object_moves_to_its_replacement(world, inject_fault, victim):
    stack = world.create(MIXED)
    ids = {name: stack[name].physical_id for name in ("server", "port", "disk")}
    if victim == "server":
        inject_fault(stack["server"], "delete")
    elif victim == "port":
        Port.objects.filter(uuid=ids["port"]).delete()
    else:
        world.api.compute.delete(f"/servers/{ids['server']}/os-volume_attachments/{ids['disk']}")
        world.wait(5)
        world.api.volume.delete(f"/volumes/{ids['disk']}")
    stack.scan()
    also = {} if victim == "port" else {"attached": "Missing"}
    assert drift_of(stack) == {victim: "Missing", **also}

    stack.repair()

    assert (stack.status, stack.row.health) == ("UPDATE_COMPLETE", {"complete": 6})
    assert [name for name, old in ids.items() if stack[name].physical_id != old] == [victim]
    (server,) = world.cloud.servers
    assert [it.uuid for it in server.ports.all()] == [stack["port"].physical_id]
    assert Record.objects.get(kind="volume").fields["status"] == "in-use"


def test_a_broken_server_hands_its_port_and_volume_to_its_replacement(world, inject_fault):
    stack = world.create(MIXED)
    kept = [stack[name].physical_id for name in ("port", "disk")]
    inject_fault(stack["server"], "break")
    stack.scan()

    stack.repair()

    assert (stack.row.health, world.cloud.statuses) == ({"complete": 6}, ["ACTIVE"])
    assert [stack[name].physical_id for name in ("port", "disk")] == kept


def test_a_plan_made_before_a_look_found_a_loss_is_made_again(world, inject_fault):
    stack = world.create(ONE)
    approved = stack.propose(stack.plan(repair=True))
    inject_fault(stack["it"], "break")
    stack.scan()

    with pytest.raises(commands.PlanChanged, match="destroy more"):
        stack.apply(approved)


def test_a_server_that_someone_suspended_is_resumed(world):
    stack = world.create(ONE)
    world.api.compute.post(f"/servers/{stack['it'].physical_id}/action", {"suspend": None})
    stack.scan()
    assert drift_of(stack) == {"it": "Suspended"}

    stack.repair()

    assert (world.cloud.statuses, drift_of(stack)) == (["ACTIVE"], {})


def test_a_server_that_has_recovered_since_the_look_is_not_replaced(world, inject_fault):
    stack = world.create(ONE)
    inject_fault(stack["it"], "break")
    stack.scan()
    Server.objects.update(status="ACTIVE", fault="")
    before = server_ids(world)

    stack.repair()

    assert (server_ids(world), stack.row.health) == (before, {"complete": 1})


def test_a_server_that_will_not_start_fails_the_repair_and_the_next_one_tries_again(
    world, inject_fault
):
    stack = world.create(ONE)
    inject_fault(stack["it"], "stop")
    stack.scan()
    world.cloud.fail("POST .*/action", lambda: (202, None))

    stack.repair()
    assert stack.reason.startswith("it: It is still stopped.")
    assert (stack.row.health, drift_of(stack)) == ({"failed": 1}, {"it": "Stopped"})
    let_time_pass(world, 10)
    stack.repair()

    assert (stack.row.health, world.cloud.statuses) == ({"complete": 1}, ["ACTIVE"])


@pytest.mark.parametrize("commit", range(1, 9))
def test_a_repair_outlives_its_worker(world, inject_fault, commit):
    stack = world.create(ONE)
    inject_fault(stack["it"], "resize", "stop")
    stack.scan()

    world.after_commits(commit, world.kill_worker)
    stack.repair()
    world.forget_pending_actions()

    assert stack.status == "UPDATE_COMPLETE"
    assert [(it.status, it.flavor) for it in world.cloud.servers] == [("ACTIVE", "m1.tiny")]


def test_a_group_that_shrinks_sheds_its_lost_member_first(world, inject_fault):
    stack = world.create("web_tier.yaml")
    *older, newest = (it.name for it in stack.members("web"))
    inject_fault(stack[f"web/{newest}/server"], "delete")
    stack.scan()

    stack.resize("web", 2)
    world.settle()

    assert [it.name for it in stack.members("web")] == older
    assert stack.row.health == {"complete": 7}


def test_the_repair_button_plans_the_standing_revision_and_keeps_the_sizes(world, inject_fault):
    stack = world.create("web_tier.yaml")
    stack.resize("web", 4)
    world.settle()
    world.cloud.set(builds_fail=True)
    stack.update(greeting="Never applied", rollback=True, keep_sizes=True)
    world.cloud.set(builds_fail=False)
    inject_fault(stack[f"web/{stack.members('web')[3].name}/server"], "stop")
    stack.scan()
    browser = Client()
    browser.force_login(add_user(world.project))

    plan = browser.post(f"/stacks/{stack.id}/repair/", follow=True).context["report"].plan

    assert [it.because for it in plan.changes] == ["it was found stopped"]
    assert [(it.before, it.after) for it in plan.sizes] == [(4, 4)]


@pytest.mark.parametrize("way", ["repair", "check"])
def test_a_server_in_error_hands_its_attached_volume_to_its_replacement(world, inject_fault, way):
    attached = of("Cinder::VolumeAttachment", instance_uuid=ref("server"), volume_id=ref("disk"))
    stack = world.create(template(server=server(), disk=volume(), attached=attached))
    disk = stack["disk"].physical_id
    inject_fault(stack["server"], "break")
    stack.scan() if way == "repair" else stack.check()

    stack.update(repair=way == "repair")

    assert stack.status == "UPDATE_COMPLETE"
    assert stack["attached"].physical_id == f"{stack['server'].physical_id}:{disk}"
