"""The check of the sixth promise notices an engine that destroys what nobody asked it to."""

from contextlib import contextmanager

import pytest

from orchestrator.sandbox.models import Record
from tests.support import sabotage
from tests.support.promises import Broken
from tests.support.world import hot

WEB = hot("""
    parameters:
      size: {type: number, default: 2}
      greeting: {type: string, default: hello}
      note: {type: string, default: first}
    resources:
      note: {type: OS::Heat::Value, properties: {value: {get_param: note}}}
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 3
          desired_capacity: {get_param: size}
          resource:
            type: OS::Nova::Server
            properties: {image: cirros, flavor: m1.tiny, user_data: {get_param: greeting}}
      shrink:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: -1
""")
DISK = hot("""
    resources:
      disk: {type: OS::Cinder::Volume, properties: {size: 1}}
""")


@pytest.fixture
def caught(world):
    """Runs a block on a faulty engine with no guard, and expects the check to object."""

    @contextmanager
    def caught(fault, verb="delete"):
        with pytest.MonkeyPatch.context() as monkeypatch, pytest.raises(Broken) as broken:  # noqa: PT012
            sabotage.remove_guard(monkeypatch)
            fault(monkeypatch)
            yield
            world.settle()
        assert f"nobody asked to {verb} " in str(broken.value.__cause__)
        world.restart_worker()

    return caught


@pytest.mark.parametrize("mishap", ["stop", "break", "delete"])
def test_a_scale_in_that_keeps_a_worse_member(world, inject_fault, caught, mishap):
    stack = world.create(WEB)
    inject_fault(stack.members("web")[0], mishap)

    with caught(sabotage.shed_the_best_members):
        stack.resize("web", 1)


def test_a_signal_that_removes_too_many(world, caught):
    stack = world.create(WEB, size=3)

    with caught(sabotage.scale_to_the_minimum):
        stack.signal("shrink")

    assert len(world.cloud.servers) >= 2


def test_an_update_that_replaces_what_did_not_change(world, caught):
    stack = world.create(WEB)
    stack.update(greeting="hi")  # a change that was carried out excuses no later update

    with caught(sabotage.see_changes_everywhere):
        stack.start_update(note="second")


def test_an_update_that_starts_a_server_which_was_stopped_by_hand(world, inject_fault, caught):
    stack = world.create(WEB)
    inject_fault(stack.members("web")[0], "stop")
    stack.scan()

    with caught(sabotage.repair_in_every_update, "os-start"):
        stack.start_update(note="second")


def test_a_repair_that_deletes_a_volume_in_error(world, caught):
    stack = world.create(DISK)
    volume = Record.objects.get(uuid=stack["disk"].physical_id)
    volume.fields["status"] = "error"
    volume.save()
    stack.scan()

    with caught(sabotage.take_all_for_replaceable):
        stack.repair()
