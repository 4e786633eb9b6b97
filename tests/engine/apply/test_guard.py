"""An operation destroys only what its stored plan, its group's controller or its command allows."""

import json
from dataclasses import replace

import pytest
from msgspec import structs

from orchestrator import commands
from orchestrator.datatypes.change_sets import Verb
from orchestrator.engine.apply import handlers, resources, scaling, traversal
from orchestrator.engine.groups.controller import Move
from orchestrator.models import ChangeSet
from orchestrator.sandbox.models import Server
from tests.support.drift import server_ids
from tests.support.groups import bare, signal
from tests.support.groups import scaling as group_of
from tests.support.templates import failing, of, ref, server, template, volume
from tests.support.world import source_of

pytestmark = pytest.mark.slow

MEMBER = {"type": "member.yaml"}


def member_of(**resources):
    return {"member.yaml": template(**resources)}


def beside(text, **resources):
    return template(**json.loads(text)["resources"], **resources)


def reader(where):
    """A server that reads the members of `web`, and is changed or replaced when they change."""
    refs = {"list_join": [",", {"get_attr": ["web", "refs"]}]}
    return server(metadata={"peers": refs}) if where == "metadata" else server(user_data=refs)


def reasons(stack, action):
    started = stack.events(action=action, state="IN_PROGRESS")
    return [(it.detail.permit, it.detail.because) for it in started if it.detail]


def status_of(stack, name):
    """The status of a resource that the template no longer has."""
    return stack.row.resources.get(name=name, deleted_at=None).status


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

    def dropping_one_more(*given, **options):
        blueprint, steps = with_members(*given, **options)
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
        with pytest.raises(commands.PlanChanged, match=r"is stale|applied already"):
            stack.apply(approved)
    assert [it.name for it in world.cloud.servers] == ["b"]
    assert [it.content for it in ChangeSet.objects.all()] == [None, None]


@pytest.mark.parametrize("where", ["metadata", "user_data"])
def test_the_plan_lists_the_reader_of_a_group_in_which_a_spare_takes_a_place(world, where):
    def version(flavor):
        policy = {"max_batch_size": 1, "min_in_service": 2}
        group = group_of(bare(flavor=flavor), desired_capacity=2, rolling_updates=policy)
        return beside(group, lb=reader(where))

    stack = world.create(version("m1.tiny"))

    stack.update(version("m1.small"))

    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert all(it.physical_id in str(stack["lb"].properties) for it in stack.members("web"))


@pytest.mark.parametrize("where", ["metadata", "user_data"])
def test_growth_during_an_update_neither_fails_it_nor_destroys_a_reader(world, where):
    def version(**more):
        slow = of("Heat::TestResource", action_wait_secs={"update": 120}, **more)
        return beside(group_of(bare()), slow=slow, lb=reader(where) | {"depends_on": ["slow"]})

    stack = world.create(version())
    before = stack["lb"].physical_id
    stack.start_update(version(value="new"), keep_sizes=True)
    world.wait(10)

    signal(stack, "up")

    assert (stack.status, stack["lb"].physical_id) == ("UPDATE_COMPLETE", before), stack.reason
    _, late = stack.members("web")
    is_applied = late.physical_id in str(stack["lb"].properties)
    assert is_applied == (where == "metadata") == ("grew meanwhile" not in stack.reason)
    left = [(it.verb, it.path) for it in stack.plan(keep_sizes=True).changes]
    assert left == ([] if is_applied else [("replace", "lb")])


def test_a_rollback_does_not_replace_the_reader_of_a_group_that_grew_meanwhile(world):
    def version(**more):
        slow = of("Heat::TestResource", action_wait_secs={"update": 120}, **more)
        return beside(
            group_of(bare()), slow=slow, lb=reader("user_data") | {"depends_on": ["slow"]}
        )

    stack = world.create(version())
    before = stack["lb"].physical_id
    stack.start_update(version(value="new"), keep_sizes=True)
    world.wait(10)
    stack.signal("up")
    world.wait(30)
    stack.cancel(rollback=True)
    world.settle()

    assert (stack.status, stack["lb"].physical_id) == ("ROLLBACK_COMPLETE", before), stack.reason
    assert len(stack.members("web")) == 2


def test_a_rollout_may_rename_a_resource_and_replace_it(world):
    link = of("Cinder::VolumeAttachment", instance_uuid=ref("vm"), volume_id=ref("disk"))
    stack = world.create(group_of(MEMBER), files=member_of(vm=server(), disk=volume(), old=link))
    renamed = member_of(vm=server(user_data="new"), disk=volume(), new=link)
    approved = stack.propose(stack.plan(files=renamed, keep_sizes=True))
    signal(stack, "down")  # declined, but the stack has to be planned again

    stack.apply(approved)
    world.settle()

    assert stack.status == "UPDATE_COMPLETE", stack.reason


def test_a_server_in_error_that_has_since_gone_is_replaced_by_its_resize(world, inject_fault):
    stack = world.create(template(vm=server()))
    inject_fault(stack["vm"], "break")
    stack.scan()
    Server.objects.all().delete()
    world.wait(30)

    stack.update(template(vm=server(flavor="m1.small")))

    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert [it.flavor for it in world.cloud.servers] == ["m1.small"]


