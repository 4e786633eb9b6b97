import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks import chromium
from tests.support.chromium import is_violation, new_page
from tests.support.programs import need
from tests.support.served import PASSWORD, PATIENCE

expect.set_options(timeout=PATIENCE * 1000 / 2)


@pytest.fixture
def browser():
    """Not shared between tests: Django refuses the database while Playwright's loop runs."""
    need(chromium.find(), "Chromium: sudo apt-get install chromium")
    with sync_playwright() as playwright:
        yield chromium.launch(playwright)


@pytest.fixture
def open_tab(browser, served):
    """Opens the list of stacks in a tab with its own network. No script may fail."""
    errors = []

    def note_violation(message):
        if is_violation(message):
            errors.append(f"{message.page.url}: {message.text}")

    def open_tab():
        page = new_page(browser, served.url)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", note_violation)
        page.goto("/")
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("link", name="Stacks", exact=True).click()
        expect(page.get_by_role("heading", name="Stacks", exact=True)).to_be_visible()
        expect(page.locator("#live")).to_have_text("Live")
        return page

    yield open_tab
    assert errors == []


@pytest.fixture
def page(open_tab):
    return open_tab()
