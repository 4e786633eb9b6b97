"""Creates, attaches and detaches a server's ports, and points floating IPs at them.

Ports that others attached are left alone. To tell them apart after a crash or a failed update,
everything that a template asks for is stored in the server's attributes before it is done.
"""

from collections.abc import Iterator
from contextlib import suppress

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import Conflict, NotFound
from orchestrator.language.problems import Unacceptable

from ..base import Phase, Properties, Seen, Target
from ..neutron.defaults import USUAL, without_usual
from .nics import Nic, allocation, changeable_fields, needs_own_port, pair, resolve

BOOTED_WITH = "booted_with"
CLAIMS = "claims"


class Wiring:
    def __init__(self, server: Properties, target: Target) -> None:
        self._server, self._target, self._cloud = server, target, target.cloud
        self.entries: list[Properties] = server.get("networks", [])
        self._marker = f"Made for the server {target.token}"

    def for_boot(self) -> str | list[Json]:
        """The `networks` of a boot request. Ports that Nova cannot create are created here."""
        if choice := allocation(self.entries):
            return choice
        nics = resolve(self.entries, self._cloud)
        own = [nic for nic in nics if needs_own_port(nic.entry)]
        made_before = iter(pair(own, self._own_ports()) if own else ())
        networks = []
        for nic in nics:
            port_id = nic.port
            if needs_own_port(nic.entry):
                port_id = (next(made_before) or self._make_port(nic))["id"]
            if port_id:
                self._associate(nic, port_id)
                networks.append({"port": port_id, **nic.tag})
            else:
                fixed = {"fixed_ip": nic.address["ip_address"]} if nic.address else {}
                networks.append({"uuid": nic.network, **fixed, **nic.tag})
        return networks or "auto"

    def wanted(self) -> list[Properties]:
        """The entries, with the network that Nova would choose if they leave that to it."""
        if allocation(self.entries) != "auto":
            return self.entries
        networks = self._cloud.network.list("/networks", "networks", admin_state_up=True)
        project = self._cloud.compute.get(f"/servers/{self._target.id}")["server"]["tenant_id"]
        usable = [
            {"network": it["id"]}
            for it in networks
            if it["shared"] or (it["project_id"] == project and not it.get("router:external"))
        ]
        if len(usable) > 1:
            raise Unacceptable("The project has several networks.", "Name one in 'networks'.")
        if usable:
            return usable
        made = self._cloud.network.get(f"/auto-allocated-topology/{project}")
        return [{"network": made["auto_allocated_topology"]["id"]}]

    def converge(self, entries: list[Properties]) -> Seen | None:
        """Take the next step towards exactly these interfaces. Returns None when done."""
        nics, attached = resolve(entries, self._cloud), self._ports(device_id=self._target.id)
        claims = self._claims(nics, attached)
        if claims != self._target.attributes.get(CLAIMS):
            return Seen(Phase.BUSY, detail="Changing its networks", attributes={CLAIMS: claims})
        own = self._own_ports()
        named = [it for it in attached if it["id"] in claims["named"]]
        made = [it for it in attached if it["id"] in claims["made_by_nova"]] + own
        by_name, by_network = [it for it in nics if it.port], [it for it in nics if it.network]
        kept = [*pair(by_name, named), *pair(by_network, made)]
        ports = dict(zip(map(id, (*by_name, *by_network)), kept, strict=True))
        leaving = [it for it in (*named, *made) if it not in kept]
        for nic in by_network:  # create first, so that a refusal leaves the server connected
            ports[id(nic)] = ports[id(nic)] or self._make_port_beside(nic, leaving)
        self._disassociate(nics, claims, [*named, *made])
        if self._remove(leaving):
            return Seen(Phase.BUSY, detail="Detaching its ports")
        for nic in nics:
            self._plug(nic, ports[id(nic)], claims["fields"])
        return None

    def restamp(self) -> None:
        """Mark the ports that `for_boot` would have made, so that they go with the server."""
        if not any(map(needs_own_port, self.entries)):
            return
        nics = list(self._still_there(self.entries))
        ports = pair(nics, self._ports(device_id=self._target.id))
        for nic, port in zip(nics, ports, strict=True):
            if port and needs_own_port(nic.entry):
                marked = {"port": {"description": self._marker}}
                self._cloud.network.put(f"/ports/{port['id']}", marked)

    def delete_leftovers(self) -> None:
        known = self._target.attributes
        if CLAIMS in known or any(
            map(needs_own_port, [*self.entries, *known.get(BOOTED_WITH, ())])
        ):
            for port in self._own_ports():
                self._cloud.network.delete(f"/ports/{port['id']}")

    def _claims(self, nics: list[Nic], attached: list[Json]) -> Json:
        if (claims := self._target.attributes.get(CLAIMS)) is None:
            entries = self._target.attributes.get(BOOTED_WITH, [])
            first = list(self._still_there(entries))
            nics, others = [*first, *nics], [it for it in attached if not self._is_own(it)]
            if not allocation(entries):
                plain = [it for it in first if not needs_own_port(it.entry)]
                others = list(filter(None, pair(plain, others)))
            made = {it["id"] for it in others} - {nic.port for nic in nics}
            claims = {"made_by_nova": sorted(made), "named": [], "floating": []}
        named = {nic.port for nic in nics if nic.port}
        written = [*self._target.attributes.get(BOOTED_WITH, []), *(nic.entry for nic in nics)]
        fields = {name for entry in written for name in changeable_fields(entry)}
        return {
            "fields": sorted(fields.union(claims.get("fields", ()))),
            "made_by_nova": [it for it in claims["made_by_nova"] if it not in named],
            "named": sorted(named.union(claims["named"])),
            "floating": sorted(_floating(nics).union(claims["floating"])),
        }

    def _still_there(self, entries: list[Properties]) -> Iterator[Nic]:
        for entry in entries:
            with suppress(NotFound):
                yield from resolve([entry], self._cloud)

    def _remove(self, ports: list[Json]) -> bool:
        """Detach or delete these ports. Returns True if any was still attached."""
        held = [it for it in ports if it["device_id"] == self._target.id]
        for port in ports:
            if port in held:
                self._cloud.compute.delete(f"/servers/{self._target.id}/os-interface/{port['id']}")
            else:
                self._cloud.network.delete(f"/ports/{port['id']}")
        return bool(held)

    def _plug(self, nic: Nic, port: Json | None, once_set: list[str]) -> None:
        if port and nic.network and (changes := self._changes(nic, port, once_set)):
            self._cloud.network.put(f"/ports/{port['id']}", {"port": changes})
        port_id = nic.port or (port or self._make_port(nic))["id"]
        if not port or port["device_id"] != self._target.id:
            attachment = {"interfaceAttachment": {"port_id": port_id, **nic.tag}}
            self._cloud.compute.post(f"/servers/{self._target.id}/os-interface", attachment)
        self._associate(nic, port_id)

    def _changes(self, nic: Nic, port: Json, once_set: list[str]) -> Json:
        """The fields to update on a port.

        One that the template no longer sets returns to its default.
        """
        fields = {name: USUAL[name] for name in once_set if name in USUAL and name in port}
        if "port_security_enabled" in once_set:
            network = self._cloud.find("network", nic.network)
            fields["port_security_enabled"] = network["is_port_security_enabled"]
        fields |= nic.port_fields(self._cloud)
        if self._is_own(port):  # the description holds our marker
            fields.pop("description", None)
        changes = {name: value for name, value in fields.items() if port.get(name) != value}
        if "port_security_enabled" in changes and "security_groups" not in fields:
            changes["security_groups"] = []
            if changes["port_security_enabled"]:
                named = security_groups(self._server, self._target)
                changes["security_groups"] = named or [
                    self._cloud.id_of("security_group", "default")
                ]
        return changes

    def _make_port_beside(self, nic: Nic, leaving: list[Json]) -> Json | None:
        """Create a port while the leaving ones still exist.

        None if it must wait for an address or for quota that they may hold.
        """
        try:
            return self._make_port(nic)
        except Conflict as refusal:
            is_over_quota = "quota" in str(refusal).lower()
            if not any(is_over_quota or it["network_id"] == nic.network for it in leaving):
                raise
            return None

    def _make_port(self, nic: Nic) -> Json:
        port = {
            "name": f"{self._target.name[-200:]}-port",
            **without_usual(nic.port_fields(self._cloud)),
        }
        if nic.address or nic.extras.get("no_fixed_ips"):
            port["fixed_ips"] = [] if nic.extras.get("no_fixed_ips") else [nic.address]
        if mac_address := nic.extras.get("mac_address"):
            port["mac_address"] = mac_address
        groups = security_groups(self._server, self._target)
        if groups and port.get("port_security_enabled", True):
            port.setdefault("security_groups", groups)
        port |= {"network_id": nic.network, "description": self._marker}
        return dict(self._cloud.network.post("/ports", {"port": port})["port"])

    def _associate(self, nic: Nic, port_id: str) -> None:
        if floating_ip := nic.entry.get("floating_ip"):
            fields = {"port_id": port_id}
            if "ip_address" in nic.address:
                fields["fixed_ip_address"] = nic.address["ip_address"]
            path = f"/floatingips/{self._cloud.id_of('ip', floating_ip)}"
            self._cloud.network.put(path, {"floatingip": fields})

    def _disassociate(self, nics: list[Nic], claims: Json, ports: list[Json]) -> None:
        """Detach the floating IPs that are dropped, and those that move: a port can
        have only one.
        """
        for floating_ip in claims["floating"]:
            with suppress(NotFound):
                path = f"/floatingips/{self._cloud.id_of('ip', floating_ip)}"
                port_id = self._cloud.network.get(path)["floatingip"]["port_id"]
                port = next((it for it in ports if it["id"] == port_id), None)
                users = (it for it in nics if it.entry.get("floating_ip") == floating_ip)
                if port and not any(nic.fits(port) for nic in users):
                    self._cloud.network.put(path, {"floatingip": {"port_id": None}})

    def _own_ports(self) -> list[Json]:
        return self._ports(description=self._marker)

    def _is_own(self, port: Json) -> bool:
        return bool(port["description"] == self._marker)

    def _ports(self, **match: str) -> list[Json]:
        """The matching ports, oldest first."""
        listed = self._cloud.network.list("/ports", "ports", **match)
        ports = (it for it in listed if match.items() <= it.items())
        return sorted(ports, key=lambda port: port.get("created_at", ""))


def security_groups(server: Properties, target: Target) -> list[str]:
    named = filter(None, server.get("security_groups", []))
    return [target.cloud.id_of("security_group", group) for group in named]


def _floating(nics: list[Nic]) -> set[str]:
    return {nic.entry["floating_ip"] for nic in nics if nic.entry.get("floating_ip")}
