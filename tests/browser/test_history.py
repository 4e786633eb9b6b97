from playwright.sync_api import expect

from tests.support.pages import await_status, follow, press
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


def test_revisions_are_compared_and_an_earlier_one_is_gone_back_to(page):
    def revision(number):
        return page.locator(f'#revisions [data-number="{number}"]')

    follow(page, "New stack")
    page.get_by_label("Or paste it here").fill(NOTE)
    press(page, "Continue", "Show the plan", "Create template")
    await_status(page, "Create complete")
    history = f"{page.url}revisions/"
    press(page, "Update", "Continue")
    page.get_by_label("word").fill("goodbye")
    press(page, "Show the plan", "Apply the update")
    await_status(page, "Update complete")
    press(page, "Update")
    page.get_by_label("Or edit it here").fill(NOTE.replace("false", "true").replace("first", "2nd"))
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
