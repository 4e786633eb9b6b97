"""A replay tells what the autoscaler would have done."""

from datetime import UTC, datetime, timedelta

import pytest

from orchestrator.autoscaling.replay import replay
from orchestrator.autoscaling.sizing import Group
from orchestrator.autoscaling.snapshot import snapshot_of
from orchestrator.engine.state.loading import load_graph
from orchestrator.resources.hearth.schedule import ScheduleRule
from orchestrator.resources.hearth.target import TargetRule
from tests.support.web_tier import WebTier

MONDAY = datetime(2026, 3, 2, tzinfo=UTC)


def group(**changes):
    usual = {"min": 1, "max": 50, "size": 2, "boot_seconds": 120}
    return Group(**{**usual, "targets": [TargetRule("follow", 80)], **changes})


def test_it_agrees_with_the_engine_and_the_scheduler(world):
    shop = WebTier.create(world, follow={"scale_in_after": 40}, web={"drain": 0}, health=None)
    world.cloud.set(build_seconds=130)
    graph = load_graph(shop.row, world.runtime)
    row = graph.resources[shop["web"].id]
    sizing = snapshot_of(graph, row, world.runtime.scale_interval).sizing
    # It grows twice while members boot, and the load falls before the last of them are ready.
    levels = [150, 300, 460, 230, 230, 230, 230]

    began, real = world.time, []
    for minute, level in enumerate(levels):
        world.cloud.set(connections=level)
        world.run_for((began + timedelta(minutes=minute + 1) - world.time).total_seconds())
        active = world.cloud.statuses.count("ACTIVE")  # as is a server that is being deleted
        real.append((shop.size, min(active, shop.size)))

    rows = [(60 * at + late, it) for at, it in enumerate(levels) for late in (1, 60)]
    same = Group(**{**vars(sizing), "boot_seconds": 130})
    replayed = replay(same, {"follow": [(0, levels[0]), *rows]}, began)
    assert [(it.members, it.ready) for it in replayed.minutes[1:]] == real
    assert real == [(2, 2), (4, 2), (6, 2), (6, 4), (3, 3), (3, 3), (3, 3)]


def test_it_adds_up_member_hours_and_the_load_that_waited_for_a_boot():
    shares = []
    found = replay(group(), {"follow": [(0, 400), (3600, 400)]}, MONDAY, shares.append)

    assert [it.seconds for it in found.minutes] == list(range(0, 3601, 60))
    assert [(it.members, it.ready) for it in found.minutes[:3]] == [(5, 2), (5, 2), (5, 5)]
    assert (found.member_hours, found.seconds_short, found.resizes) == (5, 120, 1)
    assert found.load_lost == pytest.approx(240 * 120 / (400 * 3600))
    assert shares[-1] == 1


def test_rows_are_joined_by_straight_lines_at_any_interval():
    fixed = group(min=2, max=2, interval=47)
    found = replay(fixed, {"follow": [(30, 0), (270, 320)]}, MONDAY)

    assert [it.seconds for it in found.minutes] == [30, 90, 150, 210, 270]
    assert [it.load for it in found.minutes] == pytest.approx([0, 80, 160, 240, 320])
    assert (found.load_lost, found.seconds_short) == pytest.approx((0.25, 120))


def test_a_schedule_applies_by_the_rows_times():
    mornings = ScheduleRule("mornings", "5 1 * * 1", "Europe/Oslo", 120, min_size=6)
    found = replay(group(schedules=[mornings]), {"follow": [(0, 150), (540, 150)]}, MONDAY)

    assert [it.members for it in found.minutes] == [2, 2, 2, 2, 2, 6, 6, 2, 2, 2]


def test_a_target_with_no_rows_or_absurd_ones_holds_the_size():
    targets = [TargetRule("follow", 80), TargetRule("jobs", 10)]
    quiet = replay(group(size=7, targets=targets), {"follow": [(0, 1), (900, 1)]}, MONDAY)
    absurd = replay(group(size=7), {"follow": [(0, 1e12), (900, 1e12)]}, MONDAY)

    assert {it.members for it in (*quiet.minutes, *absurd.minutes)} == {7}
    assert replay(group(), {}, MONDAY).minutes == []
