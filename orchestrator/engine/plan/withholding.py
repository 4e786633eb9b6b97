"""Plans for someone who may learn none of a stack's secrets.

A template could spell out any secret that it can read, through a condition, a constraint or a
group's size. So it reads withheld values, which are unknown. That alone would list every user of
a secret as a possible change. So where a definition computes a value just as the stack's present
one does, the real value is put back for the comparison, where no function can read it.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.bundle import Source
from orchestrator.language.values import (
    MASK,
    UNKNOWN,
    is_known,
    is_secret,
    is_unknown,
    is_withheld,
    opened,
    secret,
    withheld,
)
from orchestrator.language.versions import FACADE_KEYS
from orchestrator.resources.meaning import references

from .plans import Plan, Planned

NOT_SHOWN = "(not shown)"
_LONGEST_PARAMETER_SHOWN = 100
_EVALUATED = ("properties", "marked_external_id", *FACADE_KEYS)


def without_values(source: Source, names: Collection[str]) -> Source:
    return replace(source, parameters=source.parameters | {it: withheld(it) for it in names})


def baseline(without: Plan, with_secrets: Plan) -> dict[str, tuple[Desired, Desired]]:
    """Pair the definitions of two plans of the stack's present source, for `Graph.baseline`."""
    real = dict(_by_row(with_secrets.outline))
    return {key: (it, real[key]) for key, it in _by_row(without.outline) if key in real}


def with_unchanged_secrets(
    desired: Desired, rows: Sequence[ResourceRecord], graph: Graph
) -> Desired:
    """Return the definition to compare with these rows. No template may read its values."""
    for row in rows if graph.baseline else ():
        if present := graph.baseline.get(row.id):
            trios = {key: [getattr(it, key) for it in (desired, *present)] for key in _EVALUATED}
            return replace(desired, **{key: _restored(*trio) for key, trio in trios.items()})
    return desired


def shown_of_property(old: Any, row: ResourceRecord | None) -> Any:
    """Any old text may be a script or a password, unless it names an object in the cloud."""
    named = references(row.type.properties, row.properties) if row else ()
    is_plain = isinstance(old, bool | int | float | None) or old == MASK
    return old if is_plain or any(old == it.value for it in named) else NOT_SHOWN


def shown_of_parameter(old: Any) -> Any:
    """A reader may see any parameter that is not hidden, but a long one is probably a file."""
    text = str(old)
    return old if len(text) <= _LONGEST_PARAMETER_SHOWN and "\n" not in text else NOT_SHOWN


def _by_row(outline: Sequence[Planned]) -> Iterator[tuple[str, Desired]]:
    for planned in outline:
        if planned.decision.row:
            yield planned.decision.row.id, planned.desired
        yield from _by_row(planned.inside)


def _restored(new: Any, old: Any, real: Any) -> Any:
    if is_known(new) and (is_known(old) or not is_secret(real)):
        return new
    if new == old and is_withheld(new):
        return secret(real) if is_unknown(new) else real
    real = opened(real)
    if all(isinstance(it, dict) for it in (new, old, real)):
        return {key: _restored(it, old.get(key), real.get(key)) for key, it in new.items()}
    if all(isinstance(it, list) for it in (new, old, real)) and len(new) == len(old) == len(real):
        return list(map(_restored, new, old, real))
    return UNKNOWN if is_known(new) else new  # comparing it would confirm a guess at the secret
