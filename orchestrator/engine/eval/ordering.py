"""Dependency ordering: a topological sort, and implicit dependencies."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter


def in_order(
    after: dict[str, list[str]], on_cycle: Callable[[list[str]], None] = lambda cycle: None
) -> list[str]:
    """Sort topologically. Each cycle is passed to `on_cycle`, and then broken by editing `after`.

    In a reported cycle, each name is followed by one that it depends on.
    """
    while True:
        try:
            return list(TopologicalSorter(after).static_order())
        except CycleError as error:
            on_cycle(error.args[1][::-1])
            earlier, later = error.args[1][:2]
            after[later] = [name for name in after[later] if name != earlier]


def add_unsaid(needs: dict[str, list[str]], awaiting: Mapping[str, Sequence[str]]) -> None:
    """Add implicit dependencies to `needs`, skipping any that would make a cycle.

    `awaiting` maps each provider to the resources that should follow it. Those that share a
    dependency with the provider are added first, as they are the likeliest to matter.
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
