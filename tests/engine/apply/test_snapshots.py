"""A snapshot saves each volume as a backup, and a restore makes the volumes anew from those."""

import pytest

from orchestrator import commands
from orchestrator.language.problems import TemplateError
from orchestrator.models import Backup, Command, Snapshot
from tests.support.templates import of, ref, server, template, volume

pytestmark = pytest.mark.slow

MOUNT = of("Cinder::VolumeAttachment", volume_id=ref("disk"), instance_uuid=ref("vm"))
MOUNTED = {"vm": server(), "disk": volume(size=1, description="orders"), "mount": MOUNT}
FILES = {"child.yaml": template(disk=volume()), "member.yaml": template(**MOUNTED)}
NESTED = template(
    **MOUNTED, row=of("Heat::ResourceGroup", count=2, resource_def={"type": "child.yaml"})
)
PATHS = ("disk", "row/0/disk", "row/1/disk")


def scaled(name, member, **more):
    sizes = {"min_size": 1, "max_size": 4, "desired_capacity": 2}
    policy = {"auto_scaling_group_id": ref(name), "adjustment_type": "change_in_capacity"}
    return {
        name: of("Heat::AutoScalingGroup", resource=member, **sizes, **more),
        f"{name}_out": of("Heat::ScalingPolicy", scaling_adjustment=1, **policy),
        f"{name}_in": of("Heat::ScalingPolicy", scaling_adjustment=-1, **policy),
    }


def taken(stack):
    snapshot = stack.snapshot()
    stack.world.settle()
    snapshot.refresh_from_db()
    return snapshot


def origins(world):
    """For each volume that was made from a backup, the volume that the backup is of."""
    sources = {it["id"]: it["volume_id"] for it in world.cloud.backups}
    return {key: sources.get(it["backup_id"]) for key, it in world.cloud.volumes.items()}


def test_a_restore_brings_back_the_template_and_each_volume_at_any_depth(world):
    stack = world.create(NESTED, files=FILES)
    saved, vm = [stack[it].physical_id for it in PATHS], stack["vm"].physical_id
    snapshot = taken(stack)
    assert (stack.status, snapshot.state) == ("SNAPSHOT_COMPLETE", "COMPLETE")
    assert snapshot.reason == "Stack SNAPSHOT completed successfully. Not backed up: vm."
    named = [it.detail.backup_id for it in stack.events(detail__code="backed_up")]
    assert sorted(named) == sorted(it["id"] for it in world.cloud.backups)
    stack.update(template(**MOUNTED | {"disk": volume(size=5), "extra": volume()}))
    assert commands.preview_restore(world.runtime, snapshot).problems == []

    for _ in range(2):
        before = stack["disk"].physical_id
        stack.restore(snapshot)
        assert stack.status == "RESTORE_IN_PROGRESS"
        world.settle()

        assert stack.status == "RESTORE_COMPLETE"
        assert origins(world) == {
            stack[it].physical_id: was for it, was in zip(PATHS, saved, strict=True)
        }
        assert stack["disk"].physical_id != before
    disk = world.cloud.volumes[stack["disk"].physical_id]
    assert (disk["size"], disk["description"], disk["attachments"][0]["server_id"]) == (
        1,
        "orders",
        vm,
    )
    assert disk["metadata"]["hearth_resource"] == f"hearth-{stack['disk'].id}"
    assert stack.plan(NESTED).changes == []


@pytest.mark.parametrize("goes_with_it", [False, True])
def test_a_server_that_boots_from_a_volume_is_restored_with_it(world, goes_with_it):
    root = [{"volume_id": ref("disk"), "delete_on_termination": goes_with_it}]
    vm = of("Nova::Server", flavor="m1.tiny", block_device_mapping_v2=root)
    stack = world.create(template(disk=volume(size=1, image="cirros"), vm=vm))
    disk = stack["disk"].physical_id

    stack.restore(taken(stack), back_up=True)
    world.settle()

    assert (stack.status, origins(world)) == ("RESTORE_COMPLETE", {stack["disk"].physical_id: disk})
    (attachment,) = world.cloud.volumes[stack["disk"].physical_id]["attachments"]
    assert [it.uuid for it in world.cloud.servers] == [attachment["server_id"]]
    assert [it["volume_id"] for it in world.cloud.backups] == [disk, disk]
    assert stack.plan().changes == []


