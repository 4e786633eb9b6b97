"""A cloud whose reads are a little behind its writes."""

import pytest

from orchestrator import commands
from orchestrator.sandbox.models import Record
from tests.support.groups import bare, scaling
from tests.support.world import hot, source_of

SERVER = hot("""
    resources:
      vm: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
""")
VOLUME = hot("resources: {disk: {type: OS::Cinder::Volume, properties: {size: 1}}}")
PORT = hot("resources: {port: {type: OS::Neutron::Port, properties: {network: private}}}")


def test_a_new_server_that_does_not_show_yet_is_not_taken_for_lost(world):
    world.cloud.fail("GET /compute/servers/", 404, times=3)

    assert world.create(SERVER).status == "CREATE_COMPLETE"
    assert world.cloud.statuses == ["ACTIVE"]


def test_a_new_server_that_never_shows_is(world):
    stack = world.start(SERVER)
    world.eventually(lambda: world.cloud.servers)[0].delete()
    world.settle()

    assert stack.reason == "vm: It no longer exists in the cloud."


def test_a_new_volume_that_does_not_show_yet_is_still_deleted(world):
    world.cloud.fail("GET /block-storage/volumes/", 404, times=4)
    stack = world.start(VOLUME)
    world.wait(0.1)
    assert stack["disk"].physical_id

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE"
    assert not Record.objects.filter(kind="volume")


@pytest.mark.parametrize("changes_worker", [False, True])
def test_a_step_that_a_stale_read_makes_it_repeat_does_not_fail_the_server(world, changes_worker):
    stack = world.create(SERVER)
    before = world.api.compute.get(f"/servers/{stack['vm'].physical_id}")
    world.cloud.fail("GET /compute/servers/", lambda: (200, before), times=3)

    stack.suspend()
    world.wait(0.1)
    if changes_worker:
        world.restart_worker()
    world.settle()

    assert world.cloud.count("POST .*action") > 1
    assert (stack.status, world.cloud.statuses) == ("SUSPEND_COMPLETE", ["SUSPENDED"])


@pytest.mark.parametrize(
    ("resource", "service", "kind", "small", "large"),
    [
        ("Nova::Server", "compute", "server", "flavor: m1.tiny", "flavor: m1.small"),
        ("Cinder::Volume", "volume", "volume", "size: 1", "size: 2"),
    ],
)
def test_a_resize_that_does_not_show_yet_is_not_taken_for_dropped(
    world, resource, service, kind, small, large
):
    def sized(size):
        properties = f"{{image: cirros, {size}}}"
        return hot(f"resources: {{it: {{type: OS::{resource}, properties: {properties}}}}}")

    stack = world.create(sized(small))
    path = f"/{kind}s/{stack['it'].physical_id}"
    before = getattr(world.api, service).get(path)
    world.cloud.fail(f"GET .*{path}", lambda: (200, before), times=99)

    stack.start_update(sized(large))
    world.wait(3)
    world.cloud.heal()
    world.settle()

    assert stack.status == "UPDATE_COMPLETE"
    assert getattr(world.api, service).get(path) != before


def test_a_rebuild_that_does_not_show_yet_is_not_taken_for_done(world):
    def with_data(text):
        more = f"user_data_update_policy: REBUILD, user_data: {text}"
        return SERVER.replace("m1.tiny", f"m1.tiny, {more}")

    stack = world.create(with_data("old"))
    world.cloud.set(build_seconds=20)
    path = f"/servers/{stack['vm'].physical_id}"
    before = world.api.compute.get(path)
    world.cloud.fail(f"GET .*{path}", lambda: (200, before), times=99)

    stack.start_update(with_data("new"))
    world.wait(3)
    world.cloud.heal()
    assert stack.status == "UPDATE_IN_PROGRESS"
    world.settle()

    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])
    assert world.cloud.count("POST .*action") == 1


def test_a_deleted_port_that_still_shows_is_not_kept_when_it_is_wanted_again(world):
    stack = world.create(PORT)
    path = f"/ports/{stack['port'].physical_id}"
    before = world.api.network.get(path)
    world.cloud.fail(f"DELETE .*{path}", 500, lands=True)
    stack.start_update(hot("resources: {}"))
    world.wait(0.1)
    world.cloud.fail(f"GET .*{path}", lambda: (200, before), times=99)
    world.cloud.fail(f"DELETE .*{path}", 503, times=99)

    stack.start_update(PORT)
    world.wait(3)
    world.cloud.heal()
    world.settle()

    assert stack.status == "UPDATE_COMPLETE"
    assert [it.uuid for it in world.cloud.ports] == [stack["port"].physical_id]


