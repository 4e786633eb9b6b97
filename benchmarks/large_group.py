"""Times the creation of a large group, from the click to the page showing it complete.

It starts its own `hearth serve` and Chromium. With --heat, Heat creates the same template next.
"""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import click
import requests
from playwright.sync_api import Page, sync_playwright

TEMPLATE = Path(__file__).parent.parent / "examples" / "thousand.yaml"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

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
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(Path(sys.executable).with_name("hearth")), "serve", "--port", str(port)]
    with tempfile.TemporaryDirectory() as data:
        env = {**os.environ, "HEARTH_DATA_DIR": data}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"http\S+/link/\S+", line) for line in server.stdout or ())
                yield next(filter(None, links))[0]
            finally:
                server.terminate()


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
    def wait_while_busy(link: str) -> str:
        while (stack := session.get(link).json()["stack"])["stack_status"].endswith("PROGRESS"):
            time.sleep(0.5)
        return f"{stack['stack_status']}: {stack['stack_status_reason']}"

    session = requests.Session()
    session.headers["X-Auth-Token"] = os.environ.get("OS_TOKEN", "none")
    body = {"stack_name": f"large-group-{os.getpid()}", "template": TEMPLATE.read_text()}
    started = time.perf_counter()
    made = session.post(f"{url}/stacks", json={**body, "parameters": {"size": size}})
    if not made.ok:
        raise click.ClickException(f"Heat refused the stack: {made.text}")
    link = made.json()["stack"]["links"][0]["href"]
    try:
        if not (outcome := wait_while_busy(link)).startswith("CREATE_COMPLETE"):
            raise click.ClickException(f"Heat ended in {outcome}")
        click.echo(f"Heat: {time.perf_counter() - started:.1f} s. Deleting its stack...")
    finally:
        session.delete(link)
        wait_while_busy(link)


@click.command(help=__doc__)
@click.option("--size", default=1000, show_default=True)
@click.option("--runs", default=5, show_default=True, help="Of Hearth; Heat gets one.")
@click.option("--heat", metavar="URL", help="Ends in /v1/PROJECT_ID. The token is $OS_TOKEN.")
def main(size: int, runs: int, heat: str | None) -> None:
    with serving() as link, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(WATCH_FRAMES)
        page.goto(link)
        seconds, gaps = zip(*(time_hearth(page, size) for _ in range(runs)), strict=True)
    click.echo(f"{size:,} members")
    click.echo(f"Hearth: median {median(seconds):.1f} s, {min(seconds):.1f} to {max(seconds):.1f}")
    click.echo(f"  longest gap between frames: median {median(gaps):.0f} ms, worst {max(gaps):.0f}")
    if heat:
        report_heat(heat, size)


if __name__ == "__main__":
    main()
