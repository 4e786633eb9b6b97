"""An operator's pages: Clouds, against a Keystone stub on loopback, and the admin."""

import json

from playwright.sync_api import expect

from tests.support.accessibility import faults_of
from tests.support.http_stub import answering
from tests.support.keystone import DOMAIN, NEVER

JSON = {"Content-Type": "application/json"}


def test_an_operator_sees_a_credential_go_bad_and_deletes_its_project(page):
    roles = ["reader"]

    def keystone(request):
        if not roles:
            return 401, {"error": {"code": 401, "title": "Unauthorized", "message": "No."}}, JSON
        named = {"id": "shop", "name": "shop", "domain": DOMAIN}
        endpoint = {"region_id": "North", "interface": "public", "url": cloud.url}
        token = {"user": named, "project": named, "roles": [{"name": it} for it in roles]}
        token |= {"expires_at": NEVER, "catalog": [{"type": "compute", "endpoints": [endpoint]}]}
        return 201, {"token": token}, JSON | {"X-Subject-Token": "token"}

    state = page.locator("#clouds li", has_text="Default/shop").locator(".badge")
    with answering(keystone) as cloud:
        auth = {"auth_url": cloud.url, "username": "ada", "password": "hush", "project_id": "shop"}
        page.get_by_role("link", name="Clouds").click()
        page.get_by_label("Or paste it").fill(json.dumps({"clouds": {"north": {"auth": auth}}}))
        page.get_by_role("button", name="Check and save").click()
        expect(page.locator("main")).to_contain_text("can change nothing")
        page.get_by_role("link", name="Clouds").click()
        expect(state).to_have_text("Read-only")
        for roles[:], shown in ((["member"], "Working"), ([], "Revoked or wrong")):
            page.get_by_role("button", name="Check now").click()
            expect(state).to_have_text(shown)
        assert faults_of(page) == []

    page.goto("/admin/auth/user/1/delete/")
    expect(page.locator(".errornote")).to_contain_text("admin is the last superuser")
    page.goto("/admin/orchestrator/project/?q=Default/shop")
    page.get_by_role("link", name="north").click()
    page.get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Yes").click()
    page.goto("/activity/?kind=projects")
    expect(page.locator("#activity tbody tr").first).to_contain_text("Delete the project north")
