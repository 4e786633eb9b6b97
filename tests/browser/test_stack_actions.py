import re

from playwright.sync_api import expect

from tests.support.pages import (
    await_status,
    choose,
    confirm,
    follow,
    group,
    loaded,
    press,
    row,
    run_example,
    write,
)
from tests.support.world import hot


def test_every_button_of_a_stack_does_its_work_and_asks_before_it_destroys(page):
    dialog, servers = page.get_by_role("dialog"), row(page, "server")
    run_example(page, "web_tier")
    await_status(page, "Create complete")

    press(row(page, "scale_out"), "Signal")
    expect(servers.filter(has_text="Create complete")).to_have_count(4)
    expect(page.locator("#outputs")).to_contain_text(re.compile(r"(10\.0\.0\.\d, ){3}10"))
    press(row(page, "scale_in"), "Signal")
    expect(dialog).to_contain_text("Shrinks its group by 1")
    press(dialog, "Cancel")

    press(group(page, "web"), "Resize")
    page.get_by_label("Members, from 1 to 8").fill("2")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("This destroys 2 members")
    confirm(page, "Shrink the group")
    expect(servers).to_have_count(2)

    choose(page, "Suspend")
    await_status(page, "Suspend complete")
    expect(row(page, "scale_out").get_by_role("button", name="Signal")).to_be_disabled()
    press(page, "Resume")
    await_status(page, "Resume complete")

    assert "/v1/signal/" not in page.content()
    press(page, "Reveal")
    expect(page.locator("#outputs")).to_contain_text("/v1/signal/")
    choose(page, "Check every resource")
    await_status(page, "Check complete")
    expect(page.locator("#outputs")).to_contain_text("/v1/signal/")

    for status, words in ((403, "before you last signed in"), (404, "no longer"), (502, "502")):
        page.route("**/suspend/", lambda route, _, it=status: route.fulfill(status=it), times=1)
        choose(page, "Suspend")
        expect(page.locator("#toasts")).to_contain_text(words)

    choose(page, "Delete")
    dialog.get_by_role("textbox").fill("web")
    expect(dialog.get_by_role("button", name="Delete the stack")).to_be_disabled()
    page.keyboard.press("Escape")
    press(page, "Update", "Continue", "Show the plan")
    expect(page.locator("#sizes")).to_contain_text("Undoes scaling 2 running, will be 3")
    page.get_by_label("Keep the sizes").click()
    expect(page.locator("#sizes")).to_contain_text("2 running, stays 2")
    press(page, "Apply the update")
    await_status(page, "Update complete")
    expect(servers).to_have_count(2)

    choose(page, "Delete")
    confirm(page, "Delete the stack")
    await_status(page, "Delete complete")
    follow(page, "Stacks")
    expect(page.get_by_text("No stacks yet")).to_be_visible()


MARKUP = "<img src=x onerror=oops()></script>"
PARENT = hot(f"""
    description: "{MARKUP}"
    parameters:
      key: {{type: string, hidden: true}}
    resources:
      <b>child: {{type: lib/child.yaml}}
    outputs:
      key: {{value: {{get_param: key}}}}
      text: {{value: "{MARKUP}"}}
""")
PASTE = """(field, text) => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  field.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


def test_a_pasted_template_is_mended_in_the_form_and_its_text_stays_text(page):
    follow(page, "New stack")
    write(page, PARENT)
    press(page, "Continue")

    expect(page.get_by_role("alert")).to_contain_text("The file 'lib/child.yaml' is missing.")
    press(page, "template.yaml, line 7")
    assert "type: lib/child.yaml" in page.evaluate("getSelection().toString()")

    press(page, "Paste a file")
    page.get_by_label("Path", exact=True).fill("lib/child.yaml")
    write(page.locator("#files"), hot("resources: {inner: {type: OS::Heat::None}}"))
    press(page, "Continue")
    loaded(page.get_by_label("key")).evaluate(PASTE, "two\nlines")
    press(page, "Show the plan", "Create template")

    expect(row(page, "inner")).to_contain_text("Create complete")
    expect(row(page, "<b>child").locator(".name")).to_have_text("<b>child")
    expect(page.locator("#description")).to_have_text(MARKUP)
    await_status(page, "Create complete")
    press(page, "Reveal")
    expect(page.get_by_role("button", name="Hide")).to_be_visible()
    assert page.locator("#outputs pre").all_inner_texts() == ["two\nlines", MARKUP]
