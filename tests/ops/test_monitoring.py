from concurrent.futures import wait
from datetime import timedelta
from threading import Event
from unittest.mock import Mock

from django.db.models import F
from prometheus_client.parser import text_string_to_metric_families

from dashboard.site import celery
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.models import Command, Worker
from orchestrator.runtime.heartbeat import Heartbeat

TOKEN = "a-token-for-prometheus"


def test_hearth_is_ready_only_while_a_worker_keeps_reporting(world, client, member, caplog):
    def verdicts():
        page = member.get(f"/projects/{world.project.id}/").text
        return client.get("/readyz").status_code, "hidden><strong>No worker" in page

    worker = Heartbeat("one")
    worker.report()
    assert verdicts() == (200, True)
    Worker.objects.update(seen_at=F("seen_at") - timedelta(seconds=31))
    assert verdicts() == (503, False)
    assert client.get("/healthz").status_code == 200
    worker.report()
    assert verdicts() == (200, True)
    worker.leave()
    assert verdicts() == (503, False)
    assert "readyz" not in caplog.text


def test_a_worker_whose_threads_are_all_stuck_does_not_count_as_ready(world, client, monkeypatch):
    monkeypatch.setattr(celery, "LONGEST_SILENCE", timedelta(0))
    worker = Mock()
    worker.app.scheduler.runtime.worker_id = "one"
    worker.app.scheduler.turns = turns = WorkPool("stack", at_once=2)
    celery.ReportHeartbeat(worker).start(worker)
    _, call, arguments = worker.timer.call_repeatedly.call_args.args

    def readiness():
        call(*arguments)
        return client.get("/readyz").status_code

    released = Event()
    jobs = [turns.submit(released.wait)]
    assert readiness() == 200
    jobs.append(turns.submit(released.wait))
    assert readiness() == 503
    released.set()
    wait(jobs)
    assert readiness() == 200


def test_metrics_follow_the_stacks(world, client, settings, django_assert_max_num_queries):
    def scrape():
        with django_assert_max_num_queries(16):
            text = client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}).text
        samples = [it for family in text_string_to_metric_families(text) for it in family.samples]
        return {
            (
                it.name.removeprefix("hearth_"),
                *(word for _, word in sorted(it.labels.items())),
            ): it.value
            for it in samples
            if it.value and not it.name.startswith("hearth_group_")
        }

    settings.HEARTH_METRICS_TOKEN = TOKEN
    stack = world.start("suspend.yaml")
    world.time += timedelta(seconds=40)
    assert scrape() == {
        ("stacks", "CREATE", "IN_PROGRESS"): 1,
        ("commands_open", "waiting"): 1,
        ("stacks_unattended",): 1,
        ("unattended_seconds",): 40,
    }

    Heartbeat("one").report()
    world.settle()
    for _ in range(3):
        stack.signal("grow")
    world.settle()
    stack.mark("grow")

    figures = scrape()
    assert {key: it for key, it in figures.items() if "duration" not in key[0]} == {
        ("workers",): 1,
        ("stacks", "CREATE", "COMPLETE"): 1,
        ("resources", "complete"): 3,
        ("resources", "failed"): 1,
        ("stack_condition", "unhealthy", "demo", "shop"): 1,
        ("commands_ended_total", "create", "complete"): 1,
        ("commands_ended_total", "signal", "complete"): 1,
        ("commands_ended_total", "signal", "declined"): 2,
        ("commands_ended_total", "mark", "complete"): 1,
    }
    buckets = [
        key[2] for key in figures if key[:2] == ("command_duration_seconds_bucket", "create")
    ]
    assert buckets == ["60.0", "300.0", "900.0", "3600.0", "+Inf"]
    create = Command.objects.get(kind="create")
    assert figures["command_duration_seconds_sum", "create"] == create.seconds
    assert figures["command_duration_seconds_count", "signal"] == 3


def test_metrics_are_for_the_operator_alone(world, client, member, sign_in, settings):
    def status(who, token):
        return who.get("/metrics", headers={"Authorization": f"Bearer {token}"}).status_code

    assert status(client, "") == 401
    settings.HEARTH_METRICS_TOKEN = TOKEN
    assert [status(client, "wröng"), status(member, "")] == [401, 401]
    assert status(sign_in(None, "root", is_superuser=True), "") == 200
