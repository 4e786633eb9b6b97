"""Asks Nova for the address of a server's console."""

from orchestrator.cloud.errors import CloudError, brief
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.loading import region_of
from orchestrator.models import Resource, Stack
from orchestrator.resources.nova.consoles import open_console

from .preconditions import Refused


def console_url(runtime: Runtime, stack: Stack, server: Resource, kind: str) -> str:
    region = region_of(server.stack_id, stack.project.region)
    cloud = Connections(runtime, stack.project, stack.id).cloud(region)
    try:
        return open_console(cloud, server.id_in_cloud, kind)
    except CloudError as error:
        raise Refused(f"Nova opened no console: {brief(str(error))}") from None
