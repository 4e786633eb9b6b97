"""A team changes production: plan, approve, apply, fail, be told, recover, and protect."""

import json
import re
import subprocess

from playwright.sync_api import expect

from tests.support import chromium
from tests.support.accessibility import faults_of
from tests.support.pages import await_status, follow, press
from tests.support.programs import plain_environment
from tests.support.receiver import receiving
from tests.support.remote import Remote
from tests.support.served import HEARTH, PASSWORD, PATIENCE
from tests.support.world import hot

SHOP = hot("""
    parameters:
      count: {type: number, default: 1}
    resources:
      web:
        type: OS::Heat::ResourceGroup
        properties:
          count: {get_param: count}
          resource_def: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
""")
QUOTA = "/sandbox/compute/v2.1/os-quota-sets/{}"


def invite_a_colleague(page, browser, served):
    follow(page, "Members")
    page.get_by_label("Who it is for").fill("Nia")
    press(page, "Make a link")
    nia = chromium.new_page(browser, served.url)
    nia.goto(page.locator("#made code").inner_text())
    nia.get_by_label("Username").fill("nia")
    for field in nia.locator("[type=password]").all():
        field.fill("a long password of hers")
    nia.keyboard.press("Enter")
    follow(nia, "Overview")
    return nia


def test_a_change_is_planned_approved_applied_and_its_failure_and_recovery_are_told(
    served, page, browser, tmp_path
):
    def hearth(*arguments, env, status=0):
        options = {"cwd": tmp_path, "env": env, "timeout": 2 * PATIENCE, "text": True}
        done = subprocess.run([HEARTH, *arguments], capture_output=True, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr * bool(status == 1)

    api = Remote(served.url)
    quota = QUOTA.format(api.stacks.split("/")[2])
    shop = api.start("shop", SHOP)
    api.ask("PUT", quota, {"quota_set": {"instances": 1}})
    (tmp_path / "shop.yaml").write_text(SHOP)
    planner = plain_environment() | {"OS_CLOUD": "hearth"}
    deployer = plain_environment() | {"OS_AUTH_URL": f"{served.url}/identity/v3"}
    deployer |= {"OS_USERNAME": "admin", "OS_PASSWORD": PASSWORD, "OS_PROJECT_NAME": "demo"}
    deployer |= {"OS_USER_DOMAIN_ID": "default", "OS_PROJECT_DOMAIN_ID": "default"}

    # The owner requires approval, and makes a credential for pull requests.
    follow(page, "Approvals")
    page.get_by_label("A second person must approve").select_option("Every change")
    press(page, "Save")
    follow(page, "API access")
    page.get_by_label("Name", exact=True).fill("pull requests")
    page.get_by_label("Plan only").check()
    press(page, "Create")
    with page.expect_download() as download:
        follow(page, "Download clouds.yaml")
    download.value.save_as(tmp_path / "clouds.yaml")
    nia = invite_a_colleague(page, browser, served)
    assert api.settled() == {"shop": "CREATE_COMPLETE"}

    with receiving() as receiver:
        hearth("notify", "add", "chat", receiver.url(), "--project", "demo", env=served.environment)
        arguments = ("shop", "shop.yaml", "-P", "count=2", "--format", "json")
        printed = hearth("plan", *arguments, "--detailed-exitcode", env=planner, status=3)
        plan = json.loads(printed)["id"]
        hearth("apply", plan, env=planner, status=1)
        assert f"/plans/{plan}/" in hearth("apply", plan, env=deployer, status=1)

        page.goto(f"/plans/{plan}/")
        press(page, "Approve")
        expect(page.get_by_text("someone else must approve it")).to_be_visible()
        faults = faults_of(page)
        expect(nia.locator("#approvals")).to_contain_text("By admin: 1 to add")
        faults += faults_of(nia)
        press(nia, "Approve: update shop")
        await_status(nia, "Approved")
        assert len(api.servers()) == 1

        assert "Quota exceeded" in hearth("apply", plan, env=deployer, status=1)
        assert "Quota exceeded" in receiver.wait_for("shop has failed")["message"]

        # Nia retries in the browser, which needs approval as well.
        api.ask("PUT", quota, {"quota_set": {"instances": 10}})
        follow(nia, "Overview")
        press(nia, "Retry: shop", "Ask for approval")
        await_status(nia, "Needs approval")
        page.goto(nia.url)
        press(page, "Approve", "Apply")
        await_status(page, "Update complete")
        receiver.wait_for("shop has recovered")

    page.locator("#more summary").click()
    press(page, "Safeguards", "Protect the stack")
    faults += faults_of(page)
    assert api.send("DELETE", shop).status_code == 409

    server = next(iter(api.servers()))
    imported = hearth("import", "--server", server, env=deployer)
    assert re.search(f"OS::Nova::Server\n +external_id: {server}", imported)
    assert not faults, "\n".join(map(str, faults))
