"""Counts the deletes that a cloud accepted, since one may still fail and leave the object."""

from orchestrator.cloud.errors import CloudError

from .base import Phase, Seen, Target

MOST_ATTEMPTS = 3
_ATTEMPTS = "delete_attempts"


def attempts(target: Target) -> int:
    """How many deletes the cloud has accepted during the current action."""
    count: int = target.attributes.get(_ATTEMPTS, {}).get(str(target.started_at), 0)
    return count


def is_out_of_attempts(target: Target) -> bool:
    return attempts(target) >= MOST_ATTEMPTS


def accepted(target: Target, doing: str = "Deleting") -> Seen:
    """What `delete` returns once the cloud has accepted its request."""
    count = attempts(target) + 1
    detail = doing if count == 1 else f"{doing}, attempt {count} of {MOST_ATTEMPTS}"
    return Seen(Phase.BUSY, detail=detail, attributes={_ATTEMPTS: {str(target.started_at): count}})


def failure(service: str, last_seen: Seen) -> CloudError:
    what = f"{service} accepted its delete {MOST_ATTEMPTS} times, and it is still there."
    return CloudError(f"{what} {last_seen.detail}".rstrip())
