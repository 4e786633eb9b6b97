"""Changing and deleting servers that exist."""

from collections.abc import Callable

from ..rest import Json, Refusal, Request
from . import tasks
from .api import service
from .listing import shown
from .states import find_built, find_server, find_unlocked


@service.route("PUT", "/servers/{}", body={"server": {"name": str}})
def rename_server(request: Request, uuid: str) -> Json:
    server = find_server(request, uuid)
    server.name, server.updated_at = request.body["server"]["name"], request.now
    server.save()
    return {"server": next(shown(request.tenant, [server]))}


@service.route("PUT", "/servers/{}/metadata", body={"metadata": {str: str}})
def replace_metadata(request: Request, uuid: str) -> Json:
    return _change_metadata(request, uuid, lambda old: request.body["metadata"])


@service.route("POST", "/servers/{}/metadata", body={"metadata": {str: str}})
def add_metadata(request: Request, uuid: str) -> Json:
    return _change_metadata(request, uuid, lambda old: old | request.body["metadata"])


@service.route("DELETE", "/servers/{}/metadata/{}", 204)
def delete_metadata(request: Request, uuid: str, key: str) -> None:
    if key not in find_server(request, uuid).metadata:
        raise Refusal(404, "Metadata item was not found")
    _change_metadata(request, uuid, lambda old: {it: old[it] for it in old if it != key})


def _change_metadata(request: Request, uuid: str, change: Callable[[Json], Json]) -> Json:
    find_unlocked(request, uuid)
    server = find_built(request, uuid, "update metadata")
    server.metadata = change(server.metadata)
    server.save()
    return {"metadata": server.metadata}


@service.route("PUT", "/servers/{}/tags", body={"tags": [str]})
def replace_tags(request: Request, uuid: str) -> Json:
    server = find_built(request, uuid, "update tag")
    server.tags = request.body["tags"]
    server.save()
    return {"tags": server.tags}


@service.route("DELETE", "/servers/{}", 204)
def delete_server(request: Request, uuid: str) -> None:
    if (server := find_unlocked(request, uuid)).task != "deleting":
        tasks.begin(server, "deleting", request.now)
