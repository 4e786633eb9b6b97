"""Drift is mended only when someone asks, and no mending costs an object its data."""

import pytest

from orchestrator import commands
from orchestrator.sandbox.models import Record, Server
from tests.support.drift import MIXED, drift_of, let_time_pass, server_ids
from tests.support.heat import Heat
from tests.support.templates import of, ref, server, template, volume
from tests.support.world import hot

SERVER = "{type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}"
MEMBER = hot(f"""
    resources:
      server: {SERVER}
      disk: {{type: OS::Cinder::Volume, properties: {{size: 1}}}}
""")
GROUP = hot("""
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties: {min_size: 1, max_size: 3, resource: {type: member.yaml}}
""")
DISK = hot("""
    parameters: {name: {type: string, default: data}}
    resources:
      disk: {type: OS::Cinder::Volume, properties: {size: 1, name: {get_param: name}}}
""")
NAMED = hot("""
    parameters: {name: {type: string, default: web}}
    resources:
      it:
        type: OS::Nova::Server
        properties: {image: cirros, flavor: m1.tiny, name: {get_param: name}}
""")


def set_status(row, status):
    record = Record.objects.get(uuid=row.physical_id)
    record.fields["status"] = status
    record.save()


def volume_ids():
    return {it.uuid for it in Record.objects.filter(kind="volume")}


def warnings_of(plan):
    return [it.what for it in plan.problems]


@pytest.mark.sample
def test_an_unrelated_update_leaves_all_drift_as_it_is(world, inject_fault):
    stack = world.create("rolling.yaml")
    for name, verbs in enumerate((["delete"], ["break"], ["stop", "resize"])):
        inject_fault(stack[f"nodes/{name}"], *verbs)
    stack.scan()
    before = [(it.uuid, it.status, it.flavor) for it in world.cloud.servers]

    assert stack.plan().changes == []
    stack.update()

    assert (stack.status, len(drift_of(stack))) == ("UPDATE_COMPLETE", 3)
    assert [(it.uuid, it.status, it.flavor) for it in world.cloud.servers] == before


def test_a_change_to_a_stopped_server_does_not_start_it_or_resize_it_back(world, inject_fault):
    stack = world.create(NAMED)
    inject_fault(stack["it"], "resize", "stop")
    stack.scan()

    stack.update(name="renamed")

    (server,) = world.cloud.servers
    assert (server.name, server.status, server.flavor) == ("renamed", "SHUTOFF", "m1.small")
    assert drift_of(stack) == {"it": "Stopped and resized"}


def test_a_change_that_a_suspended_server_cannot_take_is_foreseen_and_not_called_done(world):
    stack = world.create(NAMED)
    world.api.compute.post(f"/servers/{stack['it'].physical_id}/action", {"suspend": None})
    stack.scan()

    assert "this change will fail" in warnings_of(stack.plan(name="renamed"))[0]
    stack.update(name="renamed")
    assert stack.status == "UPDATE_FAILED"

    stack.repair()
    assert [(it.name, it.status) for it in world.cloud.servers] == [("renamed", "ACTIVE")]


def test_a_change_to_a_server_that_is_gone_makes_it_anew(world, inject_fault):
    stack = world.create(NAMED)
    inject_fault(stack["it"], "delete")
    stack.scan()

    stack.update(name="renamed")

    assert (stack.status, [it.name for it in world.cloud.servers]) == (
        "UPDATE_COMPLETE",
        ["renamed"],
    )


@pytest.mark.parametrize("way", ["repair", "check", "converge", "failed change"])
def test_a_volume_in_error_outlasts_every_way_of_mending(world, way):
    stack = world.create(DISK)
    before = volume_ids()
    set_status(stack["disk"], "error")
    stack.scan()

    if way == "repair":
        assert "is kept" in warnings_of(stack.plan(repair=True))[0]
        stack.repair()
    elif way == "check":
        stack.check()
        stack.update()
        assert "disk: It is in error, and is kept." in stack.reason
    elif way == "converge":
        commands.update_stack(
            world.runtime, stack.row, stack.plan().source, by="test", converge=True
        )
        world.settle()
    else:
        stack.update(name="renamed")
        stack.update()

    assert volume_ids() == before
    assert stack.status == ("UPDATE_FAILED" if way == "failed change" else "UPDATE_COMPLETE")
    set_status(stack["disk"], "available")
    stack.update()
    assert (stack.status, volume_ids()) == ("UPDATE_COMPLETE", before)


