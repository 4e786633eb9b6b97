"""How much headroom a metric's past earns it."""

import math
from datetime import UTC, datetime
from random import Random
from statistics import fmean

import msgspec
import pytest

from benchmarks.loads import generate
from benchmarks.sizing import compare
from orchestrator.autoscaling.forecast import headroom, learn
from orchestrator.autoscaling.replay import replay
from orchestrator.autoscaling.sizing import Group
from orchestrator.datatypes.autoscaler import LoadHistory
from orchestrator.resources.hearth.target import TargetRule

HOUR = 3600


def minutes_of(rows, boot=300, interval=15):
    group = Group(1, 100, 1, boot, [TargetRule("load", 80)], interval=interval)
    return replay(group, {"load": rows}, datetime.now(UTC)).minutes


def noise(seed, hours=4, step=300):
    random = Random(seed)
    return [(at, random.uniform(300, 1500)) for at in range(0, hours * HOUR + 1, step)]


def headrooms(readings, boot=300):
    history, found = None, []
    for time, load in readings:
        history = learn(history, time, load, boot)
        found.append(headroom(history, load, boot))
    return found


@pytest.mark.parametrize("seed", range(20))
def test_a_few_level_shifts_get_no_headroom_however_close_they_are(seed):
    random = Random(seed)
    boot, interval = random.choice([0, 5, 120, 300, 900]), random.choice([1, 15, 60, 300])
    shifts = sorted((random.uniform(0, 40 * interval), random.uniform(0, 5000)) for _ in range(3))
    times = range(0, 400 * interval, interval)
    readings = [(at, [100, *(it for since, it in shifts if since < at)][-1]) for at in times]

    assert set(headrooms(readings, boot)) == {0}


@pytest.mark.parametrize("edge", [1, 60, 300])
@pytest.mark.parametrize("boot", [30, 300])
def test_a_step_up_and_down_in_a_file_gives_the_plain_sizes(boot, edge):
    up, down = HOUR + 140, 2 * HOUR + 140
    rows = [(0, 100), (up, 100), (up + edge, 742), (down, 742), (down + edge, 100), (3 * HOUR, 100)]
    minutes = minutes_of(rows, boot)

    assert {it.members for it in minutes if up + edge + 15 <= it.seconds <= down} == {10}
    assert {it.members for it in minutes if it.seconds >= down + edge + 315} == {2}
    assert max(it.members for it in minutes) == 10


def test_a_step_in_a_metric_that_jitters_gets_next_to_no_headroom():
    random = Random(0)
    times = range(0, 6 * HOUR, 15)
    readings = [(at, (742 if at // (2 * HOUR) == 1 else 100) + random.random() * 4) for at in times]

    assert max(headrooms(readings)) < 30


def test_members_are_ready_in_time_for_a_trend():
    minutes = minutes_of([(0, 100), (HOUR, 100), (3 * HOUR, 7300)])

    late = [it for it in minutes if it.seconds > 1.6 * HOUR]
    assert all(it.load <= it.ready * 80 for it in late)
    assert all(it.members * 80 <= 1.25 * it.load for it in late[-60:])


def test_headroom_for_noise_ends_once_the_metric_is_steady():
    minutes = minutes_of([*noise(0), (4 * HOUR + 300, 400), (6 * HOUR, 400)])

    assert any(it.members > 1500 / 80 + 1 for it in minutes)
    assert {it.members for it in minutes if it.seconds >= 4.6 * HOUR} == {5}


@pytest.mark.parametrize("seed", range(5))
def test_the_size_carries_the_present_load_and_owes_nothing_to_the_future(seed):
    rows = noise(seed, hours=3, step=Random(seed).choice([15, 60, 300]))
    minutes = minutes_of(rows)

    assert all(it.members >= math.ceil(it.load / 80) for it in minutes)
    assert minutes_of([it for it in rows if it[0] <= 2 * HOUR]) == minutes[:121]


def test_the_evaluation_interval_hardly_matters():
    rows = noise(1, hours=8)
    usual, *others = (fmean(it.members for it in minutes_of(rows, 300, s)) for s in (15, 4, 60))

    assert others == pytest.approx([usual] * 2, rel=0.06)


def test_a_short_gap_keeps_what_was_learned_and_a_long_one_forgets_it():
    def after(gap):
        return headrooms([*noise(2), (4 * HOUR + gap, 300)])[-1]

    assert after(600) > 0
    assert after(24 * HOUR) == 0


@pytest.mark.parametrize("seed", range(5))
def test_any_readings_leave_a_small_history_and_a_sane_headroom(seed):
    random, history, time = Random(seed), None, 1.8e9
    for _ in range(1000):
        time += random.choice([-3, 0, 0.001, 15, 15, 61, 400])
        load, boot = random.choice([0, 1e-9, 1e9, random.uniform(0, 99)]), random.choice([0, 90])
        history = learn(history, time, load, boot)
        assert 0 <= headroom(history, load, boot) <= 1e10
        assert len(stored := msgspec.json.encode(history)) < 700
        assert msgspec.json.decode(stored, type=LoadHistory) == history


def test_at_the_same_cost_less_load_is_lost_than_by_kubernetes_rule():
    rows = [(at, 1000 * it) for at, it in generate("noise", seed=1, days=1, step=300)]
    _, ours, theirs = compare(Group(2, 100, 10, 300, [TargetRule("load", 80)]), rows)

    assert ours.cost <= theirs.cost < 1.02 * ours.cost
    assert ours.lost < 0.75 * theirs.lost
