"""One call of a type's method on another thread, and when the engine stops waiting for it."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from orchestrator.cloud.permit import check_permit, run_with_permit
from orchestrator.engine.runtime import Runtime

Deadline = Callable[[], tuple[datetime, Exception]]
"""Returns the time at which to stop waiting, and the exception to raise in the caller then."""

_TO_REPORT_A_TIMEOUT = timedelta(seconds=1)


class RunningCall:
    """A call on the thread pool, which the engine can give up on.

    That takes two steps, so that no HTTP request is in flight afterwards. First the call becomes
    overdue and may start no new request. Then the engine waits for its last request to time out.
    """

    def __init__(
        self,
        work: Callable[[], Any],
        deadline: Deadline,
        has_lease: Callable[[], bool],
        runtime: Runtime,
    ) -> None:
        self._work, self.deadline, self._has_lease = work, deadline, has_lease
        self._now, self._timeout = runtime.now, runtime.call_timeout
        self._launched_at = self._now()
        self._in_flight_until = self._launched_at + self._timeout
        self.is_overdue = False

    def run(self) -> Any:
        """Do the work on a pool thread, unless the call became overdue while it was queued."""
        run_with_permit(lambda: not self.is_overdue, check_permit)
        return run_with_permit(self._may_request, self._work)

    def is_given_up(self, *, is_draining: bool) -> bool:
        self.is_overdue |= self._now() >= self.next_review(is_draining=is_draining)
        return self.is_overdue and self._now() >= self._in_flight_until

    def next_review(self, *, is_draining: bool) -> datetime:
        if self.is_overdue:
            return self._in_flight_until
        if is_draining:
            return self._launched_at + self._timeout / 4
        soonest = self._launched_at + self._timeout
        return soonest if self._now() < soonest else self.deadline()[0]

    def _may_request(self) -> bool:
        if self.is_overdue or not self._has_lease():
            return False
        self._in_flight_until = self._now() + self._timeout + _TO_REPORT_A_TIMEOUT
        return True
