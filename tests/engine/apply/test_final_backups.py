"""`deletion_policy: Snapshot`, and an update's option to back up what it destroys."""

import json

import pytest

from orchestrator import commands
from tests.support.templates import failing, of, ref, server, template, volume
from tests.support.world import source_of

pytestmark = pytest.mark.slow

POLICY = {"deletion_policy": "Snapshot"}
SAVED = volume() | POLICY
MOVED = volume(size=1, availability_zone="az1")


def saved(world):
    return [it["volume_id"] for it in world.cloud.backups if it["status"] == "available"]


def update_with_backups(stack, text):
    commands.update_stack(stack.world.runtime, stack.row, source_of(text), by="test", back_up=True)
    stack.world.settle()


def test_a_volume_is_backed_up_once_it_is_detached_and_that_backup_outlasts_the_stack(world):
    mount = of("Cinder::VolumeAttachment", volume_id=ref("disk"), instance_uuid=ref("vm"))
    stack = world.create(template(vm=server(), disk=SAVED, mount=mount))
    disk = stack["disk"].physical_id
    stack.snapshot()
    world.settle()

    stack.delete()
    world.settle()

    assert (stack.status, world.cloud.volumes, saved(world)) == ("DELETE_COMPLETE", {}, [disk])
    assert world.cloud.backups[0]["id"] in stack.events(name="disk", action="DELETE")[1].reason


def test_cloudformation_has_the_policy_too(world):
    disk = {"Type": "OS::Cinder::Volume", "DeletionPolicy": "Snapshot", "Properties": {"size": 1}}
    stack = world.create(
        json.dumps({"AWSTemplateFormatVersion": "2010-09-09", "Resources": {"Disk": disk}})
    )

    stack.delete()
    world.settle()

    assert len(saved(world)) == 1


@pytest.mark.parametrize(
    ("before", "after"),
    [(SAVED, {}), (SAVED, {"disk": MOVED}), (volume(), {"disk": MOVED | POLICY})],
    ids=["removed", "replaced", "replaced as it gets the policy"],
)
def test_an_update_backs_up_a_volume_with_the_policy(world, before, after):
    stack = world.create(template(disk=before))
    disk = stack["disk"].physical_id
    assert not stack.plan(template(**after)).could_back_up

    stack.update(template(**after))

    assert (stack.status, saved(world)) == ("UPDATE_COMPLETE", [disk])
    assert disk not in world.cloud.volumes


def test_so_do_a_scale_in_and_a_rollback(world):
    group = of(
        "Heat::AutoScalingGroup",
        min_size=0,
        max_size=1,
        desired_capacity=1,
        resource={"type": "child.yaml"},
    )
    stack = world.create(template(db=group), files={"child.yaml": template(disk=SAVED)})

    stack.resize("db", 0)
    world.settle()
    assert (len(saved(world)), world.cloud.volumes) == (1, {})
    stack.update(template(db=group, new=SAVED, bad=failing("new")), rollback=True, keep_sizes=True)

    assert (stack.status, len(saved(world)), world.cloud.volumes) == ("ROLLBACK_COMPLETE", 2, {})


def test_a_volume_that_nova_deletes_with_its_server_is_backed_up_before_that(world):
    mapping = [{"volume_id": ref("disk"), "boot_index": -1, "delete_on_termination": True}]
    stack = world.create(template(disk=SAVED, vm=server(block_device_mapping_v2=mapping)))
    disk = stack["disk"].physical_id

    stack.delete()
    world.settle()

    assert (stack.status, saved(world)) == ("DELETE_COMPLETE", [disk])


