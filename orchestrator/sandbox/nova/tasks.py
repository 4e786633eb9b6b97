"""A server's slow work. No thread runs it: each request first ends the tasks that are due."""

from datetime import datetime, timedelta

from ..applications import start_app
from ..cinder import attachments
from ..models import Server, Tenant
from ..rest import Refusal
from .flavors import server_sizes
from .quotas import check_room, demand

STAYS_OFF = "stays_off"
"""A key in `Server.options`, set if the server was stopped when its resize or rebuild began."""

# Each task: the status during it, the status after it, and its share of the build time.
_TASKS = {
    "scheduling": ("BUILD", "BUILD", 0.1),
    "spawning": ("BUILD", "ACTIVE", 0.9),
    "suspending": ("ACTIVE", "SUSPENDED", 0.25),
    "resuming": ("SUSPENDED", "ACTIVE", 0.25),
    "pausing": ("ACTIVE", "PAUSED", 0.25),
    "unpausing": ("PAUSED", "ACTIVE", 0.25),
    "powering-off": ("ACTIVE", "SHUTOFF", 0.25),
    "powering-on": ("SHUTOFF", "ACTIVE", 0.25),
    "resize_migrating": ("RESIZE", "VERIFY_RESIZE", 0.5),
    "confirming": ("VERIFY_RESIZE", "ACTIVE", 0.5),
    "rebuilding": ("REBUILD", "ACTIVE", 0.5),
    "deleting": (None, "DELETED", 0.25),
}
_DELETED_KEPT = timedelta(days=1)
_BOOTS = ("spawning", "powering-on", "resize_migrating", "rebuilding")


def begin(server: Server, task: str, now: datetime) -> None:
    during, _, share = _TASKS[task]
    if server.status == "SHUTOFF" and task in ("resize_migrating", "rebuilding"):
        server.options[STAYS_OFF] = True
    server.task, server.status = task, during or server.status
    server.due_at = now + timedelta(seconds=server.tenant.build_seconds * share)
    server.updated_at = now
    server.save()


def catch_up(tenant: Tenant, now: datetime) -> None:
    due = tenant.servers.filter(due_at__lte=now)
    while due.exists():  # far cheaper than asking for a row, and mostly false
        _finish(due.earliest("due_at", "id"))


def _finish(server: Server) -> None:
    assert server.due_at is not None
    if server.task == "deleting":
        _unplug(server)
        attachments.release_volumes(server)
        _remember_deleted(server, server.due_at)
        server.delete()
    elif server.task == "scheduling":
        try:  # Like Nova, check the quota again: concurrent boots all passed the first check.
            check_room(server.tenant, demand(server_sizes(server.tenant)[server.flavor]))
        except Refusal as refusal:
            server.fault = refusal.message
        begin(server, "spawning", server.due_at)
    else:
        server.status = "ERROR" if server.fault else _TASKS[server.task][1]
        if server.status == "ACTIVE" and server.options.pop(STAYS_OFF, False):
            server.status = "SHUTOFF"
        if server.task in _BOOTS:
            start_app(server, server.due_at, is_first_boot=server.task == "spawning")
        if server.fault and server.task == "spawning":
            _unplug(server)
        server.task, server.updated_at, server.due_at = "", server.due_at, None
        server.save()


def _remember_deleted(server: Server, now: datetime) -> None:
    deleted = server.tenant.deleted_servers
    deleted.filter(deleted_at__lt=now - _DELETED_KEPT).delete()
    deleted.create(uuid=server.uuid, name=server.name, deleted_at=now)


def _unplug(server: Server) -> None:
    server.ports.filter(made_by_nova=True).delete()
    server.ports.update(server=None)
