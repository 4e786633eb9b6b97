from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, Conflict, NotFound, NotOffered, NotYet

from ..base import Claim, Phase, Properties, Seen, Target, adding, may_set
from ..contract.protocols import AltersOthers, HandsOver
from ..differences import NOT_IN_CLOUD
from ..schema import Boolean, List, Map, String
from .base import NeutronType, unmarked
from .floating_ip import DETACHED, floating_ip, point
from .values import (
    ADMIN_STATE,
    IP_ADDRESS,
    NAME,
    QOS_POLICY,
    SUBNET_DETAILS,
    TAGS,
    VALUE_SPECS,
    Formatted,
    exclusive,
    filled,
    fixed_ips,
)

_ADDRESS = Map(
    fields={"subnet": String(formerly="subnet_id", refers_to="subnet"), "ip_address": IP_ADDRESS}
)
_PAIR = Map(
    fields={
        "ip_address": Formatted(format="ip_or_cidr", required=True),
        "mac_address": Formatted(format="mac_addr"),
    }
)
_PROFILE = "binding:profile"
_MOVING = "floating_ips_to_move"


class Port(NeutronType, AltersOthers, HandsOver):
    """A network interface with its own addresses, which can outlive a server."""

    name = "OS::Neutron::Port"
    path, envelope = "/ports", "port"
    findable_as = "port"
    properties = {
        "name": NAME,
        "network": String(
            "A network's name or id.",
            required=True,
            formerly="network_id",
            refers_to="network",
            shown_as=["network_id"],
        ),
        "mac_address": Formatted("Its MAC address.", format="mac_addr", shown_as=["mac_address"]),
        "fixed_ips": List("Its addresses.", of=_ADDRESS, in_place=True, computed=True),
        "no_fixed_ips": Boolean("Give it no address.", default=False, in_place=True),
        "security_groups": List(
            "Security groups, by name or id.",
            of=String(refers_to="security_group"),
            in_place=True,
            is_set=True,
            empty_is_a_value=True,
        ),
        "allowed_address_pairs": List("Other addresses it may use.", of=_PAIR, in_place=True),
        "port_security_enabled": Boolean("Whether traffic is filtered.", in_place=True),
        "admin_state_up": ADMIN_STATE,
        "device_id": String("The device that uses it.", default="", in_place=True, computed=True),
        "device_owner": String(
            "The kind of that device.", default="", in_place=True, computed=True
        ),
        "binding:vnic_type": String("The kind of interface.", default="normal", in_place=True),
        "dns_name": Formatted("Its name in DNS.", format="dns_name", in_place=True),
        "qos_policy": QOS_POLICY,
        "propagate_uplink_status": Boolean("Whether it follows its uplink.", in_place=True),
        "replacement_policy": String(
            "REPLACE_ALWAYS replaces it at every update.",
            choices=("AUTO", "REPLACE_ALWAYS"),
            default="AUTO",
            in_place=True,
        ),
        "tags": TAGS,
        "value_specs": VALUE_SPECS,
    }
    attributes = {
        "name": "Its name.",
        "status": "ACTIVE once a server has it, else DOWN.",
        "mac_address": "Its MAC address.",
        "fixed_ips": "Its addresses, each with its subnet.",
        "subnets": "The subnets of those addresses, in detail.",
        "network": "Its network, in detail.",
        "network_id": "Its network.",
        "security_groups": "The ids of its security groups.",
        "allowed_address_pairs": "The other addresses that it may use.",
        "port_security_enabled": "Whether traffic is filtered.",
        "admin_state_up": "Whether it is switched on.",
        "device_id": "The device that uses it.",
        "device_owner": "The kind of that device.",
        "tenant_id": "The project that owns it.",
        "dns_assignment": "Its DNS names, where the cloud assigns them.",
        "qos_policy_id": "Its QoS policy.",
        "propagate_uplink_status": "Whether it follows its uplink.",
    }
    unset = {
        "device_id": "",
        "device_owner": "",
        "allowed_address_pairs": [],
        "dns_name": "",
        "qos_policy": None,
        "propagate_uplink_status": True,
    }
    unsent = ("fixed_ips", "no_fixed_ips", "security_groups", "replacement_policy")
    why_unwatched = {
        "replacement_policy": NOT_IN_CLOUD,
        **dict.fromkeys(("device_id", "device_owner"), "Nova sets it while a server has the port."),
    }
    awaits = ("addresses",)
    reflects = {"network": ("name",), "subnet": SUBNET_DETAILS}
    example = "it: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}"
    example_change = {"name": "renamed", "tags": ["a"], "port_security_enabled": False}

    def validate(self, properties: Properties) -> None:
        super().validate(properties)
        exclusive(properties, "fixed_ips", "no_fixed_ips")

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        always = may_set(new, "replacement_policy", "REPLACE_ALWAYS")
        return super().requires_replace(old, new, changed) | (
            {"replacement_policy"} if always else set()
        )

    def claims(self, properties: Properties) -> Iterable[Claim]:
        network = properties.get("network")
        yield Claim("MAC address", (network, properties.get("mac_address")))
        for address in properties.get("fixed_ips", ()):
            yield Claim("address", (network, address.get("ip_address")), is_released=True)

    def properties_in(self, shown: Json) -> Properties:
        found = super().properties_in(shown)
        if shown["device_owner"].startswith("compute:"):  # Nova's to set
            del found["device_id"], found["device_owner"]
        return found

    def read_back(self, shown: Json, target: Target) -> Properties:
        found = super().read_back(shown, target)
        if target.properties.get("no_fixed_ips"):
            found["no_fixed_ips"] = not shown["fixed_ips"]
        return found

    def altered_ids(self, target: Target) -> Collection[str]:
        floating = target.attributes.get(_MOVING, {}).get("ids", [])
        return [*filter(None, [target.attributes.get("device_id")]), *floating]

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields, wanted = super().fields(target, names), target.properties
        if "allowed_address_pairs" in fields:
            fields["allowed_address_pairs"] = list(map(filled, fields["allowed_address_pairs"]))
        if not {"fixed_ips", "no_fixed_ips"}.isdisjoint(names):
            addresses = fixed_ips(wanted.get("fixed_ips", []), target.cloud)
            if addresses or wanted.get("no_fixed_ips"):
                fields["fixed_ips"] = addresses
            elif (
                target.id and (usual := _usual_addresses(target)) != target.attributes["fixed_ips"]
            ):
                fields["fixed_ips"] = usual
        if "port_security_enabled" in set(names) - wanted.keys():
            usual = target.attributes["network"].get("port_security_enabled", True)
            fields["port_security_enabled"] = usual
        was_filtered = target.attributes.get("port_security_enabled") is not False
        is_filtered = fields.get("port_security_enabled", was_filtered)
        if "security_groups" in names or (target.id and is_filtered != was_filtered):
            groups = filter(None, wanted.get("security_groups", ["default"] if is_filtered else []))
            ids = (target.cloud.id_of("security_group", group) for group in groups)
            fields["security_groups"] = list(dict.fromkeys(ids))
        if target.id and _PROFILE in fields and isinstance(fields[_PROFILE], dict | None):
            # Nova writes there too, so only the keys that the template has set may go.
            sent = target.attributes.get("value_specs", {}).get(_PROFILE) or {}
            profile = dict.fromkeys(sent) | (wanted["value_specs"].get(_PROFILE) or {})
            merged = ((self.get(target) or {}).get(_PROFILE) or {}) | profile
            fields[_PROFILE] = {key: it for key, it in merged.items() if it is not None}
        return fields

    def more_attributes(self, target: Target, shown: Json) -> Json:
        def details(noun: str, uuid: str) -> Json:
            """Fetch by a listing, since another project's network may no longer be visible."""
            found = target.cloud.network.list(f"/{noun}s", f"{noun}s", id=uuid)
            return next((unmarked(it) for it in found if it["id"] == uuid), {"id": uuid})

        subnets = [details("subnet", address["subnet_id"]) for address in shown["fixed_ips"]]
        return {"subnets": subnets, "network": details("network", shown["network_id"])}

    def update(self, target: Target) -> Seen | None:
        """Neutron lets no address go while a floating IP leads to it, so that is moved along."""
        began, noted = target.started_at.timestamp(), target.attributes.get(_MOVING) or {}
        if noted.get("began") != began:
            try:
                return super().update(target)
            except CloudError as refusal:
                may_be_that = "fixed_ips" in target.changed and refusal.status in (400, 409)
                if not (may_be_that and (floating := list(_floating_ips(target)))):
                    raise
            moving = {_MOVING: {"began": began, "ids": floating}}  # on record before they move
            return Seen(Phase.BUSY, detail="Moving its floating IPs", attributes=moving)
        for floating_id in noted["ids"]:
            point(target, floating_id, DETACHED)
        try:
            return super().update(target)
        finally:
            for floating_id in noted["ids"]:
                point(target, floating_id, {"port_id": target.id})

    def delete(self, target: Target) -> Seen | None:
        port = self.get(target)
        if port and port["device_id"] and port["device_owner"].startswith("compute:"):
            if port["device_id"] == target.properties.get("device_id"):
                self.put(target, {"device_id": "", "device_owner": ""})
            elif found := target.cloud.compute.get_if_present(f"/servers/{port['device_id']}"):
                server = f"'{found['server']['name']}' ({port['device_id']})"
                raise NotYet(f"It is in use by the server {server}.")
        return super().delete(target)

    def release(self, target: Target) -> Seen | None:
        """Free the port's addresses for its replacement.

        Neutron needs floating IPs detached first.
        """
        with suppress(NotFound):
            noted, present = target.attributes.get("floating_ips", {}), _floating_ips(target)
            if not present.keys() <= noted.keys():  # store them first, for `restore`
                detail = "Giving up its floating IPs"
                return Seen(Phase.BUSY, detail=detail, attributes={"floating_ips": noted | present})
            for floating_id in present:
                point(target, floating_id, DETACHED)
            try:
                self.put(target, {"fixed_ips": []})
            except CloudError as refusal:
                # A 403 means another project's network, where the replacement cannot ask for a
                # specific address anyway.
                if refusal.status != 403:
                    raise
        return Seen()

    def restore(self, target: Target) -> Seen | None:
        # If its create was cut short, only the cloud knows which addresses it has.
        if "network" not in target.attributes and (seen := self.observe(target)):
            target = replace(target, attributes={**target.attributes, **(seen.attributes or {})})
        regained = self._take_addresses_back(target)
        for floating_id, address in target.attributes.get("floating_ips", {}).items():
            if (floating := floating_ip(target, floating_id)) and not floating["port_id"]:
                fixed = {"fixed_ip_address": address} if address in regained else {}
                point(target, floating_id, {"port_id": target.id, **fixed})
        return adding(self.observe(target), floating_ips={})

    def _take_addresses_back(self, target: Target) -> set[str]:
        """Restore the released addresses.

        If another port has taken one, any address will do, unless the template names it.
        """
        former = target.attributes.get("fixed_ips", [])
        # The stored addresses may come from a stale read after an earlier restore.
        if not former and "network" in target.attributes:
            former = self.fields(target, ["fixed_ips"]).get("fixed_ips", [])
        try:
            self.put(target, {"fixed_ips": former})  # a read might still show the released ones
        except Conflict:
            written = fixed_ips(target.properties.get("fixed_ips", []), target.cloud)
            anew = written or [{"subnet_id": it["subnet_id"]} for it in former]
            self.put(target, {"fixed_ips": anew})
            former = written
        except CloudError as refusal:  # after a 403 in `release`, it still has them
            if refusal.status != 403 or (self.get(target) or {}).get("fixed_ips") != former:
                raise
        return {it["ip_address"] for it in former if "ip_address" in it}


def _usual_addresses(target: Target) -> list[Json]:
    """One address per IP version, as a new port gets. The port's current ones are preferred."""
    if held := target.attributes["fixed_ips"]:
        by_version = {":" in it["ip_address"]: it for it in reversed(held)}
        return [it for it in held if it in by_version.values()]
    network = target.attributes["network_id"]
    subnets = list(target.cloud.network.list("/subnets", "subnets", network_id=network))
    return list({it["ip_version"]: {"subnet_id": it["id"]} for it in reversed(subnets)}.values())


def _floating_ips(target: Target) -> dict[str, str]:
    """The port's floating IPs, as a map from id to fixed address."""
    with suppress(NotOffered):  # a cloud without routers
        found = target.cloud.network.list("/floatingips", "floatingips", port_id=target.id)
        return {it["id"]: it["fixed_ip_address"] for it in found if it["port_id"] == target.id}
    return {}
