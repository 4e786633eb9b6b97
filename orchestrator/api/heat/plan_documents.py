"""A folded plan as JSON, which `hearth plan` prints as text or Markdown."""

from dataclasses import asdict

from orchestrator import commands
from orchestrator.commands.quota_check import check_quota
from orchestrator.reports.plans import Entry, PlanReport, Row

from .calls import Call, Json


def describe_plan(call: Call, proposal: commands.Proposal) -> Json:
    plan, report = proposal.plan, PlanReport(proposal.plan)
    needs = check_quota(call.runtime, call.project, plan).needs
    return {
        "has_changes": not proposal.change_set.terms.is_empty,
        "destroys": bool(report.destroyed),
        "needs_approval": commands.needs_approval(proposal.change_set),
        "may_apply": call.caller.may_change,
        "totals": {verb: {"certain": n, "possible": more} for verb, n, more in report.totals},
        "unchanged": plan.unchanged,
        "losses": [
            {"noun": it.noun, "count": it.count, "certain": it.certain, "erases": it.erases}
            for it in report.losses
        ],
        "could_back_up": bool(plan.could_back_up),
        "back_up": plan.options.back_up,
        "changes": list(map(_entry, report.entries)),
        "unlisted": report.unlisted,
        "parameters": [_row(row) | {"template": it.template} for it, row in report.parameters],
        "kept_parameters": list(proposal.kept_parameters),
        "sizes": [asdict(it) for it in plan.sizes if it.before != it.after],
        "other_changes": list(proposal.other_changes),
        "quota": [asdict(it) | {"is_short": it.is_short} for it in needs],
        "warnings": [asdict(it) for it in plan.problems],
    }


def _entry(entry: Entry) -> Json:
    change = entry.change
    where = change.planned.desired.definition.where if change.planned else None
    return {
        "action": change.verb,
        "path": entry.path,
        "type": entry.type_name,
        "count": entry.copies,
        "certain": change.certain,
        "reason": change.because,
        "loses": entry.loses,
        "erases": change.erases,
        "retains": change.retains,
        "file": where and where.file,
        "line": where and where.document.line_of(where.keys),
        "follows": entry.cause and entry.cause.path,
        "differences": list(map(_row, entry.rows)),
        "unlisted_differences": entry.unlisted_rows,
        "varies": entry.varies,
    }


def _row(row: Row) -> Json:
    return {
        "name": row.difference.name,
        "old": row.old,
        "new": row.new,
        "diff": asdict(row.diff) if row.diff else None,
        "is_unknown": row.difference.is_unknown,
        "replaces": row.difference.forces_replacement,
    }
