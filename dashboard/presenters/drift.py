"""What pages are told of Hearth's looks at the cloud."""

from datetime import datetime
from typing import Any

from orchestrator.models import DriftMonitor
from orchestrator.status import State

_WATCH = ("looked_at", "unknown_since", "problem", "is_asked", "heals", "heals_next_at")


def monitor_of(root_id: str) -> dict[str, Any] | None:
    """None for a stack that has nothing to watch."""
    if (row := DriftMonitor.objects.filter(root=root_id).values(*_WATCH).first()) is None:
        return None
    return {key: it.isoformat() if isinstance(it, datetime) else it for key, it in row.items()}


def drift_of(row: Any) -> dict[str, Any] | None:
    """While a row is busy or failed, its status tells more."""
    if not (row["drift"] and row["state"] == State.COMPLETE):
        return None
    return {key: row["drift"][key] for key in ("summary", "since", "differences")}
