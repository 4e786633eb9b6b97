"""A cloud as resource types see it: JSON in, JSON out, and errors by class."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from threading import Lock
from typing import Any, Protocol
from urllib.parse import parse_qs, urlsplit

from .errors import CloudError, NotFound

Json = dict[str, Any]

LAG = timedelta(seconds=5)
"""How far a cloud's reads may be behind its writes."""
OWN_PROJECT = "own_project"
"""The kind that `find` answers with the project that the connection is signed in to."""
_FINDERS = {
    **dict.fromkeys(("flavor", "keypair", "server"), "compute"),
    **dict.fromkeys(("volume", "snapshot", "backup", "type", "qos_spec"), "block_storage"),
    **dict.fromkeys(("load_balancer", "listener", "pool"), "load_balancer"),
    **dict.fromkeys(("l7_policy", "flavor_profile", "availability_zone_profile"), "load_balancer"),
    **dict.fromkeys(("secret", "container"), "key_manager"),
    "image": "image",
    **dict.fromkeys(("domain", "project", "user", "group", "role"), "identity"),
    **dict.fromkeys(("region", "service"), "identity"),
    "zone": "dns",
    **dict.fromkeys(("share_network", "share_snapshot", "share_type"), "shared_file_system"),
    "security_service": "shared_file_system",
    "cluster_template": "container_infrastructure_management",
}
_FLAVOR_FINDERS = {f"{it}_flavor": (it, "flavor") for it in ("load_balancer", "database")}
"""The service and kind, for kinds whose openstacksdk name is also used by another service."""


def id_in_reference(reference: str) -> str:
    """The id at the end of one of Barbican's URLs. Hearth never calls the URL itself."""
    return reference.rstrip("/").rpartition("/")[2]


class Connection(Protocol):
    def request(self, service: str, method: str, path: str, **options: Any) -> Any: ...
    def find(self, service: str, kind: str, name_or_id: str) -> Mapping[str, Any]: ...
    def regions(self, wanted: str) -> set[str]: ...
    def discover(self, service: str) -> None:
        """Raise `NotOffered` if the cloud lacks the service."""


@dataclass(frozen=True)
class Head:
    """A response's URL and headers, without its body."""

    url: str
    headers: Mapping[str, str]
    """Header names are in lower case."""


@dataclass(frozen=True)
class Service:
    name: str
    connect: Callable[[], Connection]
    microversion: str | None = None
    """The microversion to ask for, in place of the one that Hearth usually does."""

    def get(self, path: str, **query: Any) -> Any:
        return self._request("GET", path, params=query)

    def get_if_present(self, path: str) -> Any:
        try:
            return self.get(path)
        except NotFound:
            return None

    def list(self, path: str, collection: str, **query: Any) -> Iterator[Json]:
        """Every item of a collection, across pages. With no `collection`, expects a bare list."""
        while True:
            page = self.get(path, **query)
            if not collection:
                yield from page
                return
            yield from page[collection]
            # Trove calls them "links". So does Designate, where they are a map.
            listed = page.get(f"{collection}_links") or page.get("links", ())
            links = listed if isinstance(listed, dict) else {it["rel"]: it["href"] for it in listed}
            if not (following := links.get("next") or page.get("next")):  # Barbican's way
                return
            query = parse_qs(urlsplit(following).query)

    def post(
        self, path: str, body: Json | None, microversion: str | None = None, **options: Any
    ) -> Any:
        options |= {"json": body, "microversion": microversion}
        return self._request("POST", path, **options)

    def put(self, path: str, body: Json | None, **options: Any) -> Any:
        return self._request("PUT", path, json=body, **options)

    def exchange(self, method: str, path: str, headers: Mapping[str, str] | None = None) -> Head:
        """Send a request and return only the headers, for a service such as Swift."""
        options = {"headers": headers, "head_only": True}
        head: Head = self._request(method, path, **options)
        return head

    def download(self, path: str, most_bytes: int) -> bytes:
        """The start of an object's content. A result longer than `most_bytes` is incomplete."""
        options = {"headers": {"Range": f"bytes=0-{most_bytes}"}, "content_only": True}
        content: bytes = self.connect().request(self.name, "GET", path, **options)
        return content

    def get_as(self, path: str, content_type: str) -> bytes:
        options = {"headers": {"Accept": content_type}, "content_only": True}
        content: bytes = self._request("GET", path, **options)
        return content

    def patch(self, path: str, body: Any, **options: Any) -> Any:
        return self._request("PATCH", path, json=body, **options)

    def delete(self, path: str) -> bool:
        """Delete an object. Returns False if it was already gone."""
        try:
            self._request("DELETE", path)
        except NotFound:
            return False
        return True

    def _request(self, method: str, path: str, **options: Any) -> Any:
        if self.microversion and not options.get("microversion"):
            options["microversion"] = self.microversion
        return self.connect().request(self.name, method, path, **options)


class Cloud:
    """The cloud's services for one operation.

    Lookups are cached, so a hundred servers look up their image once.
    """

    def __init__(self, connect: Callable[[], Connection]) -> None:
        self.compute = Service("compute", connect)
        self.network = Service("network", connect)
        self.volume = Service("block_storage", connect)
        self.object_store = Service("object_store", connect)
        self.image = Service("image", connect)
        self.identity = Service("identity", connect)
        self.dns = Service("dns", connect)
        self.database = Service("database", connect)
        self.load_balancer = Service("load_balancer", connect)
        self.alarming = Service("alarming", connect)
        self.metric_storage = Service("metric_storage", connect)
        self._connect = connect
        self._found: dict[tuple[str, str], Mapping[str, Any]] = {}
        self._finding = Lock()

    def service(self, name: str) -> Service:
        """Any service, by openstacksdk's name for it."""
        return Service(name, self._connect)

    def find(self, kind: str, name_or_id: str) -> Mapping[str, Any]:
        """Look up an object.

        `kind` is what follows `find_` in openstacksdk; Neutron is the default service.
        """
        with self._finding:
            if (key := (kind, name_or_id)) not in self._found:
                self._found[key] = self._look_up(kind, name_or_id)
            return self._found[key]

    @property
    def project_id(self) -> str:
        """The id that the cloud has for the project, which need not be Hearth's."""
        return self.id_of(OWN_PROJECT, "")

    def id_if_found(self, kind: str, name_or_id: str) -> str | None:
        """The id from an earlier `find`, or None. Makes no request."""
        return self._found.get((kind, name_or_id), {}).get("id")

    def external_networks(self, **query: str) -> list[Json]:
        return list(
            self.network.list("/networks", "networks", **{"router:external": True}, **query)
        )

    def _look_up(self, kind: str, name_or_id: str) -> Mapping[str, Any]:
        if kind == "external_network":  # a stack's own network is often named "public" too
            named = self.external_networks(name=name_or_id) if name_or_id else []
            return named[0] if len(named) == 1 else self._look_up("network", name_or_id)
        finder = _FLAVOR_FINDERS.get(kind, (_FINDERS.get(kind, "network"), kind))
        return self._connect().find(*finder, name_or_id)

    def name_of(self, kind: str, object_id: str) -> str:
        """Return the object's name if that finds it and no other, or else its id."""
        with suppress(CloudError):
            if (name := self.find(kind, object_id).get("name")) and self.id_of(
                kind, name
            ) == object_id:
                return str(name)
        return object_id

    def id_of(self, kind: str, name_or_id: str) -> str:
        return str(self.find(kind, name_or_id)["id"])
