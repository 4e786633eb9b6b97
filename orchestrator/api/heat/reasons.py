"""A stack's status reason in Heat's words, which clients match on."""

from orchestrator.datatypes.events import FailedInside
from orchestrator.datatypes.status import State
from orchestrator.resources.base import CloudType
from orchestrator.resources.heat.timed import TestResource
from orchestrator.resources.registry import implementation


def stack_reason(action: str, state: str, reason: str, detail: object) -> str:
    """`detail` is the stack's `failure`, or the details of the stack's event."""
    if state == State.FAILED and isinstance(detail, FailedInside):
        path = ".".join(f"resources.{name}" for name in detail.path)
        return f"Resource {detail.action} failed: {_exception(detail)}: {path}: {detail.message}"
    usual = "started" if state == State.IN_PROGRESS else "completed successfully"
    return reason or f"Stack {action} {usual}"


def _exception(failure: FailedInside) -> str:
    """Heat names a Python exception here. This is the one that it usually names for the type."""
    kind = implementation(failure.implementation)
    if isinstance(kind, TestResource):
        return "ValueError"
    return "ResourceInError" if isinstance(kind, CloudType) else "Error"
