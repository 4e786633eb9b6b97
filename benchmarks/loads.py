"""Generated load of several kinds, in multiples of its usual level."""

import math
from collections.abc import Callable, Iterator
from itertools import count
from random import Random

from orchestrator.autoscaling.replay import Series

DAY = 86_400
Kind = Callable[[Random, Iterator[int]], Iterator[float]]


def _daily(seconds: float, depth: float) -> float:
    return 1 - depth * math.cos(math.tau * seconds / DAY)


def _smooth(random: Random, times: Iterator[int]) -> Iterator[float]:
    return (_daily(it, 0.8) * random.gauss(1, 0.01) for it in times)


def _daily_noise(random: Random, times: Iterator[int]) -> Iterator[float]:
    return (_daily(it, 0.7) * random.gammavariate(8, 1 / 8) for it in times)


def _noise(random: Random, times: Iterator[int]) -> Iterator[float]:
    return (random.gammavariate(2, 1 / 2) for _ in times)


def _bursts(random: Random, times: Iterator[int]) -> Iterator[float]:
    burst = 0.0
    for time in times:
        burst = 0.7 * burst + (random.paretovariate(2) if random.random() < 0.01 else 0)
        yield _daily(time, 0.3) * random.gammavariate(16, 1 / 16) + burst


def _office(random: Random, times: Iterator[int]) -> Iterator[float]:
    for time in times:
        is_open = 8 * 3600 <= time % DAY < 17 * 3600
        yield (2 if is_open else 0.4) * random.gammavariate(16, 1 / 16)


KINDS: dict[str, Kind] = {
    "noise": _noise,
    "daily, noisy": _daily_noise,
    "bursts": _bursts,
    "office hours": _office,
    "daily, smooth": _smooth,
}


def generate(kind: str, seed: int, days: int, step: int) -> Series:
    """Return a row every `step` seconds."""
    values = KINDS[kind](Random(f"{kind} {seed}"), count(0, step))
    return list(zip(range(0, days * DAY + 1, step), values, strict=False))
