from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound, NotYet
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Phase, Properties, Seen, Target
from ..contract.protocols import Backend
from ..schema import Boolean, Integer, List, Map, String
from .balancer import BALANCER_EXAMPLE, balancer_of_listener
from .part import ENABLED, LABELS, PROTOCOLS, Part

_ALGORITHMS = ("ROUND_ROBIN", "LEAST_CONNECTIONS", "SOURCE_IP", "SOURCE_IP_PORT")
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "TRACE", "OPTIONS", "CONNECT", "PATCH")
_PROBES = ("PING", "TCP", "HTTP", "HTTPS", "UDP-CONNECT")
PROBE_RESULTS = {"ONLINE": True, "DRAINING": True, "NO_MONITOR": True, "ERROR": False}
"""Whether a pool member's operating status means that it works. OFFLINE says neither."""
_WEIGHTS = "weight_before_drain"
"""The attribute that maps the template's weight to the one that a member had at its last drain."""
_POOL = String("Its pool.", required=True, refers_to="pool")
_PERSISTENCE = {
    "type": String(required=True, choices=("SOURCE_IP", "HTTP_COOKIE", "APP_COOKIE")),
    "cookie_name": String(),
}

POOL_EXAMPLE = (
    BALANCER_EXAMPLE
    + """
    pool:
      type: OS::Octavia::Pool
      properties: {loadbalancer: {get_resource: balancer}, protocol: HTTP, lb_algorithm: SOURCE_IP}
"""
)


class Pool(Part):
    """The members among which a load balancer spreads connections."""

    name = "OS::Octavia::Pool"
    formerly = "OS::Neutron::LBaaS::Pool"
    path, envelope = "/lbaas/pools", "pool"
    findable_as = "pool"
    unique = ("listener",)
    repairs_in_place = ("listener",)
    properties = {
        "listener": String("The listener whose default pool it is.", refers_to="listener"),
        "loadbalancer": String(
            "Its load balancer, if it has no listener.",
            refers_to="load_balancer",
            shown_as=["loadbalancers", 0, "id"],
        ),
        "protocol": String("What its members speak.", required=True, choices=PROTOCOLS),
        "lb_algorithm": String(
            "How to pick one.", required=True, choices=_ALGORITHMS, in_place=True
        ),
        "session_persistence": Map(
            "Keeps a client on one.", fields=_PERSISTENCE, in_place=True, implied={}
        ),
        "tls_enabled": Boolean("Whether to encrypt to members.", default=False, in_place=True),
        **LABELS,
        **ENABLED,
    }
    attributes = {
        "healthmonitor_id": "Its health monitor.",
        "listeners": "Its listeners.",
        "members": "Its members.",
    }
    example = POOL_EXAMPLE.replace("pool:", "it:")
    example_change = {"lb_algorithm": "ROUND_ROBIN", "session_persistence": {"type": "SOURCE_IP"}}

    def validate(self, properties: Properties) -> None:
        if "listener" not in properties and "loadbalancer" not in properties:
            raise Unacceptable("The pool belongs to nothing.", "Give 'listener' or 'loadbalancer'.")
        if (persistence := properties.get(at := "session_persistence")) and is_known(persistence):
            kind, cookie = persistence["type"], persistence.get("cookie_name")
            if kind == "APP_COOKIE" and not cookie:
                raise Unacceptable("APP_COOKIE needs a cookie.", "Give 'cookie_name'.", at=at)
            if kind == "SOURCE_IP" and cookie:
                raise Unacceptable("SOURCE_IP uses no cookie.", "Remove 'cookie_name'.", at=at)

    def update(self, target: Target) -> Seen | None:
        if "listener" in target.drifted and (shown := self.get(target)):
            listener = target.cloud.id_of("listener", target.properties["listener"])
            if listener not in (it["id"] for it in shown["listeners"]):
                with self.changing(target):
                    change = {"listener": {"default_pool_id": target.id}}
                    self.api(target).put(f"/lbaas/listeners/{listener}", change)
                raise NotYet("Joining its listener")
        return super().update(replace(target, changed={*target.changed} - {"listener"}))

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, names)
        if persistence := fields.get("session_persistence"):
            fields["session_persistence"] = {key: it for key, it in persistence.items() if it}
        return fields

    def read_back(self, shown: Json, target: Target) -> Properties:
        """A pool may serve further listeners, so only the loss of its own is drift."""
        ids, own = [it["id"] for it in shown["listeners"]], target.properties.get("listener")
        with suppress(NotFound):
            own = own and target.id_of("listener", own)
        return super().read_back(shown, target) | {"listener": own if own in ids else None}

    def balancer_id(self, target: Target) -> str:
        if balancer := target.properties.get("loadbalancer"):
            return target.cloud.id_of("load_balancer", balancer)
        if listener := target.properties.get("listener"):
            return balancer_of_listener(target, listener)
        return ""


