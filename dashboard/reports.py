"""A plan, arranged for a person to read."""

from collections import Counter

from orchestrator.engine.decisions import Verb
from orchestrator.engine.plans import Plan

CHANGES_SHOWN = 500
_GRAVEST_FIRST = (Verb.DELETE, Verb.REPLACE, Verb.CHANGE, Verb.ADD)


class PlanReport:
    def __init__(self, plan: Plan) -> None:
        ordered = sorted(
            plan.changes, key=lambda it: (_GRAVEST_FIRST.index(it.verb), not it.certain)
        )
        self.plan, self.changes = plan, ordered[:CHANGES_SHOWN]
        self.unlisted = len(ordered) - len(self.changes)
        totals = Counter[tuple[Verb, bool]]()
        for change in ordered:
            totals[change.verb, change.certain] += change.copies
        self.totals = [(it, totals[it, True], totals[it, False]) for it in _GRAVEST_FIRST[::-1]]
        self.may_destroy = " ".join(sorted(plan.destroys))
        self.has_live_groups = any(size.before is not None for size in plan.sizes)
