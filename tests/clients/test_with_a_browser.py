"""The command line and the dashboard are two views of the same stacks."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import await_status, follow, group, press


@pytest.fixture
def page(open_tab, folder, request):
    """The command line signs in with the file that this browser has downloaded."""
    page = open_tab()
    follow(page, "API access")
    page.get_by_label("Name").fill(request.node.name[:64])
    press(page, "Create")
    with page.expect_download() as download:
        follow(page, "Download clouds.yaml")
    download.value.save_as(folder / download.value.suggested_filename)
    follow(page, "Stacks")
    expect(page.locator("#live")).to_have_text("Live")
    return page


def test_a_stack_from_the_command_line_appears_on_a_page_that_is_open(openstack, page):
    page.evaluate("window.wasNeverReloaded = true")

    openstack("stack create -t shop/shop.yaml -e shop/env/base.yaml typed")

    listed = page.locator("#stacks tr").filter(has=page.get_by_role("link", name="typed"))
    expect(listed).to_contain_text("Create complete")
    assert page.evaluate("window.wasNeverReloaded")

    follow(page, "typed")
    expect(page.locator("#outputs")).to_contain_text("Hello from the café of Ada")
    press(page, "Update", "Continue")
    page.get_by_label("tills").fill("3")
    press(page, "Show the plan", "Apply the update")
    await_status(page, "Update complete")
    assert openstack.output("typed", "currencies") == ["GBP"] * 3


def test_a_stack_from_the_browser_is_updated_from_the_command_line_and_back(openstack, page):
    template = openstack.folder / "examples/capacity.yaml"
    template.write_text(f"# Ask before you shrink this.\n{template.read_text()}")
    follow(page, "New stack")
    page.get_by_label("Upload a template").set_input_files(template)
    press(page, "Continue")
    page.get_by_label("floor").fill("2")
    press(page, "Show the plan", "Create capacity")
    await_status(page, "Create complete")
    listed = {it["Stack Name"]: it["Stack Status"] for it in openstack.read("stack list")}
    assert listed["capacity"] == "CREATE_COMPLETE"

    openstack("stack update --existing --parameter size=6 capacity")

    await_status(page, "Update complete")
    expect(group(page, "group")).to_contain_text("min 2 size 6 max 8 6 complete")
    press(page, "Update")
    expect(page.locator("textarea[name=text]")).to_have_value(template.read_text())
    press(page, "Continue")
    expect(page.get_by_label("floor")).to_have_value("2")
    expect(page.get_by_label("size")).to_have_value("6")
    page.get_by_label("size").fill("7")
    press(page, "Show the plan", "Apply the update")
    expect(group(page, "group")).to_contain_text("7 complete")
    assert openstack.settled("capacity")["parameters"]["size"] == "7"
