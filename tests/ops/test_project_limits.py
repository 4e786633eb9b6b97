"""A project that reaches its limit on stacks, or on its rate of commands."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission, User

from orchestrator import commands
from orchestrator.models import AuditRecord, Command, CommandRate, Project, Resource, Stack, rates
from orchestrator.models.connections import releasing
from orchestrator.ops.tracing import Via, tracing
from tests.support.heat import Heat
from tests.support.world import hot, source_of

EMPTY = "resources: {}"
WAITING = """
    resources:
      handle: {type: OS::Heat::WaitConditionHandle}
      wait:
        type: OS::Heat::WaitCondition
        properties: {handle: {get_resource: handle}, timeout: 900}
"""
ANOTHER = {"stack_name": "another", "template": hot(EMPTY)}


@pytest.fixture
def burst_of_three(settings, monkeypatch):
    settings.HEARTH_PROJECT_COMMANDS_PER_SECOND = 1
    monkeypatch.setattr(rates, "BURST_SECONDS", 3)


def use_up_the_rate(world):
    while CommandRate.take(world.project.id, world.time, 1):
        pass


def test_a_flood_is_refused_on_every_route_and_leaves_nothing_behind(
    world, heat, shop, sign_in, client, burst_of_three
):
    policy, page = Resource.objects.get(name="grow"), sign_in("member", "grace", is_superuser=True)
    User.objects.filter(username="grace").update(is_staff=True)
    webhook, stack_id = commands.webhook_of(world.runtime, policy), policy.root_id
    world.time += timedelta(hours=1)
    assert [client.post(webhook).status_code for _ in range(4)] == [200, 200, 200, 429]
    stored = Command.objects.count()

    answers = [
        client.post(webhook, {"alerts": [], "status": "resolved"}, "application/json"),
        heat.send("POST", "/stacks", ANOTHER),
        heat.send("PATCH", shop, {}),
        heat.send("POST", f"{shop}/actions", {"check": None}),
        page.post(f"/stacks/{stack_id}/check/"),
    ]
    action = {"action": "run_check", "_selected_action": stack_id}
    admin = page.post("/admin/orchestrator/stack/", action, follow=True)

    assert [(it.status_code, it["Retry-After"]) for it in answers] == [(429, "1")] * 5
    assert answers[1].json()["error"]["type"] == "RequestLimitExceeded"
    for answer in (*answers, admin):
        assert "limit of 1 a second" in answer.text
    assert Command.objects.count() == stored
    Heat(world, name="other", project=Project.objects.create(name="other")).start(EMPTY)
    world.time += timedelta(seconds=1)
    assert [client.post(webhook).status_code for _ in range(2)] == [200, 429]


def test_a_project_at_its_rate_can_still_finish_cancel_and_delete(
    world, heat, shop, burst_of_three
):
    reporting, cancelled = heat.start(WAITING, "reporting"), heat.start(WAITING, "cancelled")
    world.run_for(1)
    use_up_the_rate(world)

    heat.ask("POST", f"{reporting}/resources/handle/signal", {"status": "SUCCESS"})
    heat.ask("POST", f"{cancelled}/actions", {"cancel_update": None})
    heat.ask("POST", f"{shop}/resources/grow/signal", {"rotate_webhook": True})
    commands.resize_group(world.runtime, Resource.objects.get(name="web"), 3, by="autoscaler")
    heat.ask("DELETE", shop, expect=204)
    world.settle()

    statuses = [heat.status(it) for it in (reporting, cancelled, shop)]
    assert statuses == ["CREATE_COMPLETE", "ROLLBACK_COMPLETE", "DELETE_COMPLETE"]


def test_a_clock_that_was_ahead_does_not_lock_a_project_out(world, heat):
    CommandRate.take(world.project.id, world.time + timedelta(days=1), 1)

    assert heat.status(heat.create(EMPTY)) == "CREATE_COMPLETE"


def test_only_an_operator_gives_a_full_project_more_room(world, heat, sign_in, settings):
    def set_limit(client, stacks):
        empty = {f"memberships-{it}_FORMS": 0 for it in ("TOTAL", "INITIAL")}
        form = {"name": "demo", "max_stacks": stacks, **empty}
        return client.post(f"/admin/orchestrator/project/{world.project.id}/change/", form)

    settings.HEARTH_PROJECT_STACKS = 1
    plan = commands.preview_create(world.runtime, world.project, "planned", source_of(hot(EMPTY)))
    planned = commands.propose(world.runtime, world.project, plan, by="ada")
    first = heat.create(EMPTY, "first")
    assert "limit of 1 stacks" in heat.refusal("POST", "/stacks", ANOTHER, 429)["message"]
    files = {"template_file": "main.yaml", "files": {"main.yaml": hot(EMPTY)}}
    heat.refusal("POST", "/plans", {"stack_name": "another", **files}, 429)
    heat.refusal("POST", f"/plans/{planned.id}/apply", expect=429)
    heat.change("PUT", first, {"template": hot(EMPTY)})

    owner = sign_in("owner", "grace", is_staff=True)
    may_change = Permission.objects.get(codename="change_project")
    User.objects.get(username="grace").user_permissions.add(may_change)
    assert set_limit(owner, 2).status_code == 302
    heat.refusal("POST", "/stacks", ANOTHER, 429)

    operator = sign_in(None, "root", is_staff=True, is_superuser=True)
    assert "greater than or equal to 1" in set_limit(operator, -1).text
    set_limit(operator, 2)
    heat.create(EMPTY, "second")
    assert "limit on stacks to 2" in str(AuditRecord.objects.latest("id").change)

    heat.refusal("POST", "/stacks", ANOTHER, 429)
    heat.change("DELETE", first, expect=204)
    heat.ask("POST", f"/plans/{planned.id}/apply", expect=202)


def test_creates_at_once_do_not_pass_the_limit_together(world, settings):
    def create(number):
        with tracing(via=Via.API), suppress(commands.OverLimit):
            source = source_of(hot(EMPTY))
            commands.create_stack(world.runtime, world.project, f"s{number}", source, by="ada")

    settings.HEARTH_PROJECT_STACKS = 2
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda it: releasing(create, it), range(6)))

    assert Stack.objects.count() == 2
