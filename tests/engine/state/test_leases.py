from datetime import timedelta

from orchestrator.engine.apply import inbox, resources
from orchestrator.engine.apply.runner import Runner
from tests.support.remote import STRINGS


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
        for _ in range(3):
            world.time += timedelta(seconds=15)
            world.runner.keep_leases()
            Runner(world.runtime).run(stack.id)

    world.after_commits(1, take_long_while_another_looks_for_work)
    world.settle()

    assert stack.status == "CREATE_COMPLETE"
    assert "went to another worker" not in caplog.text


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
