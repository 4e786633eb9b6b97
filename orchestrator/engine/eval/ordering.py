"""Puts things after those that they wait for."""

from collections.abc import Callable, Mapping, Sequence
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


def add_unsaid(needs: dict[str, list[str]], awaiting: Mapping[str, Sequence[str]]) -> None:
    """`awaiting` has, for each provider, those that should follow it. None makes a cycle.

    Those that share a need with the provider go in first, as they are the likeliest to matter.
    """
    said = {name: set(others) for name, others in needs.items()}
    for is_related in (True, False):
        for provider, names in awaiting.items():
            before = _all_before(provider, needs)
            for name in names:
                is_due = said[name].isdisjoint(said[provider]) != is_related
                if is_due and name not in before and provider not in said[name]:
                    needs[name].append(provider)


def _all_before(name: str, needs: Mapping[str, Sequence[str]]) -> set[str]:
    found, unexplored = {name}, [name]
    while unexplored:
        fresh = set(needs[unexplored.pop()]) - found
        found |= fresh
        unexplored += fresh
    return found
