"""Things that a person does in the dashboard."""

import os
from contextlib import nullcontext
from pathlib import Path

from playwright.sync_api import expect

from .served import eventually

SCREENSHOTS = os.environ.get("TEST_SCREENSHOTS")


def loaded(locator):
    """Wait for an element, and then for the scripts of the page that it is on."""
    locator.wait_for()
    locator.page.wait_for_load_state()
    return locator


def press(within, *names):
    for name in names:
        button = loaded(within.get_by_role("button", name=name, exact=True))
        # A draft is saved before it is submitted, so the click itself would not wait.
        is_of_a_draft = button.evaluate(
            "it => it.type === 'submit' && !!it.form?.elements.autosave"
        )
        with button.page.expect_event("load") if is_of_a_draft else nullcontext():
            button.click()


def confirm(page, verb):
    """Answer the question that comes before anything is destroyed."""
    dialog = page.locator("#confirm-name")
    dialog.get_by_role("textbox").fill(dialog.locator("#stack-name").text_content())
    press(dialog, verb)


def choose(page, name):
    """Press one of the buttons in a stack's menu."""
    page.locator("#more summary").click()
    press(page.locator("#more"), name)


def open_operation(page, title):
    """Open the newest operation that says this, and return it."""
    operation = page.locator("#events > li", has_text=title).first
    operation.locator("summary").click()
    return operation


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).click()


def editor(within):
    """The first editor, which on a whole page is the main template's."""
    return within.locator(".cm-content").first


def write(within, text):
    """Replace the text in the first editor."""
    loaded(editor(within)).press("ControlOrMeta+a")
    editor(within).page.keyboard.insert_text(text)


def await_status(page, text):
    expect(page.locator("#status")).to_have_text(text)


def row(page, name):
    return page.locator(f'tr.resource[data-name="{name}"]')


def group(page, name):
    return page.locator(f'tr.group[data-name="{name}"]')


def expect_same_as_a_new_tab(page):
    """Both stay open, since a periodic scan can change what they show at any moment."""
    with page.context.new_page() as new:
        new.goto(page.url)
        expect(new.locator("#live")).to_have_text("Live")
        try:
            eventually(lambda: page.inner_text("main") == new.inner_text("main"))
        except AssertionError:
            assert page.inner_text("main") == new.inner_text("main")  # to show the difference


def create(page, template, environment=None, files=None):
    """Create a stack named "template", going from the list of stacks to the new stack's page."""

    def upload(name, text):
        return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}

    follow(page, "New stack")
    write(page, template)
    if environment:
        page.locator("input[name=environment]").set_input_files(upload("env.yaml", environment))
    if files:
        page.locator("input[name=file]").set_input_files([upload(*it) for it in files.items()])
    press(page, "Continue", "Show the plan", "Create template")


def run_example(page, name):
    """Run an example, going from the list of stacks through its plan to the new stack's page."""
    press(page, f"Run {name}", f"Create {name}")


def open_account_menu(page):
    page.locator(".account summary").click()


def picture(page, name):
    """Save a picture for the manual, if `make screenshots` is running."""
    if SCREENSHOTS:
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=Path(SCREENSHOTS, name))
