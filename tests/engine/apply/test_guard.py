"""An operation destroys only what its stored plan, its group's controller or its command allows."""

from dataclasses import replace

import pytest
from msgspec import structs

from orchestrator import commands
from orchestrator.datatypes.change_sets import Verb
from orchestrator.engine.apply import resources, scaling
from orchestrator.engine.groups.controller import Move
from orchestrator.models import ChangeSet
from tests.support.drift import server_ids
from tests.support.groups import bare, signal
from tests.support.groups import scaling as group_of
from tests.support.templates import server, template, volume


def reasons(stack, action):
    started = stack.events(action=action, state="IN_PROGRESS")
    return [(it.detail.permit, it.detail.because) for it in started if it.detail]


def lose_the_steps():
    for each in ChangeSet.objects.all():
        each.plan = structs.replace(each.plan, steps=())
        each.save()


@pytest.mark.parametrize(
    ("after", "verb"),
    [
        (template(disk=volume(), vm=server(user_data="new")), "replace"),
        (template(disk=volume(), vm=server(flavor="m1.small")), "change"),
        (template(vm=server()), "delete"),
    ],
    ids=["replace", "resize", "delete"],
)
def test_what_the_stored_plan_lacks_is_not_done_until_a_plan_lists_it(world, after, verb):
    stack = world.create(template(disk=volume(), vm=server()))
    before = {it.id: (it.physical_id, it.properties) for it in stack.row.resources.all()}
    stack.start_update(after)
    lose_the_steps()

    world.settle()

    assert stack.status == "UPDATE_FAILED"
    assert f"Hearth would have to {verb} it, but the plan did not list that." in stack.reason
    live = stack.row.resources.filter(deleted_at=None)
    assert {it.id: (it.physical_id, it.properties) for it in live} == before
    assert [it.flavor for it in world.cloud.servers] == ["m1.tiny"]
    stack.update(after)
    assert stack.status == "UPDATE_COMPLETE"


def test_a_fault_in_the_runner_fails_the_update_and_costs_no_server(world, monkeypatch):
    stack = world.create(template(vm=server()))
    before, decide = server_ids(world), resources.decide
    monkeypatch.setattr(resources, "decide", lambda *it: replace(decide(*it), verb=Verb.REPLACE))

    stack.update()

    assert (stack.status, server_ids(world)) == ("UPDATE_FAILED", before)


def test_scaling_deletes_no_member_that_the_controller_keeps(world, monkeypatch):
    stack = world.create(group_of(bare(), desired_capacity=3))
    before, with_members = server_ids(world), scaling.with_members

    def dropping_one_more(*given):
        blueprint, steps = with_members(*given)
        kept = [it.name for it in steps if it.move is Move.KEEP]
        steps = [it for it in steps if it.name != kept[-1]]
        return replace(blueprint, definitions={kept[0]: blueprint.member}), steps

    monkeypatch.setattr(scaling, "with_members", dropping_one_more)
    signal(stack, "down")

    assert len(before - server_ids(world)) == 1
    assert "nothing asked for that" in stack["web"].reason


def test_each_destructive_action_records_why_it_was_allowed(world, inject_fault):
    stack = world.create(group_of(bare(), desired_capacity=3))
    inject_fault(stack.members("web")[2], "stop")
    signal(stack, "down")
    assert reasons(stack, "DELETE") == [("scaled_in", "the group shrinks, and it is stopped")]

    stack.update(group_of(bare(user_data="new"), desired_capacity=2))
    assert set(reasons(stack, "DELETE")[1:]) == {
        ("planned", "the plan lists it: user_data differs")
    }

    stack.suspend()
    world.settle()
    stack.delete()
    world.settle()
    assert reasons(stack, "SUSPEND") == [("stack_suspended", "its stack is being suspended")] * 2
    assert {permit for permit, _ in reasons(stack, "DELETE")[3:]} == {"stack_deleted"}


def test_a_scale_out_leaves_the_plan_of_a_rollout_valid(world):
    stack = world.create(group_of(bare(), desired_capacity=2))
    plan = stack.plan(group_of(bare(user_data="new"), desired_capacity=2), keep_sizes=True)
    approved = stack.propose(plan)
    signal(stack, "up")
    before = server_ids(world)

    stack.apply(approved)
    world.settle()

    assert (stack.status, len(server_ids(world) - before)) == ("UPDATE_COMPLETE", 3)
    (step,) = (it for it in ChangeSet.objects.get().plan.steps if it.is_rollout)
    assert (step.verb, step.path, step.copies) == ("replace", "web > *", 3)


def test_a_plan_is_applied_once_and_not_after_another(world):
    stack = world.create(template(vm=server()))
    first, second = (stack.propose(stack.plan(template(vm=server(name=it)))) for it in "ab")

    stack.apply(second)
    world.settle()

    for approved in (first, second):
        with pytest.raises(commands.PlanChanged, match="has been updated since"):
            stack.apply(approved)
    assert [it.name for it in world.cloud.servers] == ["b"]
    assert [it.content for it in ChangeSet.objects.all()] == [None]
