"""Schedules narrow a group's bounds for a window of time. The tests' clock starts at 00:00 UTC."""

from datetime import UTC, datetime

import pytest

from orchestrator import commands
from orchestrator.resources.hearth.schedule import ScheduleRule
from tests.support.web_tier import WebTier, policy, rule

MORNINGS = rule("Schedule", cron="5 1 * * *", timezone="Europe/Oslo", duration=300, min_size=5)


def test_a_window_raises_the_minimum_across_a_restart_and_then_gives_it_back(world):
    web = {"desired_capacity": 3}
    shop = WebTier.create(world, web=web, follow=None, mornings=MORNINGS, shrink=policy(-1))
    world.run_for(240)
    assert shop.size == 3

    world.run_for(90)
    assert "Resizing from 3 to 5: the schedule mornings raises the minimum to 5" in shop.reasons()
    servers = shop.server_ids
    world.restart_worker()
    shop.signal("shrink")
    shop.update()
    with pytest.raises(commands.Refused, match="from 5 to 9: a schedule is in force"):
        shop.resize("web", 4)
    world.run_for(180)
    assert shop.server_ids == servers

    world.run_for(150)
    assert shop.size == len(world.cloud.servers) == 3


def test_a_window_holds_a_target_below_the_maximum(world):
    shop = WebTier.create(
        world, nights=rule("Schedule", cron="0 0 * * *", duration=300, max_size=3)
    )
    world.cloud.set(connections=400)
    world.run_for(240)
    assert shop.size == 3
    assert "but the schedule nights lowers the maximum to 3" in shop.reasons()[0]

    world.run_for(90)
    assert shop.size == 5


def utc(*parts):
    return datetime(2030, *parts, tzinfo=UTC)


@pytest.mark.parametrize(
    ("cron", "after", "start"),
    [
        ("30 7 * * 1-5", utc(1, 4, 7), utc(1, 7, 6, 30)),
        ("30 7 * * *", utc(3, 30, 7), utc(3, 31, 5, 30)),  # summer time begins
        ("30 2 * * *", utc(3, 31, 0), utc(3, 31, 1, 30)),  # 02:30 is skipped, so 03:30
        ("30 2 * * *", utc(3, 31, 1, 10), utc(3, 31, 1, 30)),
        ("30 2 * * *", utc(10, 27, 0), utc(10, 27, 0, 30)),  # 02:30 comes twice
        ("30 2 * * *", utc(10, 27, 0, 30), utc(10, 28, 1, 30)),
        ("30 2 * * *", utc(10, 27, 1, 10), utc(10, 28, 1, 30)),
    ],
)
def test_a_window_starts_by_the_local_clock(cron, after, start):
    schedule = ScheduleRule("it", cron, "Europe/Oslo", duration=3600, min_size=1)
    assert schedule.next_start(after) == start
    assert schedule.is_in_force(start)
