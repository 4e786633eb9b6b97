"""Warnings about a kept resource whose update will fail, or will skip a change."""

from orchestrator.engine.eval.frame import Desired
from orchestrator.language.values import reveal

from .comparison import outgrown
from .decisions import Decision

_IF_NOT_REPAIRABLE = (
    "Undo it in the cloud, or accept it. To have the object replaced, mark it unhealthy."
)


def warn_of_what_is_kept(desired: Desired, decision: Decision, path: str) -> None:
    """Warn of skipped changes and of drift. Raises `TemplateError` for an impossible shrink."""
    if (row := decision.kept) is None or row.external:
        return
    where, too_small = desired.definition.at("properties"), outgrown(desired, row, decision.skipped)
    for name, remark in decision.skipped.items():
        advice = "To have it made anew, without what it holds, mark it unhealthy."
        if name not in too_small:
            (where / name).warn("kept", f"{path}: {remark}", advice)
            continue
        least = "true" if too_small[name] is True else f"{too_small[name]} or more"
        advice = f"Write {least}. {advice}"
        # Going back to an earlier template must stay possible, so refuse only a value below any
        # that a template has given.
        if reveal(desired.properties[name]) < reveal(
            row.provenance.get("smallest", {}).get(name, 0)
        ):
            what = f"'{name}' cannot be lowered from {too_small[name]}."
            raise (where / name).error("irreversible", what, advice)
        (where / name).warn("irreversible", f"{path}: {remark}", advice)
    if not row.drift:
        return
    found, where = f"{path} was found {row.drift.phrase}", desired.definition.where
    way_out = "Repair the stack, or update it with 'converge'."
    if row.is_broken and not row.is_lost:
        way_out = "Have the cloud's operator reset it, or mark it unhealthy and lose what it holds."
        if desired.repair_scope and not decision.changed:
            where.warn("kept", f"{found}, and is kept, since a new one would be empty.", way_out)
    left = [it.what for it in row.drift.differences if not it.is_repairable]
    if desired.repair_scope and (left := [it for it in left if it not in decision.changed]):
        what = f"{path} differs in {', '.join(left)}, which no repair can set back in place."
        where.warn("kept", what, _IF_NOT_REPAIRABLE)
    is_suspended = any(it.actual == "SUSPENDED" for it in row.drift.differences)
    if decision.changed and (row.is_broken or (is_suspended and not desired.repair_scope)):
        where.warn("drifted", f"{found}. While it is, this change will fail.", way_out)
