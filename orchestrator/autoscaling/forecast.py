"""Learns from a metric's past how much more load to prepare for than there is now."""

from orchestrator.datatypes.autoscaler import LoadHistory


def learn(
    history: LoadHistory | None, time: float, load: float, boot_seconds: float
) -> LoadHistory:
    """Add one reading to the history. Readings come at any interval, and with gaps."""
    return LoadHistory(time, load)


def headroom(history: LoadHistory, load: float, boot_seconds: float) -> float:
    """Return the load to prepare for beyond `load`. A steady metric needs none."""
    return max(0, history.level - load)
