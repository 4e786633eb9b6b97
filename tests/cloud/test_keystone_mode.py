"""Keystone mode, as far as that can be shown without a real Keystone."""

import asyncio
import json
import socket
from contextlib import ExitStack

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.test import Client

from orchestrator.cloud.entries import BadEntry, entry_from
from orchestrator.commands import clouds
from orchestrator.models import ApplicationCredential, Project, ServedCloud, Stack
from tests.support.identity import PASSWORD, add_user, client_with, token_for
from tests.support.keystone import Keystone, with_credential, written
from tests.support.sockets import watching
from tests.support.world import StackView, hot

pytestmark = pytest.mark.needs("sandbox")

STACKS = "/v1/shop/stacks"
GROUP = hot("""
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 3
          resource: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
""")


@pytest.fixture
def keystone(world, monkeypatch):
    keystone = Keystone(world, monkeypatch)
    keystone.serve()
    return keystone


def post(token, name="web"):
    body = {"stack_name": name, "template": GROUP}
    return client_with(token).post(STACKS, body, content_type="application/json")


def create(world, token, name="web"):
    stack = StackView(world, post(token, name).json()["stack"]["id"], GROUP, {})
    world.settle()
    assert stack.status == "CREATE_COMPLETE", stack.reason
    return stack


def status(token, path=STACKS):
    return client_with(token).get(path).status_code


def sign_in(name, password=None, domain="Default"):
    fields = {"username": name, "password": password or f"{name}'s secret", "domain": domain}
    (browser := Client(headers={"Accept": "text/html"})).post("/accounts/login/", fields)
    return browser


def test_a_planners_role_lets_a_token_plan_and_do_nothing_else(world, keystone):
    create(world, keystone.token("bob"))
    keystone.roles["pat"] = {"shop": ["hearth_planner", "reader"]}
    body = {"stack_name": "web", "template_file": "web.yaml", "files": {"web.yaml": GROUP}}
    body["files"]["web.yaml"] = GROUP.replace("m1.tiny", "m1.small")

    planner = client_with(token := keystone.token("pat"))
    plan = planner.post("/v1/shop/plans", body, content_type="application/json").json()["plan"]

    assert (plan["has_changes"], plan["warnings"]) == (True, [])
    assert planner.post(f"/v1/shop/plans/{plan['id']}/apply").status_code == status(token) == 403


def test_a_stack_scales_after_its_token_is_revoked_and_without_its_creators_rank(world, keystone):
    stack = create(world, token := keystone.token("ada"))
    del keystone.tokens[token]

    stack.signal("grow")
    world.settle()

    assert world.cloud.statuses == ["ACTIVE"] * 2
    assert [it["roles"] for it in keystone.trusts.values()] == [
        [{"name": "member"}, {"name": "reader"}]
    ]


def test_aodhs_token_from_a_trust_signals_a_policy_if_hearth_may_check_it(world, keystone):
    stack = create(world, keystone.token("bob"))
    url = f"{STACKS}/web/{stack.id}/resources/grow/signal"

    def signal():
        aodh = client_with(keystone.token("bob", **{"OS-TRUST:trust": {"id": "aodhs"}}))
        return aodh.post(url, {"current": "alarm"}, content_type="application/json")

    assert signal().status_code == 200
    world.settle()
    assert world.cloud.statuses == ["ACTIVE"] * 2
    keystone.roles["hearth"]["service"] = ["member"]
    assert "the role 'service'" in signal().text


@pytest.mark.parametrize("scheme", ["trust+https", "TRUST+ht\ttp"])
def test_no_alarm_sends_a_token_from_a_members_trust_elsewhere(world, keystone, scheme):
    rule = {"query": "load", "threshold": 4, "alarm_actions": [f"{scheme}://elsewhere.invalid/"]}
    resources = {"it": {"type": "OS::Aodh::PrometheusAlarm", "properties": rule}}
    template = {"heat_template_version": "2021-04-16", "resources": resources}
    body = {"stack_name": "web", "template": template}

    client_with(keystone.token("bob")).post(STACKS, body, content_type="application/json")
    world.settle()

    assert "would send a member's token" in Stack.objects.get().reason


def test_a_stack_acts_as_its_creator_and_outlives_them(world, keystone):
    create(world, keystone.token("bob"), "first")
    keystone.actors.clear()
    stack = create(world, keystone.token("ada"))
    create(world, keystone.token("bob"), "last")
    keystone.actors.clear()
    stack.check()
    assert set(keystone.actors) == {"ada"}

    del keystone.roles["ada"]
    stack.signal("grow")
    world.settle()
    assert len(world.cloud.servers) == 4

    client_with(keystone.token("bob")).delete(f"{STACKS}/web/{stack.id}")
    world.settle()
    assert (stack.status, len(world.cloud.servers)) == ("DELETE_COMPLETE", 2)


def test_a_trust_that_was_deleted_is_renewed_by_the_next_command(world, keystone):
    stack = create(world, keystone.token("bob"))
    keystone.trusts.clear()
    keystone.tokens.clear()

    client_with(keystone.token("bob")).delete(f"{STACKS}/web/{stack.id}")
    world.settle()

    assert (stack.status, len(keystone.trusts)) == ("DELETE_COMPLETE", 1)


def test_an_application_credential_needs_the_projects_stored_one(world, keystone):
    token = keystone.token("bob", application_credential={})
    assert "hearth cloud add CLOUD --project shop" in post(token).json()["error"]["message"]
    with pytest.raises(BadEntry, match="not for Default/shop"):
        keystone.connect(written(project="lab"), "shop")

    keystone.connect(with_credential("ci"), "shop")

    create(world, token)
    assert keystone.trusts == {}


