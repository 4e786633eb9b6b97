"""Puts things after those that they wait for."""

from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter


def in_order(
    after: dict[str, list[str]], on_cycle: Callable[[list[str]], None] = lambda cycle: None
) -> list[str]:
    """A cycle is reported, each name before one that it waits for, and then cut out of `after`."""
    while True:
        try:
            return list(TopologicalSorter(after).static_order())
        except CycleError as error:
            on_cycle(error.args[1][::-1])
            earlier, later = error.args[1][:2]
            after[later] = [name for name in after[later] if name != earlier]
