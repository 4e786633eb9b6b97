"""The base class for a REST collection whose changes go on after the service has answered."""

from orchestrator.cloud.errors import CloudError

from ..base import Phase, Seen, Target
from .base import RestType

MOST_DELETES = 3
_DELETES = "delete_attempts"
_ASKED = "last_asked"


class AsyncRestType(RestType):
    """A type whose `states` show a change in progress. An accepted delete may still fail."""

    def update(self, target: Target) -> Seen | None:
        # A service may rewrite values, so comparing them would never converge. Instead send the
        # update once per action; repeating it is safe.
        seen, asked = self.observe(target), str(target.started_at)
        if seen is None or seen.phase is not Phase.READY or target.attributes.get(_ASKED) == asked:
            return seen
        if not (fields := self.fields_to_update(target)):
            return seen
        self.put(target, fields)
        return Seen(Phase.BUSY, detail="Pending update", attributes={_ASKED: asked})

    def delete(self, target: Target) -> Seen | None:
        if self.is_out_of_deletes(target) and (seen := self.observe(target)):
            if seen.phase is Phase.BUSY:
                return seen
            raise self.delete_failure(seen)
        return self.delete_accepted(target) if self.send_delete(target) else None

    def is_out_of_deletes(self, target: Target) -> bool:
        return _deletes(target) >= MOST_DELETES

    def delete_accepted(self, target: Target, doing: str = "Deleting") -> Seen:
        """What `delete` returns once the service has accepted its request."""
        count = _deletes(target) + 1
        detail = doing if count == 1 else f"{doing}, attempt {count} of {MOST_DELETES}"
        counted = {_DELETES: {str(target.started_at): count}}
        return Seen(Phase.BUSY, detail=detail, attributes=counted)

    def delete_failure(self, last_seen: Seen) -> CloudError:
        what = f"accepted its delete {MOST_DELETES} times, and it is still there."
        return CloudError(f"{self.service_name} {what} {last_seen.detail}".rstrip())


def _deletes(target: Target) -> int:
    """How many deletes the service has accepted during the current action."""
    count: int = target.attributes.get(_DELETES, {}).get(str(target.started_at), 0)
    return count
