"""The results of drift scans, as pages show them."""

from datetime import datetime
from typing import Any

from django.db.models import F

from orchestrator.datatypes.observed import Observed, drift_in
from orchestrator.datatypes.status import MAKING, Action, State
from orchestrator.models import DriftMonitor


def monitor_of(root_id: str) -> dict[str, Any] | None:
    """The state of a stack's drift monitor, or None if it has none."""
    names = ("unknown_since", "problem", "heals", "heals_next_at", "unwatched")
    monitors = DriftMonitor.objects.filter(root=root_id)
    row = monitors.values(*names, looked_at=F("scanned_at"), is_asked=F("is_requested")).first()
    return row and {
        key: it.isoformat() if isinstance(it, datetime) else it for key, it in row.items()
    }


def drift_of(row: Any) -> Observed | None:
    """A resource's drift. None if its status matters more: it is busy, or was not made or deleted.

    After a failed repair it is shown, so that the user can accept it instead.
    """
    is_changing = row["action"] in (*MAKING, Action.DELETE)
    is_at_rest = row["state"] == State.COMPLETE or (
        row["state"] == State.FAILED and not is_changing
    )
    return drift_in(row["observed"]) if is_at_rest else None
