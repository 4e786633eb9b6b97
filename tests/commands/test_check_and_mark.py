"""Check, and marking a resource unhealthy."""

import pytest

from orchestrator import commands
from orchestrator.sandbox.models import Server

pytestmark = pytest.mark.slow


def ids(world):
    return {server.uuid for server in world.cloud.servers}


def test_a_check_of_a_sound_stack_changes_nothing(world):
    stack = world.create("web_tier.yaml")

    stack.check()

    assert (stack.status, stack["web"].status) == ("CHECK_COMPLETE", "CHECK_COMPLETE")
    assert stack.plan().changes == []


@pytest.mark.parametrize("harm", ["delete", "update"])
def test_after_a_check_finds_one_bad_member_an_update_replaces_only_that_one(world, harm):
    stack = world.create("rolling.yaml")
    bad, before = stack["nodes/2"].physical_id, ids(world)
    broken = Server.objects.filter(uuid=bad)
    broken.delete() if harm == "delete" else broken.update(status="ERROR")

    stack.check()

    assert (stack.status, stack.row.health) == ("CHECK_FAILED", {"complete": 4, "failed": 1})
    assert stack.reason.startswith("nodes > 2: ")
    assert [(it.verb, it.path, it.certain) for it in stack.plan().changes] == [
        ("replace", "nodes > 2", harm == "delete")  # an error may yet pass
    ]
    stack.update()
    assert (before - ids(world), world.cloud.statuses) == ({bad}, ["ACTIVE"] * 4)


def test_a_check_fails_on_what_was_never_made_and_leaves_its_reason(world):
    stack = world.create("quota.yaml", size=11)

    stack.check()

    assert (stack.status, stack.row.health["failed"]) == ("CHECK_FAILED", 1)
    assert "Quota exceeded" in stack.reason


def test_a_marked_member_shows_at_once_and_is_replaced_whole(world):
    stack = world.create("web_tier.yaml")
    member, before = f"web/{stack.members('web')[1].name}", ids(world)
    server = stack[f"{member}/server"].physical_id

    stack.mark(member, reason="It serves errors")

    assert (stack[member].status, stack[member].reason) == ("CHECK_FAILED", "It serves errors")
    stack.update()
    assert (before - ids(world), len(ids(world))) == ({server}, 3)


def test_a_mark_can_be_taken_back(world):
    stack = world.create("rolling.yaml")

    stack.mark("nodes/0")
    assert stack.row.health == {"complete": 4, "failed": 1}
    stack.mark("nodes/0", unhealthy=False)

    assert (stack["nodes/0"].status, stack.plan().changes) == ("CHECK_COMPLETE", [])


def test_a_mark_is_refused_while_an_update_runs_whose_plan_did_not_know_of_it(world):
    stack = world.create("rolling.yaml")
    stack.start_update(flavor="m1.small")

    with pytest.raises(commands.Refused, match="busy"):
        stack.mark("nodes/0")


def test_a_group_that_is_marked_healthy_again_still_shows_its_failed_member(world):
    stack = world.create("quota.yaml", size=11)

    stack.mark("servers")
    stack.mark("servers", unhealthy=False)

    assert stack["servers"].state == "FAILED"


def test_a_stack_that_holds_nothing_it_was_meant_to_cannot_pass_a_check(world):
    stack = world.create("quota.yaml", size=11, rollback=True)

    with pytest.raises(commands.Refused, match="nothing to check"):
        stack.check()
