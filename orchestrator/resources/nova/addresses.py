"""Servers' addresses, as Neutron has them: Nova's copy lags behind a change."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.errors import NotOffered

from ..neutron.base import LONGEST_FILTER, unmarked

_MAC, _TYPE = "OS-EXT-IPS-MAC:mac_addr", "OS-EXT-IPS:type"


def first_address(networks: dict[str, list[str]]) -> str:
    """The first address of the network whose name sorts last, as in Heat."""
    return next((it[0] for _, it in sorted(networks.items(), reverse=True) if it), "")


class Directory:
    """Looks up the addresses of any number of servers with a few listings."""

    def __init__(self, servers: Collection[Json], cloud: Cloud) -> None:
        self._cloud = cloud
        self._ports = self._grouped("ports", "device_id", {it["id"] for it in servers})
        ports = [port for group in self._ports.values() for port in group]
        subnet_ids = {it["subnet_id"] for port in ports for it in port["fixed_ips"]}
        self._floating: dict[str, list[Json]] = defaultdict(list)
        with suppress(NotOffered):  # a cloud without routers
            self._floating = self._grouped("floatingips", "port_id", {it["id"] for it in ports})
        self._networks = self._grouped("networks", "id", {it["network_id"] for it in ports})
        self._subnets = self._grouped("subnets", "id", subnet_ids)

    def attributes(self, server: Json) -> dict[str, Any]:
        # Only Nova knows the order of the interfaces.
        macs = [it.get(_MAC) for found in server["addresses"].values() for it in found]
        ports = self._ports[server["id"]]
        ports.sort(key=lambda it: [*macs, it["mac_address"]].index(it["mac_address"]))
        by_name: dict[str, list[Json]] = {}
        by_id: dict[str, list[Json]] = {}
        for port in ports:
            for network in self._networks[port["network_id"]]:
                addresses = self._addresses(port, network)
                by_name.setdefault(network["name"], []).extend(addresses)
                by_id.setdefault(network["id"], []).extend(addresses)
        # Floating addresses come last, so that adding one shifts no index that a template reads.
        detailed = {
            key: sorted(found, key=lambda it: it[_TYPE]) for key, found in (by_name | by_id).items()
        }
        plain = {key: [it["addr"] for it in found] for key, found in detailed.items()}
        first = first_address({name: plain[name] for name in by_name})
        return {"addresses": detailed, "networks": plain, "first_address": first}

    def _addresses(self, port: Json, network: Json) -> list[Json]:
        def shown(address: str, kind: str) -> Json:
            version = ip_address(address).version
            return {"addr": address, "version": version, _MAC: port["mac_address"], _TYPE: kind}

        subnets = [it for fixed in port["fixed_ips"] for it in self._subnets[fixed["subnet_id"]]]
        details = {
            "port": port["id"],
            "subnets": list(map(unmarked, subnets)),
            "network": unmarked(network),
        }
        return [
            *(shown(it["ip_address"], "fixed") | details for it in port["fixed_ips"]),
            *(
                shown(it["floating_ip_address"], "floating") | {"port": None}
                for it in self._floating[port["id"]]
            ),
        ]

    def _grouped(self, collection: str, key: str, values: set[str]) -> dict[str, list[Json]]:
        groups: dict[str, list[Json]] = defaultdict(list)
        query = {key: sorted(values)} if len(values) <= LONGEST_FILTER else {}
        for item in (
            self._cloud.network.list(f"/{collection}", collection, **query) if values else ()
        ):
            if item[key] in values:
                groups[item[key]].append(item)
        return groups
