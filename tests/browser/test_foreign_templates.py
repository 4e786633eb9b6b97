import requests
from playwright.sync_api import expect

from tests.support.pages import await_status, follow, open_operation, press, row, write
from tests.support.world import hot

FOREIGN = hot("""
    resources:
      handle: {type: OS::Heat::WaitConditionHandle}
      booted:
        type: OS::Heat::WaitCondition
        properties: {handle: {get_resource: handle}, timeout: 600}
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 2
          resource: {type: OS::Nova::Server, properties: {image: ubuntu, flavor: m1.tiny}}
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
""")


def test_a_foreign_template_runs_with_the_sandboxs_help_and_its_webhook_is_replaced(page):
    follow(page, "New stack")
    write(page, FOREIGN)
    press(page, "Continue")
    page.get_by_label("Make up what the template expects").check()
    press(page, "Show the plan", "Create template")
    await_status(page, "Create complete")

    press(row(page, "grow"), "Webhook")
    address = page.get_by_role("dialog").locator("pre")
    expect(address).to_contain_text("/v1/signal/")
    old = address.inner_text()
    press(page, "Replace the address")
    expect(address).not_to_have_text(old)
    new = address.inner_text()
    press(page, "Close")
    expect(open_operation(page, "Rotate the webhook")).to_contain_text(
        "Its webhook has a new address"
    )

    with requests.Session() as alarm:
        alarm.trust_env = False
        assert [alarm.post(url).status_code for url in (old, new)] == [404, 200]
    expect(page.locator("#events")).to_contain_text("From 1 to 2 members")
    follow(page, "Sandbox")
    expect(page.locator("main")).to_contain_text("the image 'ubuntu'")
