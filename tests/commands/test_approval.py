"""Where a second person must approve, no route changes a stack without one."""

import pytest
from django.test import Client
from django.utils import timezone

from orchestrator import commands
from orchestrator.datatypes.change_sets import Approval
from orchestrator.models import AuditRecord, ChangeSet, Stack
from tests.support.heat import Heat
from tests.support.identity import add_user
from tests.support.troubles import SERVER
from tests.support.world import hot

SHOP = """
    parameters:
      flavor: {type: string, default: m1.tiny}
      note: {type: string, default: a}
      password: {type: string, hidden: true, default: open-sesame}
    resources:
      vm:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: {get_param: flavor}
          flavor_update_policy: REPLACE
          metadata: {note: {get_param: note}, password: {get_param: password}}
      web:
        type: OS::Heat::AutoScalingGroup
        properties: {min_size: 1, max_size: 3, resource: {type: OS::Heat::None}}
"""
HARMLESS, DESTRUCTIVE = {"parameters": {"note": "b"}}, {"parameters": {"flavor": "m1.small"}}


@pytest.fixture
def heat(world):
    return Heat(world)


@pytest.fixture
def browser(world):
    def browser(name, role="member"):
        (client := Client()).force_login(add_user(world.project, role, name))
        return client

    return browser


def held(heat, method, path, body=None):
    error = heat.refusal(method, path, body, expect=409)
    assert error["type"] == "ApprovalRequired"
    assert error["message"].endswith(f"http://testserver/plans/{error['plan']['id']}/")
    return ChangeSet.objects.get(id=error["plan"]["id"])


def require(heat, stack, level):
    heat.ask("POST", f"{stack}/actions", {"approval": {"level": level}})


def test_every_route_waits_for_a_second_person_but_scaling_does_not(world, heat):
    shop = heat.create(SHOP)
    require(heat, shop, "all")
    heat.ask("POST", f"{shop}/actions", {"protect": {"enabled": True}})
    requests = [
        ("PATCH", shop, HARMLESS, 202),
        ("POST", f"{shop}/actions", {"suspend": None}, 200),
        ("POST", f"{shop}/actions", {"resume": None}, 200),
        ("POST", f"{shop}/actions", {"protect": {"enabled": False}}, 200),
        ("DELETE", heat.nested(shop, "web"), None, 204),
        ("PUT", shop, {"template": hot(SHOP), "converge": True}, 202),
        ("POST", f"{shop}/actions", {"approval": {"level": "destructive"}}, 200),
        ("DELETE", shop, None, 204),
    ]
    heat.change("POST", f"{shop}/resources/web/actions", {"resize": {"size": 2}}, expect=200)
    assert len(heat.resources(heat.nested(shop, "web"))) == 2

    for *request, status in requests:
        before = heat.show(shop)
        plan = held(heat, *request)
        assert held(heat, *request) == plan
        with pytest.raises(commands.Refused, match="someone else must approve"):
            commands.approve(world.runtime, plan, by="ada")
        with pytest.raises(commands.NeedsApproval):
            commands.apply_change_set(world.runtime, plan, by="bob")
        world.settle()
        assert heat.show(shop) == before

        commands.approve(world.runtime, plan, by="bob")
        heat.change(*request, expect=status)
        plan.refresh_from_db()
        assert (plan.state, plan.command.outcome, plan.content) == ("applied", "complete", None)
    assert world.cloud.servers == []
    assert AuditRecord.objects.filter(topic="approvals").count() == 2 * len(requests)


def test_only_destructive_changes_wait_and_an_approval_fits_one_request(world, heat):
    restricted = {"resource_registry": {"resources": {"web": {"restricted_actions": "delete"}}}}
    shop = heat.create(SHOP, environment=restricted)
    commands.require_in_project(world.project, Approval.DESTRUCTIVE)
    heat.change("PATCH", shop, HARMLESS)
    assert held(heat, "PUT", shop, {"template": hot(SHOP)}).destroys  # it lifts the restriction

    commands.approve(world.runtime, plan := held(heat, "PATCH", shop, DESTRUCTIVE), by="bob")
    assert held(heat, "PATCH", shop, {"parameters": {"flavor": "m1.medium"}}) != plan
    heat.change("PATCH", shop, {"parameters": {"note": "c"}})
    with pytest.raises(commands.PlanChanged, match="stale"):
        commands.apply_change_set(world.runtime, ChangeSet.objects.get(id=plan.id), by="ada")

    commands.approve(world.runtime, plan := held(heat, "PATCH", shop, DESTRUCTIVE), by="bob")
    world.wait(8 * 24 * 3600)
    with pytest.raises(commands.PlanChanged, match="expired"):
        commands.apply_change_set(world.runtime, plan, by="ada")


def test_an_approval_does_not_cover_what_the_stack_has_come_to_need_since(
    world, heat, inject_fault
):
    shop = heat.create(SHOP)
    require(heat, shop, "all")
    request = ("PATCH", shop, HARMLESS | {"converge": True})
    commands.approve(world.runtime, plan := held(heat, *request), by="bob")
    inject_fault(plan.root.resources.get(name="vm"), "break")
    assert held(heat, *request).destroys

    heat.ask("PATCH", f"{shop}/resources/vm", {"mark_unhealthy": True})
    with pytest.raises(commands.PlanChanged, match="would now destroy more"):
        commands.apply_change_set(world.runtime, plan, by="ada")
    Stack.objects.update(approval=0)
    heat.change(*request)


