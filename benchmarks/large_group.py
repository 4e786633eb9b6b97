"""Times the creation of a large group, from the click to the page showing it complete.

It starts its own `hearth serve` and Chromium. With --heat, Heat creates the same template next.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import click
from playwright.sync_api import Page, Playwright, sync_playwright

from . import chromium
from .api import Api, timed
from .designs import new_stacks
from .processes import fresh_hearth

TEMPLATE = Path(__file__).parent.parent / "examples" / "thousand.yaml"

# A page that draws no frame cannot answer a click either.
WATCH_FRAMES = """addEventListener("DOMContentLoaded", () => {
  window.longestGap = 0;
  let last = performance.now();
  requestAnimationFrame(function frame() {
    longestGap = Math.max(longestGap, performance.now() - last);
    last = performance.now();
    requestAnimationFrame(frame);
  });
})"""


@contextmanager
def serving() -> Iterator[str]:
    """Yields the sign-in link."""
    with fresh_hearth() as hearth:
        yield hearth.link


def open_page(playwright: Playwright, link: str) -> Page:
    page = chromium.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
    page.add_init_script(WATCH_FRAMES)
    page.goto(link)
    return page


def time_hearth(page: Page, size: int) -> tuple[float, float]:
    """The seconds that it took, and the longest gap between two frames in milliseconds."""
    page.get_by_role("link", name="Stacks", exact=True).click()
    page.get_by_role("link", name="New stack").click()
    page.get_by_label("Upload a template").set_input_files(TEMPLATE)
    page.get_by_role("button", name="Continue").click()
    page.get_by_label("size").fill(str(size))
    page.get_by_role("button", name="Show the plan").click()
    page.wait_for_load_state()
    started = time.perf_counter()
    page.get_by_role("button", name="Create").click()
    page.wait_for_function("() => document.querySelector('#status.complete')", timeout=600_000)
    seconds = time.perf_counter() - started
    page.locator("tr.group", has_text=f"{size:,} complete").wait_for()
    return seconds, page.evaluate("longestGap")


def report_heat(url: str, size: int) -> None:
    api, stacks = Api(url, os.environ.get("OS_TOKEN", "none")), new_stacks(1)
    create = partial(
        api.create, body={"template": TEMPLATE.read_text(), "parameters": {"size": size}}
    )
    with api.deleting_afterwards(stacks):
        seconds = timed(partial(api.drive, stacks, create, "CREATE"))
        click.echo(f"Heat: {seconds:.1f} s. Deleting its stack...")


@click.command(help=__doc__)
@click.option("--size", default=1000, show_default=True)
@click.option("--runs", default=5, show_default=True, help="Of Hearth; Heat gets one.")
@click.option("--heat", metavar="URL", help="Ends in /v1/PROJECT_ID. The token is $OS_TOKEN.")
def main(size: int, runs: int, heat: str | None) -> None:
    with serving() as link, sync_playwright() as playwright:
        page = open_page(playwright, link)
        seconds, gaps = zip(*(time_hearth(page, size) for _ in range(runs)), strict=True)
    click.echo(f"{size:,} members")
    click.echo(f"Hearth: median {median(seconds):.1f} s, {min(seconds):.1f} to {max(seconds):.1f}")
    click.echo(f"  longest gap between frames: median {median(gaps):.0f} ms, worst {max(gaps):.0f}")
    if heat:
        report_heat(heat, size)


if __name__ == "__main__":
    main()
