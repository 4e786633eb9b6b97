"""What the sandbox's own records say of the object that a request is about."""

import json
import re
from functools import cached_property

from orchestrator.models import Resource
from orchestrator.resources.base import TOKEN_PREFIX
from orchestrator.sandbox.cinder import attachments
from orchestrator.sandbox.dispatch import answer
from orchestrator.sandbox.rest import unpack
from orchestrator.sandbox.services import SERVICES
from orchestrator.sandbox.tenants import open_tenant
from tests.support.rows import select

_HOLDING_DATA = ("volumes", "floatingips", "instances", "zones", "secrets")
"""Collections whose objects are worth keeping even in error."""


class Cloud:
    """The cloud's own records, at the time of one request."""

    def __init__(self, project_id, now, service, path):
        self._project_id, self._now = project_id, now
        self._service, self.path = SERVICES[service], path

    @cached_property
    def _tenant(self):
        with open_tenant(self._project_id, self._now) as tenant:
            return tenant

    @cached_property
    def servers(self):
        return {it.uuid: it for it in self._tenant.servers.exclude(task="deleting")}

    def owners(self):
        """The resources that the request is about. An orphan has none."""
        segments = self.path.strip("/").split("/")
        ids = {segments[-1], *(it for it in segments if len(it) == 36)}
        found = [
            (row.root_id, row.id)
            for each in sorted(ids)
            for row in select(
                Resource, "id root_id physical_id", "physical_id LIKE %s", f"%{each}%"
            )
            if row.physical_id.rpartition("/")[2] in ids or ids == set(row.physical_id.split(":"))
        ]
        if found or segments[0] != "ports":
            return found
        # A server's port has no resource of its own. It is an orphan unless it is plugged in.
        for port in self._tenant.ports.filter(uuid=segments[-1]).exclude(server=None):
            if TOKEN_PREFIX in port.options.get("description", ""):
                return select(Resource, "root_id id", "physical_id = %s", port.server.uuid)
        return []

    def is_dead(self, uuid):
        """Whether a server's application does not answer."""
        server = self.servers.get(uuid)
        fails = server and (server.app_fails or server.metadata.get("sandbox_app") == "broken")
        return not server or fails or server.status != "ACTIVE"

    def is_worth_keeping(self, verb):
        """Whether the object exists, and either works or holds data."""
        collection, *ids = self.path.strip("/").split("/")
        if collection == "servers":
            if not (server := self.servers.get(ids[0])):
                return False
            disks = attachments.held(server)[server.uuid]
            return server.status != "ERROR" or any(it["delete_on_termination"] for it in disks)
        path = self._service.prefix + self.path
        status, reply = answer(self._service, self._project_id, self._now, "GET", path, "", None)
        is_broken = re.search('status": "(ERROR|DEGRADED)"', json.dumps(unpack(reply).body))
        return status < 400 and (collection in _HOLDING_DATA or not is_broken)
