"""Pools, their members and their health monitors."""

from ipaddress import ip_address

from ..models import Record
from ..rest import Json, Refusal, Request, change_record, matching, page
from .api import NO_PARENT, TEXT, Collection, ids, invalid, occupy, parts, service
from .balancers import LISTENERS, check_protocols, pool_of
from .probes import FOLLOWS_SERVER, is_in_sandbox, operating_statuses

_HTTP_PROBE = {"http_method": "GET", "url_path": "/", "expected_codes": "200"}
_MEMBERS_PATH = "/lbaas/pools/{}/members"


def _around(pool: Record) -> Json:
    monitor = parts(pool.tenant, "healthmonitor", pool_id=pool.uuid).first()
    return {
        "loadbalancers": [{"id": pool.fields["loadbalancer_id"]}],
        "listeners": ids(parts(pool.tenant, "listener", default_pool_id=pool.uuid)),
        "members": ids(parts(pool.tenant, "member", pool_id=pool.uuid)),
        "healthmonitor_id": monitor and monitor.uuid,
    }


def _of_monitor(monitor: Record) -> Json:
    is_http = monitor.fields["type"] in ("HTTP", "HTTPS")
    probe = {
        key: monitor.fields.get(key) or it if is_http else None for key, it in _HTTP_PROBE.items()
    }
    return {"pools": [{"id": monitor.fields["pool_id"]}], **probe}


POOLS = Collection(
    "pool",
    "Pool",
    fixed={"protocol": str, "listener_id?": TEXT, "loadbalancer_id?": TEXT, "project_id?": TEXT},
    mutable={
        "lb_algorithm": str,
        "description?": TEXT,
        "tls_enabled?": (bool, None),
        "session_persistence?": ({"type": str, "cookie_name?": TEXT}, None),
    },
    defaults={"description": "", "tls_enabled": False, "session_persistence": None},
    relations=_around,
)
MEMBERS = Collection(
    "member",
    "Member",
    fixed={"address": str, "protocol_port": int, "subnet_id?": TEXT, "project_id?": TEXT},
    mutable={"weight?": (int, None), "monitor_address?": TEXT, "monitor_port?": (int, None)},
    defaults={"weight": 1, **dict.fromkeys(("subnet_id", "monitor_address", "monitor_port"))},
)
MONITORS = Collection(
    "healthmonitor",
    "Health Monitor",
    fixed={"pool_id": str, "type": str, "project_id?": TEXT},
    mutable={
        **dict.fromkeys(("delay", "timeout", "max_retries"), int),
        **{f"{it}?": TEXT for it in _HTTP_PROBE},
    },
    defaults={"max_retries_down": 3},
    relations=_of_monitor,
)
POOLS.objects.serve_reads(service)
MONITORS.objects.serve_reads(service)


@service.route("POST", "/lbaas/pools", 201, body=POOLS.post_body)
def create_pool(request: Request) -> Json:
    wanted = request.body["pool"]
    listener = wanted.get("listener_id") and LISTENERS.find(request.tenant, wanted["listener_id"])
    balancer_id = wanted.get("loadbalancer_id") or (listener and listener.fields["loadbalancer_id"])
    if not balancer_id:
        raise invalid("Must provide at least one of: loadbalancer_id, listener_id")
    occupy(request, balancer_id)
    pool = POOLS.add(request, loadbalancer_id=balancer_id)
    if listener:
        check_protocols(listener.fields["protocol"], wanted["protocol"])
        if pool_of(listener):
            raise Refusal(409, "This listener already has a default pool")
        change_record(listener, {"default_pool_id": pool.uuid})
    return {"pool": POOLS.show(pool)}


@service.route("PUT", "/lbaas/pools/{}", body=POOLS.put_body)
def update_pool(request: Request, uuid: str) -> Json:
    return POOLS.change(request, POOLS.find(request.tenant, uuid))


@service.route("DELETE", "/lbaas/pools/{}", 204)
def delete_pool(request: Request, uuid: str) -> None:
    if policy := parts(request.tenant, "l7policy", redirect_pool_id=uuid).first():
        raise Refusal(409, f"Pool {uuid} is in use by L7 policy {policy.uuid}")
    below = request.tenant.records.filter(fields__pool_id=uuid)
    POOLS.remove(request, POOLS.find(request.tenant, uuid), *below)


def _join(request: Request, pool_id: str) -> Json:
    """Mark the pool's load balancer pending, and return the ids that link a new part to both."""
    balancer_id = POOLS.find(request.tenant, pool_id).fields["loadbalancer_id"]
    occupy(request, balancer_id, pool_id)
    return {"pool_id": pool_id, "loadbalancer_id": balancer_id}


