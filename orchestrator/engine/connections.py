"""A stack's cloud connections, whose credentials may change while the stack is in memory."""

from functools import partial

from orchestrator.cloud.budget import Metered
from orchestrator.cloud.client import Cloud, Connection
from orchestrator.cloud.entries import Entry, in_region
from orchestrator.cloud.fallback import FirstAccepted
from orchestrator.cloud.listings import Listable, Listing, checksum
from orchestrator.models import Project, Revision

from .runtime import Runtime


def cloud_id(project: Project) -> str:
    """What the projects of one cloud have in common. Each project has a sandbox to itself."""
    if project.is_served:
        return "served"
    return project.id if project.is_simulated else str(project.cloud["auth"].get("auth_url"))


class Connections:
    """One connection per region.

    It prefers the creator's credentials: key pairs belong to a user.
    """

    def __init__(self, runtime: Runtime, project: Project, root_id: str) -> None:
        self._runtime, self._project, self._creator = runtime, project, project.requested_by
        if project.is_served:
            first = Revision.objects.filter(root_id=root_id).order_by("number")
            self._creator = first.values_list("author", flat=True).first() or project.requested_by
        self._own_region, self._entries = project.region, project.entries(self._creator)
        self._connections: dict[str, FirstAccepted] = {}
        self._home = self.to(self._own_region)

    def to(self, region: str) -> Connection:
        if region not in self._connections:
            self._connections[region] = FirstAccepted(partial(self._connect, region))
            self._connections[region].entries = self._entries
        return self._connections[region]

    def cloud(self, region: str) -> Cloud:
        connection = self.to(region)
        return Cloud(lambda: connection)

    def budgeted_cloud(self, region: str, *, is_scan: bool = False) -> Cloud:
        """Like `cloud`, for requests that no command asked for. They count against the budget."""
        runtime, cloud = self._runtime, self.cloud_id
        connection = Metered(
            self.to(region), lambda: runtime.budget.spend(cloud, runtime.now(), is_scan=is_scan)
        )
        return Cloud(lambda: connection)

    def listing(self, region: str, listable: Listable) -> Listing:
        """The listing that this stack shares with those that have the very same credentials."""
        viewer = self._project.id, region, checksum(self._entries)
        return self._runtime.listings.of(viewer, listable, self._runtime.now)

    @property
    def cloud_id(self) -> str:
        return cloud_id(self._project)

    def regions_instead_of(self, wanted: str) -> list[str]:
        """Return the catalog's regions if `wanted` is not among them, or []. May call the cloud."""
        if self._own_region in ("", wanted) or wanted in (listed := self._home.regions(wanted)):
            return []
        return sorted({self._own_region, *listed} - {""})

    @property
    def has_credentials(self) -> bool:
        return bool(self._entries)

    def refresh(self, *, forgiving: bool) -> None:
        """Reload the credentials. With `forgiving`, try those that were refused again."""
        if not self._project.is_simulated:
            self._project.refresh_from_db(fields=["cloud"])
            self._entries = self._project.entries(self._creator)
        for connection in self._connections.values():
            connection.entries = self._entries
            if forgiving:
                connection.refused = []

    def _connect(self, region: str, entry: Entry | None) -> Connection:
        if entry and region != self._own_region:
            entry = in_region(entry, region)
        return self._runtime.connect(self._project.id, entry)
