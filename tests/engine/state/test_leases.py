from datetime import timedelta

import pytest

from orchestrator.engine.apply import inbox, resources
from orchestrator.engine.apply.runner import Runner
from orchestrator.engine.state.store import LEASE, end_leases
from tests.support.remote import STRINGS

NETWORK = """
heat_template_version: 2021-04-16
resources:
  network: {type: OS::Neutron::Net, properties: {name: old}}
"""
RENAMED_AND_ANOTHER = """
heat_template_version: 2021-04-16
resources:
  network: {type: OS::Neutron::Net, properties: {name: new}}
  delay: {type: OS::Heat::Delay, properties: {min_wait: 2}}
  another: {type: OS::Neutron::Net, depends_on: delay}
"""


def test_a_second_worker_leaves_a_leased_stack_alone(world):
    stack, commits = world.start("suspend.yaml"), []

    def second_worker():
        before = world.commits
        Runner(world.runtime).run(stack.id)
        commits.append(world.commits - before)

    world.after_commits(1, second_worker)
    world.settle()

    assert commits == [0]
    assert stack.status == "CREATE_COMPLETE"


def test_a_worker_that_was_held_up_past_its_lease_neither_calls_nor_commits(world, caplog):
    stack = world.start("port.yaml")

    def pause_while_another_finishes():
        world.time += timedelta(minutes=5)
        Runner(world.runtime).run(stack.id)

    world.after_commits(1, pause_while_another_finishes)
    world.settle()

    assert stack.status == "CREATE_COMPLETE"
    assert world.cloud.count("POST /network") == 1
    assert "went to another worker" in caplog.text


def test_a_living_worker_keeps_its_lease_through_a_step_that_outlasts_it(world, caplog):
    stack = world.start("port.yaml")

    def take_long_while_another_looks_for_work():
        for _ in range(9):
            world.time += LEASE / 2
            world.runner.keep_leases()
            Runner(world.runtime).run(stack.id)

    world.after_commits(1, take_long_while_another_looks_for_work)
    world.settle()

    assert stack.status == "CREATE_COMPLETE"
    assert "went to another worker" not in caplog.text


@pytest.mark.parametrize("is_known_dead", [False, True])
def test_after_a_death_only_the_resource_with_a_request_in_flight_waits(world, is_known_dead):
    def die():
        if is_known_dead:
            end_leases(world.runtime.worker_id, world.time)
        world.kill_worker()

    stack = world.create(NETWORK)
    world.cloud.fail("PUT /network/networks", die)
    stack.start_update(RENAMED_AND_ANOTHER)
    world.wait(0.5 if is_known_dead else LEASE.total_seconds() + 0.5)
    assert "Its worker stopped" in stack["network"].reason

    world.restart_worker()  # the next worker must wait too
    world.wait(world.runtime.call_timeout.total_seconds() - 1)
    assert stack["another"].state == "COMPLETE"
    assert world.cloud.count("PUT /network/networks") == 1

    world.settle()
    assert stack.status == "UPDATE_COMPLETE"
    assert world.cloud.count("PUT /network/networks") == 2


def test_a_fault_in_the_engine_itself_fails_the_stack_and_a_retry_mends_it(world, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(resources.ResourceApplier, "_keep", None)
        stack = world.create("suspend.yaml")
        stack.update()

    assert stack.status == "UPDATE_FAILED"
    assert "Hearth could not go on: TypeError" in stack.reason

    stack.update()
    assert stack.status == "UPDATE_COMPLETE"


def test_a_delete_that_is_queued_behind_a_fault_in_the_engine_is_carried_out(world):
    stack = world.start("port.yaml")

    def delete_and_crash():
        stack.delete()
        raise TypeError

    world.after_commits(2, delete_and_crash)
    world.settle()

    assert stack.status == "DELETE_COMPLETE"
    (failure,) = stack.events(resource_id="", state="FAILED")
    assert failure.action == "CREATE"
    assert "Hearth could not go on" in failure.reason


def test_each_queued_signal_has_an_outcome_after_a_fault_in_the_engine(world, monkeypatch):
    stack = world.create(STRINGS)
    stack.signal("grow")
    stack.signal("grow")
    with monkeypatch.context() as patch:
        patch.setattr(inbox, "choose_scaling", None)
        world.settle()

    first, second = stack.signal_outcomes()
    assert first == second
    assert first.startswith("Declined: Hearth could not go on")
    assert stack.status == "CREATE_COMPLETE"
