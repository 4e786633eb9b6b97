from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.pages import await_status, confirm, follow, open_operation, press, run_example


def test_faults_in_the_sandbox_show_on_the_open_page_and_are_repaired_or_healed(open_tab):
    page, sandbox = open_tab(), open_tab()
    run_example(page, "web_tier")
    await_status(page, "Create complete")
    panel, servers = page.locator("#drift"), sandbox.locator("#servers tr")
    follow(sandbox, "Sandbox")

    press(servers.nth(0), "Stop")
    press(servers.nth(1), "Resize")
    press(servers.nth(2), "Break")
    expect(servers.nth(0)).to_contain_text("SHUTOFF")
    press(panel, "Scan now")

    expect(panel).to_contain_text("3 resources differ from the cloud")
    for summary, expected, actual in (
        ("Stopped", "ACTIVE", "SHUTOFF"),
        ("Resized", "m1.tiny", "m1.small"),
        ("Broken", "ACTIVE", "ERROR: Its host has failed."),
    ):
        line = panel.locator("tr", has_text=summary)
        expect(line.locator("[data-label]")).to_have_text([expected, actual])
    expect(open_operation(page, "Drift scan")).to_contain_text("Found")
    expect(page.locator("#conditions")).to_contain_text("Drifted")
    expect(page.locator("#stack-health")).to_contain_text("3 drifted")
    await_status(page, "Create complete")
    assert Axe().run(page, context="#drift").response["violations"] == []

    press(panel.locator("tr", has_text="Resized"), "Accept")
    expect(panel).to_contain_text("2 resources differ from the cloud")
    panel.get_by_text("1 accepted or ignored").click()
    expect(panel.locator("#waiver-rows")).to_contain_text("m1.small")
    assert Axe().run(page, context="#drift").response["violations"] == []
    press(panel, "Undo")
    expect(panel).to_contain_text("3 resources differ from the cloud")

    press(page, "Repair")
    for reason in ("stopped", "resized", "broken"):
        expect(page.locator("main")).to_contain_text(f"it was found {reason}")
    press(page, "Apply the update")
    confirm(page, "Apply and destroy")
    await_status(page, "Update complete")
    expect(panel).to_contain_text("No drift found")
    panel.get_by_text("cannot be watched").click()
    expect(panel.get_by_text("Nova shows it only to administrators")).to_be_visible()
    expect(servers.filter(has_text="ACTIVE").filter(has_text="m1.tiny")).to_have_count(3)

    press(servers.nth(0), "Delete")
    expect(servers).to_have_count(2)
    panel.get_by_role("switch", name="Replace lost members").check()
    expect(servers.filter(has_text="ACTIVE")).to_have_count(3)
    expect(panel).to_contain_text("No drift found")
    stack_page = page.url.partition("#")[0]
    page.goto(f"{stack_page}events/?search=stopped&kind=")
    expect(page.locator(".lines li", has_text="Found stopped")).to_contain_text("Drifted")
    page.goto(f"{stack_page}activity/")
    expect(page.locator("tr", has_text="Replace the lost members of web")).to_contain_text(
        "self-healing"
    )
