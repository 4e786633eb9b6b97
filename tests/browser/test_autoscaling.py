"""An operator looks after a web tier that follows its load."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.pages import (
    await_status,
    confirm,
    create,
    follow,
    open_operation,
    press,
    row,
)
from tests.support.web_tier import MEMBER_FILE, rule, web_tier
from tests.support.world import example


@pytest.fixture
def new_server(new_server):
    new_server.environment["HEARTH_SCALE_SECONDS"] = "1"
    return new_server


def open_group(page, **changes):
    text = web_tier(**changes).replace(MEMBER_FILE, "member.yaml")
    create(page, text, files={"member.yaml": example(MEMBER_FILE)})
    await_status(page, "Create complete")
    follow(page, "Chart and members")
    expect(page.locator("#members .badge")).to_have_text(["Healthy"] * 2)


def test_the_page_explains_growth_replays_it_and_acts_on_members(page):
    members, decisions = page.locator("#members tr"), page.locator("#decisions")
    nights = rule("Schedule", cron="0 0 29 2 *", duration=1, min_size=3)
    open_group(page, web={"drain": 4, "max_size": 4}, nights=nights)
    page.get_by_label("connections").fill("400")
    page.get_by_label("Pattern").select_option("Steady")
    press(page, "Set traffic")

    expect(decisions).to_contain_text(
        re.compile("from 2 to 4.*400 connections.* maximum is 4", re.S)
    )
    expect(page.locator("#explanation")).to_contain_text("÷ 80")
    expect(page.locator("#sizing")).to_contain_text("It needs more than its maximum of 4.")
    expect(page.locator("#rules")).to_contain_text(re.compile(r"Not in force\s+next run Feb 29"))
    expect(members.locator(".badge")).to_have_text(["Healthy"] * 4)
    expect(members.locator(".zone")).to_contain_text(["az1", "az2", "az3"])
    page.get_by_role("radio", name="Week").check()
    expect(page.locator("#plot canvas")).to_have_accessible_name(
        "Its size over time: 2, then 4. Its load was from 0 to 400"
    )

    page.get_by_text("Replay this history").click()
    page.get_by_label("Per member").fill("0")
    press(page, "Replay")
    expect(page.locator("#replay")).to_contain_text("Give more than 0.")
    expect(page.get_by_label("Per member")).to_be_focused()
    page.keyboard.type("20")
    page.keyboard.press("Enter")
    expect(page.locator("#replay-result")).to_contain_text("With these settings")
    expect(page.locator("#plot")).to_contain_text("Replayed")

    press(members.first, "Protect")
    expect(members.first).to_contain_text("Protected")
    assert faults_of(page) == []
    press(members.first, "Unprotect")
    expect(members.first).not_to_contain_text("Protected")
    name = members.last.locator(".name").inner_text()
    press(members.last, "Remove")
    confirm(page, "Remove it")
    expect(members.filter(has_text=name)).to_contain_text("Draining")
    expect(members.filter(has_text=name)).to_have_count(0)
    expect(decisions).to_contain_text(f"Remove {name} by admin")

    follow(page, "Activity")
    expect(page.locator("tbody")).not_to_contain_text("autoscaler")
    follow(page, "Autoscaler")
    expect(page.locator("tbody")).to_contain_text("400 connections")
    assert faults_of(page) == []


def test_one_canary_is_rejected_on_the_groups_page_and_the_next_approved_on_the_stacks(page):
    def release(name):
        press(page, "Update", "Continue")
        page.get_by_label("Release").fill(name)
        press(page, "Show the plan", "Apply the update")
        confirm(page, "Apply and destroy")

    open_group(page, web={"drain": 0, "rolling_updates": {"canary": {"bake": 1, "approve": True}}})
    names = page.locator("#members .name").all_inner_texts()
    follow(page, "template")
    release("v2")
    follow(page, "Chart and members")
    expect(page.locator("#canary [aria-current]")).to_have_text("Approval")
    expect(page.locator("#members .definition")).to_have_text(["stable", "stable", "canary"])
    expect(page.locator("#members .badge").last).to_have_text("Passed")
    assert faults_of(page) == []
    press(page, "Reject")
    confirm(page, "Reject and roll back")
    expect(page.locator("#members .name")).to_have_text(names)
    expect(page.locator("#canary")).to_be_hidden()
    expect(page.locator("#marks")).to_have_text("1 rollout")

    follow(page, "template")
    await_status(page, "Rollback complete")
    expect(page.locator("#events")).to_contain_text("Reject the canary of web")
    assert "the canary of web was rejected" in page.request.get(page.url).text()
    release("v3")
    expect(row(page, "web")).to_contain_text("Waiting for approval of its canary")
    press(row(page, "web"), "Approve")
    expect(open_operation(page, "Update to revision 3")).to_contain_text("The canary passed")