def test_a_restore_keeps_the_members_of_a_group_and_names_those_that_are_gone(world):
    rolling = {"min_in_service": 2, "max_batch_size": 1}
    stack = world.create(
        template(**scaled("db", {"type": "member.yaml"}, rolling_updates=rolling)), files=FILES
    )
    stack.resize("db", 3)
    world.settle()
    saved = {it.name: stack[f"db/{it.name}/disk"].physical_id for it in stack.members("db")}
    snapshot = taken(stack)
    stack.resize("db", 2)
    world.settle()
    staying = [it.name for it in stack.members("db")]
    (gone,) = saved.keys() - staying

    (warning,) = commands.preview_restore(world.runtime, snapshot).problems
    stack.restore(snapshot)
    world.settle()

    assert f"'db > {gone} > disk' is not restored" in warning.what
    assert stack.status == "RESTORE_COMPLETE"
    assert origins(world) == {stack[f"db/{it}/disk"].physical_id: saved[it] for it in staying}


@pytest.mark.parametrize("step", ["snapshot", "restore", "delete_snapshot"])
def test_a_worker_that_dies_at_any_commit_leaks_and_doubles_nothing(world, step):
    stack = world.create(template(disk=volume()))
    for count in range(1, 50):
        arguments = [] if step == "snapshot" else [taken(stack)]
        world.after_commits(count, world.kill_worker)
        getattr(stack, step)(*arguments)
        world.settle()
        is_past_the_end = world.has_pending_actions
        world.forget_pending_actions()

        assert Command.objects.latest("id").outcome == "complete"
        assert list(world.cloud.volumes) == [stack["disk"].physical_id]
        assert len(world.cloud.backups) == Snapshot.objects.count() == (step != "delete_snapshot")
        for snapshot in Snapshot.objects.all():
            stack.delete_snapshot(snapshot)
        world.settle()
        if is_past_the_end:
            break
    assert 2 < count < 49


@pytest.mark.parametrize("effect", ["kill_worker", 500])
def test_a_request_whose_answer_is_lost_makes_one_backup_and_one_volume(world, effect):
    stack, effect = world.create(template(disk=volume())), getattr(world, str(effect), effect)
    world.cloud.fail("POST .*/backups$", effect, lands=True)
    snapshot = taken(stack)
    world.cloud.fail("POST .*/volumes$", effect, lands=True)

    stack.restore(snapshot)
    world.settle()

    assert stack.status == "RESTORE_COMPLETE"
    assert (len(world.cloud.backups), len(world.cloud.volumes)) == (1, 1)


@pytest.mark.parametrize(
    ("trouble", "cause", "left"),
    [
        ({"backups_fail": True}, "set to fail new backups", 0),
        ({"max_backups": 0}, "BackupLimitExceeded", 0),
        ({"has_backup_service": False}, "Service not found", 1),
        ({"build_seconds": 600}, "Timed out after 1 min", 0),
    ],
)
def test_a_failed_snapshot_says_why_and_holds_up_nothing(world, trouble, cause, left):
    stack = world.create(
        template(disk=volume(), **scaled("web", of("Heat::None"))), timeout_minutes=1
    )
    disk = stack["disk"].physical_id
    world.cloud.set(**trouble)

    snapshot = taken(stack)

    assert (stack.status, snapshot.state) == ("SNAPSHOT_FAILED", "FAILED")
    assert snapshot.reason == stack.reason
    assert stack.reason.startswith("disk: ")
    assert cause in stack.reason
    with pytest.raises(commands.Refused, match="incomplete snapshot"):
        stack.restore(snapshot)
    world.wait(200)
    world.cloud.set(build_seconds=2)
    stack.signal("web_out")
    world.settle()
    assert len(stack.members("web")) == 3
    stack.update()
    assert (stack.status, stack["disk"].physical_id) == ("UPDATE_COMPLETE", disk)
    stack.delete()
    world.settle()
    assert (stack.status, Snapshot.objects.count()) == ("DELETE_COMPLETE", 0)
    assert len(world.cloud.backups) == len(stack.events(detail__code="backup_left")) == left
    world.cloud.set(has_backup_service=True)
    for backup in world.cloud.backups:
        world.api.volume.delete(f"/backups/{backup['id']}")


@pytest.mark.parametrize(
    ("how", "status"), [("cancel", "SNAPSHOT_FAILED"), ("delete", "DELETE_COMPLETE")]
)
def test_a_long_snapshot_refuses_an_update_and_yields_to_a_cancel_or_delete(world, how, status):
    stack = world.create(template(disk=volume()))
    world.cloud.set(build_seconds=400)
    snapshot = stack.snapshot()
    world.wait(5)
    for refused in (stack.update, stack.snapshot):
        with pytest.raises(commands.Busy):
            refused()
    with pytest.raises(commands.Refused, match="in-progress snapshot"):
        stack.delete_snapshot(snapshot)

    getattr(stack, how)()
    world.settle()

    assert stack.status == status
    if how == "cancel":
        assert Snapshot.objects.get().reason == "Cancelled."
        stack.delete_snapshot(snapshot)
        world.settle()
    assert (world.cloud.backups, Snapshot.objects.count(), Backup.objects.count()) == ([], 0, 0)