def test_a_volume_in_error_is_replaced_once_someone_marks_it(world):
    stack = world.create(DISK)
    before = volume_ids()
    set_status(stack["disk"], "error")
    stack.check()

    stack.mark("disk")
    stack.update()

    assert (stack.status, volume_ids() & before) == ("UPDATE_COMPLETE", set())


@pytest.mark.parametrize("way", ["healing", "scale-out"])
def test_a_members_volume_in_error_outlasts_healing_and_scaling(world, inject_fault, way):
    stack = world.create(GROUP, files={"member.yaml": MEMBER})
    member, before = f"web/{stack.members('web')[0].name}", volume_ids()
    set_status(stack[f"{member}/disk"], "error")
    inject_fault(lost := stack[f"{member}/server"], "break")
    stack.scan()

    if way == "healing":
        commands.set_self_healing(world.runtime, stack.row, True, by="meg")
        let_time_pass(world, 120, step=30)
    else:
        stack.resize("web", 2)
    world.settle()

    assert before <= volume_ids()
    assert lost.physical_id not in server_ids(world)


def test_a_floating_ip_in_error_is_not_given_up(world):
    stack = world.create(
        hot(
            "resources:\n"
            "  ip: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}"
        )
    )
    address = stack["ip"].physical_id
    listing = world.api.network.get(f"/floatingips/{address}")["floatingip"] | {"status": "ERROR"}
    answer = {"floatingip": listing, "floatingips": [listing]}
    world.cloud.fail("GET /network/floatingips", lambda: (200, answer), times=99)
    stack.scan()

    stack.repair()

    assert (drift_of(stack), stack["ip"].physical_id) == ({"ip": "Broken"}, address)


def test_a_copy_stays_when_the_volume_that_it_was_made_from_is_made_anew(world):
    stack = world.create(
        hot("""
            resources:
              master: {type: OS::Cinder::Volume, properties: {size: 1}}
              copy: {type: OS::Cinder::Volume, properties: {source_volid: {get_resource: master}}}
        """)
    )
    copy = stack["copy"].physical_id
    world.api.volume.delete(f"/volumes/{stack['master'].physical_id}")
    stack.scan()

    stack.repair()

    assert (stack.row.health, stack["copy"].physical_id) == ({"complete": 2}, copy)
    assert stack.plan().changes == []


def test_what_a_check_found_broken_is_kept_if_it_has_recovered(world, inject_fault):
    stack = world.create(NAMED)
    before = server_ids(world)
    inject_fault(stack["it"], "break")
    stack.check()
    Server.objects.update(status="ACTIVE", fault="")

    stack.update()

    assert (stack.row.health, server_ids(world)) == ({"complete": 1}, before)


def test_a_rollback_does_not_return_to_a_server_that_is_gone(world, inject_fault):
    failing = "      last: {type: OS::Heat::TestResource, depends_on: it, properties: {fail: true}}"
    stack = world.create(NAMED)
    inject_fault(stack["it"], "delete")
    stack.scan()

    stack.update(NAMED + failing.removeprefix("    "), repair=True, rollback=True)

    assert (stack.status, world.cloud.statuses) == ("ROLLBACK_COMPLETE", ["ACTIVE"])


def test_converge_finds_drift_by_itself_in_watched_and_other_types(world, inject_fault):
    heat, view = Heat(world), world.create(MIXED)
    stack, body = f"/stacks/shop/{view.id}", {"converge": True}
    server, disk = (view[it].physical_id for it in ("server", "disk"))
    world.api.compute.delete(f"/servers/{server}/os-volume_attachments/{disk}")
    world.wait(5)
    inject_fault(view["server"], "stop")

    changes = heat.ask("PATCH", f"{stack}/preview", body)["resource_changes"]
    assert drift_of(view) == {}
    heat.change("PATCH", stack, body)

    listed = {
        verb: [it["resource_name"] for it in changes[verb]] for verb in ("updated", "replaced")
    }
    assert listed == {"updated": ["server"], "replaced": ["attached"]}
    assert (view.row.health, world.cloud.statuses) == ({"complete": 6}, ["ACTIVE"])
    assert Record.objects.get(uuid=disk).fields["status"] == "in-use"


