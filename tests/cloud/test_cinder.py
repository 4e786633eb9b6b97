import openstack
import pytest

from orchestrator.resources.cinder.link import servers_of
from orchestrator.sandbox.cinder import STUBS
from orchestrator.sandbox.rest import change_record
from orchestrator.sandbox.tenants import open_tenant

from ..support.stories import template

SERVER = """
    {}:
      type: OS::Nova::Server
      properties:
        image: {{get_param: image}}
        flavor: {{get_param: flavor}}
        networks: [{{network: {{get_param: network}}}}]
"""
VOLUME = """
    data: {type: OS::Cinder::Volume, properties: {size: 1, metadata: {tier: gold}}}
"""
ATTACHMENT = """
    mount:
      type: OS::Cinder::VolumeAttachment
      properties: {instance_uuid: {get_resource: blue}, volume_id: {get_resource: data}}
"""
BLUE, GREEN = SERVER.format("blue"), SERVER.format("green")
MOUNTED = BLUE + VOLUME + ATTACHMENT


def volume(world, stack):
    return world.api.volume.get(f"/volumes/{stack['data'].physical_id}")["volume"]


@pytest.mark.sample
@pytest.mark.long
def test_a_volume_moves_to_another_server(world):
    outputs = {
        "holder": {"get_attr": ["data", "attachments_list", 0, "server_id"]},
        "labels": {"get_attr": ["data", "metadata_values"]},
        "mount": {"get_resource": "mount"},
    }
    stack = world.create(template(world, MOUNTED + GREEN, outputs))
    data = stack["data"].physical_id
    assert stack.outputs["holder"] == stack["blue"].physical_id, stack.reason

    moved = {"instance_uuid": {"get_resource": "green"}}
    stack.update(template(world, MOUNTED + GREEN, outputs, mount=moved))

    green = stack["green"].physical_id
    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert servers_of(volume(world, stack)) == [green]
    assert stack.outputs == {"holder": green, "labels": {"tier": "gold"}, "mount": data}


def test_an_attached_volume_grows_and_turns_read_only_and_stays_with_its_server(world):
    stack = world.create(template(world, MOUNTED))

    stack.update(template(world, MOUNTED, data={"size": 2, "read_only": True}))

    after = volume(world, stack)
    assert (after["size"], after["metadata"].get("readonly")) == (2, "True"), stack.reason
    assert (after["status"], servers_of(after)) == ("in-use", [stack["blue"].physical_id])


def test_a_healthy_volume_is_kept_after_an_action_on_it_fails(world):
    stack = world.create(template(world, VOLUME, data={"size": 2}))
    first = stack["data"].physical_id

    stack.update(template(world, VOLUME, data={"size": 1_000_000}))
    assert "exceeds allowed gigabytes quota" in stack.reason
    stack.update(template(world, VOLUME, data={"size": 3}))

    assert (stack.status, stack["data"].physical_id) == ("UPDATE_COMPLETE", first)
    assert volume(world, stack)["size"] == 3


@pytest.mark.needs("sandbox")
def test_an_extension_that_cinder_drops_in_silence_fails_the_update(world):
    stack = world.create(template(world, VOLUME))
    world.cloud.fail("POST .*/volumes/.*/action", lambda: (202, None), times=9)

    stack.update(template(world, VOLUME, data={"size": 2}))

    assert "Extending had no effect" in stack.reason


@pytest.mark.parametrize("is_named_by_id", [False, True])
@pytest.mark.long
def test_an_attach_waits_for_the_resize_in_the_same_update(world, is_named_by_id):
    stack = world.create(template(world, BLUE))
    server = stack["blue"].physical_id
    mount = {"instance_uuid": server} if is_named_by_id else {}  # as a parameter would give it

    bigger = {"flavor": world.names["other_flavor"]}
    stack.update(template(world, MOUNTED, blue=bigger, mount=mount))

    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert servers_of(volume(world, stack)) == [server]
    assert stack["blue"].finished_at <= stack["mount"].started_at


@pytest.mark.long
def test_an_attach_waits_while_someone_else_resizes_the_server(world):
    server = world.create(template(world, BLUE), name="theirs")["blue"].physical_id
    action, flavor = (
        f"/servers/{server}/action",
        world.api.id_of("flavor", world.names["other_flavor"]),
    )
    world.api.compute.post(action, {"resize": {"flavorRef": flavor}})

    stack = world.start(template(world, VOLUME + ATTACHMENT, mount={"instance_uuid": server}))
    world.wait(0)
    world.eventually(lambda: stack["mount"].reason.endswith(": resizing"))
    assert volume(world, stack)["status"] == "available"
    world.api.compute.post(action, {"confirmResize": None})
    world.settle()

    assert servers_of(volume(world, stack)) == [server], stack.reason
    stack.delete()
    world.settle()