def _check_pool(request: Request, pool_id: str) -> None:
    if not parts(request.tenant, "pool").filter(uuid=pool_id).exists():
        raise Refusal(404, f"Pool {pool_id} not found.", NO_PARENT)


def _member(request: Request, pool_id: str, uuid: str) -> Record:
    _check_pool(request, pool_id)
    if (member := MEMBERS.find(request.tenant, uuid)).fields["pool_id"] != pool_id:
        raise Refusal(404, f"Member {uuid} not found.")
    return member


def _shown(request: Request, pool_id: str, members: list[Record]) -> list[Json]:
    statuses = operating_statuses(request.tenant, pool_id, members, request.now)
    shown = [MEMBERS.show(it) for it in members]
    for each, status in zip(shown, statuses, strict=True):
        each["operating_status"] = status
        each.pop(FOLLOWS_SERVER, None)
    return shown


def _one(request: Request, member: Record) -> Json:
    return {"member": _shown(request, member.fields["pool_id"], [member])[0]}


@service.route("POST", _MEMBERS_PATH, 201, body=MEMBERS.post_body)
def create_member(request: Request, pool_id: str) -> Json:
    tenant, wanted = request.tenant, request.body["member"]
    address, port = wanted["address"], wanted["protocol_port"]
    try:
        ip_address(address)
    except ValueError:
        fault = f"Value: '{address}'. Value should be IPv4 or IPv6 format"
        raise Refusal(400, f"Invalid input for field/attribute address. {fault}") from None
    if (subnet_id := wanted.get("subnet_id")) and not tenant.subnets.filter(uuid=subnet_id):
        raise Refusal(404, f"Subnet {subnet_id} not found.")
    hidden = {FOLLOWS_SERVER: is_in_sandbox(tenant, address)}
    member = MEMBERS.add(request, **_join(request, pool_id), **hidden)
    if parts(tenant, "member", pool_id=pool_id, address=address, protocol_port=port).count() > 1:
        taken = f"ip {address} on protocol_port {port}"
        raise Refusal(409, f"Another member on this pool is already using {taken}")
    return _one(request, member)


@service.route("GET", _MEMBERS_PATH, is_polled=True)
def list_members(request: Request, pool_id: str) -> Json:
    _check_pool(request, pool_id)
    shown = _shown(request, pool_id, list(parts(request.tenant, "member", pool_id=pool_id)))
    return {"members": page(matching(shown, request.query), request.query)}


@service.route("GET", _MEMBERS_PATH + "/{}")
def show_member(request: Request, pool_id: str, uuid: str) -> Json:
    return _one(request, _member(request, pool_id, uuid))


@service.route("PUT", _MEMBERS_PATH + "/{}", body=MEMBERS.put_body)
def update_member(request: Request, pool_id: str, uuid: str) -> Json:
    MEMBERS.change(request, member := _member(request, pool_id, uuid))
    return _one(request, member)


@service.route("DELETE", _MEMBERS_PATH + "/{}", 204)
def delete_member(request: Request, pool_id: str, uuid: str) -> None:
    MEMBERS.remove(request, _member(request, pool_id, uuid))


def _check_probe(kind: str, wanted: Json) -> None:
    for key in filter(wanted.get, _HTTP_PROBE):
        if kind not in ("HTTP", "HTTPS"):
            raise Refusal(400, f"{key} is not a valid option for health monitors of type {kind}")


@service.route("POST", "/lbaas/healthmonitors", 201, body=MONITORS.post_body)
def create_monitor(request: Request) -> Json:
    wanted = request.body["healthmonitor"]
    _check_probe(wanted["type"], wanted)
    ties = _join(request, wanted["pool_id"])
    if parts(request.tenant, "healthmonitor", pool_id=wanted["pool_id"]):
        raise Refusal(409, "This pool already has a health monitor")
    return {"healthmonitor": MONITORS.show(MONITORS.add(request, **ties))}


@service.route("PUT", "/lbaas/healthmonitors/{}", body=MONITORS.put_body)
def update_monitor(request: Request, uuid: str) -> Json:
    monitor = MONITORS.find(request.tenant, uuid)
    _check_probe(monitor.fields["type"], request.body["healthmonitor"])
    return MONITORS.change(request, monitor)


@service.route("DELETE", "/lbaas/healthmonitors/{}", 204)
def delete_monitor(request: Request, uuid: str) -> None:
    MONITORS.remove(request, MONITORS.find(request.tenant, uuid))
