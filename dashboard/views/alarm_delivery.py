"""Delivers a sandbox alarm's notifications. It calls only Hearth's own URLs, in process."""

import re
from urllib.parse import unquote, urlsplit
from uuid import UUID

from orchestrator import commands
from orchestrator.api.signals import deliver
from orchestrator.api.webhooks import owner_of_webhook
from orchestrator.datatypes.status import Role
from orchestrator.engine.runtime import Runtime
from orchestrator.models import Project, Resource
from orchestrator.ops.tracing import Via, tracing
from orchestrator.resources.webhooks import WEBHOOK_PATH
from orchestrator.sandbox.rest import Json

_ID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_WEBHOOK = re.compile(WEBHOOK_PATH.format(resource_id=f"({_ID})") + "/([^/]+)")
_SIGNAL = re.compile(f"v1/([^/]+)/stacks/([^/]+)/({_ID})/resources/([^/\0]+)/signal/?")
_TRUST = "trust+"


class NotCalled(Exception):
    """An alarm action was not delivered. The message never quotes its URL, which may be secret."""


def call(runtime: Runtime, action: str, body: Json, project: Project, *, by: str) -> Resource:
    """Deliver one alarm action, and return the resource that got the signal."""
    resource = _target_resource(runtime, action, project)
    try:
        with tracing(via=Via.ALARM):
            deliver(runtime, resource, body, by)
    except commands.Refused as refusal:
        raise NotCalled(f"{resource.name} refused it: {refusal}") from None
    return resource


def _target_resource(runtime: Runtime, action: str, project: Project) -> Resource:
    address, own = action.removeprefix(_TRUST), f"{runtime.public_url}/"
    if not address.startswith(own):
        url = urlsplit(action)
        place = url.hostname or f"{url.scheme}://"
        raise NotCalled(f"it leads to {place}, and the sandbox calls only Hearth's own addresses.")
    path, found = unquote(re.split("[?#]", address.removeprefix(own))[0]), None
    if match := _WEBHOOK.fullmatch(path):
        found = owner_of_webhook(UUID(match[1]), match[2])
    elif (match := _SIGNAL.fullmatch(path)) and match[1] == project.id:
        if not action.startswith(_TRUST):
            raise NotCalled(f"a signal_url needs a token. Put '{_TRUST}' before it.")
        stack = project.stacks.filter(id=match[3]).first()
        if stack and stack.name == match[2]:
            found = stack.resources.filter(
                name=match[4], role=Role.CURRENT, deleted_at=None
            ).first()
    if found is None:
        raise NotCalled("Hearth has no such webhook or signal address.")
    return found
