"""The base class for Swift's container and S3's bucket. Each supplies the headers it wants.

A container's name is its id, and creating one that exists shares it. So each resource marks its
container with a header named after its token, and the last to be deleted deletes the container.
That keeps the objects when a resource is replaced under the same name, or rolled back. A container
that existed before any resource is marked "guest", and is never deleted.
"""

import re
from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from orchestrator.cloud.client import Head
from orchestrator.cloud.errors import NotFound
from orchestrator.language.values import secret

from ..base import CloudType, Phase, Properties, Seen, Target, adding
from ..contract.protocols import Prepares

META = "x-container-meta-"
OBJECTS_PER_STEP = 100
_HOLDER, _GUEST, _LEAVING = "holder", "guest", "leaving"
_KEYS = (f"{META}temp-url-key", "x-container-sync-key")


class InSwift(CloudType, Prepares):
    service = "object_store"
    service_name = "Swift"
    synchronous = True
    holds_data = "container"
    attributes = {"DomainName": "The host in its URL.", "WebsiteURL": "Its URL."}

    @abstractmethod
    def headers_by_property(self, target: Target) -> Mapping[str, Mapping[str, Any]]: ...

    @abstractmethod
    def properties_in(self, headers: Mapping[str, Any], target: Target) -> Properties:
        """The inverse of that. Metadata that the template does not name is left out."""

    def headers(self, target: Target, names: Collection[str] | None = None) -> dict[str, str]:
        """The encoded headers of these properties, or else of all."""
        groups = self.headers_by_property(target).items()
        chosen = (it for name, it in groups if names is None or name in names)
        return encoded({key: value for it in chosen for key, value in it.items()})

    def prepare(self, target: Target) -> Mapping[str, Any]:
        """Store the name, and in `written` the template's headers, so an update removes
        no others.
        """
        name = target.id or target.properties.get("name") or target.name
        return {"name": name, "written": sorted(self.headers(target))}

    def create(self, target: Target) -> Seen:
        head = _head(target, name := target.attributes["name"])
        is_anothers = head and not {head.headers[it] for it in _marks(head)} - {_GUEST}
        mark = {META + target.token: _GUEST if is_anothers else _HOLDER}
        target.cloud.object_store.exchange("PUT", _path(name), self.headers(target) | mark)
        return Seen(id=name)

    def find(self, target: Target) -> list[str]:
        head = _head(target, name := target.attributes["name"])
        return [name] if head and META + target.token in head.headers else []

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        if not target.id or (head := _head(target, target.id)) is None:
            return None
        _post(target, dict.fromkeys(_marks(head), "") | _mark(target))
        return self._seen_as_written(target)

    def observe(self, target: Target) -> Seen | None:
        if (head := _own_head(target)) is None:
            return None
        root, marks = head.url.rpartition("/")[0], _marks(head)
        shown = {
            name: secret(value) if name.startswith(_KEYS) else value
            for name, value in _decoded(head.headers).items()
            if name not in marks
        }
        attributes = {
            "DomainName": urlsplit(root).hostname,
            "WebsiteURL": f"{root}/{target.id}",
            "RootURL": root,
            "ObjectCount": shown.get("x-container-object-count"),
            "BytesUsed": shown.get("x-container-bytes-used"),
            "HeadContainer": shown,
        }
        declared = {name: attributes[name] for name in self.attributes}
        properties = self.properties_in(shown, target)
        if [head.headers[it] for it in marks] != [_HOLDER]:  # others may set what it leaves out
            properties = {
                name: it for name, it in properties.items() if target.properties.get(name)
            }
        return Seen(id=target.id, attributes=declared | {"show": shown}, properties=properties)

    def update(self, target: Target) -> Seen | None:
        if (head := _own_head(target)) is None:
            return None
        dropped = dict.fromkeys(target.attributes.get("written", ()), "")
        if META + target.token not in head.headers:  # it was external until now
            dropped |= _mark(target)
        kept, wanted = self.headers(target, target.kept), dropped | self.headers(target)
        _post(target, {name: it for name, it in wanted.items() if name not in kept})
        return self._seen_as_written(target)

    def delete(self, target: Target) -> Seen | None:
        swift = target.cloud.object_store
        if (head := _own_head(target)) is None:
            return None
        own = META + target.token
        if _others_hold(head, own) and head.headers.get(own) != _GUEST:
            _post(target, {own: _LEAVING})  # the others may be leaving too, so read again
            head = _head(target, target.id) or head
        if _others_hold(head, own) or head.headers.get(own) == _GUEST:
            _post(target, {own: ""})
            return None
        try:
            objects = swift.get(_path(target.id), format="json", limit=OBJECTS_PER_STEP)
        except NotFound:
            return None
        if not objects:
            swift.delete(_path(target.id))
            return None
        if not target.properties.get("PurgeOnDelete"):
            return Seen(Phase.FAILED, detail=f"Delete the objects in '{target.id}' first.")
        for each in objects:
            swift.delete(_path(f"{target.id}/{each['name']}"))
        return Seen(Phase.BUSY, detail="Deleting its objects")

    def _seen_as_written(self, target: Target) -> Seen | None:
        return adding(self.observe(target), **self.prepare(target))


def on_one_line(value: Any) -> str:
    return "" if value is None else re.sub(r"\s*[\r\n]\s*", " ", str(value).strip())


def encoded(headers: Mapping[str, Any]) -> dict[str, str]:
    """Encode headers for HTTP: on one line, in UTF-8. An empty value removes its header."""
    return {
        quote(name, safe="!#$%&'*+^`|").lower(): (on_one_line(value).encode().decode("latin-1"))
        for name, value in headers.items()
        if value is not None
    }


def header(headers: Mapping[str, Any], name: str) -> Any:
    """The value of the header that was sent under this name, or "" if there is none."""
    (key,) = encoded({name: ""})
    # Some servers in front of Swift turn "_" into "-".
    value = headers.get(key, headers.get(dashed := key.replace("_", "-"), ""))
    return secret(value) if dashed.startswith(_KEYS) else value  # so is what it should have been


def _decoded(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: it.encode("latin-1").decode(errors="replace") for name, it in headers.items()}


def _path(name: str) -> str:
    # HTTP libraries would resolve an object's "..", and so reach into another container.
    return "/" + quote(name, safe="" if {".", ".."} & set(name.split("/")) else "/")


def _head(target: Target, name: str) -> Head | None:
    try:
        return target.cloud.object_store.exchange("HEAD", _path(name), {"X-Newest": "true"})
    except NotFound:
        return None


def _own_head(target: Target) -> Head | None:
    """The container's headers. None if it is gone, or someone else has since reused its name."""
    head = _head(target, target.id)
    is_marked = "name" in target.attributes  # an external container has no mark
    return None if head and is_marked and META + target.token not in head.headers else head


def _post(target: Target, headers: Mapping[str, str]) -> None:
    target.cloud.object_store.exchange("POST", _path(target.id), headers)


def _mark(target: Target) -> dict[str, str]:
    return {META + target.token: _HOLDER}


def _marks(head: Head) -> set[str]:
    return {name for name in head.headers if Target.is_token(name.removeprefix(META))}


def _others_hold(head: Head, own: str) -> bool:
    return any(head.headers[it] != _LEAVING for it in _marks(head) - {own})