@pytest.mark.parametrize("part", ["/disk", ""], ids=["a volume", "a whole member"])
def test_approving_one_members_replacement_approves_no_others(world, part):
    def version(value):
        return member_of(vm=server(), disk=volume(), note=of("Heat::Value", value=value))

    stack = world.create(group_of(MEMBER, desired_capacity=2), files=version(1))
    first, second = (it.name for it in stack.members("web"))
    stack.mark(f"web/{first}{part}")
    approved = stack.propose(stack.plan(files=version(2)))
    steps = ChangeSet.objects.get().plan.steps
    for_any_member = [(it.verb, it.path) for it in steps if it.is_rollout]
    assert for_any_member == [("change", "web > * > note")]

    stack.mark(f"web/{second}{part}")

    with pytest.raises(commands.PlanChanged, match="destroy more"):
        stack.apply(approved)


def test_scaling_from_zero_leaves_a_plan_valid(world):
    stack = world.create(group_of(bare(), min_size=0, desired_capacity=0))
    after = group_of(bare(user_data="new"), min_size=0, desired_capacity=0)
    approved = stack.propose(stack.plan(after, keep_sizes=True))
    signal(stack, "up")

    stack.apply(approved)
    world.settle()

    assert stack.status == "UPDATE_COMPLETE"
    assert [it.properties["user_data"] for it in stack.members("web")] == ["new"]


def test_a_plan_for_an_empty_group_does_not_cover_a_later_members_volume(world):
    group = group_of(MEMBER, min_size=0, desired_capacity=0)
    stack = world.create(group, files=member_of(vm=server(), disk=volume()))
    approved = stack.propose(stack.plan(files=member_of(vm=server()), keep_sizes=True))
    signal(stack, "up")

    with pytest.raises(commands.PlanChanged, match="destroy more"):
        stack.apply(approved)


def test_a_queued_command_excuses_nothing_that_the_plan_saw(world):
    stack = world.create(beside(group_of(bare()), disk=volume() | {"depends_on": ["up", "down"]}))
    stack.signal("down")
    stack.start_update(group_of(bare()))
    lose_the_steps()

    world.settle()

    assert (stack.status, status_of(stack, "disk")) == ("UPDATE_FAILED", "CREATE_COMPLETE")


def test_converge_adds_to_the_stored_plan_only_what_drift_explains(world):
    peer = server(user_data=ref("vm"))
    stack = world.create(template(vm=server(), peer=peer, disk=volume()))
    before = server_ids(world)
    Server.objects.filter(uuid=stack["vm"].physical_id).delete()
    source = source_of(template(vm=server(), peer=peer))
    commands.update_stack(world.runtime, stack.row, source, by="test", converge=True)
    lose_the_steps()

    world.settle()

    assert stack.reason.startswith("disk: Hearth would have to delete it")
    assert status_of(stack, "disk") == "CREATE_COMPLETE"
    assert len(server_ids(world) - before) == 2


def test_a_fault_in_a_rollback_costs_no_volume_that_is_older_than_the_update(world, monkeypatch):
    stack = world.create(template(vm=server(), disk=volume()))
    converge = handlers._converge

    async def deleting_the_volume(root, lifecycle, traversal):
        if lifecycle.op.command.is_rolling_back:
            await traversal.remove(lifecycle.op.graph.current(root.id, "disk"))
        await converge(root, lifecycle, traversal)

    monkeypatch.setattr(handlers, "_converge", deleting_the_volume)
    stack.update(template(vm=server(), disk=volume(), last=failing("vm")), rollback=True)

    assert (stack.status, status_of(stack, "disk")) == ("ROLLBACK_FAILED", "CREATE_COMPLETE")


def test_a_rollback_deletes_a_volume_that_the_good_revision_had_removed(world):
    user = server() | {"depends_on": ["disk"]}
    stack = world.create(template(vm=user, disk=volume(), other=server()))
    world.cloud.fail("DELETE .*/servers", 400)
    stack.update(template(other=server()))
    assert (stack.status, status_of(stack, "disk")) == ("UPDATE_FAILED", "CREATE_COMPLETE")

    stack.update(template(other=server(), last=failing("other")), rollback=True)

    assert stack.status == "ROLLBACK_COMPLETE", stack.reason
    assert [it.name for it in stack.row.resources.filter(deleted_at=None)] == ["other"]


def test_a_fault_in_a_suspend_costs_no_server(world, monkeypatch):
    stack = world.create(template(vm=server()))
    with monkeypatch.context() as patch:
        patch.setattr(traversal.Traversal, "switch", lambda self, stack, _: self.empty(stack))
        stack.suspend()
        world.settle()

    assert (stack.status, world.cloud.statuses) == ("SUSPEND_FAILED", ["ACTIVE"])


def test_a_refused_delete_lets_the_work_on_that_server_finish(world):
    stack = world.create(template(vm=server(), disk=volume()))
    stack.start_update(template(vm=server(flavor="m1.small"), disk=volume()))
    world.wait(1)
    stack.start_update(template(disk=volume()))
    lose_the_steps()

    world.settle()

    assert stack.reason.startswith("vm: Hearth would have to delete it")
    assert (status_of(stack, "vm"), world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])
