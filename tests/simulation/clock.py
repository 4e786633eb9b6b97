"""Simulated time, and threads that run one at a time in the order in which they are due."""

import heapq
from datetime import timedelta
from itertools import count

from greenlet import getcurrent, greenlet

MOST_STEPS = 50_000


class Clock:
    def __init__(self, start):
        self.now, self._start, self._main = start, start, getcurrent()
        self._due, self._tickets = [], count()
        self._threads = {}
        """For each sleeping thread, the ticket of its one valid entry in `_due`."""

    def __str__(self):
        return f"{(self.now - self._start).total_seconds():9.3f}"

    def after(self, seconds):
        return self.now + timedelta(seconds=seconds)

    def spawn(self, work, at=None):
        self.wake(thread := greenlet(work, self._main), at or self.now)
        return thread

    def wake(self, thread, at):
        """Schedule a thread to run at this time, replacing any earlier schedule."""
        ticket = self._threads[thread] = next(self._tickets)
        assert ticket < MOST_STEPS, "an operation goes round in circles"
        heapq.heappush(self._due, (max(at, self.now), ticket, thread))

    def sleep_until(self, when):
        self.wake(getcurrent(), when)
        self._main.switch()

    @property
    def is_idle(self):
        return not self._threads

    def run(self, until, is_done=lambda: False):
        """Run the threads that are due until this time.

        Their exceptions propagate to the caller.
        """
        while self._due and self._due[0][0] <= until and not is_done():
            when, ticket, thread = heapq.heappop(self._due)
            if self._threads.get(thread) == ticket:
                del self._threads[thread]
                self.now = when
                thread.switch()
        if not is_done():
            self.now = until

    def stop(self):
        for thread in list(self._threads):
            thread.throw()
