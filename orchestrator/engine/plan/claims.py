"""Tracks claims, such as an address that only one object can have, across an update."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.state.identities import as_seen_by
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import is_known, is_unknown, reveal
from orchestrator.resources.base import Claim, Properties, ResourceType
from orchestrator.resources.meaning import Identify, canonical_fields
from orchestrator.resources.schema import Scalar

from .comparison import differing_properties


def claims_of(kind: ResourceType, properties: Properties, identify: Identify) -> set[Claim]:
    """Return the claims that these properties make, leaving out any that is partly unknown."""
    given = {name: it for name, it in reveal(properties).items() if is_known(it) or is_unknown(it)}
    for name, spec in kind.properties.items():  # a type cannot index an unknown list or map
        if is_unknown(given.get(name)) and not isinstance(spec, Scalar):
            del given[name]

    def claimed(identify: Identify) -> set[Claim]:
        claims = kind.claims(canonical_fields(kind.properties, given, identify))
        return {it for it in claims if None not in it.key and is_known(it.key)}

    # Most resources claim nothing, and so need no lookup.
    return claimed(lambda kind, name: name) and claimed(identify)


def claims_held(row: ResourceRecord, identify: Identify) -> set[Claim]:
    if not (row.is_in_cloud and row.exists) or row.external:
        return set()
    return claims_of(row.type, row.properties, as_seen_by(row, identify))


class Renames:
    """Detects renames: a new resource with the same claim as a removed one is that one, renamed.

    The two could not exist together. Once they share a name, the object is kept or replaced as
    usual.
    """

    def __init__(self, removed: Callable[[], Iterable[ResourceRecord]], identify: Identify) -> None:
        self._removed, self._identify = removed, identify
        self._taken: set[str] = set()

    def take(self, desired: Desired) -> str:
        """Return the resource's former name, or "". Each former name is returned only once."""
        if desired.external_id or not self._holders:
            return ""
        claims = claims_of(desired.type, desired.properties, self._identify)
        holders = (it for claim in claims for it in self._holders.get(claim, ()))
        rows = [it for name, it in holders if it.type is desired.type and name not in self._taken]
        # An object that was to be retained must not be changed under another name.
        rows = [it for it in rows if not (it.is_retained and differing_properties(desired, it))]
        if not rows:
            return ""
        closest = min(rows, key=lambda it: (len(differing_properties(desired, it)), it.name))
        self._taken.add(closest.name)
        return closest.name

    @cached_property
    def _holders(self) -> dict[Claim, list[tuple[str, ResourceRecord]]]:
        """Each row comes with its former name, since an update renames the row that it takes."""
        holders = defaultdict(list)
        for row in self._removed():
            for claim in claims_held(row, self._identify):
                holders[claim].append((row.name, row))
        return holders
