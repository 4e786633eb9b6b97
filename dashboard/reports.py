"""Plans and problems, arranged for a person to read."""

from collections import Counter
from collections.abc import Mapping

from orchestrator.engine.decisions import Verb
from orchestrator.engine.planner import Plan
from orchestrator.language.problems import Problem, TemplateError

CHANGES_SHOWN = 500
LONGEST_QUOTE = 160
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


def quoted(error: TemplateError, files: Mapping[str, str]) -> list[tuple[Problem, str]]:
    """Each problem with the line that it points at."""

    def line(problem: Problem) -> str:
        lines = files.get(problem.file, "").split("\n")
        if not problem.line or problem.line > len(lines):
            return ""
        return lines[problem.line - 1].strip()[:LONGEST_QUOTE]

    return [(problem, line(problem)) for problem in error.problems]
