"""Why did it fail?"""

from playwright.sync_api import expect

from tests.support.pages import (
    await_status,
    confirm,
    create,
    follow,
    press,
    row,
)
from tests.support.world import hot

SHOP = hot("""
    parameters:
      image: {type: string, default: cirros}
    resources:
      chosen:  # a plan would refuse a misspelt image, but it cannot see this one's output
        type: OS::Heat::TestResource
        properties: {value: {get_param: image}}
      web:
        type: OS::Heat::ResourceGroup
        properties:
          resource_def: {type: member.yaml, properties: {image: {get_attr: [chosen, output]}}}
      ready: {type: OS::Heat::None, depends_on: web}
""")
MEMBER = hot("""
    parameters:
      image: {type: string}
    resources:
      server:
        type: OS::Nova::Server
        properties:
          flavor: m1.tiny
          image: {get_param: image}
          image_update_policy: REPLACE
          networks: [{network: private}]
""")
IMAGE_LINE = MEMBER.splitlines().index("      image: {get_param: image}") + 1


def update(page, image):
    press(page, "Continue")
    page.get_by_label("image").first.fill(image)
    press(page, "Show the plan", "Apply the update")
    confirm(page, "Apply and destroy")


def test_the_deepest_cause_heads_the_page_with_its_line_and_a_way_on(page):
    cause = page.get_by_role("region", name="Why it failed")
    create(page, SHOP, files={"member.yaml": MEMBER})
    await_status(page, "Create complete")

    press(page, "Update")
    update(page, "cirrus")
    await_status(page, "Update failed")
    expect(cause.get_by_role("heading")).to_have_text("Update failed web > 0 > server")
    expect(cause.locator(".words")).to_contain_text("cirrus")
    expect(cause.locator(".origin")).to_have_text(
        f"member.yaml, line {IMAGE_LINE} image: {{get_param: image}}"
    )
    expect(cause).not_to_contain_text("could not finish")  # only its own groups failed with it
    expect(page.locator("#others")).to_be_hidden()

    page.get_by_label("Search the resources").fill("CIRRUS")
    expect(page.locator("tr.resource .name")).to_have_text(["web", "0", "server"])
    follow(cause, "web > 0 > server")
    expect(page.locator("#standing")).to_contain_text("Create failed")
    expect(page.locator("#properties")).to_contain_text("cirrus")
    follow(page, "All events")
    page.get_by_label("Search", exact=True).fill("server")
    page.get_by_label("Kind of event").select_option("Failures")
    press(page, "Search")
    expect(page.locator(".lines .path")).to_have_text(["web > 0 > server"])

    follow(page, "Stacks")
    follow(page, "template")
    press(page, "Roll back to revision 1")
    press(page, "Apply the update")
    confirm(page, "Apply and destroy")
    await_status(page, "Update complete")
    expect(cause).to_be_hidden()
    expect(row(page, "server")).to_have_count(1)
