"""Reads the root stacks that are due, at a bounded cost however many there are."""

from datetime import datetime

from django.db.models import Q

from orchestrator.engine.state.due_times import without_a_worker

PAGE = 250


class Backlog:
    """Each call reads the page of roots that became due last, and one page of the rest.

    So a root that has just become due need not wait to be found behind another project's backlog.
    The second page moves on with each call, oldest first, and then starts again.
    """

    def __init__(self) -> None:
        self._unread = Q()

    def next_roots(self, now: datetime) -> list[tuple[str, str]]:
        """Return pairs of a root's id and its project's, oldest first."""
        due = without_a_worker(now).order_by("due_at", "root_id")
        rows = due.values_list("due_at", "root_id", "root__project_id")
        newest = list(rows.reverse()[:PAGE])
        older = list(rows.filter(self._unread)[:PAGE]) if len(newest) == PAGE else []
        self._unread = Q()
        if len(older) == PAGE:
            due_at, root_id, _ = older[-1]
            self._unread = Q(due_at__gte=due_at) & ~Q(due_at=due_at, root_id__lte=root_id)
        return [(root_id, project_id) for _, root_id, project_id in (*older, *reversed(newest))]
