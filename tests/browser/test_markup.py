"""Markup in all that people and clouds can write stays text, on every page and in the admin."""

import json

from playwright.sync_api import expect

from tests.support.chromium import is_violation
from tests.support.pages import await_status, follow, press, write

NAME = "\"'><x-planted>"
TEXT = f"</textarea></script></title>{NAME}"
BOOT = {"image": "cirros", "flavor": "m1.tiny", "networks": [{"network": "private"}]}
TEMPLATE = {
    "heat_template_version": "rocky",
    "description": TEXT,
    "parameter_groups": [{"label": TEXT, "description": TEXT, "parameters": [NAME]}],
    "parameters": {
        NAME: {"type": "string", "label": TEXT, "description": TEXT, "default": TEXT},
        "choice": {"type": "string", "default": TEXT, "constraints": [{"allowed_values": [TEXT]}]},
        "hidden": {"type": "string", "hidden": True, "default": f"hush {TEXT}"},
    },
    "resources": {
        NAME: {
            "type": "OS::Heat::ResourceGroup",
            "properties": {"resource_def": {"type": "OS::Heat::None"}},
        },
        "network": {"type": "OS::Neutron::Net", "properties": {"name": TEXT}},
        "server": {"type": "OS::Nova::Server", "properties": BOOT | {"name": TEXT}},
    },
    "outputs": {
        NAME: {"description": TEXT, "value": {"get_param": NAME}},
        "hidden": {"value": {"get_param": "hidden"}},
    },
}
DOOMED = {"type": "OS::Nova::Server", "properties": BOOT | {"metadata": {"sandbox_fail": TEXT}}}


def stays_text(page, where="main", text=NAME):
    expect(page.locator(where)).to_contain_text(text)
    assert page.locator("x-planted").count() == 0, page.url


def paste(page, **resources):
    template = TEMPLATE | {"resources": TEMPLATE["resources"] | resources}
    write(page, json.dumps(template))
    press(page, "Continue")


def test_markup_stays_text_and_would_do_nothing_if_it_did_not(page):
    home = page.url
    page.goto("/admin/orchestrator/project/")
    follow(page, "demo")
    page.locator("#id_name").fill(TEXT)
    press(page, "Add another Membership")
    page.locator(".select2-selection").nth(0).click()
    expect(page.get_by_role("option", name="admin")).to_be_visible()
    page.keyboard.press("Escape")
    page.locator(".inline-deletelink").click()
    press(page, "Save")
    stays_text(page, ".messagelist")

    page.goto(f"{home}new/")
    paste(page, odd={"type": NAME})
    stays_text(page)
    paste(page)
    stays_text(page)
    press(page, "Show the plan")
    stays_text(page, "#changes")
    press(page, "Create template")
    await_status(page, "Create complete")
    press(page, "Reveal")
    stays_text(page, "#outputs", f"hush {TEXT}")

    press(page, "Update")
    paste(page, doomed=DOOMED)
    press(page, "Show the plan", "Apply the update")
    await_status(page, "Update failed")
    for part in ("#description", "#cause", "#tree", "#events", "#parameters"):
        stays_text(page, part)
    stack = page.url
    follow(page, "Revisions")
    stays_text(page, "#comparison", "doomed")
    page.goto(stack)
    for view in ("Timeline", "Graph"):
        follow(page, view)
        stays_text(page, f"#{view.lower()}-view")
    follow(page.locator("#cause"), "doomed")
    for part in ("#standing", "#properties", "#events"):
        stays_text(page, part)
    page.goto(stack)
    follow(page.locator("#tree"), NAME)
    stays_text(page, "h1")
    follow(page.locator("#members"), "0")
    stays_text(page, ".trail")
    follow(page, "All events")
    stays_text(page, text=TEXT)
    page.goto(home)
    stays_text(page, text=TEXT)
    with page.expect_response("**/inventory/"):
        follow(page, "Sandbox")
    stays_text(page, "#servers", TEXT)
    follow(page, "API access")
    page.locator("#id_name").fill(TEXT)
    page.locator("#id_name").press("Enter")
    stays_text(page, text=TEXT)

    for model in ("stack", "resource", "event", "applicationcredential"):
        page.goto(f"/admin/orchestrator/{model}/")
        stays_text(page, "#result_list")
        page.locator("#result_list tbody tr", has_text=NAME).last.locator("th a").click()
        stays_text(page, "#content-main form")
    for path in ("", "auth/user/1/change/", "auth/user/1/password/", "auth/group/add/"):
        page.goto(f"/admin/{path}")
        stays_text(page, "#header", "Hearth admin")

    unwatched = page.context.new_page()  # a violation in `page` fails the test
    unwatched.goto("/admin/")
    for markup in ('<p style="color: red">', '<p onclick="this.remove()">'):
        with unwatched.expect_console_message(is_violation):
            unwatched.locator("body").evaluate("(it, markup) => { it.innerHTML = markup }", markup)
            unwatched.locator("p").dispatch_event("click")
