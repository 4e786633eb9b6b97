"""The results of drift scans, as pages show them."""

from datetime import datetime
from typing import Any

from orchestrator.models import DriftMonitor
from orchestrator.status import Action, State

_MONITOR_FIELDS = ("looked_at", "unknown_since", "problem", "is_asked", "heals", "heals_next_at")


def monitor_of(root_id: str) -> dict[str, Any] | None:
    """The state of a stack's drift monitor, or None if it has none."""
    if (row := DriftMonitor.objects.filter(root=root_id).values(*_MONITOR_FIELDS).first()) is None:
        return None
    return {key: it.isoformat() if isinstance(it, datetime) else it for key, it in row.items()}


def drift_of(row: Any) -> dict[str, Any] | None:
    """A resource's drift. None if its status matters more: it is busy, or a change has failed."""
    is_changing = row["action"] not in (Action.CHECK, Action.SUSPEND, Action.RESUME)
    is_at_rest = row["state"] == State.COMPLETE or (
        row["state"] == State.FAILED and not is_changing
    )
    if not (row["drift"] and is_at_rest):
        return None
    return {key: row["drift"][key] for key in ("summary", "since", "differences")}
