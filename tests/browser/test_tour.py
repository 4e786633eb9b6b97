"""Follows docs/tour.md, with the commands that it prints. `make screenshots` keeps the pictures."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import pages
from tests.support.pages import SCREENSHOTS, await_status, choose, confirm, follow
from tests.support.served import HEARTH, PATIENCE

ROOT = Path(__file__).parents[2]
TOUR = (ROOT / "docs/tour.md").read_text()
TWO_MINUTES = 120_000
(START, GREETING), *COMMANDS = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", TOUR, re.M)


def reads_as(shown, printed):
    return re.fullmatch(re.escape(shown.strip()).replace("…", ".*"), printed.strip())


def press(within, *names):
    assert [name for name in names if f"**{name}**" not in TOUR] == []
    pages.press(within, *names)


@pytest.fixture
def served(unstarted):
    """On a free port, but otherwise as the page says."""
    unstarted.environment["PATH"] = f"{HEARTH.parent}{os.pathsep}{os.environ['PATH']}"
    if not SCREENSHOTS:
        unstarted.environment["HEARTH_SCALE_SECONDS"] = "1"
    unstarted.start(*shlex.split(START), "--port", str(unstarted.port))
    assert reads_as(GREETING.replace("8000", str(unstarted.port)), unstarted.output)
    return unstarted


def test_the_tour_goes_as_written(served, page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    page.set_viewport_size({"width": 1180, "height": 800})

    def type_in(command, shown):
        options = {"cwd": tmp_path, "env": served.environment, "timeout": PATIENCE}
        done = subprocess.run(command, shell=True, capture_output=True, text=True, **options)
        assert reads_as(shown, done.stdout), done.stdout + done.stderr
        assert done.returncode == int("error" in shown)

    def picture(name):
        assert f"(images/{name})" in TOUR
        pages.picture(page, name)

    def plan_update(label, value):
        press(page, "Update", "Continue")
        page.get_by_label(label).first.fill(value)
        press(page, "Show the plan")

    page.goto(served.link)
    pages.run_example(page, "autoscaled")
    await_status(page, "Create complete")
    follow(page, "Chart and members")
    press(page, "Set traffic")
    decisions = page.locator("#decisions")
    for command, shown in COMMANDS:  # they need no server, so they run while the load rises
        type_in(command, shown)
    expect(decisions).to_contain_text(re.compile("Grow from 2.*÷ 80 = ", re.S), timeout=TWO_MINUTES)
    if SCREENSHOTS:  # the picture shows the wave's fall too
        expect(decisions).to_contain_text(
            re.compile("Shrink from [5-9] to [2-4]"), timeout=3 * TWO_MINUTES
        )
    picture("group.png")
    if SCREENSHOTS:  # keep the wave's resizes out of the plan's picture
        page.locator("[name=connections]").fill("400")
        page.get_by_label("Pattern").select_option("")
        press(page, "Set traffic")
        expect(decisions).to_contain_text("400 connections ÷ 80 = 5", timeout=TWO_MINUTES)
        expect(decisions).not_to_contain_text("Under way")

    page.get_by_text("Replay this history").click()
    page.get_by_label("Per member").fill("120")
    press(page, "Replay")
    expect(page.locator("#replay-result")).to_contain_text("With these settings")

    follow(page, "autoscaled")
    plan_update("Release", "broken")
    expect(page.locator("#losses")).to_contain_text("servers")
    picture("plan.png")
    for _ in range(9):  # each time that the group grows meanwhile, the plan is shown anew
        press(page, "Apply the update")
        with page.expect_navigation():
            confirm(page, "Apply and destroy")
        if not page.get_by_text("This is the new plan").count():
            break
    expect(page.locator("#status")).to_have_text("Rollback complete", timeout=TWO_MINUTES)
    expect(page.locator("#cause")).to_contain_text("The canary failed")
    picture("failure.png")
    choose(page, "Delete")
    confirm(page, "Delete the stack")
    await_status(page, "Delete complete")
