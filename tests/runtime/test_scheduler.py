"""One project's backlog on a worker, whose turns here last until the test ends them."""

from datetime import timedelta
from queue import SimpleQueue
from threading import Semaphore

import pytest

from orchestrator import commands
from orchestrator.models import Project
from orchestrator.runtime import backlog
from orchestrator.runtime.production import call_pool
from orchestrator.runtime.scheduler import STACKS_AT_ONCE, Scheduler
from tests.support.served import PATIENCE
from tests.support.world import hot, source_of


def accept(world, project, count):
    source, ids = source_of(hot("resources: {}")), []
    for number in range(count):
        ids.append(commands.create_stack(world.runtime, project, f"s{number}", source, by="ada").id)
    return ids


@pytest.mark.parametrize("are_messages_lost", [False, True])
def test_another_project_gets_a_turn_while_a_flood_holds_every_thread(world, are_messages_lost):
    flood = accept(world, world.project, STACKS_AT_ONCE + 4)
    (other,) = accept(world, Project.objects.create(name="other"), 1)
    scheduler, started, ended = Scheduler(world.runtime, call_pool()), SimpleQueue(), Semaphore(0)
    scheduler.runner.run = lambda root_id: (started.put(root_id), ended.acquire())

    try:
        if are_messages_lost:
            scheduler.sweep()
        else:
            for root_id in (*flood, other):
                scheduler.queue_new_command(root_id)
        assert other in (started.get(timeout=PATIENCE) for _ in range(STACKS_AT_ONCE + 1))
    finally:
        ended.release(len(flood) + 1)


def test_sweeps_page_through_a_backlog_and_find_a_new_root_at_once(world, monkeypatch):
    monkeypatch.setattr(backlog, "PAGE", 3)
    flood, reader = accept(world, world.project, 10), backlog.Backlog()
    world.time += timedelta(seconds=1)
    (other,) = accept(world, project := Project.objects.create(name="other"), 1)

    sweeps = [reader.next_roots(world.time) for _ in range(5)]

    assert all(len(it) <= 6 and (other, project.id) in it for it in sweeps)
    assert {root_id for it in sweeps[:4] for root_id, _ in it} == {*flood, other}
    assert sweeps[4] == sweeps[0]