def test_a_port_that_was_never_read_keeps_its_address_when_it_is_wanted_again(world):
    world.cloud.fail("GET /network/(subnets|ports/)", 503, times=99)
    world.cloud.fail("DELETE /network/ports/", 503, times=99)
    stack = world.start(PORT)
    world.wait(1)
    (port,) = world.cloud.ports
    address = port.addresses.get().ip
    stack.cancel(rollback=True)
    world.wait(1)

    stack.start_update(PORT)
    world.wait(1)
    world.cloud.heal()
    world.settle()

    assert (stack.status, stack["port"].physical_id) == ("UPDATE_COMPLETE", port.uuid)
    assert [it.ip for it in port.addresses.all()] == [address]


def test_a_port_gets_its_address_back_though_a_read_still_shows_it(world):
    stack = world.create(PORT)
    before = world.api.network.get(f"/ports/{stack['port'].physical_id}")
    world.cloud.fail("GET /network/ports/", lambda: (200, before), times=3)
    world.cloud.fail("POST /network/ports", 400)

    stack.update(PORT.replace("private", "private, replacement_policy: REPLACE_ALWAYS"))

    assert stack.status == "UPDATE_FAILED"
    assert [it.addresses.count() for it in world.cloud.ports] == [1]


def test_a_check_right_after_an_update_does_not_take_a_stale_read_for_drift(world):
    stack = world.create(PORT)
    before = world.api.network.get("/ports")
    stack.update(PORT.replace("private", "private, admin_state_up: false"))
    world.cloud.fail(r"GET /network/ports(\?|$)", lambda: (200, before))

    stack.check()

    assert (stack.status, stack["port"].drift) == ("CHECK_COMPLETE", None)


def test_a_converge_right_after_an_update_does_not_take_a_stale_read_for_drift(world):
    stack = world.create(PORT)
    before = world.api.network.get("/ports")
    stack.update(down := PORT.replace("private", "private, admin_state_up: false"))
    world.cloud.fail(r"GET /network/ports(\?|$)", lambda: (200, before))
    told = stack.events(path="port")

    commands.update_stack(world.runtime, stack.row, source_of(down), by="test", converge=True)
    world.settle()

    assert (stack.status, stack.events(path="port")) == ("UPDATE_COMPLETE", told)


def test_a_scale_in_right_after_a_resume_does_not_shed_by_a_stale_read(world):
    stack = world.create(scaling(bare(), max_size=2))
    stack.resize("web", 2)
    world.settle()
    _, newest = stack.members("web")
    stack.suspend()
    world.settle()
    stack.resume()
    world.settle()
    stale = world.api.compute.get("/servers/detail")
    (shown,) = (it for it in stale["servers"] if it["id"] == newest.physical_id)
    shown["status"] = "SUSPENDED"
    world.cloud.fail("GET /compute/servers/detail", lambda: (200, stale))

    stack.resize("web", 1)
    world.settle()

    assert [it.uuid for it in world.cloud.servers] == [newest.physical_id]


@pytest.mark.parametrize("worker_dies", [False, True])
@pytest.mark.parametrize(("policy", "ports_left"), [("Delete", 0), ("Retain", 2)])
def test_a_servers_port_that_lands_after_its_delete_is_swept_up(
    world, policy, ports_left, worker_dies
):
    text = SERVER.replace("properties:", f"deletion_policy: {policy}, properties:")
    stack = world.create(text)
    lose_the_answer = world.kill_worker if worker_dies else world.cloud.time_out
    world.cloud.fail("POST /network/ports", lose_the_answer)
    two = "networks: [{network: private}, {subnet: private-subnet}]"
    stack.update(text.replace("m1.tiny", f"m1.tiny, {two}"))
    (port,) = world.cloud.ports
    late = world.api.network.get(f"/ports/{port.uuid}")["port"]
    stack.delete()
    world.settle()

    world.api.network.post(
        "/ports", {"port": {it: late[it] for it in ("network_id", "description")}}
    )
    world.wait(120)

    assert (stack.status, len(world.cloud.ports)) == ("DELETE_COMPLETE", ports_left)
