"""Looks up the kinds of object for which openstacksdk has no `find_` method."""

from typing import Any

from .client import Connection, Json, Service
from .errors import CloudError, NotFound

LISTED_KINDS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "share_network": ("/share-networks", "share_networks", {}),
    "share_snapshot": ("/snapshots", "snapshots", {}),
    "share_type": ("/types", "share_types", {"is_public": "all"}),
    "security_service": ("/security-services", "security_services", {}),
}
"""For each kind, its collection's path, the key that holds a listing, and the filter for it."""


def find_listed(connection: Connection, service: str, kind: str, name_or_id: str) -> Json:
    (path, key, query), noun = LISTED_KINDS[kind], kind.replace("_", " ")
    listed = Service(service, lambda: connection).list(path, key, **query)
    found = [it for it in listed if name_or_id in (it["id"], it["name"])]
    if len(found) > 1:
        raise CloudError(f"More than one {noun} is named '{name_or_id}'. Give its id instead.")
    if not found:
        raise NotFound(f"The cloud has no {noun} '{name_or_id}'.")
    return found[0]
