import pytest

from orchestrator import commands
from orchestrator.language.problems import TemplateError
from tests.support.world import hot, source_of

CHAIN = hot("""
    parameters:
      salt: {type: string, default: a}
    resources:
      key: {type: OS::Heat::RandomString, properties: {salt: {get_param: salt}}}
      copy: {type: OS::Heat::Value, properties: {value: {get_attr: [key, value]}}}
      last: {type: OS::Heat::None, depends_on: copy}
    outputs:
      key: {value: {get_attr: [copy, value]}}
""")


def listed(plan):
    return {(it.verb.value, it.path, it.certain) for it in plan.changes}


def finished(stack, action):
    return [it.name for it in stack.events(action=action, state="COMPLETE") if it.resource_id]


def test_resources_are_made_in_order_and_deleted_in_reverse(world):
    stack = world.create(CHAIN)
    stack.delete()
    world.settle()

    assert finished(stack, "CREATE") == ["key", "copy", "last"]
    assert finished(stack, "DELETE") == ["last", "copy", "key"]


def test_an_update_with_no_change_touches_nothing(world):
    stack = world.create("web_tier.yaml")
    world.cloud.requests.clear()

    assert stack.plan().changes == []
    stack.update()

    assert stack.status == stack["web"].status == "UPDATE_COMPLETE"
    assert stack["session_key"].status == "CREATE_COMPLETE"
    assert world.cloud.requests == []


def test_a_replaced_resource_goes_only_after_its_users_have_moved(world):
    stack = world.create(CHAIN)
    before, seen = stack.outputs["key"], len(stack.events())

    assert listed(stack.plan(salt="b")) == {("replace", "key", True), ("change", "copy", False)}
    stack.update(salt="b")

    done = [(it.name, it.action) for it in stack.events()[seen:] if it.state == "COMPLETE"]
    assert done == [("key", "CREATE"), ("copy", "UPDATE"), ("key", "DELETE"), ("shop", "UPDATE")]
    assert stack.outputs["key"] != before


def test_resources_can_be_added_removed_and_given_another_type(world):
    stack = world.create(CHAIN)
    other = hot("""
        resources:
          key: {type: OS::Heat::Value, properties: {value: 1}}
          extra: {type: OS::Heat::None}
    """)

    assert {change[:2] for change in listed(stack.plan(other))} == {
        ("replace", "key"),
        ("add", "extra"),
        ("delete", "copy"),
        ("delete", "last"),
    }
    stack.update(other)

    assert stack["key"].type_name == "OS::Heat::Value"
    assert (stack.row.health, stack.outputs) == ({"complete": 2}, {})


def test_a_plan_says_what_forces_a_replacement_deep_in_a_group(world):
    stack = world.create("web_tier.yaml", size=1)
    (member,) = stack.members("web")

    (doomed,) = (it for it in stack.plan(greeting="Hi").changes if it.verb == "replace")

    assert (doomed.path, doomed.because) == (
        f"web > {member.name} > server",
        "user_data differs",
    )
    assert doomed.physical_id == world.cloud.servers[0].uuid


def test_a_plan_made_while_a_group_scales_lists_each_member_once(world):
    stack = world.create("capacity_aws.yaml")
    stack.signal("grow")
    world.wait(1)

    changes = stack.plan(size=1).changes

    doomed = [it.resource_id for it in changes if it.verb == "delete"]
    assert len(doomed) == len(set(doomed)) == 6


def test_an_approved_plan_that_would_now_destroy_more_is_refused(world):
    stack = world.create("capacity.yaml")
    approved = stack.propose(stack.plan())
    stack.signal("grow")
    world.settle()

    with pytest.raises(commands.PlanChanged):
        stack.apply(approved)

    assert (stack.status, stack.row.revisions.count()) == ("CREATE_COMPLETE", 1)


def test_a_bad_update_leaves_the_stack_as_it_was(world):
    stack = world.create("capacity.yaml")

    with pytest.raises(TemplateError, match="outside the group's bounds"):
        commands.update_stack(world.runtime, stack.row, source_of("capacity.yaml", size=9), by="me")

    assert (stack.status, stack.row.revisions.count()) == ("CREATE_COMPLETE", 1)


def test_an_immutable_parameter_cannot_change(world):
    stack = world.create(CHAIN.replace("default: a", "default: a, immutable: true"))

    with pytest.raises(TemplateError, match="'salt' is immutable"):
        stack.plan(salt="b")


def test_an_update_takes_over_from_a_create_that_is_still_building(world):
    world.cloud.set(build_seconds=60)
    stack = world.start("quota.yaml", size=5)
    world.wait(10)
    building = {server.uuid for server in world.cloud.servers}

    stack.update(size=2)

    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"] * 2)
    assert {server.uuid for server in world.cloud.servers} < building


def test_a_delete_does_not_wait_for_slow_builds(world):
    world.cloud.set(build_seconds=3000)
    stack = world.start("web_tier.yaml")
    world.wait(10)
    world.cloud.set(build_seconds=2)

    stack.delete()
    world.wait(15)

    assert (stack.status, world.cloud.objects) == ("DELETE_COMPLETE", {})


def test_a_name_is_taken_until_its_stack_is_deleted(world):
    first = world.create(CHAIN)
    with pytest.raises(commands.Refused, match="already has a stack named 'shop'"):
        world.start(CHAIN)

    first.delete()
    with pytest.raises(commands.Refused, match="being deleted"):
        first.start_update()
    world.settle()

    assert world.create(CHAIN).status == "CREATE_COMPLETE"
