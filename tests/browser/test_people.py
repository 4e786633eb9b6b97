"""A team that needs no Django admin: invitations, passwords, and a real OpenID Connect provider."""

import json
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.programs import need
from tests.support.served import HEARTH, free_port

SCRIPTS = Path(__file__).parents[1] / "javascript"


@pytest.fixture
def provider(new_server, tmp_path):
    """Starts the npm package oidc-provider. List it before `page`, which starts Hearth."""
    is_installed = shutil.which("node") and (SCRIPTS / "node_modules/oidc-provider").exists()
    need(is_installed, "Node.js, and `npm ci` in tests/javascript")
    port, groups = free_port(), tmp_path / "groups.json"
    new_server.environment |= {
        "HEARTH_OIDC_ISSUER": f"http://127.0.0.1:{port}",
        "HEARTH_OIDC_CLIENT_ID": "hearth",
        "HEARTH_OIDC_CLIENT_SECRET": "a secret",
        "HEARTH_OIDC_NAME": "Acme",
        "HEARTH_OIDC_GROUPS": '{"ops": {"demo": "owner"}}',
    }
    callback = f"{new_server.url}/accounts/oidc/callback/"
    command = ["node", SCRIPTS / "oidc-provider.mjs", str(port), callback, groups]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "listening\n" in iter(process.stdout.readline, "")
            yield SimpleNamespace(
                process=process, set_groups=lambda **it: groups.write_text(json.dumps(it))
            )
        finally:
            process.kill()


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def fill(page, **fields):
    for label, text in fields.items():
        page.get_by_label(label.replace("_", " "), exact=True).fill(text)


def open_account_menu(page):
    page.locator(".account summary").click()


def test_an_owner_from_the_provider_brings_in_a_colleague_and_later_removes_her(
    provider, page, browser, served
):
    faults, olga = [], page
    provider.set_groups(olga=["ops"])
    open_account_menu(olga)
    press(olga, "Sign out")

    # Olga cancels once at the provider, and then arrives at the page that she had asked for.
    olga.goto("/account/")
    press(olga, "Sign in with Acme", "link")
    press(olga, "[ Cancel ]", "link")
    expect(olga.get_by_role("status")).to_contain_text("cancelled")
    faults += faults_of(olga)
    press(olga, "Sign in with Acme", "link")
    olga.locator("[name=login]").fill("olga")
    olga.locator("[name=password]").fill("any")
    press(olga, "Sign-in")
    press(olga, "Continue")
    expect(olga.locator("main")).to_contain_text("You are signed in as sso/olga")

    press(olga, "Members", "link")
    fill(olga, Who_it_is_for="Nia")
    press(olga, "Make a link")
    link = olga.locator("#made code").inner_text()
    faults += faults_of(olga)

    nia = browser.new_context(base_url=served.url).new_page()
    nia.goto(link)
    faults += faults_of(nia)
    fill(nia, Username="nia", Password="her first password", Password_again="her first password")
    press(nia, "Create account and join")
    expect(nia.locator("main")).to_contain_text("You have joined demo as member")
    project = nia.url

    # Nia loses her password, gets a new one from the operator, and replaces that.
    command = [HEARTH, "reset-password", "nia"]
    given = subprocess.check_output(command, env=served.environment, text=True).split()[6]
    nia.reload()
    fill(nia, Username="nia", Password=given)
    press(nia, "Sign in")
    open_account_menu(nia)
    press(nia, "Password and sessions", "link")
    fill(nia, Current_password=given, New_password="her own again")
    fill(nia, New_password_again="her own again")
    press(nia, "Change password")
    expect(nia.locator("#sessions li")).to_contain_text(["This session"])
    faults += faults_of(nia)

    olga.reload()
    olga.get_by_label("Role of nia", exact=True).select_option("Reader")
    press(olga, "Save the role of nia")
    press(olga, "Remove nia")
    press(olga, "Remove")
    expect(olga.locator("main")).to_contain_text("Removed nia from demo")
    assert nia.goto(project).status == 404

    press(olga, "Activity", "link")
    fill(olga, Who="olga")
    olga.get_by_label("Kind").select_option("Members")
    press(olga, "Filter")
    olga.wait_for_url("**/?by=olga&kind=members*")
    expect(olga.locator("#activity .what")).to_have_text(
        [
            "Remove the reader nia",
            "Change the role of nia from member to reader",
            "Invite Nia as member",
        ]
    )
    faults += faults_of(olga)

    provider.set_groups(olga=[])
    open_account_menu(olga)
    press(olga, "Sign out")
    press(olga, "Sign in with Acme", "link")
    expect(olga.get_by_role("status")).to_contain_text("None of your groups")
    provider.process.kill()
    provider.process.wait()
    press(olga, "Sign in with Acme", "link")
    expect(olga.get_by_role("status")).to_contain_text("not answering")
    assert faults == []
