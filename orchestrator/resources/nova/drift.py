"""Reads a server back for a drift scan, and corrects what no change of a property would."""

from contextlib import suppress
from datetime import timedelta

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, NotFound

from ..base import Phase, Properties, Seen, Target
from ..differences import RUNNING, STATUS, Difference, broken, unread
from ..neutron.base import list_ports
from .boot import server_metadata
from .nics import Nic, allocation, pair, resolve
from .wiring import security_groups

PORTS = "hearth:ports"
"""The key under which a listed server holds its ports. It is absent if Neutron did not answer."""
INTERFACES = "other interfaces"
_NIC_FIELDS = ("port", "network", "subnet", "fixed_ip")
_HALTED = {
    "SHUTOFF": ("stopped", "os-start"),
    "PAUSED": ("paused", "unpause"),
    "SUSPENDED": ("suspended", "resume"),
    "RESCUE": ("in rescue mode", "unrescue"),
    "SHELVED": ("shelved", "unshelve"),
    "SHELVED_OFFLOADED": ("shelved", "unshelve"),
}
"""For each status: a word that describes it, and the action that starts the server again."""
_START_ASKED = "start_asked"
_TIME_TO_START = timedelta(seconds=30)
"""How long a start request may take to show, at least as a task."""


def expected_properties(wanted: Properties) -> Properties:
    """A server's properties, in the form in which `properties_in` reads them back."""
    nics = [{key: it[key] for key in _NIC_FIELDS if it.get(key)} for it in wanted["networks"] or ()]
    zone = wanted.get("availability_zone") or ""
    return wanted | {
        "networks": [{"port": it["port"]} if "port" in it else it for it in nics if it],
        "metadata": server_metadata({"metadata": wanted["metadata"] or {}}),
        "security_groups": [*filter(None, wanted["security_groups"] or ())] or ["default"],
        "availability_zone": zone.partition(":")[0],  # an administrator may add a host
    }


def properties_in(server: Json, wanted: Properties, target: Target) -> Properties:
    """The properties that a listed server has."""
    found = {
        "name": server["name"],
        "flavor": server["flavor"]["original_name"],
        "key_name": server.get("key_name"),
        "metadata": server["metadata"],
        "tags": [it for it in server["tags"] if not Target.is_token(it)],
    }
    if server["image"]:
        found["image"] = server["image"]["id"]
    if zone := server.get("OS-EXT-AZ:availability_zone"):  # a shelved server has none
        found["availability_zone"] = zone
    if PORTS not in server:
        return found
    with suppress(NotFound):  # a network that the template names was renamed
        pairs = _pairs(server[PORTS], wanted, target)
        is_whole = all(port for _, port in pairs)  # otherwise show all, for the user to compare
        nics = pairs if is_whole else [(Nic({}), it) for it in server[PORTS]]
        found["networks"] = [_as_entry(port, nic) for nic, port in nics if port]
        if ports := _ports_with_its_groups(server[PORTS], wanted, target):
            found["security_groups"] = _groups(server, ports, wanted, target)
    return found


def differences(server: Json, wanted: Properties, target: Target) -> list[Difference]:
    """The server's drift in anything but a property: its status, and interfaces added to it."""
    expected = "SUSPENDED" if target.suspended else "ACTIVE"
    status = "ACTIVE" if server["status"] == "VERIFY_RESIZE" else server["status"]
    if status == "ERROR":
        return [broken(status, server.get("fault", {}).get("message", ""), "ACTIVE")]
    found = []
    if status != expected:
        word = _HALTED[status][0] if status in _HALTED else RUNNING
        found.append(Difference(STATUS, expected, status, word))
    if PORTS not in server:
        return [*found, unread(INTERFACES)]
    with suppress(NotFound):
        if added := _added_ports(server[PORTS], wanted, target):
            # Others attach ports on purpose, as Kubernetes does, so Hearth detaches none of them.
            listed = "\n".join(sorted(map(_title, added)))
            found.append(Difference(INTERFACES, "none", listed, "changed", is_repairable=False))
    return found


