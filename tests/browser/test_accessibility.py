"""Every page, empty, busy and failed, on a phone and on a desk, in light and in dark."""

from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.pages import (
    await_status,
    create,
    editor,
    follow,
    open_account_menu,
    open_operation,
    press,
    row,
)
from tests.support.world import hot

SHOP = hot("""
    description: A shop whose second worker cannot boot.
    parameters:
      size: {type: number, default: 3, description: How many web servers there are.}
      password: {type: string, hidden: true, default: correct horse}
    resources:
      net: {type: OS::Neutron::Net}
      subnet:
        type: OS::Neutron::Subnet
        properties: {network: {get_resource: net}, cidr: 10.9.0.0/24}
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 6
          desired_capacity: {get_param: size}
          resource:
            type: OS::Nova::Server
            properties: {image: cirros, flavor: m1.tiny, networks: [{network: {get_resource: net}}]}
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
          cooldown: 600
      workers: {type: workers.yaml, depends_on: grow}
      ready: {type: OS::Heat::None, depends_on: [workers, net]}
    outputs:
      password: {value: {get_param: password}}
""")
WORKERS = hot("""
    resources:
      queue: {type: OS::Heat::None}
      second:
        type: OS::Nova::Server
        depends_on: queue
        properties:
          flavor: m1.tiny
          image: cirros
          metadata: {sandbox_fail: No valid host was found.}
          networks: [{network: private}]
""")
HOOK = "resource_registry: {resources: {workers: {queue: {hooks: pre-create}}}}"


def tour(page):
    """Stops at each page, and yields its name."""
    yield "no stacks"
    for name in (
        "Import",
        "Approvals",
        "Activity",
        "Sandbox",
        "Integrations",
        "API access",
        "Clouds",
    ):
        follow(page, name)
        yield name
    page.goto("/types/")
    yield "types"
    follow(page, "OS::Nova::Server")
    yield "a type"

    follow(page, "Overview")
    yield "an overview of no stacks"
    follow(page, "Stacks")
    create(page, SHOP, HOOK, {"workers.yaml": WORKERS})
    expect(row(page, "queue")).to_contain_text("Paused")
    yield "a busy stack"
    press(row(page, "queue"), "Continue")
    await_status(page, "Create failed")
    expect(page.locator("#cause .origin")).to_be_visible()
    open_operation(page, "Create")
    page.locator("#more summary").click()
    expect(page.locator(".lines li").first).to_be_visible()
    yield "a failed stack"
    page.keyboard.press("Escape")
    stack = page.url
    for name in ("Timeline", "Graph", "Resources"):
        follow(page, name)
        yield name
    follow(row(page, "web"), "web")
    for outcome in ("Complete", "Declined"):
        press(page.locator("#policies"), "Signal")
        expect(page.locator("#decisions .badge:not(.in_progress)").first).to_contain_text(outcome)
    yield "a group"
    page.locator("#members .name").first.click()
    expect(page.locator("#attributes")).to_be_visible()
    yield "a server"
    for name in ("All events", "Revisions", "Who did what", "Stacks", "Sandbox"):
        page.goto(stack)
        follow(page, name)
        yield f"{name} after a failure"

    page.goto(stack)
    press(page, "Update")
    expect(editor(page)).to_be_visible()
    yield "the files"
    press(page, "Continue")
    page.wait_for_url("**/parameters/")
    yield "the parameters"
    page.get_by_label("size").fill("2")
    press(page, "Show the plan")
    page.wait_for_url("**/plan/")
    yield "the plan"
    press(page, "Apply the update")
    yield "a question"
    press(page, "Cancel")
    open_account_menu(page)
    press(page, "Sign out")
    yield "signing in"


def test_every_page_fits_and_has_no_serious_fault(page):
    faults = [(name, *it) for name in tour(page) for it in faults_of(page)]
    assert not faults, "\n".join(map(str, faults))


def test_a_stack_is_made_scaled_and_deleted_by_keyboard_alone(page):
    def reach(role, name, *keys):
        target = page.get_by_role(role, name=name, exact=True).first
        expect(target).to_be_enabled()
        for _ in range(150):
            if target.evaluate("it => it === document.activeElement"):
                break
            page.keyboard.press("Tab")
        expect(target).to_be_focused()
        for key in keys or ["Enter"]:
            page.keyboard.press(key)

    reach("button", "Run capacity")
    reach("button", "Create capacity")
    await_status(page, "Create complete")
    reach("link", "Graph")
    reach("link", "group")
    reach("button", "Resize", "Enter", "ArrowUp", "Enter")
    expect(page.locator("#decisions")).to_contain_text("Grow from 4 to 5")
    reach("link", "capacity")
    expect(page.locator("#more summary")).to_be_visible()
    page.locator("#more summary").press("Enter")
    reach("button", "Delete")
    expect(page.get_by_label("type the stack's name")).to_be_focused()
    page.keyboard.type("capacity\n")
    await_status(page, "Delete complete")
