"""How the objects of Neutron's declared collections bear on its networks, ports and routers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..models import NeutronObject, Origin, Record, Router
from ..rest import Behaviour, Json, Refusal
from .api import Collection, bad_request, declared, service
from .floating import FLOATING_IPS, fixed_address, router_between
from .networks import NETWORKS
from .ports import PORTS
from .routers import ROUTERS
from .subnets import SUBNETS

_QOS_RULES = ("bandwidth_limit", "dscp_marking", "minimum_bandwidth", "minimum_packet_rate")


def _refuse_if_named(field: str, *users: Collection[Any]) -> Callable[[Record], None]:
    def check(record: Record) -> None:
        for each in users:
            naming = each.rows.filter(tenant=record.tenant, **{f"options__{field}": record.uuid})
            if user := naming.first():
                raise Refusal(409, f"{record.uuid} is used by {each.noun} {user.uuid}.", "InUse")

    return check


# QoS


def _rules(policy: Record) -> Json:
    rules = [
        {**it.fields, "type": kind, "qos_policy_id": policy.uuid}
        for kind in _QOS_RULES
        for it in declared(policy.tenant, f"{kind}_rule", policy_id=policy.uuid)
    ]
    return {"rules": rules}


# Segments


def _check_segment(segment: Record, before: Json) -> None:
    if not before:
        network = NETWORKS.find(segment.tenant, segment.fields["network_id"])
        NETWORKS.store(network, {"l2_adjacency": False})


def _delete_segment(segment: Record) -> None:
    _refuse_if_named("segment_id", SUBNETS)(segment)
    uuid = segment.fields.get("network_id")
    if uuid and declared(segment.tenant, "segment", network_id=uuid).count() == 1:
        NETWORKS.store(NETWORKS.find(segment.tenant, uuid), {"l2_adjacency": True})


# RBAC policies


def _check_rbac_policy(policy: Record, before: Json) -> None:
    kind, uuid, tenant = policy.fields["object_type"], policy.fields["object_id"], policy.tenant
    rows: Any = {"network": tenant.networks, "security_group": tenant.securitygroups}.get(kind)
    if not (rows or declared(tenant, kind.removeprefix("qos_"))).filter(uuid=uuid).exists():
        raise Refusal(404, f"Object {uuid} could not be found.", "ObjectNotFound")


# Port forwardings


def _check_forwarding(forwarding: Record, before: Json) -> None:
    fields, tenant = forwarding.fields, forwarding.tenant
    floating = FLOATING_IPS.find(tenant, fields["floating_ip_id"])
    if floating.fixed:
        what = f"Floating IP {floating.uuid} is associated with a port, so it cannot forward."
        raise Refusal(409, what, "FipInUseByPortForwarding")
    if not fields["internal_port"]:
        raise bad_request("port_forwarding", "It needs internal_port or internal_port_range")
    port = PORTS.find(tenant, fields["internal_port_id"])
    router_between(floating, fixed_address(port, fields["internal_ip_address"]), port)


# VPNs


def _check_vpn_service(vpn: Record, before: Json) -> None:
    is_pending = before.get("status") == "PENDING_CREATE"
    if is_pending and not vpn.tenant.assume(f"a connection of the VPN service '{vpn}'"):
        what = f"Invalid state PENDING_CREATE of vpnaas resource {vpn.uuid} for updating"
        raise Refusal(400, what, "VPNStateInvalidToUpdate")
    router = ROUTERS.find(vpn.tenant, vpn.fields["router_id"])
    subnet = SUBNETS.find(vpn.tenant, vpn.fields["subnet_id"])
    if not (router.gateway or router.origin == Origin.STUB):
        raise Refusal(400, f"Router {router.uuid} has no external network gateway set")
    what = f"that the subnet '{subnet}' is on the router '{router}'"
    is_joined = router.ports.filter(addresses__subnet=subnet).exists()
    if not (is_joined or router.assumes(what) or subnet.assumes(what)):
        raise Refusal(400, f"Subnet {subnet.uuid} is not connected to Router {router.uuid}")


def _vpn_status(vpn: Record) -> Json:
    is_used = declared(vpn.tenant, "ipsec_site_connection", vpnservice_id=vpn.uuid).exists()
    return {"status": "ACTIVE" if is_used else "PENDING_CREATE"}


def _check_vpn_policy(noun: str, policy: Record, before: Json) -> None:
    if declared(policy.tenant, "ipsec_site_connection", **{f"{noun}_id": policy.uuid}):
        what = "is in use by existing IPsecSiteConnection and can't be updated or deleted"
        raise Refusal(409, f"The {noun} {policy.uuid} {what}")
    policy.fields["auth_algorithm"] = policy.fields["auth_algorithm"] or "sha1"


def _complete_connection(connection: Record, before: Json) -> None:
    dpd = connection.fields["dpd"]
    dpd = {"action" if key == "actions" else key: it for key, it in dpd.items()}
    connection.fields |= {"dpd": dpd, "auth_mode": "psk", "route_mode": "static"}


service.behaviours |= {
    "/qos/policies": Behaviour(
        computed=_rules, on_delete=_refuse_if_named("qos_policy_id", NETWORKS, PORTS)
    ),
    "/segments": Behaviour(_check_segment, on_delete=_delete_segment),
    "/rbac-policies": Behaviour(_check_rbac_policy),
    "/floatingips/{}/port_forwardings": Behaviour(_check_forwarding),
    "/vpn/vpnservices": Behaviour(_check_vpn_service, _vpn_status),
    "/vpn/ikepolicies": Behaviour(partial(_check_vpn_policy, "ikepolicy")),
    "/vpn/ipsecpolicies": Behaviour(partial(_check_vpn_policy, "ipsecpolicy")),
    "/vpn/ipsec-site-connections": Behaviour(_complete_connection),
}


def _delete_with(noun: str, field: str, row: NeutronObject) -> None:
    declared(row.tenant, noun, **{field: row.uuid}).delete()


def _refuse_if_vpn(router: Router) -> None:
    if vpn := declared(router.tenant, "vpnservice", router_id=router.uuid).first():
        raise Refusal(409, f"Router {router.uuid} is in use by VPN service {vpn.uuid}.")


NETWORKS.deletes(partial(_delete_with, "segment", "network_id"))
NETWORKS.deletes(partial(_delete_with, "rbac_policy", "object_id"))
FLOATING_IPS.deletes(partial(_delete_with, "port_forwarding", "floating_ip_id"))
PORTS.deletes(partial(_delete_with, "port_forwarding", "internal_port_id"))
ROUTERS.deletes(_refuse_if_vpn)
