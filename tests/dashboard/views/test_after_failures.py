"""What the pages say and offer after an operation has failed or been cancelled."""

import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from orchestrator import commands
from tests.support.drift import page_of, server_ids
from tests.support.forms import approve
from tests.support.groups import bare, scaling
from tests.support.templates import server, template

pytestmark = pytest.mark.slow


def press(member, stack, button):
    return member.post(f"/stacks/{stack.id}/{button}/", follow=True)


def words(page):
    return re.sub(r"\s+", " ", unescape(strip_tags(page.text)))


def changes(page):
    return {
        (it.path, str(it.change.verb)): {row.difference.name: (row.old, row.new) for row in it.rows}
        for it in page.context["report"].entries
    }


def requests_of(member, stack):
    details = member.get(f"/stacks/{stack.id}/resources/{stack['web'].id}/scaling/").json()
    return [(it["what"], it["by"], it["outcome"]) for it in details["decisions"]]


def test_a_repair_does_not_finish_a_cancelled_roll(member, world, inject_fault):
    stack = world.create(scaling(bare(), desired_capacity=3))
    oldest, *untouched = (it.physical_id for it in stack.members("web"))
    stack.start_update(scaling(bare(user_data="bad"), desired_capacity=3))
    world.wait(1)
    stack.cancel()
    world.settle()
    inject_fault(stack.members("web")[-1], "stop")
    stack.scan()

    page = press(member, stack, "repair")
    approve(page)
    world.settle()

    assert "The update to revision 2 did not finish. This plan does not finish it" in words(page)
    assert (stack.status, server_ids(world)) == ("UPDATE_COMPLETE", {oldest, *untouched})
    assert world.cloud.statuses == ["ACTIVE"] * 3
    assert "Cancel Complete test" in words(member.get(f"/stacks/{stack.id}/activity/"))


def test_after_a_resize_fails_the_plans_tell_of_the_server_as_it_is(member, world):
    stack = world.create(template(s=server()))
    before = server_ids(world)
    world.cloud.fail("POST .*/action", 403)
    stack.update(template(s=server(flavor="m1.small")), rollback=False)
    assert stack.status == "UPDATE_FAILED"

    retry, back = press(member, stack, "retry"), press(member, stack, "revisions/1")

    assert changes(retry) == {("s", "change"): {"flavor": ("m1.tiny", "m1.small")}}
    assert changes(back) == {("s", "change"): {}}
    assert "be lost" not in words(retry) + words(back)
    approve(retry)
    world.settle()
    assert (stack.status, server_ids(world)) == ("UPDATE_COMPLETE", before)


def test_retry_says_how_many_members_really_run(member, world):
    world.cloud.set(max_instances=4)
    stack = world.create(scaling(bare(), desired_capacity=4))
    stack.resize("web", 6)
    world.settle()

    assert "4 of 6 running, stays 6" in words(press(member, stack, "retry"))


def test_retry_after_a_cancel_with_rollback_does_not_undo_later_scaling(member, world):
    stack = world.create(scaling(bare(), desired_capacity=2))
    stack.start_update(scaling(bare(user_data="bad"), desired_capacity=2))
    world.wait(1)
    stack.cancel(rollback=True)
    world.settle()
    stack.resize("web", 3)
    world.settle()
    before = server_ids(world)

    approve(press(member, stack, "retry"))
    world.settle()

    assert (stack.status, len(before), server_ids(world)) == ("UPDATE_COMPLETE", 3, before)


def test_a_plan_asks_for_confirmation_only_of_objects_that_exist(member, world, inject_fault):
    world.cloud.set(max_instances=2)
    stack = world.create(scaling(bare(), desired_capacity=2))
    first, second = stack.members("web")
    stack.resize("web", 3)
    world.settle()
    assert 'data-destroys="0"' in press(member, stack, "retry").text

    inject_fault(first, "delete")
    inject_fault(second, "break")
    world.wait(10)
    stack.scan()

    page = press(member, stack, "repair")
    assert len(page.context["report"].plan.destroys) == 3
    assert 'data-destroys="1"' in page.text


def test_the_banner_gives_the_newest_cause_and_goes_when_all_is_well(world, inject_fault):
    def banner():
        shown = page_of(stack)["stack"]
        return shown["has_ended_badly"], shown["cause"] and shown["cause"]["reason"]

    stack = world.create(scaling(bare(), desired_capacity=2))
    inject_fault(stack.members("web")[0], "break")
    stack.check()
    world.cloud.set(max_instances=2)
    stack.resize("web", 3)
    world.settle()
    assert "Quota exceeded" in banner()[1]

    world.cloud.set(max_instances=3)
    stack.resize("web", 3)
    world.settle()
    assert banner() == (False, None)


def test_a_replacement_that_fails_is_named_with_its_cause(member, world):
    stack = world.create(scaling(bare(), desired_capacity=2))
    world.cloud.set(max_instances=1)
    name = (chosen := stack.members("web")[0]).name

    commands.replace_member(world.runtime, chosen, by="admin")
    world.settle()

    assert "Quota exceeded" in page_of(stack)["stack"]["cause"]["reason"]
    assert requests_of(member, stack) == [(f"Replace {name}", "admin", "Failed")]


def test_a_signal_names_its_alarm_and_a_declined_one_is_not_shown_as_a_success(member, world):
    stack = world.create(scaling(bare()))
    address = commands.webhook_of(world.runtime, stack["up"])
    member.post(address, {"alarm_name": "cpu-high"}, content_type="application/json")
    world.settle()
    assert requests_of(member, stack) == [("Grow from 1 to 2", "the alarm cpu-high", "Complete")]

    stack.suspend()
    world.settle()
    member.post(address)

    newest, *_ = member.get(f"/stacks/{stack.id}/events/operations/").json()["operations"]
    assert (newest["outcome"], newest["condition"]) == ("Declined", "cut_short")
    activity = words(member.get(f"/stacks/{stack.id}/activity/"))
    assert "Declined: the stack is suspended." in activity
    assert "Signal up, from the alarm cpu-high" in activity
