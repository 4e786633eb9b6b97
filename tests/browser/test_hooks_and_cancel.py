from playwright.sync_api import expect

from tests.support.pages import await_status, choose, confirm, follow, press, row, write
from tests.support.world import hot

TEMPLATE = hot("""
    parameters:
      wait: {type: number, default: 0}
      idle: {type: string, default: ""}
    resources:
      slow:
        type: OS::Heat::TestResource
        properties: {value: {get_param: wait}, action_wait_secs: {update: {get_param: wait}}}
""")
HOOK = b"resource_registry: {resources: {slow: {hooks: pre-create}}}"


def test_a_person_clears_a_hook_cancels_checks_and_marks(page):
    slow, dialog = row(page, "slow"), page.get_by_role("dialog")
    follow(page, "New stack")
    write(page, TEMPLATE)
    environment = {"name": "env.yaml", "mimeType": "text/plain", "buffer": HOOK}
    page.locator("input[name=environment]").set_input_files(environment)
    press(page, "Continue", "Show the plan")
    expect(page.locator(".notice.warning")).to_contain_text("Nothing uses parameter 'idle'")
    press(page, "Create template")

    expect(slow).to_contain_text("Paused at its pre-create hook")
    expect(page.locator("#conditions")).to_contain_text("Waits for a person")
    press(slow, "Continue")
    await_status(page, "Create complete")

    press(page, "Update", "Continue")
    page.get_by_label("Wait").fill("600")
    press(page, "Show the plan", "Apply the update")
    expect(slow).to_contain_text("Waiting 600 s")
    press(page.locator("#actions"), "Cancel")
    page.get_by_label("Roll back as well").check()
    press(dialog, "Stop it")
    confirm(page, "Roll back")
    await_status(page, "Rollback complete")
    expect(page.locator("#attention")).to_be_hidden()
    expect(page.locator("main button.primary:visible")).to_have_text("Update")

    choose(page, "Check every resource")
    await_status(page, "Check complete")
    press(slow, "Mark unhealthy")
    confirm(page, "Mark it")
    expect(slow).to_contain_text("Marked unhealthy by admin")
    press(page, "Repair")
    expect(page.locator("#changes")).to_contain_text("it is unhealthy")
