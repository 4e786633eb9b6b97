import re

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.pages import await_status, confirm, follow, picture, press
from tests.support.remote import Remote
from tests.support.served import eventually
from tests.support.troubles import NOTHING, WORST_FIRST, cause_troubles

HEALTHY = [
    f"{app}-{stage}"
    for app in ("api", "auth", "blog", "cdn", "ci", "docs", "maps", "wiki")
    for stage in ("dev", "test", "live")
]


@pytest.fixture
def new_server(new_server):
    new_server.environment["HEARTH_LOOK_SECONDS"] = "5"
    return new_server


def test_someone_who_was_woken_sees_six_troubles_among_thirty_stacks_and_mends_one(served, page):
    api = Remote(served.url)
    follow(page, "Overview")
    expect(page.get_by_role("button", name="Run autoscaled")).to_be_visible()
    page.evaluate("window.wasNeverReloaded = true")
    api.start(HEALTHY[0], NOTHING)
    expect(page.get_by_text("Nothing needs attention")).to_be_visible()
    faults = faults_of(page)

    def settle(stack):
        eventually(lambda: "PROGRESS" not in api.show(stack)["stack_status"])

    cause_troubles(api.ask, api.stacks, settle)
    for name in HEALTHY[1:]:  # the newest, which a list by age would put first
        api.start(name, NOTHING)
    expect(page.get_by_text("6 of 30 stacks need attention")).to_be_visible()
    expect(page.locator(".troubles .name")).to_have_text(list(WORST_FIRST))
    expect(page.locator("#running .name")).to_have_text(["database"])
    assert page.evaluate("window.wasNeverReloaded")
    for width, height in ((390, 740), (1180, 800)):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator(".troubles li").last).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".quotas")).to_contain_text("Servers")
    picture(page, "overview.png")
    faults += faults_of(page)

    follow(page, "Stacks")
    expect(page.locator("#stacks .name").first).to_have_text("billing")
    faults += faults_of(page)
    follow(page.locator("#stacks tr").first, "Tag: prod")
    page.get_by_label("Show only").select_option("Unhealthy")
    expect(page.locator("#stacks .name")).to_have_text(["mail"])
    expect(page).to_have_url(re.compile(r"\?show=unhealthy&tag=prod$"))
    listing = page.context.new_page()
    listing.goto(page.url)
    expect(listing.locator("#stacks .name")).to_have_text(["mail"])

    page.bring_to_front()
    follow(page, "Overview")
    press(page, "Repair: mail")
    expect(page.locator("#changes")).to_contain_text("server")
    press(page, "Apply the update")
    confirm(page, "Apply and destroy")
    await_status(page, "Update complete")
    expect(listing.locator("#list-count")).to_contain_text("No stack matches")

    servers = api.ask("GET", "/sandbox/compute/v2.1/servers/detail")["servers"]
    stopped = next(it for it in servers if it["status"] == "SHUTOFF")
    page.keyboard.press("/")
    page.keyboard.type(stopped["addresses"]["private"][0]["addr"])
    expect(page.locator("#matches .name").first).to_have_text("reports > server")
    faults += faults_of(page)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("server")
    page.wait_for_load_state()
    page.keyboard.press("Control+k")
    page.keyboard.type("blog")
    expect(page.locator("#matches a")).to_have_count(3)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("blog-live")
    assert not faults, "\n".join(map(str, faults))
