from collections.abc import Collection, Iterable, Iterator

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotYet
from orchestrator.language.problems import Unacceptable

from ..base import Claim, Phase, Properties, Seen, Target
from ..schema import Integer, List, String
from .part import ENABLED, LABELS, PROTOCOLS, Part

BALANCER_EXAMPLE = """
    balancer: {type: OS::Octavia::LoadBalancer, properties: {vip_subnet: {get_param: subnet}}}
"""


class LoadBalancer(Part):
    """An address whose listeners spread connections over pools."""

    name = "OS::Octavia::LoadBalancer"
    formerly = "OS::Neutron::LBaaS::LoadBalancer"
    path, envelope = "/lbaas/loadbalancers", "loadbalancer"
    findable_as = "load_balancer"
    unique = ("vip_subnet", "vip_address")
    properties = {
        "vip_subnet": String(
            "The subnet of its address.",
            required=True,
            refers_to="subnet",
            shown_as=["vip_subnet_id"],
        ),
        "vip_address": String("Its address; any free one if left out.", shown_as=["vip_address"]),
        "provider": String("Octavia's driver for it.", shown_as=["provider"]),
        "flavor": String("One of Octavia's flavors.", refers_to="load_balancer_flavor"),
        "availability_zone": String("One of Octavia's zones."),
        "tenant_id": String(
            "Its project. Only an administrator may name another.", shown_as=["project_id"]
        ),
        **LABELS,
        **ENABLED,
    }
    attributes = {
        "vip_address": "Its address.",
        "vip_port_id": "The port that holds its address.",
        "vip_subnet_id": "The subnet of its address.",
        "pools": "Its pools.",
        "flavor_id": "Its flavor.",
    }
    example = BALANCER_EXAMPLE.replace("balancer:", "it:")
    example_change = {"name": "front", "description": "For the shop"}

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield Claim("address", (properties.get("vip_subnet"), properties.get("vip_address")))

    def balancer_id(self, target: Target) -> str:
        return target.id

    def altered_ids(self, target: Target) -> Collection[str]:
        return ()

    def delete(self, target: Target) -> Seen | None:
        if (seen := self.observe(target)) is None or seen.phase is Phase.BUSY:
            return seen
        if self.is_out_of_deletes(target):
            raise self.delete_failure(seen)
        is_broken = seen.phase is Phase.FAILED
        parts = [] if is_broken else list(_parts(target, (seen.attributes or {})["show"]))
        ids = {target.id, *(part["id"] for _, part in parts)}
        for noun, part in parts:
            if not _goes_with_it(part, ids, target):
                raise NotYet(f"It still has the {noun} {part['id']}.")
        query = "?cascade=true" if is_broken or parts else ""
        self.api(target).delete(self.object_path(target) + query)
        return self.delete_accepted(target, "Pending delete")


def _goes_with_it(part: Json, ids: Collection[str], target: Target) -> bool:
    """Whether a cascading delete may take this part: the stack has failed to delete it, or is about
    to recreate it on a new load balancer.
    """
    if part["provisioning_status"] == "ERROR" and target.stack_token in part["tags"]:
        return True
    written = target.site.properties_of(part["id"])
    return any(written.get(it) in ids for it in ("loadbalancer", "listener"))


def _parts(target: Target, balancer: Json) -> Iterator[tuple[str, Json]]:
    for noun in ("listener", "pool"):
        for part in balancer[f"{noun}s"]:
            found = target.cloud.load_balancer.get_if_present(f"/lbaas/{noun}s/{part['id']}")
            if found and found[noun]["provisioning_status"] != "DELETED":
                yield noun, found[noun]


def balancer_of_listener(target: Target, listener: str) -> str:
    return str(target.cloud.find("listener", listener)["load_balancers"][0]["id"])


class Listener(Part):
    """A port on which a load balancer takes connections."""

    name = "OS::Octavia::Listener"
    formerly = "OS::Neutron::LBaaS::Listener"
    path, envelope = "/lbaas/listeners", "listener"
    findable_as = "listener"
    unique = ("loadbalancer", "protocol_port")
    properties = {
        "loadbalancer": String("Its load balancer.", required=True, refers_to="load_balancer"),
        "protocol": String("What clients speak.", required=True, choices=PROTOCOLS),
        "protocol_port": Integer("The port.", required=True, min=1, max=65535),
        "default_pool": String(
            "The pool that gets its connections.", in_place=True, refers_to="pool"
        ),
        "connection_limit": Integer("-1 for none.", default=-1, min=-1, in_place=True),
        "allowed_cidrs": List("Who may connect; all if empty.", of=String(), in_place=True),
        "default_tls_container_ref": String("Its certificate, in Barbican.", in_place=True),
        "sni_container_refs": List("Further certificates.", of=String(), in_place=True),
        "tenant_id": String("Its project, which is its load balancer's.", shown_as=["project_id"]),
        **LABELS,
        **ENABLED,
    }
    attributes = {"loadbalancers": "Its load balancers.", "default_pool_id": "Its pool."}
    example = f"""{BALANCER_EXAMPLE}
    it:
      type: OS::Octavia::Listener
      properties: {{loadbalancer: {{get_resource: balancer}}, protocol: HTTP, protocol_port: 80}}
    """
    example_change = {"connection_limit": 100, "allowed_cidrs": ["192.0.2.0/24"]}

    def validate(self, properties: Properties) -> None:
        key = "default_tls_container_ref"
        if properties["protocol"] == "TERMINATED_HTTPS" and key not in properties:
            raise Unacceptable(
                "TERMINATED_HTTPS needs a certificate.", f"Give '{key}'.", at="protocol"
            )

    def balancer_id(self, target: Target) -> str:
        return target.cloud.id_of("load_balancer", target.properties["loadbalancer"])
