"""Load balancers and their listeners."""

from ipaddress import ip_network

from ..models import Port, Record, Tenant
from ..neutron.ports import make_port
from ..rest import Json, Refusal, Request, find_record
from .api import TEXT, Collection, ids, invalid, occupy, parts, service, work_on
from .offerings import check_choices

_POOL_PROTOCOLS = {
    "TCP": ("HTTP", "HTTPS", "PROXY", "PROXYV2", "TCP"),
    "HTTP": ("HTTP", "PROXY", "PROXYV2"),
    "HTTPS": ("HTTPS", "PROXY", "PROXYV2", "TCP"),
    "TERMINATED_HTTPS": ("HTTP", "PROXY", "PROXYV2"),
    "UDP": ("UDP",),
    "SCTP": ("SCTP",),
}
"""For each protocol of a listener, those that its pool may have."""


def _below(balancer: Record) -> Json:
    nouns = ("listener", "pool")
    return {
        f"{it}s": ids(parts(balancer.tenant, it, loadbalancer_id=balancer.uuid)) for it in nouns
    }


def pool_of(listener: Record) -> str | None:
    """The listener's default pool, or None. The stored id may be that of a deleted pool."""
    uuid = listener.fields["default_pool_id"]
    return uuid if uuid and parts(listener.tenant, "pool").filter(uuid=uuid).exists() else None


BALANCERS = Collection(
    "loadbalancer",
    "Load Balancer",
    fixed={
        "vip_subnet_id": str,
        **dict.fromkeys(("vip_address?", "provider?", "flavor_id?"), TEXT),
        **dict.fromkeys(("availability_zone?", "project_id?"), TEXT),
    },
    mutable={"description?": TEXT},
    defaults={
        "description": "",
        "provider": "amphora",
        **dict.fromkeys(("flavor_id", "availability_zone", "vip_address", "vip_port_id")),
    },
    relations=_below,
)
LISTENERS = Collection(
    "listener",
    "Listener",
    fixed={"loadbalancer_id": str, "protocol": str, "protocol_port": int, "project_id?": TEXT},
    mutable={
        **dict.fromkeys(("description?", "default_pool_id?", "default_tls_container_ref?"), TEXT),
        **dict.fromkeys(("allowed_cidrs?", "sni_container_refs?"), ([str], None)),
        "connection_limit?": (int, None),
    },
    defaults={
        "description": "",
        "connection_limit": -1,
        "sni_container_refs": [],
        **dict.fromkeys(("default_pool_id", "default_tls_container_ref", "allowed_cidrs")),
    },
    relations=lambda it: {
        "loadbalancers": [{"id": it.fields["loadbalancer_id"]}],
        "default_pool_id": pool_of(it),
        "l7policies": ids(parts(it.tenant, "l7policy", listener_id=it.uuid)),
    },
)
BALANCERS.objects.serve_reads(service)
LISTENERS.objects.serve_reads(service)


@service.route("POST", "/lbaas/loadbalancers", 201, body=BALANCERS.post_body)
def create_balancer(request: Request) -> Json:
    tenant, wanted = request.tenant, request.body["loadbalancer"]
    _check_options(tenant, wanted)
    port = _vip_port(tenant, uuid := tenant.new_id(), wanted)
    vip = {"vip_port_id": port.uuid, "vip_network_id": port.network.uuid}
    balancer = BALANCERS.add(request, id=uuid, vip_address=port.addresses.get().ip, **vip)
    # An amphora is a server, and is built like one.
    balancer.schedule(
        request.now, 1, {"provisioning_status": "ERROR" if tenant.builds_fail else "ACTIVE"}
    )
    return {"loadbalancer": BALANCERS.show(balancer)}


def _check_options(tenant: Tenant, wanted: Json) -> None:
    is_anothers = wanted.get("project_id") not in (None, tenant.id)
    if is_anothers and not tenant.assume("an administrator's rights"):
        raise Refusal(403, "Policy does not allow this request to be performed.")
    check_choices(tenant, wanted)


def _vip_port(tenant: Tenant, balancer_id: str, wanted: Json) -> Port:
    if (subnet := tenant.subnets.filter(uuid=wanted["vip_subnet_id"]).first()) is None:
        raise Refusal(400, f"Subnet {wanted['vip_subnet_id']} not found.")
    address = {"ip_address": wanted["vip_address"]} if wanted.get("vip_address") else {}
    fields = {
        "name": f"octavia-lb-{balancer_id}",
        "network_id": subnet.network.uuid,
        "fixed_ips": [{"subnet_id": subnet.uuid, **address}],
        "device_owner": "Octavia",
        "device_id": f"lb-{balancer_id}",
    }
    return make_port(tenant, fields)


