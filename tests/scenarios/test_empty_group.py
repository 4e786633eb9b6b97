import pytest

from tests.support.world import example

AWS = example("capacity_aws.yaml").replace("MaxSize: 8", "MaxSize: 0")
AWS = AWS.replace("size: {type: number, default: 4}", "step: {type: number, default: 1}")
AWS = AWS.replace("{get_param: size}", "0").replace(
    "Adjustment: 2", "Adjustment: {get_param: step}"
)


@pytest.mark.parametrize(
    ("template", "group", "policy"),
    [("empty_group.yaml", "nobody", "policy"), (AWS, "group", "grow")],
    ids=["heat", "aws"],
)
def test_changing_the_policy_of_an_empty_group_makes_no_member(world, template, group, policy):
    stack = world.create(template)
    original = stack[policy].id

    stack.update(step=-1)
    assert stack.status == stack[policy].status == "UPDATE_COMPLETE"
    assert stack[policy].id == original

    assert stack.plan().changes == []
    stack.update()
    assert stack.status == stack[group].status == "UPDATE_COMPLETE"
    assert stack.events(stack_id=stack[group].physical_id) == []
    assert stack.members(group) == []
