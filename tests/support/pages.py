"""Things that a person does in the dashboard."""

from playwright.sync_api import expect


def press(within, *names):
    for name in names:
        within.get_by_role("button", name=name, exact=True).click()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).click()


def await_status(page, text):
    expect(page.locator("#status")).to_have_text(text)


def row(page, name):
    return page.locator(f'tr.resource[data-name="{name}"]')


def group(page, name):
    return page.locator(f'tr.group[data-name="{name}"]')


def what_it_shows(page):
    return page.locator("main").inner_text()