@service.route("PUT", "/lbaas/loadbalancers/{}", body=BALANCERS.put_body)
def update_balancer(request: Request, uuid: str) -> Json:
    _require_status(balancer := BALANCERS.find(request.tenant, uuid), "ACTIVE")
    return BALANCERS.change(request, balancer)


def _require_status(balancer: Record, *allowed: str) -> None:
    if (status := balancer.fields["provisioning_status"]) not in allowed:
        raise Refusal(409, f"Invalid state {status} of loadbalancer resource {balancer.uuid}")


@service.route("DELETE", "/lbaas/loadbalancers/{}", 204)
def delete_balancer(request: Request, uuid: str) -> None:
    tenant = request.tenant
    balancer, below = (
        BALANCERS.find(tenant, uuid),
        tenant.records.filter(fields__loadbalancer_id=uuid),
    )
    if below and request.query.get("cascade", [""])[0].lower() != "true":
        raise invalid(f"Cannot delete Load Balancer {uuid} - it has children")
    _require_status(balancer, "ACTIVE", "ERROR")
    tenant.ports.filter(uuid=balancer.fields["vip_port_id"]).delete()
    for each in (balancer, *below):
        work_on(each, request, "PENDING_DELETE")


def check_protocols(of_listener: str | None, of_pool: str | None) -> None:
    """Refuse a pool protocol that the listener cannot use.

    A stub object has none and suits any.
    """
    if of_listener and of_pool and of_pool not in _POOL_PROTOCOLS[of_listener]:
        what = f"The pool protocol '{of_pool}' is invalid"
        raise invalid(f"{what} while the listener protocol is '{of_listener}'.")


def _check_listener(tenant: Tenant, fields: Json) -> None:
    if pool_id := fields.get("default_pool_id"):
        pool = find_record(tenant, "pool", pool_id, "Pool {} not found.")
        check_protocols(fields["protocol"], pool.fields["protocol"])
    for cidr in fields.get("allowed_cidrs") or ():
        try:
            ip_network(cidr, strict=False)
        except ValueError:
            fault = f"Value: '{cidr}'. Value should be IPv4 or IPv6 CIDR format"
            raise Refusal(
                400, f"Invalid input for field/attribute allowed_cidrs. {fault}"
            ) from None


@service.route("POST", "/lbaas/listeners", 201, body=LISTENERS.post_body)
def create_listener(request: Request) -> Json:
    tenant, wanted = request.tenant, request.body["listener"]
    balancer_id, protocol, port = (
        wanted[it] for it in ("loadbalancer_id", "protocol", "protocol_port")
    )
    if protocol not in _POOL_PROTOCOLS:
        fault = f"Value: '{protocol}'. Value should be one of: {', '.join(_POOL_PROTOCOLS)}"
        raise Refusal(400, f"Invalid input for field/attribute protocol. {fault}")
    if protocol == "TERMINATED_HTTPS" and not wanted.get("default_tls_container_ref"):
        raise invalid("An SNI or default certificate container reference must be provided.")
    occupy(request, balancer_id)
    _check_listener(tenant, wanted)
    for other in parts(tenant, "listener", loadbalancer_id=balancer_id):
        protocols = {protocol, other.fields["protocol"]}
        share_transport = len(protocols) == 1 or protocols.isdisjoint({"UDP", "SCTP"})
        if other.fields["protocol_port"] == port and share_transport:
            taken = f"protocol {protocol} and protocol_port {port}"
            raise Refusal(409, f"Another Listener on this Load Balancer is already using {taken}")
    return {"listener": LISTENERS.show(LISTENERS.add(request))}


@service.route("PUT", "/lbaas/listeners/{}", body=LISTENERS.put_body)
def update_listener(request: Request, uuid: str) -> Json:
    shown = LISTENERS.change(request, listener := LISTENERS.find(request.tenant, uuid))
    _check_listener(
        request.tenant, listener.fields | {"default_pool_id": None} | request.body["listener"]
    )
    return shown


@service.route("DELETE", "/lbaas/listeners/{}", 204)
def delete_listener(request: Request, uuid: str) -> None:
    below = (
        it for noun in ("l7policy", "rule") for it in parts(request.tenant, noun, listener_id=uuid)
    )
    LISTENERS.remove(request, LISTENERS.find(request.tenant, uuid), *below)
