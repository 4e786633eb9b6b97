"""Which changes to a stack become notices."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from orchestrator import commands
from orchestrator.datatypes.change_sets import Approval
from orchestrator.engine.apply.inbox import Inbox
from orchestrator.engine.state import store
from orchestrator.models import ChangeSet, Notice
from tests.support.troubles import NO_HOST, NOTHING, SERVER, SHOP
from tests.support.world import WorkerDied


def test_a_failure_is_over_only_when_a_retry_has_succeeded(world, receiver):
    shop = world.create(SERVER, **NO_HOST)
    world.send_notices()
    (failure,) = receiver.notices
    assert (failure["title"], failure["type"]) == (
        "Stack shop has failed (project demo)",
        "failure",
    )
    assert "No valid host was found" in failure["message"]
    assert failure["message"].endswith(f"\nhttp://testserver/stacks/{shop.id}/")

    shop.update()
    shop.update(fault={"sandbox_fail": "The disk is full."})
    shop.start_update(fault={})
    world.after_commits(2, world.kill_worker)
    world.wait(0.1)
    world.send_notices()
    assert (shop.status, shop.row.conditions) == ("UPDATE_IN_PROGRESS", [])
    assert {it["type"] for it in receiver.notices} == {"failure"}
    assert "The disk is full" in receiver.notices[-1]["message"]

    world.settle()
    world.send_notices()
    assert receiver.titles[-2:] == ["Stack shop has failed", "Stack shop has recovered"]
    assert receiver.notices[-1]["type"] == "success"


def test_neither_a_rollback_nor_a_delete_is_a_recovery(world, receiver):
    shop = world.create(SERVER)
    shop.update(flavor="m1.small", **NO_HOST)
    shop.update(rollback=True)
    shop.mark("server")
    shop.delete()
    world.settle()
    world.create(NOTHING, name="quiet").delete()
    world.settle()
    world.send_notices()

    said = ["has failed", "was rolled back", "is unhealthy", "was deleted"]
    assert receiver.titles == [f"Stack shop {it}" for it in said]


def test_a_failed_scale_out_is_not_over_while_the_next_one_runs(world, receiver):
    shop = world.create(SHOP.replace("max_size: 1", "max_size: 3"))
    world.cloud.set(max_instances=1)
    for _ in range(2):
        shop.signal("grow")
        world.settle()
        world.send_notices()
    assert "Stack shop has failed" in receiver.titles
    assert {it["type"] for it in receiver.notices} == {"failure"}

    world.cloud.set(max_instances=10)
    shop.signal("grow")
    world.settle()
    world.send_notices()
    assert receiver.titles[-2:] == [
        "Stack shop has recovered",
        "Stack shop has all its members again",
    ]


def test_the_end_of_at_maximum_is_sent_an_hour_after_the_last_signal(world, receiver):
    shop = world.create(SHOP)
    for _ in range(2):
        shop.signal("grow")
        world.wait(2400)
        world.send_notices()
    assert receiver.titles == ["Stack shop is at its maximum"]

    world.wait(1300)
    world.send_notices()
    shop.update()
    shop.signal("grow")
    world.settle()
    shop.delete()
    world.wait(4000)
    world.send_notices()
    said = ["is no longer held at its maximum", "is at its maximum", "was deleted"]
    assert receiver.titles[1:] == [f"Stack shop {it}" for it in said]


def test_an_error_in_the_engine_is_reported_as_a_failure(world, receiver, monkeypatch):
    shop = world.create(NOTHING)
    with monkeypatch.context() as patch:
        patch.setattr(Inbox, "dispatch", lambda self: 1 / 0)
        shop.start_update()
        world.wait(600)
    shop.update()
    world.send_notices()
    assert receiver.titles == ["Stack shop has failed", "Stack shop has recovered"]


def test_a_plan_that_waits_is_reported_once(world, receiver):
    shop = world.create(NOTHING)
    commands.require_in_project(world.project, Approval.ALL)
    for _ in range(2):
        with pytest.raises(commands.Refused):
            shop.delete()
    world.send_notices()

    assert receiver.titles == ["A plan for shop waits for approval"]
    link = f"http://testserver/plans/{ChangeSet.objects.get(state='pending').id}/"
    asked = "Request: test asks to delete shop. The plan is destructive."
    assert receiver.notices[0]["message"] == f"{asked}\n{link}"


def test_a_notice_is_committed_with_its_condition_and_outlives_the_worker(
    world, receiver, monkeypatch
):
    report, deaths = store.report_conditions, [WorkerDied]

    def report_and_die(*arguments):
        report(*arguments)
        if deaths:
            raise deaths.pop()  # before the commit
        world.after_commits(1, world.kill_worker)  # and just after it

    monkeypatch.setattr(store, "report_conditions", report_and_die)
    world.create(SERVER, **NO_HOST)
    assert (world.has_pending_actions, receiver.requests) == (False, [])
    world.send_notices()
    assert receiver.titles == ["Stack shop has failed"]


def test_commits_look_for_targets_only_when_a_condition_changes(world):
    def lookups(**options):
        with CaptureQueriesContext(connection) as queries:
            world.create(SERVER, **options)
        return sum("orchestrator_noti" in it["sql"] for it in queries)

    assert (lookups(name="well"), lookups(name="ill", **NO_HOST)) == (0, 1)
    assert not Notice.objects.exists()
