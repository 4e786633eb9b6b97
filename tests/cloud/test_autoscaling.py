"""An autoscaled tier on a real Octavia and a real Prometheus, in real time.

No traffic flows in a test cloud, so `TEST_HEARTBEAT` must name a command that reports to Octavia as
a load balancer would. It is given an id, and then nothing, "down" or "active_connections=N".
"""

import math
import os
import shlex
import subprocess
import time
from datetime import UTC, datetime, timedelta

import pytest

from orchestrator.commands import metric_sources
from tests.support import real
from tests.support.prometheus import prometheus  # noqa: F401
from tests.support.web_tier import WebTier, rule

pytestmark = pytest.mark.needs("load-balancer", "heartbeats")

DRAIN, PATIENCE = 8, 240
ERRORS = {"query": "release_errors", "source": "main", "max": 0.01, "bake": 5}


def heartbeat(*words):
    subprocess.run([*shlex.split(os.environ["TEST_HEARTBEAT"]), *words], check=True)


@pytest.fixture
def shop(world, prometheus, monkeypatch):  # noqa: F811
    usual_sleep = real.LONGEST_SLEEP
    monkeypatch.setattr(real, "LONGEST_SLEEP", math.inf)
    world.time, world.runtime.scale_interval = datetime.now(UTC), timedelta(seconds=1)
    metric_sources.store(world.project, "main", prometheus.url)
    prometheus.set("jobs_waiting", 0)
    web = {"min_size": 1, "max_size": 3, "drain": DRAIN, "zones": ["nova"]}
    yield WebTier.create(
        world,
        web=web | {"rolling_updates": {"canary": ERRORS}},
        follow={"scale_in_after": 3},
        jobs=rule("Target", query="jobs_waiting", source="main", per_member=10, scale_in_after=3),
        health={"grace": 5},
    )
    monkeypatch.setattr(real, "LONGEST_SLEEP", usual_sleep)  # the cleanup waits for an hour


def test_a_tier_scales_drains_heals_and_refuses_a_bad_release(world, shop, prometheus):  # noqa: F811
    def until(check):
        give_up = time.monotonic() + PATIENCE
        while not check():
            assert time.monotonic() < give_up, (shop.reasons(), shop.conditions)
            heartbeat(shop["balancer"].physical_id)
            world.run_for(2)

    def has(size):
        return lambda: shop["web"].state == "COMPLETE" and len(shop.server_ids) == shop.size == size

    heartbeat(shop["listener"].physical_id, "active_connections=150")
    until(has(2))
    assert "Resizing from 1 to 2: follow: 150 connections ÷ 80 = 2" in shop.reasons()
    prometheus.set("jobs_waiting", 30)
    until(has(3))

    servers = shop.server_ids
    prometheus.set("jobs_waiting", 0)
    until(lambda: 0 in shop.weights.values())
    assert shop.server_ids == servers
    until(has(2))
    assert list(shop.weights.values()) == [1, 1]
    times = {it.status: it.time for it in shop.events(name="member", action="DELETE")}
    assert times["DELETE_COMPLETE"] - times["DELETE_IN_PROGRESS"] >= timedelta(seconds=DRAIN)

    name, servers = shop.names[0], shop.server_ids
    dead = shop[f"web/{name}/server"].physical_id
    heartbeat(shop[f"web/{name}/member"].physical_id, "down")
    until(lambda: dead not in shop.server_ids and has(2)() and not shop.conditions)
    assert servers - shop.server_ids == {dead}

    servers = shop.server_ids
    prometheus.set("release_errors", 0.2)
    shop.start_update(release="v2")
    until(lambda: shop.status == "ROLLBACK_COMPLETE")
    assert "Its query gave 0.2" in shop.reason
    assert shop.server_ids == servers
    assert list(shop.weights.values()) == [1, 1]
