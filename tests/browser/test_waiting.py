"""What is it waiting for?"""

import fcntl
import re
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.support.pages import (
    await_status,
    choose,
    confirm,
    create,
    follow,
    press,
    row,
)
from tests.support.world import hot

SHOP = hot("""
    resources:
      gate: {type: OS::Heat::None}
      quick: {type: OS::Heat::None}
      nap: {type: OS::Heat::Delay, depends_on: gate, properties: {min_wait: 1}}
      web:
        type: OS::Heat::ResourceGroup
        depends_on: [nap, quick]
        properties: {count: 3, resource_def: {type: OS::Heat::None}}
      ready: {type: OS::Heat::None, depends_on: web}
""")
HOOKS = """
resource_registry:
  resources:
    gate: {hooks: pre-create}
    web: {hooks: pre-delete}
"""


def test_each_row_says_what_it_awaits_and_the_timeline_and_graph_show_the_chain(page):
    create(page, SHOP, HOOKS)

    expect(page.locator("#progress")).to_contain_text("1 of 5 done")
    expect(row(page, "gate")).to_contain_text(
        re.compile(r"Paused at its pre-create hook\s+for [\d.]+ s · deadline in 59m")
    )
    expect(row(page, "nap")).to_contain_text("Waiting for gate")
    expect(row(page, "web").locator(".reason")).to_have_text("Waiting for nap")
    page.get_by_label("Show only").select_option("Unfinished")
    expect(page.locator("tr.resource .name")).to_have_text(["gate", "nap", "web", "ready"])
    page.get_by_label("Show only").select_option("All resources")

    follow(page, "Graph")
    web = page.locator('.graph-node[data-name="web"]')
    expect(web).to_contain_text("Pending")
    expect(page.locator("#edges path")).to_have_count(4)
    follow(page, "Resources")
    press(row(page, "gate"), "Continue")
    follow(page, "Graph")
    expect(web).to_contain_text("Create complete")
    expect(page.locator(".graph-node")).to_have_count(5)
    press(page, "Open web: 3 inside")
    expect(page.locator(".graph-node .name")).to_have_text(["0", "1", "2"])

    await_status(page, "Create complete")
    expect(page.locator("#progress")).to_be_hidden()
    follow(page, "Timeline")
    expect(page.locator("#bars li")).to_have_count(8)
    expect(page.locator("#bars .critical .name")).to_have_text(
        ["gate", "nap", "web", re.compile("[012]"), "ready"]
    )

    follow(page, "Resources")
    choose(page, "Delete")
    confirm(page, "Delete the stack")
    expect(row(page, "web")).to_contain_text("Paused at its pre-delete hook")
    expect(row(page, "nap")).to_contain_text("Waiting for web")
    page.reload()
    expect(page.locator("#progress")).to_contain_text("1 of 7 done")

    press(page.locator("#actions"), "Cancel")
    expect(page.get_by_label("Roll back as well")).to_be_disabled()
    press(page.get_by_role("dialog"), "Stop it")
    await_status(page, "Delete failed")


def test_a_cancel_awaits_only_what_is_under_way_and_undoing_a_create_awaits_all(page, served):
    chain = hot("""
        resources:
          base: {type: OS::Heat::ResourceGroup, properties: {resource_def: {type: OS::Heat::None}}}
          slow:
            type: OS::Heat::TestResource
            depends_on: base
            properties: {action_wait_secs: {create: 600, delete: 600}}
          never: {type: OS::Heat::None, depends_on: slow}
    """)
    create(page, chain)
    expect(row(page, "slow")).to_contain_text("Waiting 600 s")
    press(page.locator("#actions"), "Cancel")
    page.get_by_label("Roll back as well").check()

    with held_still(served):
        press(page.get_by_role("dialog"), "Stop it")
        confirm(page, "Roll back")
        expect(page.locator("#progress")).to_contain_text("Cancelling: 1 still under way")
        expect(page.locator("#tree")).not_to_contain_text("Waiting for")

    await_status(page, "Rollback in progress")
    expect(row(page, "base")).to_contain_text("Waiting for slow")
    expect(page.locator("#progress")).to_contain_text("0 of 2 done")


@contextmanager
def held_still(served):
    """Stops the worker between two transactions, so that the site can go on writing."""
    with Path(served.environment["HEARTH_DATA_DIR"], "hearth.sqlite3.lock").open() as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        for worker in (workers := served.children):
            worker.suspend()
    try:
        yield
    finally:
        for worker in workers:
            worker.resume()
