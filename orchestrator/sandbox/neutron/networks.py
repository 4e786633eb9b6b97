from ..models import Address, Network, Tenant
from ..rest import Json, Refusal
from .api import TEXT_OR_NULL, Collection

PRIVATE_NETWORK = "3447dd80-14ef-4059-8ea6-35f4fd60ba26"


def _network(network: Network) -> Json:
    return {
        "status": "ACTIVE",
        "router:external": network.is_external,
        "subnets": [subnet.uuid for subnet in network.subnets.all()],
    }


NETWORKS = Collection(
    "network",
    Network.objects.prefetch_related("subnets"),
    _network,
    lambda tenant: tenant.max_networks,
    options={
        "admin_state_up": True,
        "shared": False,
        "mtu": 1500,
        "port_security_enabled": True,
        "router:external": False,
        "availability_zone_hints": [],
        "qos_policy_id": None,
    },
    changeable={"mtu?": (int, str), "qos_policy_id?": TEXT_OR_NULL},
    fixed={"availability_zone_hints?": [str]},
    for_admins=(
        "shared",
        "router:external",
        "provider:network_type",
        "provider:physical_network",
        "provider:segmentation_id",
    ),
)


@NETWORKS.creates
def make_network(tenant: Tenant, fields: Json) -> Network:
    return NETWORKS.add(tenant, fields, is_external=fields.get("router:external", False))


@NETWORKS.updates
def _change(network: Network, fields: Json) -> None:
    if fields.get("mtu") == 0:  # which asks for the default
        del network.options["mtu"]
    network.is_external = fields.get("router:external", network.is_external)
    network.save()


@NETWORKS.deletes
def _check_unused(network: Network) -> None:
    ports = ",".join(port.uuid for port in network.ports.all())
    if ports or Address.objects.filter(subnet__network=network).exists():
        message = (
            f"Unable to complete operation on network {network.uuid}. There are one or more ports "
            f"still in use on the network, id for these ports is: {ports}."
        )
        raise Refusal(409, message, "NetworkInUse")


def is_external(network: Network) -> bool:
    return network.is_external or network.assumes(f"that the network '{network}' is external")
