from playwright.sync_api import expect

from tests.support.pages import await_status, confirm, create, follow, press, write
from tests.support.world import hot

NOTE = hot("""
    parameters:
      word: {type: string, default: hello}
      key: {type: string, hidden: true, default: Zq7-first}
    resources:
      note:
        type: OS::Heat::TestResource
        properties: {value: {get_param: word}, fail: false}
""")
FLEET = hot("""
    parameters:
      fail: {type: boolean, default: false}
    resources:
      gate: {type: OS::Heat::TestResource, properties: {fail: {get_param: fail}}}
      fleet:
        type: OS::Heat::ResourceGroup
        properties: {count: 2, resource_def: {type: OS::Heat::TestResource}}
""")


def test_revisions_are_compared_and_an_earlier_one_is_gone_back_to(page):
    def revision(number):
        return page.locator(f'#revisions [data-number="{number}"]')

    follow(page, "New stack")
    write(page, NOTE)
    press(page, "Continue", "Show the plan", "Create template")
    await_status(page, "Create complete")
    history = f"{page.url}revisions/"
    press(page, "Update", "Continue")
    page.get_by_label("word").fill("goodbye")
    press(page, "Show the plan", "Apply the update")
    await_status(page, "Update complete")
    press(page, "Update")
    write(page, NOTE.replace("false", "true").replace("first", "2nd"))
    press(page, "Continue", "Show the plan", "Apply the update")
    await_status(page, "Update failed")

    page.goto(history)
    expect(page.locator("#revisions .badge")).to_have_text(["Failed", "Complete", "Complete"])
    expect(revision(3)).to_contain_text("admin")
    page.get_by_label("From", exact=True).select_option("1")
    press(page, "Compare")
    comparison = page.locator("#comparison")
    expect(comparison).to_contain_text("From revision 1 to 3")
    expect(comparison.locator(".differences ins")).to_have_text(["goodbye", "******"])
    expect(comparison.locator(".diff ins").last).to_contain_text("fail: true")
    assert "Zq7" not in page.content()

    press(revision(1), "Go back to this one")
    expect(page.locator("#changes ins")).to_contain_text(["hello"])
    press(page, "Apply the update")
    await_status(page, "Update complete")
    page.goto(f"{history}?from=1&to=4")
    expect(revision(4)).to_contain_text("Current")
    expect(comparison).to_contain_text("They have the same files, parameters and settings.")


def test_replacing_a_member_does_not_bring_back_an_update_that_was_rolled_back(page):
    create(page, FLEET)
    await_status(page, "Create complete")
    press(page, "Update", "Continue")
    page.get_by_label("Fail", exact=True).select_option("true")
    page.get_by_label("Roll back if it fails").check()
    press(page, "Show the plan", "Apply the update")
    await_status(page, "Rollback complete")

    follow(page.locator("#tree"), "fleet")
    page.get_by_role("button", name="Replace", exact=True).first.click()
    confirm(page, "Mark it")

    expect(page.locator('#changes [data-path="fleet > 0"]')).to_contain_text("Replace")
    expect(page.locator('#changes [data-path="gate"]')).to_have_count(0)
    press(page, "Apply the update")
    confirm(page, "Apply and destroy")
    await_status(page, "Update complete")
