"""Drift in properties, where the lifecycle suite's one change to each example does not reach."""

import pytest

from orchestrator import commands
from orchestrator.sandbox.models import Record, Server

from ..support.drift import differences_of, drift_of, let_time_pass, monitor_of, page_of, server_ids
from ..support.templates import of, ref, server, template, volume
from ..support.world import hot

SSH = {
    "protocol": "tcp",
    "port_range_min": 22,
    "port_range_max": 22,
    "remote_ip_prefix": "10.0.0.0/8",
}
EGRESS = "egress IPv4 any protocol to anywhere\negress IPv6 any protocol to anywhere"


def repaired_in_place(stack):
    before = {it["id"] for it in page_of(stack)["resources"]}
    assert not stack.plan(repair=True).destroys
    stack.repair()
    assert stack.status == "UPDATE_COMPLETE", stack.reason
    return {it["id"] for it in page_of(stack)["resources"]} == before and not differences_of(stack)


@pytest.mark.sample
def test_a_security_group_that_was_opened_to_the_world_is_closed_again(world):
    ping = of("Neutron::SecurityGroupRule", security_group=ref("group"), protocol="icmp")
    stack = world.create(template(group=of("Neutron::SecurityGroup", rules=[SSH]), ping=ping))
    assert differences_of(stack) == {}
    opened = SSH | {"remote_ip_prefix": "0.0.0.0/0", "direction": "ingress"}
    rule = opened | {"security_group_id": stack["group"].physical_id}
    world.api.network.post("/security-group-rules", {"security_group_rule": rule})

    own = f"{EGRESS}\ningress IPv4 tcp 22 from 10.0.0.0/8"
    assert differences_of(stack) == {
        "group.rules": (own, f"{own}\ningress IPv4 tcp 22 from anywhere")
    }
    assert stack.events()[-1].reason == "Found changed in rules"
    assert repaired_in_place(stack)


def test_a_balancer_gets_its_pool_and_its_members_back(world):
    stack = world.create("balanced.yaml")
    assert differences_of(stack) == {}
    servers, members = server_ids(world), Record.objects.filter(kind="member")
    count = members.count()
    members.delete()
    listener = f"/lbaas/listeners/{stack['listener'].physical_id}"
    world.api.load_balancer.put(listener, {"listener": {"default_pool_id": None}})
    world.wait(10)

    found = differences_of(stack)
    assert found.pop("pool.listener") == (stack["listener"].physical_id, "none")
    assert list(found.values()) == [("present", "missing")]
    pool = stack["pool"].physical_id
    stack.repair()

    assert (differences_of(stack), members.count(), server_ids(world)) == ({}, count, servers)
    assert world.api.load_balancer.get(listener)["listener"]["default_pool_id"] == pool


def test_a_server_gets_its_labels_groups_and_interfaces_back_and_is_never_rebuilt(world):
    properties = {"name": "web", "metadata": {"tier": 1}, "tags": ["a"]}
    networks = [{"network": "private"}, {"network": "private"}]
    stack = world.create(
        template(
            it=server(**properties, networks=networks, security_groups=[ref("group")]),
            group=of("Neutron::SecurityGroup"),
        )
    )
    assert differences_of(stack) == {}
    nova, path = world.api.compute, f"/servers/{stack['it'].physical_id}"
    first, second = (it.uuid for it in world.cloud.servers[0].ports.all())
    nova.put(path, {"server": {"name": "mine"}})
    nova.put(f"{path}/metadata", {"metadata": {"tier": "1", "owner": "ada"}})
    world.api.network.put(f"/ports/{first}", {"port": {"security_groups": []}})
    nova.delete(f"{path}/os-interface/{second}")
    world.wait(10)

    found = differences_of(stack)
    assert found.pop("it.networks")[0] == "{network: private}\n{network: private}"
    assert found == {
        "it.name": ("web", "mine"),
        "it.metadata": ("tier: 1", "owner: ada\ntier: 1"),
        "it.security_groups": (stack["group"].physical_id, "none"),
    }
    world.cloud.fail("GET /network/ports", 503, times=99)  # what it knew of the ports stays
    assert differences_of(stack).keys() == {*found, "it.networks"}
    world.cloud.heal()
    assert repaired_in_place(stack)


