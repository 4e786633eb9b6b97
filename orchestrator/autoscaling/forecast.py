"""Learns from a metric's past how much more load to prepare for than there is now.

Time is counted in periods of one boot, since that is how far ahead a group must look. A metric is
noisy if it moved in most recent periods, and has a trend if it rose in each of the last few. A
level shift moves it in only one or two periods, so it is neither. `docs/replay.md` has the rule.
"""

import math
from statistics import median_low

from orchestrator.datatypes.autoscaler import LoadHistory

SHORTEST_PERIOD = 150
"""A step that takes five minutes then touches too few periods to be a trend."""
READINGS_PER_PERIOD = 12
"""At most so many are learned from, so that a shorter evaluation interval changes nothing."""
NOISE_PERIODS, TREND_PERIODS = 15, 4
LEVEL_PERIODS, SPREAD_PERIODS = 3, 48
"""Roughly how many periods the two moving averages remember."""
MOST_MOVES, DEEPEST_DIP = 10, 3
"""Load that is so many typical moves above or below its level has shifted, and takes it along."""
PERSISTENCE = 0.25
"""The share of the load's distance from its level that is expected to last a period."""
SPREADS_AT_REST, SPREADS_FOR_A_RISE = 0.5, 0.75
"""The margin in spreads: always, and more while the load rises at its usual speed."""


def learn(
    history: LoadHistory | None, time: float, load: float, boot_seconds: float
) -> LoadHistory:
    """Add one reading to the history. Readings come at any interval, and with gaps."""
    period = max(boot_seconds, SHORTEST_PERIOD)
    if history is None or not -period < time - history.time < SPREAD_PERIODS * period:
        return LoadHistory(time, load, level=load, period_start=(time, load))
    if (seconds := time - history.time) < period / READINGS_PER_PERIOD:
        return history

    moves, typical_move, period_start = history.moves, history.typical_move, history.period_start
    if (elapsed := time - period_start[0]) >= period:
        move = float(f"{(load - period_start[1]) * period / elapsed:.4g}")  # stored more briefly
        moves = (*(moves or (0,) * NOISE_PERIODS)[1:], move)
        typical_move, period_start = median_low(map(abs, moves)), (time, load)

    reach = MOST_MOVES * typical_move
    level = load + (history.level - load) * math.exp(-seconds / (LEVEL_PERIODS * period))
    level = min(max(level, load - reach), load + DEEPEST_DIP * typical_move)
    slope = (load - history.load) / seconds
    spread, speed, noisy_seconds = history.spread, history.speed, history.noisy_seconds
    if reach:
        counted = min(seconds, period)
        noisy_seconds = min(noisy_seconds + counted, SPREAD_PERIODS * period)
        # A burst counts for no more than the level, or rare ones would keep a large group idle.
        spread += (min(abs(load - level), level) - spread) * counted / noisy_seconds
        speed += (min(abs(slope), reach / seconds) - speed) * counted / noisy_seconds

    rise = max(0, min(slope, history.slope))  # a jump between two readings is over already
    margin = spread * (SPREADS_AT_REST + (SPREADS_FOR_A_RISE * rise / speed if speed else 0))
    expected = level + PERSISTENCE * (load - level) + margin if reach else 0
    return LoadHistory(
        time,
        load,
        level,
        period_start,
        moves if any(moves) else (),
        typical_move,
        slope,
        spread,
        speed,
        noisy_seconds,
        expected,
    )


def headroom(history: LoadHistory, load: float, boot_seconds: float) -> float:
    """Return the load to prepare for beyond `load`. A steady metric needs none."""
    if not any(latest := history.moves[-TREND_PERIODS:]):
        return 0
    for_noise = min(history.expected - load, MOST_MOVES * history.typical_move)
    return max(0, for_noise, min(latest)) * min(1, boot_seconds / SHORTEST_PERIOD)