class _OfPool(Part):
    def holder_id(self, target: Target) -> str:
        return target.cloud.id_of("pool", target.properties["pool"])

    def balancer_id(self, target: Target) -> str:
        return str(target.cloud.find("pool", target.properties["pool"])["loadbalancers"][0]["id"])


class PoolMember(_OfPool, Backend):
    """An address and port that takes a share of a pool's connections."""

    name = "OS::Octavia::PoolMember"
    formerly = "OS::Neutron::LBaaS::PoolMember"
    path, envelope = "/lbaas/pools/{pool}/members", "member"
    unique = ("pool", "address", "protocol_port")
    properties = {
        "pool": _POOL,
        "address": String("Its address.", required=True),
        "protocol_port": Integer("Its port.", required=True, min=1, max=65535),
        "subnet": String("Its subnet, if that is not the load balancer's.", refers_to="subnet"),
        "weight": Integer("Its share.", default=1, min=0, max=256, in_place=True),
        "monitor_address": String("Another address for the health monitor."),
        "monitor_port": Integer("Another port for the health monitor.", min=1, max=65535),
        "tags": List("Its tags.", of=String(), in_place=True),
        **ENABLED,
    }
    example = (
        POOL_EXAMPLE
        + """
    it:
      type: OS::Octavia::PoolMember
      properties: {pool: {get_resource: pool}, address: 192.0.2.10, protocol_port: 80}
    """
    )
    example_change = {"weight": 0, "tags": ["draining"]}

    def expected_properties(self, target: Target) -> Properties:
        return super().expected_properties(target) | ({"weight": None} if target.is_drained else {})

    def backend_address(self, properties: Properties) -> str:
        return str(properties["address"])

    def passes_probes(self, attributes: Mapping[str, Any]) -> bool | None:
        return PROBE_RESULTS.get(attributes.get("show", {}).get("operating_status"))

    def drain(self, target: Target) -> Seen | None:
        return self._set_weight(target, 0)

    def rejoin(self, target: Target) -> Seen | None:
        """Restore the weight that it had, unless the template has set another since."""
        wanted = target.properties["weight"]
        return self._set_weight(
            target, target.attributes.get(_WEIGHTS, {}).get(str(wanted), wanted)
        )

    def _set_weight(self, target: Target, weight: int) -> Seen | None:
        if (shown := self.get(target)) is None:
            return None
        if (seen := self.seen(shown, target)).phase is not Phase.READY or shown["weight"] == weight:
            return seen
        self.put(target, {"weight": weight})
        before = {_WEIGHTS: {str(target.properties["weight"]): shown["weight"]}}
        return Seen(Phase.BUSY, detail="Pending update", attributes=None if weight else before)


class HealthMonitor(_OfPool):
    """Probes a pool's members, so that only those that answer get connections."""

    name = "OS::Octavia::HealthMonitor"
    formerly = "OS::Neutron::LBaaS::HealthMonitor"
    path, envelope = "/lbaas/healthmonitors", "healthmonitor"
    unique = ("pool",)
    properties = {
        "pool": _POOL,
        "type": String("How to probe.", required=True, choices=_PROBES),
        "delay": Integer("Seconds between probes.", required=True, min=0, in_place=True),
        "timeout": Integer("Seconds to wait for an answer.", required=True, min=0, in_place=True),
        "max_retries": Integer("Probes to count.", required=True, min=1, max=10, in_place=True),
        "http_method": String("The probe's method.", choices=_METHODS, in_place=True),
        "url_path": String("The path to ask for.", in_place=True),
        "expected_codes": String("Such as 200, 200,202 or 200-204.", in_place=True),
        "tenant_id": String("Its project, which is its pool's.", shown_as=["project_id"]),
        **ENABLED,
    }
    attributes = {"pools": "Its pools."}
    example = (
        POOL_EXAMPLE
        + """
    it:
      type: OS::Octavia::HealthMonitor
      properties: {pool: {get_resource: pool}, type: HTTP, delay: 5, timeout: 3, max_retries: 3}
    """
    )
    example_change = {"delay": 10, "url_path": "/healthz"}
