"""One event, as a page shows it."""

from typing import Any

from orchestrator.datatypes import events
from orchestrator.datatypes.status import condition
from orchestrator.models import Event

_CONDITIONS: dict[type, str] = {
    **dict.fromkeys((events.DriftFound, events.ZoneFull, events.LeftUndone), "drifted"),
    **dict.fromkeys((events.Protected, events.ProtectedFromDeletion), "complete"),
    **dict.fromkeys((events.CanaryPassed, events.DriftEnded), "complete"),
    **dict.fromkeys((events.HookCleared, events.Grown, events.Recounted), "complete"),
    **dict.fromkeys((events.Declined, events.SignalRefused, events.ReportIgnored), "pending"),
    **dict.fromkeys((events.DifferenceAccepted, events.PropertyIgnored), "complete"),
    events.HookReached: "suspended",
}
"""The events whose badge is not that of their status."""
_LABELS: dict[type, str] = {
    events.DriftFound: "Drifted",
    events.DriftEnded: "No drift",
    events.DifferenceAccepted: "Drift",
    events.PropertyIgnored: "Drift",
    events.Assessed: "Autoscaler",
    events.Grown: "Growing",
    events.Recounted: "Recounted",
    events.Protected: "Protection",
    events.ProtectedFromDeletion: "Protection",
    events.ZoneFull: "Zone full",
    events.CanaryPassed: "Canary",
    events.HookReached: "Paused",
    events.HookCleared: "Continued",
    events.SignalRefused: "Signal",
    events.Renamed: "Renamed",
    events.WebhookRotated: "Webhook",
    events.LeftUndone: "Left undone",
}
"""The events that only repeat their resource's status, which would mislead as their heading."""


def event_of(event: Event) -> dict[str, Any]:
    names = ("number", "resource_id", "name", "path", "action", "state", "reason")
    shown = {name: getattr(event, name) for name in names}
    shown |= {"time": event.time.isoformat(), "condition": condition(event.action, event.state)}
    if detail := event.detail:
        shown |= {"code": detail.code, "reason": event.reason or str(detail)}
        shown["condition"] = _CONDITIONS.get(type(detail), shown["condition"])
        if label := _LABELS.get(type(detail)):
            shown["label"] = label
        if isinstance(detail, events.Assessed):
            shown["condition"] = "drifted" if detail.findings else "complete"
    return shown
