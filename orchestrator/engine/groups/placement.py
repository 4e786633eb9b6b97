"""Chooses the zones of a group's new members."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Placement:
    zones: Sequence[str]
    full: Collection[str] = ()
    """The zones that lately had no room. They are used only if all are full."""

    def is_open(self, zone: str) -> bool:
        return zone in self.zones and zone not in self.full

    def spread(self, names: Sequence[str], others: Mapping[str, str]) -> dict[str, str]:
        """Put each of `names` in the emptiest zone. `others` has the present members' zones."""
        if not (choices := list(filter(self.is_open, self.zones)) or self.zones):
            return {}
        placed = dict.fromkeys(names, "")
        counts = Counter(zone for name, zone in others.items() if name not in placed)
        for name in names:
            placed[name] = min(choices, key=counts.__getitem__)
            counts[placed[name]] += 1
        return placed
