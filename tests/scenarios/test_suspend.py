from itertools import count

import pytest

from orchestrator.commands import Refused


@pytest.mark.slow
@pytest.mark.long
def test_a_member_being_added_is_suspended_with_the_rest_whenever_the_suspend_comes(world):
    for commits in count(step=4 if world.cloud.is_real else 1):  # real servers take minutes
        stack = world.create("suspend.yaml", name=f"race{commits}")
        stack.signal("grow")
        if commits:
            world.after_commits(commits, stack.suspend)
        else:
            stack.suspend()
        world.settle()
        if world.has_pending_actions:  # the scale-out was over first: every point has been tried
            break

        assert stack.status == "SUSPEND_COMPLETE"
        assert stack.signal_outcomes() == ["Applied: from 2 to 3"]
        assert world.cloud.statuses == ["SUSPENDED"] * 3
        assert [it.status for it in stack.members("servers")] == ["SUSPEND_COMPLETE"] * 3

        stack.resume()
        world.settle()
        assert stack.status == "RESUME_COMPLETE"
        assert world.cloud.statuses == ["ACTIVE"] * 3
        stack.delete()
        world.settle()

    assert commits > 5
    world.forget_pending_actions()


def test_a_signal_at_any_point_of_a_suspend_is_declined_and_changes_nothing(world):
    stack = world.create("suspend.yaml")

    def signal():
        with pytest.raises(Refused, match="during SUSPEND"):
            stack.signal("grow")

    stack.suspend()
    signal()
    for commits in range(1, 100):
        world.after_commits(commits, signal)
    world.settle()
    world.forget_pending_actions()
    signal()

    assert len(stack.signal_outcomes()) > 5
    assert set(stack.signal_outcomes()) == {"Cannot signal resource during SUSPEND"}
    assert stack.status == stack["servers"].status == stack["grow"].status == "SUSPEND_COMPLETE"
    assert world.cloud.statuses == ["SUSPENDED"] * 2

    stack.resume()
    world.settle()
    assert stack.status == "RESUME_COMPLETE"
    assert world.cloud.statuses == ["ACTIVE"] * 2


@pytest.mark.long
def test_a_suspended_stack_can_be_deleted_but_not_updated_or_resized(world):
    stack = world.create("suspend.yaml")
    stack.suspend()
    world.settle()

    for change in (stack.start_update, lambda: stack.resize("servers", 3)):
        with pytest.raises(Refused, match="Resume it first"):
            change()
    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE"
    assert world.cloud.servers == []
