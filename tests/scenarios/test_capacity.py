import pytest

from orchestrator.engine.plan.planner import Resize
from orchestrator.language.problems import TemplateError


@pytest.fixture(params=["capacity.yaml", "capacity_aws.yaml"])
def stack(request, world):
    """Made with 4 members, then signalled to 6."""
    stack = world.create(request.param)
    assert len(stack.members("group")) == 4
    stack.signal("grow")
    world.settle()
    assert stack.status == "CREATE_COMPLETE"
    assert len(stack.members("group")) == 6
    return stack


def test_an_update_keeps_the_live_size_when_asked_to(stack):
    before = stack.members("group")

    assert stack.plan(keep_sizes=True).changes == []
    stack.update(keep_sizes=True)

    assert stack.status == "UPDATE_COMPLETE"
    assert stack.members("group") == before


@pytest.mark.long
def test_a_plain_update_returns_to_the_template_and_its_plan_names_who_goes(stack):
    stack.update(keep_sizes=True)
    before = stack.members("group")

    plan = stack.plan()
    assert plan.sizes == [Resize("group", 6, 4, undoes_scaling=True)]
    assert {(it.verb, it.path) for it in plan.changes} == {
        ("delete", f"group > {oldest.name}") for oldest in before[:2]
    }

    stack.update()
    assert stack.status == "UPDATE_COMPLETE"
    assert stack.members("group") == before[2:]


@pytest.mark.long
def test_zero_is_a_size(stack, world):
    stack.update(size=0)

    assert stack.status == "UPDATE_COMPLETE"
    assert stack.members("group") == world.cloud.servers == []


@pytest.mark.long
def test_zero_below_the_minimum_is_refused_before_anything_changes(stack):
    events = stack.events()

    with pytest.raises(TemplateError, match=r"\(0\) is outside the group's bounds"):
        stack.update(size=0, floor=1)

    assert stack.events() == events
    assert stack.row.revisions.count() == 1
