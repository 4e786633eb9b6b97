"""Writes a template for live servers, with their ports, floating IPs and volumes.

Each resource has its real properties and an `external_id`, so a stack from it builds nothing.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import yaml

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.errors import CloudError, NotFound, brief
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.language.values import map_leaves
from orchestrator.language.versions import HOT, dialect
from orchestrator.models import Project, Resource
from orchestrator.resources.base import Properties, ResourceType
from orchestrator.resources.contract.protocols import ReadsProperties
from orchestrator.resources.meaning import means_the_same, references
from orchestrator.resources.nova.actual import attachments_of, ports_of
from orchestrator.resources.registry import implementation
from orchestrator.resources.rest.base import RestType

from .preconditions import Refused

MOST_SERVERS = 50
_VERSION = "2021-04-16"
_HEADER = f"""\
# Every resource here has an external_id, so Hearth only reads it. A stack from this template
# builds nothing, and deleting that stack deletes nothing.
# To have the stack manage a resource, remove its external_id line and update the stack.
# The cloud does not show a server's user_data or admin_pass, so those are missing.
heat_template_version: {_VERSION}

resources:
"""


@dataclass(frozen=True)
class _Found:
    kind: ResourceType
    id: str
    properties: Properties


class _Reference(dict[str, str]):
    pass


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(
    _Reference, lambda dumper, it: dumper.represent_mapping("tag:yaml.org,2002:map", it, True)
)


def list_servers(runtime: Runtime, project: Project) -> list[Json]:
    """Return the project's servers that no stack has, by name."""
    try:
        servers = list(_cloud(runtime, project).compute.list("/servers/detail", "servers"))
    except CloudError as error:
        raise Refused(f"The cloud did not list its servers. {brief(str(error))}") from None
    rows = Resource.objects.filter(root__project=project, deleted_at=None)
    known = set(rows.values_list("physical_id", flat=True))
    return sorted((it for it in servers if it["id"] not in known), key=lambda it: it["name"])


def import_servers(runtime: Runtime, project: Project, servers: Sequence[str]) -> str:
    """Return the template's text. `servers` are ids or names. This changes nothing."""
    if not 0 < len(servers) <= MOST_SERVERS or not all(servers):
        raise Refused(f"Give from 1 to {MOST_SERVERS} servers, each by its id or name.")
    cloud, by_id = _cloud(runtime, project), dict[str, tuple[str, _Found]]()
    try:
        for server in servers:
            for name, found in _read_server(cloud, server):
                taken = {it for it, _ in by_id.values()}
                by_id.setdefault(found.id, (_free_name(name, taken), found))
        names = {key: name for key, (name, _) in by_id.items()}
        entries = {name: _definition(it, names, cloud) for name, it in by_id.values()}
    except CloudError as error:
        raise Refused(f"The cloud could not be read. {brief(str(error))}") from None
    return _HEADER + "\n".join(_as_text(name, it) for name, it in entries.items())


def _cloud(runtime: Runtime, project: Project) -> Cloud:
    return Connections(runtime, project, root_id="").cloud(project.region)


def _read_server(cloud: Cloud, name_or_id: str) -> Iterator[tuple[str, _Found]]:
    """Yield the server and its parts, each with a name for its resource."""

    def read(type_name: str, shown: Json, physical_id: str = "") -> _Found:
        kind = implementation(type_name)
        assert isinstance(kind, ReadsProperties)
        if isinstance(kind, RestType):
            shown = shown | {kind.marker.field: kind.marker.unstamp(shown.get(kind.marker.field))}
        return _Found(kind, physical_id or shown["id"], kind.actual_properties(shown, cloud))

    try:
        server = cloud.compute.get(f"/servers/{cloud.id_of('server', name_or_id)}")["server"]
    except NotFound:
        raise Refused(f"The project has no server '{brief(name_or_id, 80)}'.") from None
    name = re.sub(r"[^a-z0-9]+", "_", server["name"].lower()).strip("_")[:40] or "server"
    yield name, read("OS::Nova::Server", server)
    for port in ports_of(server, cloud):
        yield f"{name}_port", read("OS::Neutron::Port", port)
        for floating in cloud.network.list("/floatingips", "floatingips", port_id=port["id"]):
            if floating["port_id"] == port["id"]:
                yield f"{name}_floating_ip", read("OS::Neutron::FloatingIP", floating)
    root, others = attachments_of(server, cloud)
    for attachment in filter(None, [root, *others]):
        volume = cloud.volume.get(f"/volumes/{attachment['volumeId']}")["volume"]
        yield (
            f"{name}_{'root' if attachment is root else 'volume'}",
            read("OS::Cinder::Volume", volume),
        )
        if attachment is not root:
            link = f"{server['id']}:{volume['id']}"
            yield f"{name}_attachment", read("OS::Cinder::VolumeAttachment", attachment, link)


def _free_name(name: str, taken: set[str]) -> str:
    numbered = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(it for it in numbered if it not in taken)


def _definition(found: _Found, names: Mapping[str, str], cloud: Cloud) -> Json:
    schema = found.kind.properties
    properties = {
        name: map_leaves(value, lambda leaf: leaf)  # a copy, since references are rewritten below
        for name, value in found.properties.items()
        if not (_is_usual(found.kind, name, value) or _may_read_as_a_function(value))
    }
    for reference in list(references(schema, properties)):
        holder: Any = properties
        for key in reference.path[:-1]:
            holder = holder[key]
        if reference.name in names:
            holder[reference.path[-1]] = _Reference(get_resource=names[reference.name])
        else:
            holder[reference.path[-1]] = cloud.name_of(reference.kind, reference.name)
    return {"type": found.kind.name, "external_id": found.id, "properties": properties}


def _is_usual(kind: ResourceType, name: str, value: Any) -> bool:
    spec = kind.properties[name]
    return value is None or means_the_same(spec, spec.default, value, None, lambda *_: None)


def _may_read_as_a_function(value: Any) -> bool:
    """Metadata whose one key is "get_param", say, cannot be written. A takeover leaves it alone."""
    functions = dialect(HOT, _VERSION).vocabulary.functions
    return isinstance(value, dict) and len(value) == 1 and next(iter(value)) in functions


def _as_text(name: str, definition: Json) -> str:
    options: dict[str, Any] = {"sort_keys": False, "width": 200, "allow_unicode": True}
    text: str = yaml.dump({"resources": {name: definition}}, Dumper=_Dumper, **options)
    return text.removeprefix("resources:\n")
