"""Asks Nova for the address of a server's console."""

from orchestrator.cloud.errors import CloudError, brief
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.loading import load_graph
from orchestrator.models import Resource, Stack
from orchestrator.resources.nova.consoles import open_console

from .preconditions import Refused


def console_url(runtime: Runtime, stack: Stack, server: Resource, kind: str) -> str:
    graph = load_graph(stack, runtime)
    if (row := graph.resources.get(server.id)) is None:
        raise Refused("The server has been deleted.")
    cloud = Connections(runtime, stack.project, stack.id).cloud(graph.region(row))
    try:
        return open_console(cloud, row.physical_id, kind)
    except CloudError as error:
        raise Refused(f"Nova opened no console: {brief(str(error))}") from None
