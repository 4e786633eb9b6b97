"""Retries, leases and folding."""

from threading import Event

import pytest

from dashboard.processes.housekeeping import delete_expired_rows
from orchestrator.commands import notification_targets
from orchestrator.models import Notice
from orchestrator.notifications import delivery, transport
from tests.support.receiver import SECRET_PATH, receiving
from tests.support.troubles import NOTHING
from tests.support.world import WorkerDied

ILL, WELL = "Stack shop is unhealthy", "Stack shop is healthy again"


def flap(world, stack, times):
    for number in range(times):
        stack.mark("note", unhealthy=number % 2 == 0)
        world.send_notices()


def test_a_receiver_that_comes_back_gets_everything_in_order(world, receiver, caplog):
    receiver.status = 503
    with receiving() as other:
        notification_targets.store(world.project, "other", other.url())
        flap(world, world.create(NOTHING), 2)
    assert other.titles == [ILL, WELL]

    for _ in range(60):
        world.wait(5)
        world.send_notices()
    assert 5 < len(receiver.requests) < 15
    assert "It answered HTTP 503" in caplog.text
    assert SECRET_PATH not in caplog.text

    receiver.status = 200
    world.wait(300)
    world.send_notices()
    assert receiver.titles == [ILL, WELL]


def test_giving_up_is_shown_and_only_finished_notices_expire(world, receiver, member):
    receiver.status, path = 404, f"/projects/{world.project.id}/notifications/"
    flap(world, world.create(NOTHING), 2)
    assert "1 retrying" in member.get(path).text

    world.wait(100 * 24 * 3600)
    world.send_notices()
    page = member.get(path).text
    assert ("1 given up" in page, "It answered HTTP 404. Tried 2 times." in page) == (True, True)

    delete_expired_rows(world.runtime)
    assert Notice.objects.get().state == "pending"
    receiver.status = 200
    world.send_notices()
    assert receiver.titles == [WELL]


def test_another_worker_waits_for_the_lease_and_repeats_the_same_id(world, receiver, monkeypatch):
    target = notification_targets.store(world.project, "ops", receiver.url("webhook")).target
    world.create(NOTHING).mark("note")
    send = transport.send

    with monkeypatch.context() as patch:
        patch.setattr(transport, "send", lambda *given: send(*given) or world.kill_worker())
        with pytest.raises(WorkerDied):
            world.send_notices()
    delivery.deliver(world.runtime, target.id)
    assert len(receiver.notices) == 1

    for _ in range(2):
        world.wait(delivery.LEASE.total_seconds())
        world.send_notices()
    first, again = receiver.notices
    assert first == again


def test_a_send_that_hangs_is_cut_off(world, receiver, monkeypatch):
    monkeypatch.setattr(transport, "LONGEST_SEND", 0.05)
    receiver.on_request = (released := Event()).wait
    flap(world, world.create(NOTHING), 1)
    released.set()
    assert "did not answer within" in Notice.objects.get(state="pending").error


def test_flapping_is_folded_and_the_last_state_arrives(world, receiver):
    flap(world, world.create(NOTHING), 11)
    world.create(NOTHING, name="mail").mark("note")
    world.send_notices()
    assert receiver.titles == [ILL, WELL, ILL, WELL, "Stack mail is unhealthy"]

    world.wait(15)
    world.send_notices()
    assert receiver.titles[5:] == [ILL]
    assert "6 earlier notices were folded" in receiver.notices[-1]["message"]
    assert not Notice.objects.filter(state="pending").exists()


def test_a_flood_becomes_a_summary_with_each_stacks_last_state(world, receiver):
    stacks = [world.create(NOTHING, name=f"s{number}") for number in range(13)]
    for stack in stacks:
        stack.mark("note")
    stacks[-1].mark("note", unhealthy=False)
    world.send_notices()
    assert len(receiver.notices) == 10

    receiver.status = 503
    world.wait(10)
    world.send_notices()
    receiver.status = 200
    stacks[-1].mark("note")
    for _ in range(3):
        world.send_notices()
        world.wait(10)

    assert receiver.titles[10:] == ["4 notices were folded into one", "Stack s12 is unhealthy"]
    states = ["s10 is unhealthy", "s11 is unhealthy", "s12 is healthy again"]
    assert receiver.notices[10]["message"].splitlines()[:-1] == [f"Stack {it}." for it in states]