def test_projects_and_roles_are_kept_apart(world, keystone):
    stack, lab = create(world, keystone.token("bob")), keystone.token("ada", "lab")
    keystone.roles["eve"] = {"shop": ["heat_stack_user"], world.project.id: ["admin"]}

    assert client_with(lab).get("/v1/lab/stacks").json() == {"stacks": []}
    assert (status(lab), status(lab, f"/v1/lab/stacks/web/{stack.id}")) == (403, 404)
    assert (status(reader := keystone.token("rita")), post(reader, "x").status_code) == (200, 403)
    assert status(keystone.token("ada"), "/v1/shop/services") == 403
    assert status(keystone.token("eve")) == 403
    assert status(keystone.token("ada", None)) == 401
    assert status(keystone.token("eve", world.project.id), f"/v1/{world.project.id}/stacks") == 401
    assert status(lab, "/sandbox/compute/v2.1/servers") == 403


def test_keystone_is_believed_for_a_while_and_its_silence_is_no_refusal(keystone):
    token, browser = keystone.token("bob"), sign_in("bob")
    assert status(token) == 200
    keystone.is_down = True
    assert status(token) == browser.get("/projects/shop/").status_code == 200

    cache.clear()
    assert status(token) == status(token, "/sandbox/compute/v2.1/servers") == 503
    assert b"not answering" in browser.get("/projects/shop/").content
    assert (
        Client()
        .post("/accounts/login/", {"username": "x", "password": "y", "domain": "z"})
        .status_code
        == 503
    )

    keystone.is_down = False
    del keystone.tokens[token]
    assert (status(token), browser.get("/projects/shop/").status_code) == (401, 200)


def test_nothing_of_a_local_user_reaches_the_cloud(world, keystone):
    user = add_user(world.project, name="bob")
    token = token_for(user, world.project)
    keystone.heard.clear()

    assert f"/projects/{world.project.id}/" in sign_in("bob", PASSWORD, domain="").get("/").text
    for name, domain in (("bob", "Default"), ("bbo", "")):
        assert "login" in sign_in(name, PASSWORD, domain).get("/").url
    user.delete()
    assert status(token) == status(token[:-1]) == 401
    assert keystone.heard == []


def test_a_clouds_user_is_never_the_local_one_of_that_name(world, keystone):
    admin = Client()
    admin.force_login(add_user(world.project, name="ada", is_superuser=True, is_staff=True))

    browser = sign_in("ada")

    assert browser.get("/projects/shop/").status_code == 200
    assert browser.get(f"/projects/{world.project.id}/").status_code == 404
    assert browser.post("/clouds/").status_code == 403
    browser.post("/projects/shop/api/", {"name": "for ever"})
    assert not ApplicationCredential.objects.exists()

    cloud_user = User.objects.get(username="Default/ada")
    assert admin.get(f"/admin/auth/user/{cloud_user.pk}/change/").status_code == 302
    rows = {"memberships-TOTAL_FORMS": 1, "memberships-INITIAL_FORMS": 0, "name": "mixed"}
    rows |= {"memberships-0-user": cloud_user.pk, "memberships-0-role": "reader"}
    assert b"valid choice" in admin.post("/admin/orchestrator/project/add/", rows).content


def test_the_dashboard_follows_keystones_roles_and_gives_a_trust_too(world, keystone):
    stack, browser = create(world, keystone.token("ada")), sign_in("bob")
    del keystone.roles["ada"]
    browser.post(f"/stacks/{stack.id}/suspend/")
    world.settle()
    assert stack.status == "SUSPEND_COMPLETE"

    def resume_with(roles):
        keystone.roles["bob"] = roles
        cache.clear()
        return browser.post(f"/stacks/{stack.id}/resume/").status_code

    assert (resume_with({"shop": ["reader"]}), resume_with({})) == (403, 404)
    keystone.tokens.clear()
    assert resume_with({"shop": ["member"]}) == 302
    assert "/projects/shop/" in sign_in("bob").get("/").text
    assert "login" in browser.get("/").url


def test_hearth_cannot_turn_to_another_region_while_it_has_stacks(world, keystone):
    stack = create(world, keystone.token("bob"))
    keystone.regions.append("South")
    south = entry_from(written("hearth", "service", region_name="South"))
    with pytest.raises(BadEntry, match="still has stacks"):
        clouds.serve(south)

    stack.delete()
    world.settle()
    clouds.serve(south)

    assert Project.objects.get(id=Stack.objects.first().project_id).region == "South"


def test_a_silent_keystone_holds_up_no_live_page_of_a_local_user(world, keystone, settings):
    cloud_user, local = sign_in("ada"), Client()
    local.force_login(add_user(world.project, "member", "lou"))
    settings.HEARTH_CALL_TIMEOUT = 600
    cache.clear()
    with (
        asyncio.Runner() as loop,
        ExitStack() as pages,
        socket.create_server(("127.0.0.1", 0)) as silent,
    ):
        served = ServedCloud.objects.get()
        served.entry["auth"]["auth_url"] = f"http://127.0.0.1:{silent.getsockname()[1]}/v3"
        served.save()
        for _ in range(12):
            pages.enter_context(watching(cloud_user, "/live/projects/shop/", loop=loop))

        with watching(local, f"/live/projects/{world.project.id}/", loop=loop) as page:
            assert "data-empty" in json.loads(page.hear())["stack_list"]