def test_deleting_a_volume_that_something_else_has_attached_waits_and_says_for_whom(world):
    stack = world.create(template(world, VOLUME))
    taken = {"volume_id": stack["data"].physical_id}
    theirs = world.create(template(world, BLUE + ATTACHMENT, mount=taken), name="theirs")

    stack.delete()
    world.eventually(lambda: theirs["blue"].physical_id in stack["data"].reason)
    assert stack.status == "DELETE_IN_PROGRESS"
    theirs.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE"


@pytest.mark.needs("sandbox")
def test_a_volume_that_another_server_keeps_fails_its_attachment_by_name(world):
    second = ATTACHMENT.replace("mount:", "again:\n      depends_on: mount").replace(
        "blue", "green"
    )

    stack = world.create(template(world, MOUNTED + GREEN + second))

    assert stack.reason.endswith(f"attached to the server {stack['blue'].physical_id}.")


@pytest.mark.long
def test_a_suspended_stack_with_an_attached_volume_can_be_deleted(world):
    stack = world.create(template(world, MOUNTED))
    stack.suspend()
    world.settle()

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize(
    ("refused", "shown"),
    [
        ("DELETE .*os-volume_attachments", ("RESUME_COMPLETE", ["ACTIVE"])),
        ("POST .*/action", ("RESUME_FAILED", ["SUSPENDED"])),
    ],
)
def test_a_server_says_that_it_was_resumed_to_let_go_of_a_volume(world, refused, shown):
    stack = world.create(template(world, MOUNTED))
    stack.suspend()
    world.settle()
    world.cloud.fail(refused, 403)

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_FAILED"
    assert (stack["blue"].status, world.cloud.statuses) == shown


def put_in_error(world, stack):
    if world.cloud.is_real:
        with openstack.connect(cloud="admin") as admin:
            reset = {"os-reset_status": {"status": "error"}}
            path = f"/volumes/{stack['data'].physical_id}/action"
            admin.block_storage.post(path, json=reset, raise_exc=True)
        return
    with open_tenant(world.project.id, world.time) as tenant:
        change_record(tenant.records.get(kind="volume"), {"status": "error"})


@pytest.mark.parametrize("whole_stack", [True, False])
def test_an_attached_volume_in_error_comes_free_only_with_its_server(world, whole_stack):
    stack = world.create(template(world, MOUNTED))
    put_in_error(world, stack)

    stack.update(template(world, BLUE + VOLUME))
    assert "Have an administrator reset it, or delete the server too." in stack.reason
    if whole_stack:
        stack.delete()
        world.settle()
    else:
        stack.update(template(world, VOLUME))
        assert servers_of(volume(world, stack)) == []

    assert (stack.row.state, world.cloud.servers) == ("COMPLETE", []), stack.reason


@pytest.mark.needs("sandbox")
def test_a_volume_in_error_that_must_go_before_its_server_says_the_way_out(world):
    stack = world.create(template(world, MOUNTED.replace("data: {", "data: {depends_on: blue, ")))
    put_in_error(world, stack)

    stack.delete()
    world.eventually(lambda: "only when that server is deleted" in stack["data"].reason)
    world.api.compute.delete(f"/servers/{stack['blue'].physical_id}")
    world.settle()

    assert stack.status == "DELETE_COMPLETE"


@pytest.mark.needs("sandbox")
def test_a_volume_is_retyped_and_restored_from_a_backup_once(world):
    with open_tenant(world.project.id, world.time) as tenant:
        for name in ("monday", "tuesday"):
            STUBS["backup"](tenant, name)
    stack = world.create(template(world, MOUNTED, data={"backup_id": "monday"}))

    stack.update(template(world, MOUNTED, data={"backup_id": "tuesday", "volume_type": "ssd"}))

    after = volume(world, stack)
    assert (after["status"], after["volume_type"]) == ("in-use", "ssd"), stack.reason
    assert world.cloud.count("POST .*/restore") == 1


def test_a_volume_is_copied_from_an_image_and_from_another(world):
    copy = "    copy: {type: OS::Cinder::Volume, properties: {source_volid: {get_resource: data}}}"
    outputs = {"size": {"get_attr": ["copy", "size"]}, "boots": {"get_attr": ["data", "bootable"]}}
    data = {"image": {"get_param": "image"}, "volume_type": "", "availability_zone": ""}

    stack = world.create(template(world, VOLUME + copy, outputs, data=data))

    assert stack.outputs == {"size": "1", "boots": "true"}, stack.reason