def set_security_groups(wanted: Properties, target: Target) -> None:
    groups = security_groups(wanted, target) or [target.cloud.id_of("security_group", "default")]
    for port in _ports_with_its_groups(list_ports(target, device_id=target.id), wanted, target):
        if set(port["security_groups"]) != set(groups):
            change = {"port": {"security_groups": list(dict.fromkeys(groups))}}
            target.cloud.network.put(f"/ports/{port['id']}", change)


def start(server: Json, target: Target) -> Seen | None:
    """Start a halted server.

    None if it is not halted. Nova reports no error for a failed start, so this fails if the server
    is still halted after `_TIME_TO_START`.
    """
    if server["status"] not in _HALTED:
        return None
    word, action = _HALTED[server["status"]]
    asked = target.attributes.get(_START_ASKED, 0)
    if asked < target.started_at.timestamp():
        target.cloud.compute.post(f"/servers/{target.id}/action", {action: None})
        asked = target.now.timestamp()
    elif asked < (target.now - _TIME_TO_START).timestamp():
        raise CloudError(f"It is still {word}. 'openstack server event list' may say why.")
    return Seen(Phase.BUSY, detail="Starting", attributes={_START_ASKED: asked})


def _pairs(ports: list[Json], wanted: Properties, target: Target) -> list[tuple[Nic, Json | None]]:
    """Each interface of the template, with the port that it stands for."""
    nics = resolve(wanted.get("networks", []), target.cloud, target.id_of)
    return list(zip(nics, pair(nics, ports), strict=True))


def _added_ports(ports: list[Json], wanted: Properties, target: Target) -> list[Json]:
    if allocation(wanted.get("networks", [])) == "auto":
        return []
    own = [port for _, port in _pairs(ports, wanted, target)]
    others = (it for it in ports if it not in own and not target.site.attributes_of(it["id"]))
    return list(others) if all(own) else []


def _ports_with_its_groups(ports: list[Json], wanted: Properties, target: Target) -> list[Json]:
    """The ports that were made for the server, and that get its security groups."""
    if allocation(wanted.get("networks", [])) == "auto":
        made = sorted(ports, key=lambda it: it.get("created_at", ""))[:1]
    else:
        made = [
            port
            for nic, port in _pairs(ports, wanted, target)
            if port and not nic.port and "security_groups" not in nic.extras.get("value_specs", {})
        ]
    return [it for it in made if it.get("port_security_enabled", True)]


def _groups(server: Json, ports: list[Json], wanted: Properties, target: Target) -> list[str]:
    """The security groups of the first of these ports that has others than it should."""
    held = [sorted(set(it["security_groups"])) for it in ports]
    named = [*filter(None, wanted.get("security_groups", ()))]
    # Nova shows the groups' names, which spares the usual server a lookup.
    is_usual = all(held) and {it["name"] for it in server.get("security_groups", ())} == {"default"}
    if is_usual and set(named) <= {"default"}:
        return ["default"]
    ids = {target.id_of("security_group", it): it for it in named or ["default"]}
    groups = next((it for it in held if it != sorted(ids)), held[0])
    return [ids.get(it, it) for it in groups]


def _as_entry(port: Json, nic: Nic) -> Properties:
    """A port as an entry of `networks`. One that is as the template says keeps its spelling."""
    if nic.entry:
        return {key: nic.entry[key] for key in _NIC_FIELDS if nic.entry.get(key)}
    address: Json = next(iter(port["fixed_ips"]), {})
    values = port["id"], port["network_id"], address.get("subnet_id"), address.get("ip_address")
    return {key: it for key, it in zip(_NIC_FIELDS, values, strict=True) if it}


def _title(port: Json) -> str:
    addresses = ", ".join(it["ip_address"] for it in port["fixed_ips"])
    return f"{port['id']} ({addresses or 'no address'})"
