from django.conf import settings
from playwright.sync_api import expect

from tests.support.pages import (
    await_status,
    choose,
    expect_same_as_a_new_tab,
    follow,
    group,
    open_operation,
    press,
    row,
    run_example,
)


def test_a_group_outgrows_its_quota_before_our_eyes_and_an_offline_tab_catches_up(open_tab):
    page, other = open_tab(), open_tab()
    follow(page, "New stack")
    page.get_by_label("Upload a template").set_input_files(settings.HEARTH_EXAMPLES / "quota.yaml")
    press(page, "Continue", "Show the plan", "Create quota")
    await_status(page, "Create complete")

    expect(other.locator("#stacks")).to_contain_text("Create complete")
    follow(other, "quota")
    expect(other.locator("#live")).to_have_text("Live")
    other.context.set_offline(True)
    expect(other.get_by_text("Connection lost.")).to_be_visible()

    press(page, "Update", "Continue")
    page.get_by_label("size").fill("11")
    press(page, "Show the plan")
    expect(page.locator("#sizes")).to_contain_text("7 running, will be 11")
    press(page, "Apply the update")
    expect(page.locator("#live")).to_have_text("Live")
    for tab in (page, other):
        tab.evaluate("window.wasNeverReloaded = true")

    await_status(page, "Update failed")
    expect(group(other, "servers")).to_contain_text("7 complete")
    other.context.set_offline(False)

    for tab in (page, other):
        members = tab.locator('tr.resource[data-depth="1"]')
        expect(members.filter(has_text="Create complete")).to_have_count(10)
        expect(members.filter(has_text="Create failed")).to_contain_text("Quota exceeded")
        expect(group(tab, "servers")).to_contain_text("min 1 size 11 max 11 10 complete, 1 failed")
        expect(tab.locator("#cause")).to_contain_text("Quota exceeded for instances")
        expect(tab.locator("#cause")).to_contain_text("quota.yaml, line")
        expect(tab.locator("#events")).to_contain_text("3 created, 1 failed")
        expect(tab.locator("#events .outcome").first).to_have_text("Failed")
        assert tab.evaluate("window.wasNeverReloaded")
        expect(tab.locator("#events > li")).to_have_count(2)
        expect_same_as_a_new_tab(tab)

    follow(other, "Sandbox")
    other.get_by_label("Servers", exact=True).and_(other.locator("input")).fill("11")
    other.get_by_label("Members of a server group").fill("11")
    press(other, "Save")
    press(page, "Retry")
    expect(page.locator("#changes")).to_contain_text("it failed")
    press(page, "Apply the update")
    expect(group(page, "servers")).to_contain_text("11 complete")
    expect(other.locator("#servers .complete")).to_have_count(11)


def test_a_page_outlives_a_restart_of_the_server(page, served):
    run_example(page, "capacity")
    await_status(page, "Create complete")

    served.stop()
    expect(page.locator("#live")).to_have_text("Offline")
    served.start()
    press(row(page, "grow"), "Signal")

    expect(group(page, "group")).to_contain_text("6 complete")
    expect(page.get_by_text("Connection lost.")).to_be_hidden()


def test_thousands_of_members_arrive_at_once_and_are_shown_a_page_at_a_time(page):
    run_example(page, "thousand")
    expect(group(page, "strings")).to_contain_text("1,000 complete")

    press(page, "Resize")
    page.get_by_label("Members, from").fill("4000")  # more than one websocket message can hold
    page.keyboard.press("Enter")

    expect(group(page, "strings")).to_contain_text("4,000 complete")
    expect(page.locator("tr.resource")).to_have_count(1 + 50)
    expect(page.locator("tr.more")).to_contain_text("Not shown: 3,950 complete")
    press(page, "Show more")
    expect(page.locator("tr.resource")).to_have_count(1 + 100)
    press(page, "What strings holds")
    expect(page.locator("tr.resource")).to_have_count(1)

    page.route_web_socket("**/live/**", lambda silent: None)  # so the page has only its first part
    page.reload()
    expect(page.locator("#loading")).to_be_visible()
    expect(open_operation(page, "3,000 created").locator(".lines li")).to_have_count(50)
    choose(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text("This destroys its 4,001 resources")
