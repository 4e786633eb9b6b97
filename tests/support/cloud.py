"""A test's view of the sandbox, which also records requests and injects faults."""

import json
import re
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

import requests

from orchestrator.models import Backup
from orchestrator.resources.base import TOKEN_PREFIX, Target
from orchestrator.sandbox.models import Tenant
from orchestrator.sandbox.permissive import descriptions
from orchestrator.sandbox.rest import Refusal
from orchestrator.sandbox.services import SERVICES
from orchestrator.sandbox.tenants import open_tenant
from orchestrator.sandbox.transport import Transport

_is_by_hand = ContextVar("is_by_hand", default=False)


class ByHand:
    """A test's own connection to the cloud. What it destroys is not held against Hearth."""

    def __init__(self, connection):
        self._connection = connection

    def __getattr__(self, name):
        return getattr(self._connection, name)

    def request(self, *arguments, **options):
        token = _is_by_hand.set(True)
        try:
            return self._connection.request(*arguments, **options)
        finally:
            _is_by_hand.reset(token)


@dataclass
class _Fault:
    request: str
    effect: Any
    lands: bool
    times: float


class CloudView:
    is_real = False

    def __init__(self, world, monkeypatch):
        self._world, self._faults, self.requests, self.bodies = world, [], [], []
        self._answer = Transport._answer
        monkeypatch.setattr(Transport, "_answer", lambda *arguments: self._intercept(*arguments))

    def set(self, **settings):
        Tenant.objects.filter(id=self._tenant().id).update(**settings)

    def fail(self, request, effect, *, lands=False, times=1):
        """Answer matching requests with an HTTP status, or by calling `effect`.

        With `lands`, the cloud carries the request out first.
        """
        self._faults.append(_Fault(request, effect, lands, times))

    def heal(self):
        self._faults.clear()

    @staticmethod
    def time_out():
        raise requests.ReadTimeout

    def count(self, request):
        return sum(bool(re.search(request, line)) for line in self.requests)

    @property
    def servers(self):
        return list(self._tenant().servers.all())

    @property
    def statuses(self):
        return sorted(server.status for server in self.servers)

    @property
    def ports(self):
        return list(self._tenant().ports.filter(made_by_nova=False, router=None))

    @property
    def objects(self):
        if not self.is_used:
            return {}
        tenant = self._tenant()
        ports = tenant.ports.filter(made_by_nova=False, router=None)
        everything = [
            *tenant.servers.all(),
            *(it for it in ports if Target.is_token(it.options.get("description", ""))),
            *tenant.servergroups.all(),
        ]
        return {each.uuid: each for each in everything}

    @property
    def backups(self):
        return [it.fields for it in self._tenant().records.filter(kind="backup")]

    @property
    def volumes(self):
        return {it.uuid: it.fields for it in self._tenant().records.filter(kind="volume")}

    @property
    def marked(self):
        """Objects of any kind that bear a token, except the backups that are meant to stay."""
        rows = descriptions(self._tenant()) if self.is_used else ()
        kept = Backup.objects.filter(snapshot_id="").values_list("id", flat=True)
        return [it for it in rows if TOKEN_PREFIX in it and not any(each in it for each in kept)]

    @property
    def is_used(self):
        """Whether the tenant exists.

        Most stacks need none, and creating it takes longer than their tests.
        """
        return Tenant.objects.filter(id=self._world.project.id).exists()

    def _tenant(self):
        with open_tenant(self._world.project.id, self._world.time) as tenant:
            return tenant

    def _intercept(self, transport, sent):
        unversioned = re.sub(r"/v[\d.]+/", "/", sent.path_url)
        self.requests.append(line := f"{sent.method} {unversioned}")
        self.bodies.append(str(sent.body))
        if sent.method != "GET" and not _is_by_hand.get():
            _, service, path = unquote(unversioned.partition("?")[0]).split("/", 2)
            body = json.loads(sent.body) if path.endswith("/action") else None
            world = self._world
            world.promises.before_request(service, sent.method, f"/{path}", body, world.project)
        fault = next((it for it in self._faults if it.times and re.search(it.request, line)), None)
        if fault is None:
            return self._answer(transport, sent)
        fault.times -= 1
        if fault.lands:
            self._answer(transport, sent)
        if callable(fault.effect):
            return fault.effect()
        # Use the service's own error format, or the driver would take it for a proxy's 404.
        if fault.effect == 404:
            service, message = SERVICES[line.split("/")[1]], f"{sent.path_url} could not be found."
            return 404, service.error_body(Refusal(404, message))
        return fault.effect, {"fault": {"message": f"The cloud answered {fault.effect}."}}
