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
from tests.support.pages import await_status, follow, group
from tests.support.programs import need
from tests.support.served import HEARTH, PATIENCE

ROOT = Path(__file__).parents[2]
TOUR = (ROOT / "docs/tour.md").read_text()
(START, GREETING), *COMMANDS = re.findall(r"^\$ (.*)\n((?:(?!\$ |```).*\n)*)", TOUR, re.M)


def reads_as(shown, printed):
    return re.fullmatch(re.escape(shown.strip()).replace("…", ".*"), printed.strip())


def press(within, *names):
    assert [name for name in names if f"**{name}**" not in TOUR] == []
    pages.press(within, *names)


@pytest.fixture
def served(new_server, first_started):
    """On a free port, but otherwise as the page says."""
    shutil.copytree(first_started, new_server.environment["HEARTH_DATA_DIR"])
    new_server.environment["PATH"] = f"{HEARTH.parent}{os.pathsep}{os.environ['PATH']}"
    new_server.start(*shlex.split(START), "--port", str(new_server.port))
    assert reads_as(GREETING.replace("8000", str(new_server.port)), new_server.output)
    return new_server


def test_the_tour_goes_as_written(served, page, tmp_path):
    need(shutil.which("curl"), "curl: sudo apt-get install curl")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands, environment = iter(COMMANDS), served.environment | {"no_proxy": "127.0.0.1"}
    page.set_viewport_size({"width": 1180, "height": 720})

    def type_in(command, shown):
        options = {"cwd": tmp_path, "env": environment, "timeout": PATIENCE}
        done = subprocess.run(command, shell=True, capture_output=True, text=True, **options)
        assert reads_as(shown, done.stdout), done.stdout + done.stderr
        assert done.returncode == int("error" in shown)

    def picture(name):
        assert f"(images/{name})" in TOUR
        page.evaluate("scrollTo(0, 0)")
        page.screenshot(path=Path(os.environ.get("TEST_SCREENSHOTS", tmp_path), name))

    def plan_update(label, value):
        press(page, "Update", "Continue")
        page.get_by_label(label).first.fill(value)
        press(page, "Show the plan")

    page.goto(served.link)
    pages.run_example(page, "web_tier")
    await_status(page, "Create complete")

    press(page, "Reveal")
    environment["SCALE_OUT_URL"] = page.locator("#outputs").get_by_text("/v1/signal/").inner_text()
    type_in(*(alarm := next(commands)))
    expect(group(page, "web")).to_contain_text("size 4")
    picture("stack.png")
    type_in(*alarm)
    expect(page.locator("#events")).to_contain_text("Declined")
    expect(group(page, "web")).to_contain_text("4 complete")

    plan_update("Greeting", "Good morning")
    expect(page.locator("#losses")).to_contain_text("4 servers")
    picture("plan.png")
    press(page, "Apply the update", "Apply and destroy")
    for command, shown in commands:  # they need no server, so they can run during the roll
        type_in(command, shown)
    await_status(page, "Update complete")

    follow(page, "Stacks", "New stack")
    pages.run_example(page, "quota")
    await_status(page, "Create complete")
    plan_update("size", "8")
    expect(page.locator("#quota")).to_contain_text("0 left")
    press(page, "Apply the update")
    await_status(page, "Update failed")
    expect(page.locator("#cause")).to_contain_text("Quota exceeded")
    expect(page.locator("#cause .origin")).to_be_visible()
    expect(group(page, "servers")).to_contain_text("7 complete")
    picture("failure.png")
    press(page, "Delete", "Delete the stack")
    await_status(page, "Delete complete")
