"""Opens the overview, the list and the search in Chromium, with many stacks in one project.

It starts its own `hearth serve`. It creates 40 stacks, and copies them. One in ten has failed.
"""

import time
from collections.abc import Callable
from statistics import median

import click
from playwright.sync_api import Page, sync_playwright

from .api import Api, Stack, wait_until
from .filling import fill
from .large_group import open_page
from .processes import new_settings, serve

TEMPLATE = """
heat_template_version: 2021-04-16
parameters:
  fails: {type: boolean}
resources:
  web:
    type: OS::Heat::AutoScalingGroup
    properties: {min_size: 2, max_size: 4, resource: {type: OS::Heat::None}}
  check: {type: OS::Heat::TestResource, properties: {fail: {get_param: fails}}}
"""
REPEATS, TEAMS = 7, 40
QUERIES = ("", "?sort=name&page=100", "?show=failed", "?search=team-7")


def create(api: Api) -> None:
    for number in range(TEAMS):
        body = {"parameters": {"fails": number % 10 == 0}, "tags": f"team-{number}"}
        api.create(Stack(f"stack-{number}"), {"template": TEMPLATE, **body})
    wait_until(lambda: not api.get("/stacks", status="IN_PROGRESS", limit=1)["stacks"])


def milliseconds(act: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        act()
        times.append(time.perf_counter() - started)
    return median(times) * 1000


def measure(page: Page, url: str, project_id: str) -> dict[str, float]:
    def opening(path: str) -> float:
        return milliseconds(lambda: page.goto(url + path))

    def searching(text: str) -> float:
        return milliseconds(lambda: page.request.get(f"{url}/search/?q={text}").text())

    return {
        "the overview": opening("/"),
        **{f"the list {it}": opening(f"/projects/{project_id}/{it}") for it in QUERIES},
        **{f"a search for {it}": searching(it) for it in ("copy-4711", "web", "10.0.0.7")},
    }


@click.command(help=__doc__)
@click.option("--stacks", default=10_000, show_default=True)
def main(stacks: int) -> None:
    with new_settings() as settings, serve(settings) as hearth, sync_playwright() as playwright:
        create(hearth.api())
        fill(settings, stacks)
        page = open_page(playwright, hearth.link)
        for what, figure in measure(page, hearth.url, hearth.sign_in()[0]).items():
            click.echo(f"{figure:6.0f} ms  {what}")


if __name__ == "__main__":
    main()