def test_what_no_update_can_set_back_is_told_and_left(world):
    stack = world.create(
        template(disk=volume(size=1, name="data"), it=server(user_data="#!/bin/sh"))
    )
    cinder, path = world.api.volume, f"/volumes/{stack['disk'].physical_id}"
    cinder.put(path, {"volume": {"name": "mine"}})
    cinder.post(f"{path}/action", {"os-extend": {"new_size": 3}})
    image = world.api.image.post("/images", {"name": "other"})["id"]
    Server.objects.update(image=image)
    world.wait(10)
    assert differences_of(stack).keys() == {"disk.name", "disk.size", "it.image"}

    plan = stack.plan(repair=True)
    stack.repair()

    assert ([it.path for it in plan.changes], plan.destroys) == (["disk"], set())
    assert sorted(it.what for it in plan.problems) == [
        "disk differs in size, which no repair can set back in place.",
        "it differs in image, which no repair can set back in place.",
    ]
    assert drift_of(stack) == {"disk": "Changed", "it": "Changed"}
    assert differences_of(stack) == {"disk.size": ("1", "3"), "it.image": ("cirros", image)}
    assert monitor_of(stack)["unwatched"] == {
        "OS::Nova::Server": {"user_data": "Nova shows it only to administrators."}
    }


def test_a_failed_repair_does_not_make_the_next_update_replace_the_server(world, inject_fault):
    stack = world.create(template(it=server(flavor_update_policy="REPLACE")))
    before = server_ids(world)
    inject_fault(stack["it"], "resize")
    stack.scan()
    world.cloud.fail("POST .*/action", 400)
    stack.repair()
    assert (stack.status, drift_of(stack)) == ("UPDATE_FAILED", {"it": "Resized"})

    stack.update()

    assert (server_ids(world), world.cloud.servers[0].flavor) == (before, "m1.small")
    assert repaired_in_place(stack)


@pytest.mark.parametrize("rollback", [False, True])
def test_a_cancelled_repair_leaves_no_resize_half_done(world, inject_fault, rollback):
    stack = world.create(template(it=server()))
    inject_fault(stack["it"], "resize")
    stack.scan()
    world.cloud.set(build_seconds=10)
    stack.start_update(repair=True)
    world.eventually(lambda: world.cloud.statuses == ["RESIZE"])

    stack.cancel(rollback)
    world.settle()

    assert [(it.status, it.flavor) for it in world.cloud.servers] == [("ACTIVE", "m1.tiny")]
    assert differences_of(stack) == {}


def test_healing_a_lost_server_group_keeps_the_server_that_was_in_it(world):
    member = template(
        apart=of("Nova::ServerGroup"), it=server(scheduler_hints={"group": ref("apart")})
    )
    group = of("Heat::ResourceGroup", resource_def={"type": "member.yaml"})
    stack = world.create(template(web=group), files={"member.yaml": member})
    before, lost = server_ids(world), stack["web/0/apart"].physical_id
    world.api.compute.delete(f"/os-server-groups/{lost}")

    commands.set_self_healing(world.runtime, stack.row, True, by="meg")
    let_time_pass(world, 60, step=30)
    world.settle()
    stack.repair()

    assert (server_ids(world), differences_of(stack)) == (before, {})
    assert stack["web/0/apart"].physical_id != lost


def test_neither_value_of_a_secret_property_is_shown(world):
    written = hot("""
        parameters: {key: {type: string, hidden: true}}
        resources:
          disk: {type: OS::Cinder::Volume, properties: {size: 1, metadata: {key: {get_param: key}}}}
          box:
            type: OS::Swift::Container
            properties: {name: box, X-Container-Meta: {Temp-URL-Key: third-secret}}
          alarm: {type: OS::Aodh::EventAlarm, properties: {alarm_actions: ["http://a.invalid/one"]}}
    """)
    stack = world.create(written, key="first-secret")
    change = {"volume": {"metadata": {"key": "second-secret"}}}
    world.api.volume.put(f"/volumes/{stack['disk'].physical_id}", change)
    alarm = world.api.alarming.get(path := f"/alarms/{stack['alarm'].physical_id}")
    world.api.alarming.put(path, alarm | {"alarm_actions": ["http://a.invalid/two"]})
    world.api.object_store.exchange("POST", "/box", {"X-Container-Meta-Temp-URL-Key": ""})

    names = ("disk.metadata", "alarm.alarm_actions", "box.X-Container-Meta")
    assert differences_of(stack) == dict.fromkeys(names, ("******", "******"))
    told = str([page_of(stack), [it.reason for it in stack.events()], stack.row.conditions])
    assert "-secret" not in told
    assert "a.invalid" not in told
    assert repaired_in_place(stack)
