"""Estimates how much extra quota a plan needs at its peak.

An update deletes replaced and removed objects last, so old and new count together. The exceptions
are objects that are deleted before their replacement, and a rollout's earlier batches.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.status import Action
from orchestrator.engine.groups.rollout import Progress, arrange
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import UNKNOWN, is_known, reveal
from orchestrator.resources.base import CloudType, Find, Footprint, QuotaLimit
from orchestrator.resources.contract.protocols import FreesPartOfQuota, UsesQuota, chosen_region
from orchestrator.resources.nesting import Blueprint

from .decisions import goes_first
from .planner import NEW_MEMBER
from .plans import Plan, Planned

Amounts = Counter[tuple[str, QuotaLimit]]
"""Amounts by (region, quota)."""


@dataclass(frozen=True)
class QuotaEstimate:
    certain: Amounts
    possible: Amounts
    """The peak if all of the plan's uncertain changes happen too."""
    is_partial: bool
    """Whether something could not be counted."""


def estimate_quota(plan: Plan, finder: Callable[[str], Find]) -> QuotaEstimate:
    """Estimate a plan's peak need. `finder` returns the lookup function for a region."""
    least, most = (_Estimator(plan, finder, with_possible=it) for it in (False, True))
    region = plan.graph.site.region
    certain = possible = Amounts()
    if any(it.planned and isinstance(it.planned.desired.type, CloudType) for it in plan.changes):
        certain = possible = most.stack(plan.outline, region).peak
        if not all(it.certain for it in plan.changes):
            certain = least.stack(plan.outline, region).peak
    uncertain = (it for it in plan.changes if it.verb is Verb.ADD and not it.certain)
    has_conditions = any(not it.path.endswith(NEW_MEMBER) for it in uncertain)
    is_partial = most.is_partial or has_conditions or not _is_all_known(plan.outline)
    return QuotaEstimate(+certain, possible | certain, is_partial)


def _is_all_known(outline: Sequence[Planned]) -> bool:
    return all(it.blueprint.is_known and _is_all_known(it.inside) for it in outline if it.blueprint)


@dataclass
class _Use:
    """The quota that part of a plan needs, beyond what is in use now."""

    peak: Amounts = field(default_factory=Amounts)
    held: Amounts = field(default_factory=Amounts)
    """What it holds once its work is done."""
    freed: Amounts = field(default_factory=Amounts)
    """What the cleanup afterwards frees."""
    has_work: bool = False


def _together(uses: Iterable[_Use]) -> _Use:
    total = _Use()
    for use in uses:
        if use.has_work:
            total.has_work = True
            total.peak.update(use.peak)
            total.held.update(use.held)
            total.freed.update(use.freed)
    return total


def _times(amounts: Amounts, copies: int) -> Amounts:
    return Amounts({key: amount * copies for key, amount in amounts.items()})


