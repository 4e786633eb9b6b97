"""A stack's line to its cloud, whose credentials may change while the stack is in memory."""

from functools import partial

from orchestrator.cloud.client import Connection
from orchestrator.cloud.fallback import FirstAccepted
from orchestrator.models import Project, Revision

from .runtime import Runtime


class Line:
    """It acts as the stack's creator for as long as it can, since key pairs belong to a user."""

    def __init__(self, runtime: Runtime, project: Project, root_id: str) -> None:
        self._project, self._creator = project, project.visitor
        if project.is_served:
            first = Revision.objects.filter(root_id=root_id).order_by("number")
            self._creator = first.values_list("author", flat=True).first() or project.visitor
        self._connection = FirstAccepted(partial(runtime.connect, project.id))
        self._connection.entries = project.entries(self._creator)

    def __call__(self) -> Connection:
        return self._connection

    @property
    def has_credentials(self) -> bool:
        return bool(self._connection.entries)

    def refresh(self, *, forgiving: bool) -> None:
        """With `forgiving`, credentials that were refused get their place back."""
        if not self._project.is_simulated:
            self._project.refresh_from_db(fields=["cloud"])
            self._connection.entries = self._project.entries(self._creator)
        if forgiving:
            self._connection.refused = []
