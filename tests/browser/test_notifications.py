import subprocess
from threading import Event

from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.pages import await_status, create, follow, press
from tests.support.receiver import SECRET_PATH, receiving
from tests.support.served import HEARTH
from tests.support.troubles import SERVER

FAILING = SERVER.replace("default: {}", "default: {sandbox_fail: No valid host was found.}")


def test_a_failure_reaches_one_target_while_another_hangs(page, served):
    with receiving() as chat, receiving() as stuck:
        stuck.status, stuck.on_request = 503, (released := Event()).wait
        follow(page, "Integrations")
        page.get_by_label("Name").fill("tickets")
        page.get_by_label("URL").fill(stuck.url("webhook"))
        press(page, "Add")
        expect(page.locator("#made")).to_contain_text("whsec_")
        assert faults_of(page) == []
        add = [HEARTH, "notify", "add", "chat", chat.url()]
        subprocess.run(add, env=served.environment, check=True, capture_output=True)

        follow(page, "Stacks")
        create(page, FAILING)
        await_status(page, "Create failed")
        assert page.url in chat.wait_for("has failed")["message"]
        released.set()

        follow(page, "Integrations")
        press(page, "Test chat")
        chat.wait_for("A test")
        expect(page.locator("#deliveries")).to_contain_text("Retrying")
        assert faults_of(page) == []
        press(page, "Remove tickets")
        press(page.get_by_role("dialog"), "Remove")
        expect(page.locator("#targets tr")).to_have_count(1)
    assert SECRET_PATH not in served.output
