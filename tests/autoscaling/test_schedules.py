"""Schedules narrow a group's bounds for a window of time. The tests' clock starts at 00:00 UTC."""

from datetime import UTC, datetime

import pytest

from orchestrator import commands
from orchestrator.resources.hearth.schedule import ScheduleRule
from tests.support.web_tier import PLAIN, WebTier, policy, rule, web_tier

MORNINGS = rule("Schedule", cron="5 1 * * *", timezone="Europe/Oslo", duration=300, min_size=5)


@pytest.mark.sample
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


def test_a_schedule_that_is_not_in_force_leaves_the_size_after_a_rollback(world):
    later = rule("Schedule", cron="0 12 * * *", duration=300, min_size=3)
    shop = WebTier.create(world, later=later, follow=None)
    shop.resize("web", 5)
    world.run_for(60)
    shop.start_update(release="broken")
    world.run_for(300)
    assert shop.status == "ROLLBACK_COMPLETE"
    shop.start_update(
        web_tier(later=later, follow=None, web={"rolling_updates": {"canary": None}}), rollback=True
    )
    world.run_for(400)
    assert (shop.status, shop.size) == ("ROLLBACK_COMPLETE", 5)


@pytest.mark.parametrize("bound", [{"min_size": 6}, {"max_size": 3}])
def test_a_group_returns_to_its_size_even_after_an_update_in_the_window(world, bound):
    window = rule("Schedule", cron="5 0 * * *", duration=300, **bound)
    shop = WebTier.create(world, window=window, **PLAIN)
    shop.resize("web", 4)
    world.run_for(400)
    assert shop.size != 4
    shop.update()
    world.run_for(400)
    assert shop.size == 4


def test_an_update_that_removes_a_schedule_gets_its_desired_capacity(world):
    nights = rule("Schedule", cron="0 0 * * *", duration=3000, max_size=2)
    shop = WebTier.create(world, nights=nights, **PLAIN)
    world.run_for(30)
    shop.update(web_tier(web={"desired_capacity": 6}, **PLAIN))
    world.run_for(120)
    assert shop.size == 6