def test_a_create_an_abandon_and_an_adoption_wait_too(world, heat):
    commands.require_in_project(world.project, Approval.ALL)
    plan = held(heat, "POST", "/stacks", {"stack_name": "shop", "template": SERVER, "tags": "a"})
    assert not Stack.objects.exists()
    commands.approve(world.runtime, plan, by="bob")
    stack = commands.apply_change_set(world.runtime, plan, by="ada")
    world.settle()
    assert [it.name for it in stack.tags.all()] == ["a"]

    abandon = ("DELETE", f"/stacks/shop/{stack.id}/abandon")
    commands.approve(world.runtime, held(heat, *abandon), by="bob")
    export = heat.ask(*abandon)
    world.settle()
    adopt = ("POST", "/stacks", {"stack_name": "again", "adopt_stack_data": export})
    commands.approve(world.runtime, plan := held(heat, *adopt), by="bob")
    commands.apply_change_set(world.runtime, plan, by="bob")
    world.settle()
    assert (Stack.objects.get(name="again").status, len(world.cloud.servers)) == (
        "ADOPT_COMPLETE",
        1,
    )


def test_the_pages_show_a_pending_plan_and_take_a_verdict(world, browser, monkeypatch):
    monkeypatch.setattr(timezone, "now", lambda: world.time)
    heat = Heat(world)
    shop, bob, rob = heat.create(SHOP), browser("bob"), browser("rob", "reader")
    setting = f"/projects/{world.project.id}/approval/"
    assert bob.post(setting, {"level": 2}).status_code == 403
    browser("olga", "owner").post(setting, {"level": 2})
    page = held(heat, "PATCH", shop, DESTRUCTIVE).get_absolute_url()

    assert "Approve: update shop" in bob.get("/").text
    assert "Approve: update shop" not in rob.get("/").text
    assert "m1.small" in bob.get(page).text
    assert "open-sesame" not in bob.get(page).text
    assert "m1.small" not in rob.get(page).text
    verdict = bob.post(page, {"action": "reject", "comment": "<b>Not today"}, follow=True).text
    assert "Rejected by bob" in verdict
    assert "&lt;b&gt;Not today" in verdict
    assert "was rejected" in bob.post(page, {"action": "approve"}, follow=True).text
    assert "update shop" not in bob.get("/").text

    stack = Stack.objects.get(name="shop")
    page = bob.post(f"/stacks/{stack.id}/delete/", {"confirm": "shop"}).json()["plan"]
    assert "OS::Nova::Server" in bob.get(page).text
    browser("eve").post(page, {"action": "approve"})
    assert "give the stack" in bob.post(page, {"action": "apply"}, follow=True).text
    bob.post(page, {"action": "apply", "confirm": "shop"})
    world.settle()
    assert world.cloud.servers == []
    assert "Applied" in rob.get(f"/projects/{world.project.id}/plans/").text


def test_a_cancel_does_not_roll_back_what_an_earlier_update_made(world):
    disk = "resources:\n  disk: {type: OS::Cinder::Volume, properties: {size: 1}}\n"
    last = "  last: {type: OS::Heat::TestResource, properties: {%s}, depends_on: disk}"
    shop = world.create(hot("resources: {}"))
    shop.update(hot(disk + last % "fail: true"))
    commands.require_in_stack(world.runtime, shop.row, Approval.DESTRUCTIVE, by="test")
    with pytest.raises(commands.NeedsApproval) as held:
        shop.start_update(hot(disk + last % "wait_secs: 100"))
    commands.approve(world.runtime, held.value.change_set, by="bob")
    commands.apply_change_set(world.runtime, held.value.change_set, by="test")
    world.wait(5)

    with pytest.raises(commands.Refused, match="would also delete 'disk'"):
        shop.cancel(rollback=True)
    shop.cancel()
    world.settle()
    assert len(world.cloud.volumes) == 1


def test_the_approver_is_shown_the_changes_that_no_resource_shows(world, heat, browser):
    rule = {"resource_registry": {"resources": {"vm": {"restricted_actions": "delete"}}}}
    shop = heat.create(SHOP, environment=rule)
    require(heat, shop, "destructive")
    template = hot(SHOP) + "outputs: {telltale: {value: {get_param: password}}}"
    plan = held(heat, "PUT", shop, {"template": template, "tags": "old"})
    commands.require_in_project(world.project, Approval.ALL)
    new = held(heat, "POST", "/stacks", {"stack_name": "lab", "template": template})
    bob, reader = browser("bob"), browser("eve", "reader")

    for address in (it.get_absolute_url() for it in (new, plan)):
        assert "telltale" in (page := bob.get(address).text)
        assert "open-sesame" not in page
        assert "telltale" not in reader.get(address).text
    assert "vm is no longer protected from deletion." in page
    assert "The tags become: old." in page