class _Estimator:
    def __init__(self, plan: Plan, finder: Callable[[str], Find], *, with_possible: bool) -> None:
        self._graph, self._finder, self._with_possible = plan.graph, finder, with_possible
        self.is_partial = False

    def stack(self, outline: Sequence[Planned], region: Any) -> _Use:
        return _together(self._resource(it, region) for it in outline)

    def _resource(self, planned: Planned, region: Any) -> _Use:
        """Return the use of a planned resource, times the number of members that it stands for."""
        decision, row = planned.decision, planned.decision.row
        if not (decision.certain or self._with_possible or decision.verb is Verb.CHANGE):
            return _Use()
        if decision.kept:
            return self._kept(planned, decision.kept, region)
        new = self._whole(planned, region)
        if row is None:
            return _Use(new, new, has_work=True)
        old = self._freed_by(row)
        is_member = not self._graph.stacks[row.stack_id].has_template
        if not goes_first(row, planned.desired, is_member and decision.is_broken):
            return _Use(new, new, old, has_work=True)
        new.subtract(old)
        return _Use(+new, new, has_work=True)

    def _kept(self, planned: Planned, row: ResourceRecord, region: Any) -> _Use:
        has_work, kind = planned.decision.verb is Verb.CHANGE, planned.desired.type
        if blueprint := planned.blueprint:
            region = self._inside(planned, region)
            if blueprint.group and blueprint.group.rolling:
                use = self._roll(planned, blueprint, row, region)
            else:
                use = self.stack(planned.inside, region)
            use.has_work |= has_work
            return use
        if not (planned.decision.changed and isinstance(kind, UsesQuota)):
            return _Use(has_work=has_work)
        both = (reveal(it) for it in (row.applied_properties, planned.desired.properties))
        old, new = (kind.footprint(it, self._finder(region)) for it in both)
        growth = {
            key: None if amount is None or (before := old.get(key, 0)) is None else amount - before
            for key, amount in new.items()
            if amount != old.get(key)
        }
        grown = +self._counted(growth, region)
        return _Use(grown, grown, has_work=True)

    def _roll(self, group: Planned, blueprint: Blueprint, row: ResourceRecord, region: Any) -> _Use:
        """Return the use of a group's rollout, with the same batches as the update will have."""
        uses: dict[str, _Use] = {}
        states, outdated = dict.fromkeys(blueprint.definitions, Progress.DONE), None
        for member in group.inside:
            use, old = self._resource(member, region), member.decision.row
            if old is None:
                states |= dict.fromkeys(member.names, Progress.NEW)
                each = Amounts({key: it // len(member.names) for key, it in use.peak.items()})
                use = _Use(each, each, has_work=True)
            elif not old.is_in_service:
                states[old.name] = Progress.UNHEALTHY
            elif use.has_work:
                states[old.name], outdated = Progress.OUTDATED, member
            uses |= dict.fromkeys(member.names, use)
        stack = self._graph.nested(row)
        serving = (
            {it.name for it in self._graph.rows(stack) if it.is_in_service} if stack else set()
        )
        assert blueprint.group is not None
        roll = arrange(blueprint.group, states, serving - states.keys(), is_new=False)
        if outdated and roll.spares:
            spare = self._whole(outdated, region)
            uses |= dict.fromkeys(roll.spares, _Use(spare, spare, has_work=True))
        total = _Use()
        if outdated and (canary := blueprint.group.canary):  # it stays until the end
            extra = Amounts(
                {key: it * canary.size for key, it in self._whole(outdated, region).items()}
            )
            total = _Use(extra.copy(), extra, has_work=True)
        for names in (roll.first, *roll.batches):
            batch = _together(uses[name] for name in names if name in uses)
            total.held.subtract(total.freed)
            total.peak |= total.held + batch.peak
            total.held.update(batch.held)
            total.freed, total.has_work = batch.freed, total.has_work or batch.has_work
        return total

    def _whole(self, planned: Planned, region: Any) -> Amounts:
        """Return the quota needed to create the resource and all inside it."""
        desired, amounts = planned.desired, Amounts()
        if planned.blueprint:
            region = self._inside(planned, region)
            for inner in planned.inside:
                amounts.update(self._whole(inner, region))
        elif isinstance(desired.type, UsesQuota) and not desired.external_id:
            footprint = desired.type.footprint(reveal(desired.properties), self._finder(region))
            amounts = self._counted(footprint, region)
        return _times(amounts, len(planned.names))

    def _freed_by(self, row: ResourceRecord) -> Amounts:
        amounts, graph = Amounts(), self._graph
        may_be_gone = row.is_gone or (row.has_failed and row.action == Action.CHECK)
        is_there = row.physical_id and not may_be_gone
        if (stack := graph.nested(row)) and not row.is_retained:
            for inner in graph.rows(stack):
                amounts.update(self._freed_by(inner))
        elif isinstance(kind := row.type, UsesQuota) and is_there and not row.is_kept_in_cloud:
            region = graph.region(row)
            count = kind.footprint_freed if isinstance(kind, FreesPartOfQuota) else kind.footprint
            freed = count(reveal(row.properties), self._finder(region))
            amounts.update({(region, key): it or 0 for key, it in freed.items()})
        return amounts

    def _inside(self, holder: Planned, region: Any) -> Any:
        named = reveal(chosen_region(holder.desired.type, holder.desired.properties))
        return (named or region) if is_known(named) else UNKNOWN

    def _counted(self, footprint: Footprint, region: Any) -> Amounts:
        told = {key: it for key, it in footprint.items() if it is not None and is_known(region)}
        self.is_partial |= len(told) < len(footprint)
        return Amounts({(region, key): it for key, it in told.items()})