def test_no_signal_is_lost_during_a_long_backup(world):
    groups = scaled("web", of("Heat::None")) | scaled("db", {"type": "child.yaml"})
    stack = world.create(template(**groups), files=FILES)
    world.cloud.set(build_seconds=2000)
    stack.snapshot()
    world.wait(5)
    world.cloud.set(build_seconds=2)

    for policy in ("web_in", "db_out", "db_in"):
        stack.signal(policy)
        world.wait(20)

    assert stack.status == "SNAPSHOT_IN_PROGRESS"
    assert [len(stack.members(it)) for it in ("web", "db")] == [1, 3]
    world.settle()
    assert stack.status == "SNAPSHOT_COMPLETE"
    assert (len(stack.members("db")), len(world.cloud.backups)) == (2, 2)


@pytest.mark.parametrize(
    ("rollback", "status"), [(False, "RESTORE_FAILED"), (True, "ROLLBACK_COMPLETE")]
)
@pytest.mark.parametrize("refused", ["POST .*/volumes$", "POST .*/os-volume_attachments"])
def test_a_failed_restore_keeps_the_present_volume(world, refused, rollback, status):
    stack = world.create(template(**MOUNTED), rollback=rollback)
    disk, snapshot = stack["disk"].physical_id, taken(stack)
    world.cloud.fail(refused, 403)

    stack.restore(snapshot)
    world.settle()

    assert stack.status == status
    assert disk in world.cloud.volumes
    if rollback:
        assert [(key, it["status"]) for key, it in world.cloud.volumes.items()] == [
            (disk, "in-use")
        ]
    stack.restore(snapshot)
    world.settle()
    assert (stack.status, list(origins(world).values())) == ("RESTORE_COMPLETE", [disk])


def test_an_update_after_a_cancelled_restore_keeps_what_was_not_restored(world):
    stack = world.create(template(disk=volume()))
    disk, snapshot = stack["disk"].physical_id, taken(stack)
    stack.restore(snapshot)
    with pytest.raises(commands.Busy, match="being restored"):
        stack.delete_snapshot(snapshot)

    stack.cancel()
    world.settle()
    assert stack.status == "RESTORE_FAILED"
    stack.update()

    assert (stack.status, list(world.cloud.volumes)) == ("UPDATE_COMPLETE", [disk])


def test_a_restore_is_refused_for_a_protected_volume_or_a_lost_backup(world):
    stack = world.create(template(disk=volume()))
    snapshot = taken(stack)

    commands.protect_resource(world.runtime, stack["disk"], True, by="test")
    with pytest.raises(commands.Protected, match="'disk' is protected"):
        stack.restore(snapshot)
    world.api.volume.delete(f"/backups/{world.cloud.backups[0]['id']}")
    world.wait(5)
    with pytest.raises(TemplateError, match="no longer in the cloud"):
        stack.restore(snapshot)

    assert stack.status == "SNAPSHOT_COMPLETE"


def test_a_snapshots_delete_outlasts_an_update_and_can_be_repeated_if_it_fails(world):
    stack = world.create(template(disk=volume()))
    snapshot = taken(stack)
    world.cloud.fail("DELETE .*/backups/", 403, times=2)

    stack.delete_snapshot(snapshot)
    world.settle()
    snapshot.refresh_from_db()
    assert (snapshot.action, snapshot.state, stack.status) == (
        "DELETE",
        "FAILED",
        "SNAPSHOT_COMPLETE",
    )
    assert "answered 403" in snapshot.reason
    with pytest.raises(commands.Refused, match="deleted, wholly or in part"):
        stack.restore(snapshot)

    world.cloud.heal()
    world.cloud.set(build_seconds=400)
    stack.delete_snapshot(snapshot)
    world.wait(5)
    stack.start_update(template(disk=volume(), note=of("Heat::None")))
    world.wait(5)
    assert (stack.status, len(world.cloud.backups)) == ("UPDATE_COMPLETE", 1)
    world.settle()
    assert (world.cloud.backups, Snapshot.objects.count()) == ([], 0)


def test_an_abandoned_stack_leaves_its_snapshots_backups(world):
    stack = world.create(template(disk=volume()))
    taken(stack)

    commands.abandon_stack(world.runtime, stack.row, lambda graph: None, by="test")
    world.settle()

    assert (stack.status, len(world.cloud.backups)) == ("DELETE_COMPLETE", 1)
