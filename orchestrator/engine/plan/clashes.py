"""Warns where a planned resource claims something that another object will still hold."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from orchestrator.datatypes.change_sets import Verb
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.base import Claim, CloudType
from orchestrator.resources.meaning import Identify

from .claims import claims_held, claims_of
from .decisions import goes_first
from .plans import Plan, Planned

_RegionalClaim = tuple[str, Claim]


@dataclass(frozen=True)
class _Taker:
    planned: Planned
    region: str
    claim: Claim


def warn_of_clashes(plan: Plan, identify_in: Callable[[str], Identify]) -> None:
    graph, outline = plan.graph, list(_flat(plan.outline))
    if not (takers := [it for planned in outline for it in _newly_claimed(planned)]):
        return
    plans = {it.decision.row.id: it for it in outline if it.decision.row}
    holders: dict[_RegionalClaim, list[ResourceRecord]] = defaultdict(list)
    for row in (it for it in graph.resources.values() if not it.is_gone):
        for claim in claims_held(row, identify_in(region := graph.region(row))):
            holders[region, claim].append(row)
    first: dict[_RegionalClaim, Planned] = {}
    for taker in takers:
        key, where = (taker.region, taker.claim), taker.planned.desired.definition.where
        for holder in holders[key]:
            if words := _against_holder(taker, holder, plans, graph):
                where.warn("clash", *words)
        other = first.setdefault(key, taker.planned)
        if other is not taker.planned and not taker.claim.may_be_shared:
            what = f"'{other.names[0]}' asks for the same {taker.claim.what}, so one will fail."
            where.warn("clash", what, "Give each its own.")


def _flat(outline: Sequence[Planned]) -> Iterator[Planned]:
    for planned in outline:
        yield planned
        yield from _flat(planned.inside)


def _claims(planned: Planned) -> set[Claim]:
    desired = planned.desired
    if not isinstance(desired.type, CloudType) or desired.external_id:
        return set()
    return claims_of(desired.type, desired.properties, desired.identify)


def _newly_claimed(planned: Planned) -> list[_Taker]:
    decision = planned.decision
    if decision.verb is Verb.KEEP or not decision.certain or not isinstance(planned.region, str):
        return []
    claims = _claims(planned)
    if claims and decision.kept:
        claims -= claims_held(decision.kept, planned.desired.identify)
    return [_Taker(planned, planned.region, it) for it in sorted(claims, key=lambda it: it.what)]


def _against_holder(
    taker: _Taker, holder: ResourceRecord, plans: dict[str, Planned], graph: Graph
) -> tuple[str, str] | None:
    """Return a warning and its advice, or None if the holder gives up the claim in time."""
    mine, claim = taker.planned, taker.claim
    if any(_goes_first(plans.get(it.id), graph) for it in graph.lineage(holder)[1:]):
        return None
    replaced = mine.decision.row
    if replaced and (holder.stack_id, holder.name) == (replaced.stack_id, replaced.name):
        if claim.is_released or holder is not replaced or _goes_first(mine, graph):
            return None
        what = f"Its replacement will fail, because the old one still has the {claim.what}."
        return what, f"Change the {claim.what} too, or remove the resource in an earlier update."
    path, theirs = graph.path(holder), plans.get(holder.id)
    if theirs and claim in _claims(theirs):
        what = f"This will fail, because '{path}' keeps the same {claim.what}."
        return None if claim.may_be_shared else (what, "Give each its own.")
    if theirs and theirs.decision.kept and not theirs.decision.certain:
        return None
    lets_go = theirs and (theirs.decision.kept or claim.is_released or _goes_first(theirs, graph))
    if theirs and lets_go and (theirs.names[0] in mine.needs or claim.may_be_shared):
        return None
    what = f"This {'may' if lets_go else 'will'} fail, because '{path}' still has the {claim.what}."
    return what, f"Take the {claim.what} from '{path}' in one update, and give it here in the next."


def _goes_first(planned: Planned | None, graph: Graph) -> bool:
    if not (planned and planned.decision.verb is Verb.REPLACE and (row := planned.decision.row)):
        return False
    is_member = not graph.stacks[row.stack_id].has_template
    return goes_first(row, planned.desired, is_member and planned.decision.is_broken)
