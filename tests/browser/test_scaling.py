"""Why did it scale?"""

import re

import requests
from playwright.sync_api import expect

from tests.support.pages import (
    await_status,
    confirm,
    create,
    follow,
    press,
    row,
)
from tests.support.world import hot

SHOP = hot("""
    parameters:
      release: {type: string, default: one}
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 2
          max_size: 5
          rolling_updates: {max_batch_size: 2, pause_time: 600}
          resource: {type: OS::Heat::TestResource, properties: {value: {get_param: release}}}
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
          cooldown: 600
""")


def test_a_groups_page_tells_each_change_of_size_and_has_the_controls(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    members, outcomes = page.locator("#members tr"), page.locator("#decisions .badge")
    create(page, SHOP)
    await_status(page, "Create complete")
    follow(row(page, "web"), "web")
    expect(members).to_have_count(2)

    press(page.locator("#policies"), "Signal")
    expect(members).to_have_count(3)
    expect(page.locator("#sizing")).to_contain_text("Cooling down for 9m")
    press(page.locator("#policies"), "Webhook")
    press(page, "Copy")
    expect(page.get_by_text("Copied.")).to_be_visible()
    with requests.Session() as alarm:
        alarm.trust_env = False
        alarm.post(page.evaluate("navigator.clipboard.readText()")).raise_for_status()
    press(page, "Close", "Resize")
    page.get_by_label("Members, from 2 to 5").fill("4")
    page.keyboard.press("Enter")
    expect(outcomes).to_have_text(["Complete", "Declined", "Complete"])
    expect(page.locator("#decisions li")).to_contain_text(["3 to 4", "Cooling", "Grow from 2 to 3"])
    expect(page.locator("#chart canvas")).to_have_accessible_name(
        "Its size over time: 2, then 3, then 4"
    )

    old = members.nth(1).get_attribute("data-id")
    press(members.nth(1), "Replace")
    confirm(page, "Replace it")
    expect(outcomes).to_have_text(["Complete", "Complete", "Declined", "Complete"])
    expect(members.locator(".badge")).to_have_text(["Running"] * 4)
    expect(page.locator("#marks")).to_have_text("1 replacement")
    here = page.url
    page.goto(f"{here}../{old}/")
    expect(page.locator("#gone")).to_contain_text("This resource has been deleted.")

    follow(page, "template")
    press(page, "Update", "Continue")
    page.get_by_label("release").fill("two")
    press(page, "Show the plan", "Apply the update")
    await_status(page, "Update in progress")
    page.goto(here)
    expect(page.locator("#batches li")).to_have_text(
        [re.compile("Batch 1.*Done"), re.compile("Batch 2.*Waiting")]
    )
    expect(page.locator("#standing")).to_contain_text(re.compile(r"before batch 2.*in 9m", re.S))
    expect(page.locator("#marks")).to_contain_text("1 rollout")
    expect(members.locator(".definition")).to_have_text(["candidate"] * 2 + ["stable"] * 2)


def test_a_thousand_members_are_listed_a_part_at_a_time_and_can_be_searched(page):
    members = page.locator("#members tr")
    create(
        page, SHOP.replace("min_size: 2", "min_size: 1000").replace("max_size: 5", "max_size: 1000")
    )
    await_status(page, "Create complete")
    follow(page, "Chart and members")
    expect(page.locator("#members-card")).to_contain_text("950 more are not shown")
    expect(members).to_have_count(50)

    press(page, "Show more")
    expect(members).to_have_count(100)
    name = members.last.locator(".name").inner_text()
    page.reload()
    page.get_by_label("Search the members").fill(name)
    expect(members).to_have_count(1)
    press(members, "Protect")
    expect(members).to_contain_text("Protected")
