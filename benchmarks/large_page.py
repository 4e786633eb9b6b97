"""Opens the page of a stack whose 10,000 resources are changing, and uses it.

It starts its own `hearth serve` and Chromium.
"""

import time
from collections.abc import Callable
from statistics import median

import click
from playwright.sync_api import Page, sync_playwright

from .large_group import open_page, serving

TEMPLATE = """
heat_template_version: 2021-04-16
resources:
  members:
    type: OS::Heat::ResourceGroup
    update_policy:
      batch_create: {max_batch_size: %d, pause_time: 0.25}
    properties:
      count: %d
      resource_def: {type: OS::Heat::RandomString}
"""
BATCHES = 200
AFTER_A_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def create(page: Page, size: int) -> None:
    page.get_by_role("link", name="Stacks", exact=True).click()
    page.get_by_role("link", name="New stack").click()
    page.locator(".cm-content").first.click()
    page.keyboard.insert_text(TEMPLATE % (max(1, size // BATCHES), size))
    for button in ("Continue", "Show the plan", "Create"):
        page.get_by_role("button", name=button).click()
    page.locator("tr.more button").wait_for(timeout=120_000)


def use(page: Page, address: str) -> dict[str, float]:
    def milliseconds(act: Callable[[], object], until: str) -> float:
        started = time.perf_counter()
        act()
        page.wait_for_function(f"() => document.querySelector({until!r})")
        page.evaluate(AFTER_A_FRAME)
        return (time.perf_counter() - started) * 1000

    def open_view(name: str) -> Callable[[], object]:
        return lambda: page.evaluate("(name) => { location.hash = name }", name)

    page.goto("about:blank")
    shown = milliseconds(lambda: page.goto(address, wait_until="commit"), "tr.resource")
    figures = {"ms until the tree shows": shown}
    figures["ms until all of it has come"] = shown + milliseconds(lambda: None, "tr.more button")
    search = page.get_by_label("Search the resources")
    figures["ms to search"] = milliseconds(lambda: search.fill("1234"), "tr[data-name='1234']")
    search.fill("")
    figures["ms to open the timeline"] = milliseconds(open_view("timeline"), "#bars li")
    figures["ms to open the graph"] = milliseconds(open_view("graph"), "#nodes li")
    open_view("resources")()
    page.wait_for_timeout(2000)
    figures["ms between frames, at most"] = page.evaluate("longestGap")
    figures["elements in the page"] = page.locator("*").count()
    if page.locator("#status").inner_text() != "Create in progress":
        raise click.ClickException("The stack had stopped changing. Ask for fewer runs.")
    return figures


@click.command(help=__doc__)
@click.option("--size", default=10_000, show_default=True, type=click.IntRange(2000))
@click.option("--runs", default=5, show_default=True)
def main(size: int, runs: int) -> None:
    with serving() as link, sync_playwright() as playwright:
        page = open_page(playwright, link)
        create(page, size)
        address = page.url
        results = [use(page, address) for _ in range(runs)]
    click.echo(f"{size:,} members\n{'median':>8}{'worst':>8}")
    for name in results[0]:
        values = [result[name] for result in results]
        click.echo(f"{median(values):8,.0f}{max(values):8,.0f}  {name}")


if __name__ == "__main__":
    main()