def test_a_volume_that_is_gone_or_was_never_finished_needs_no_backup(world):
    stack = world.create(template(disk=SAVED))
    world.api.volume.delete(f"/volumes/{stack['disk'].physical_id}")
    world.cloud.set(build_seconds=100)
    stack.start_update(template(disk=SAVED, new=SAVED))
    world.wait(5)

    stack.delete()
    world.settle()

    assert (stack.status, world.cloud.backups) == ("DELETE_COMPLETE", [])


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ({"backups_fail": True}, "set to fail"),
        ({"max_backup_gigabytes": 0}, "gigabytes quota"),
        ({"has_backup_service": False}, "Service not found"),
    ],
)
def test_a_volume_whose_backup_fails_is_kept_until_its_policy_is_dropped(world, trouble, cause):
    stack = world.create(template(disk=SAVED))
    disk = stack["disk"].physical_id
    world.cloud.set(**trouble)

    stack.delete()
    world.settle()

    assert (stack.status, list(world.cloud.volumes)) == ("DELETE_FAILED", [disk])
    assert "It is kept, since its backup did not succeed" in stack.reason
    assert cause in stack.reason
    assert len(world.cloud.backups) == ("has_backup_service" in trouble)
    world.cloud.set(has_backup_service=True)
    for backup in world.cloud.backups:
        world.api.volume.delete(f"/backups/{backup['id']}")
    stack.update(template(disk=volume()))
    assert stack["disk"].physical_id == disk
    stack.delete()
    world.settle()
    assert (stack.status, saved(world)) == ("DELETE_COMPLETE", [])


def test_a_delete_that_times_out_waits_for_the_same_backup_the_next_time(world):
    stack = world.create(template(disk=SAVED), timeout_minutes=1)
    world.cloud.set(build_seconds=360)

    stack.delete()
    world.settle()
    assert (stack.status, len(world.cloud.volumes)) == ("DELETE_FAILED", 1)
    world.cloud.set(build_seconds=2)
    stack.delete()
    world.settle()

    assert (stack.status, len(world.cloud.backups)) == ("DELETE_COMPLETE", 1)


def test_a_volume_that_is_wanted_again_during_its_backup_gets_a_new_one_later(world):
    stack = world.create(template(disk=SAVED))
    disk = stack["disk"].physical_id
    world.cloud.set(build_seconds=400)
    stack.start_update(template())
    world.wait(10)

    stack.update(template(disk=SAVED))
    assert (stack.status, stack["disk"].physical_id) == ("UPDATE_COMPLETE", disk)
    stack.update(template())

    assert saved(world) == [disk, disk]


def test_a_worker_that_dies_at_any_commit_makes_one_backup(world):
    stack, disks = world.create(template()), []
    world.cloud.set(max_backups=-1)
    for count in range(1, 50):
        stack.update(template(disk=SAVED))
        disks.append(stack["disk"].physical_id)
        world.after_commits(count, world.kill_worker)
        stack.update(template())
        assert (stack.status, saved(world), world.cloud.volumes) == ("UPDATE_COMPLETE", disks, {})
        if world.has_pending_actions:
            break
    world.forget_pending_actions()
    assert 2 < count < 49


def test_an_update_can_back_up_what_it_deletes_replaces_or_erases(world):
    names = ("removed", "replaced", "erased", "kept")
    stack = world.create(template(**dict.fromkeys(names, volume())))
    ids = [stack[it].physical_id for it in names]
    backup = world.api.volume.post("/backups", {"backup": {"volume_id": ids[3]}})["backup"]["id"]
    world.wait(5)
    after = template(replaced=MOVED, erased=volume(size=1, backup_id=backup), kept=volume())
    assert {it.path for it in stack.plan(after).could_back_up} == set(names[:3])

    update_with_backups(stack, after)

    assert (stack.status, sorted(saved(world))) == ("UPDATE_COMPLETE", sorted(ids))
    world.api.volume.delete(f"/backups/{backup}")


def test_if_that_backup_fails_only_an_update_without_the_option_deletes_the_volume(world):
    def sized(size):
        bounds = {"min_size": 0, "max_size": 2, "desired_capacity": size}
        return template(db=of("Heat::AutoScalingGroup", resource=volume(), **bounds))

    stack = world.create(sized(1))
    disk = stack.members("db")[0].physical_id
    world.cloud.set(backups_fail=True)

    update_with_backups(stack, sized(0))
    assert stack.status == "UPDATE_FAILED"
    stack.resize("db", 1)
    world.settle()
    assert disk in world.cloud.volumes
    stack.update(sized(0))

    assert (stack.status, world.cloud.volumes) == ("UPDATE_COMPLETE", {})
