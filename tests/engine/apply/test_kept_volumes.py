"""A volume outlasts an update that fails, or that its author takes back."""

import pytest

from tests.support.templates import failing, of, ref, server, template, volume


def exists(world, disk_id):
    return bool(world.api.volume.get_if_present(f"/volumes/{disk_id}"))


def test_a_volume_that_was_removed_by_mistake_is_kept_once_it_is_put_back(world):
    stack = world.create(original := template(disk=volume()))
    disk = stack["disk"].physical_id
    mount = of("Cinder::VolumeAttachment", volume_id=disk, instance_uuid=ref("vm"))
    user = world.create(template(vm=server(), mount=mount), name="user")

    assert "in use by the server" in stack.plan(template()).problems[0].what
    stack.start_update(template())
    world.wait(30)
    stack.update(original)
    user.delete()
    world.settle()

    assert (stack.status, stack["disk"].physical_id) == ("UPDATE_COMPLETE", disk)
    assert exists(world, disk)


def test_retain_counts_even_if_the_update_fails_before_it_reaches_the_volume(world):
    stack = world.create(template(disk=volume()))
    disk, retained = stack["disk"].physical_id, {"deletion_policy": "Retain", "depends_on": "bad"}
    stack.update(template(bad=of("Heat::TestResource", fail=True), disk=volume() | retained))

    stack.delete()
    world.settle()

    assert exists(world, disk)


@pytest.mark.parametrize("marked", ["disk", "child"])
def test_a_rollback_brings_back_a_volume_that_was_marked(world, marked):
    resources = {"disk": volume(), "child": {"type": "child.yaml"}}
    stack = world.create(template(**resources), files={"child.yaml": template(disk=volume())})
    before = [stack[it].physical_id for it in ("disk", "child/disk")]
    stack.mark(marked)

    stack.update(template(**resources, last=failing(marked)), rollback=True)

    assert stack.status == "ROLLBACK_COMPLETE"
    assert [stack[it].physical_id for it in ("disk", "child/disk")] == before


def test_no_plan_warns_of_losing_a_volume_that_a_failed_update_only_changed(world):
    stack = world.create(original := template(disk=volume()))
    stack.update(template(disk=volume(size=2, name="new"), last=failing("disk")), rollback=True)

    assert not stack.plan(original, rollback=True).destroys
