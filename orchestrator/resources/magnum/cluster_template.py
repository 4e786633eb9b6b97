from collections.abc import Collection

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Properties, Target
from ..neutron.values import Formatted
from ..rest import InText
from ..schema import Boolean, Integer, String
from ..text_maps import TextMap, as_text
from .base import MagnumType

_VOLUME_DRIVERS = {"kubernetes": "cinder", "swarm": "rexray", "mesos": "rexray"}
EXAMPLE = """
          type: OS::Magnum::ClusterTemplate
          properties:
            coe: kubernetes
            image: {get_param: image}
            flavor: {get_param: flavor}
            external_network: {get_param: external_network}
"""


class ClusterTemplate(MagnumType):
    """The image, flavors, networks and settings from which clusters are made."""

    name, formerly = "OS::Magnum::ClusterTemplate", "OS::Magnum::BayModel"
    path, findable_as = "/clustertemplates", "cluster_template"
    marker = InText("tags")  # one text, which Heat's type does not set
    synchronous = True
    properties = {
        "name": String("Its name."),
        "coe": String("The container engine.", required=True, choices=tuple(_VOLUME_DRIVERS)),
        "image": String("The nodes' image.", required=True, refers_to="image"),
        "flavor": String("The workers' flavor.", refers_to="flavor"),
        "master_flavor": String("The masters' flavor.", refers_to="flavor"),
        "keypair": String("The key pair that the nodes trust.", refers_to="keypair"),
        "server_type": String("Virtual or bare metal.", default="vm", choices=("vm", "bm")),
        "external_network": String(
            "The network that leads outside.", required=True, refers_to="external_network"
        ),
        "fixed_network": String("The nodes' network, if it exists.", refers_to="network"),
        "fixed_subnet": String("The nodes' subnet, if it exists.", refers_to="subnet"),
        "dns_nameserver": Formatted("The nodes' name server.", format="ip_addr"),
        "network_driver": String("The containers' network driver.", shown_as=["network_driver"]),
        "volume_driver": String("The containers' volume driver.", choices=("cinder", "rexray")),
        "docker_volume_size": Integer("The GiB for each node's containers.", min=1),
        "docker_storage_driver": String(
            "Docker's storage driver.", default="devicemapper", choices=("devicemapper", "overlay")
        ),
        "http_proxy": String("The nodes' proxy for HTTP."),
        "https_proxy": String("The nodes' proxy for HTTPS."),
        "no_proxy": String("The addresses that need no proxy, with commas between."),
        "labels": TextMap("Settings for Magnum's driver."),
        "tls_disabled": Boolean("Whether the cluster's API does without TLS.", default=False),
        "registry_enabled": Boolean("Whether the cluster runs a registry.", default=False),
        "master_lb_enabled": Boolean("Whether the masters get a load balancer.", default=True),
        "floating_ip_enabled": Boolean("Whether the nodes get floating IPs.", default=True),
        "public": Boolean("Whether all projects may use it.", default=False, in_place=True),
    }
    renamed = {it: it for it in ("fixed_network", "fixed_subnet")}
    example = f"        it:{EXAMPLE}            labels: {{auto_healing_enabled: false}}"

    def validate(self, properties: Properties) -> None:
        coe, driver = properties["coe"], properties.get("volume_driver")
        if is_known(coe, driver) and driver and driver != _VOLUME_DRIVERS[coe]:
            what = f"The volume driver '{driver}' does not work with {coe}."
            raise Unacceptable(what, f"Use '{_VOLUME_DRIVERS[coe]}'.", at="volume_driver")

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, names)
        return fields | {"labels": as_text(fields["labels"])} if "labels" in fields else fields