def test_converge_sets_back_a_property_that_was_changed_by_hand(world):
    heat, view = Heat(world), world.create(NAMED)
    Server.objects.update(name="by hand")

    heat.change("PATCH", f"/stacks/shop/{view.id}", {"converge": True})

    assert ([it.name for it in world.cloud.servers], drift_of(view)) == (["web"], {})


def heal(world, stack):
    stack.scan()
    commands.set_self_healing(world.runtime, stack.row, True, by="test")
    let_time_pass(world, 120, step=30)
    world.settle()


def lose(world, disk):
    world.api.volume.delete(f"/volumes/{disk.physical_id}")
    world.wait(10)


@pytest.mark.parametrize("trouble", ["a volume in error", "a stopped server"])
def test_no_spare_takes_the_place_of_a_member_that_only_needs_mending(world, inject_fault, trouble):
    group = of(
        "Heat::AutoScalingGroup",
        min_size=2,
        max_size=4,
        resource={"type": "member.yaml"},
        rolling_updates={"min_in_service": 2},
    )
    stack = world.create(template(web=group), files={"member.yaml": MEMBER})
    before, member = volume_ids(), f"web/{stack.members('web')[0].name}"
    if trouble == "a stopped server":
        inject_fault(stack[f"{member}/server"], "stop")
        stack.scan()
        assert not stack.plan(repair=True).destroys
        stack.repair()
    else:
        set_status(stack[f"{member}/disk"], "error")
        stack.check()

    stack.update()
    stack.update()

    assert (volume_ids(), world.cloud.statuses) == (before, ["ACTIVE"] * 2)


def test_a_server_in_error_is_kept_if_nova_would_delete_its_boot_volume(world, inject_fault):
    disk = {"image": "cirros", "volume_size": 1, "delete_on_termination": True}
    properties = {"flavor": "m1.tiny", "block_device_mapping_v2": [disk]}
    member = {"type": "OS::Nova::Server", "properties": properties}
    stack = world.create(template(web=of("Heat::ResourceGroup", resource_def=member)))
    before = volume_ids()

    inject_fault(stack["web/0"], "break")
    heal(world, stack)
    stack.repair()

    assert volume_ids() == before


def test_a_copy_outlasts_the_healing_of_its_source_and_any_later_update(world):
    disks = of("Heat::ResourceGroup", resource_def={"type": "OS::Cinder::Volume"})
    disks["properties"]["resource_def"]["properties"] = {"size": 1}
    copy = volume(source_volid={"get_attr": ["disks", "refs", 0]})
    stack = world.create(template(disks=disks, copy=copy))
    before = stack["copy"].physical_id
    lose(world, stack["disks/0"])
    heal(world, stack)
    world.restart_worker()

    assert warnings_of(stack.plan()) == [
        "copy: It is kept, though what 'source_volid' named was lost and made anew."
    ]
    stack.update()
    stack.update()

    assert stack["copy"].physical_id == before


@pytest.mark.parametrize("source", ["other", "new"])
def test_a_copy_is_replaced_if_the_user_gives_it_another_source(world, source):
    resources = {"first": volume(), "other": volume()}
    stack = world.create(template(**resources, copy=volume(source_volid=ref("first"))))
    lose(world, stack["first"])
    stack.scan()

    stack.update(template(**resources, new=volume(), copy=volume(source_volid=ref(source))))

    assert stack["copy"].attributes["source_volid"] == stack[source].physical_id


def test_converge_leaves_a_volume_that_has_grown(world):
    stack = world.create(template(it=volume(), vm=server()))
    grow = {"os-extend": {"new_size": 3}}
    world.api.volume.post(f"/volumes/{stack['it'].physical_id}/action", grow)
    world.wait(10)

    Heat(world).change("PATCH", f"/stacks/shop/{stack.id}", {"converge": True})

    assert stack.status == "UPDATE_COMPLETE"
