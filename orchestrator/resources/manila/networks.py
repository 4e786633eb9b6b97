"""The networks on which shares are served, and the directories that know their users."""

from collections.abc import Collection

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError
from orchestrator.language.problems import Unacceptable

from ..base import Properties, Seen, Target
from ..schema import List, SecretString, String, unsupported
from .base import DESCRIPTION, NAME, ManilaType


class SecurityService(ManilaType):
    """A directory that authenticates the clients of shares."""

    name = "OS::Manila::SecurityService"
    path = "/security-services"
    envelope = findable_as = "security_service"
    synchronous = True
    properties = {
        "name": NAME,
        "description": DESCRIPTION,
        "type": String(
            "Its kind.", required=True, choices=("ldap", "kerberos", "active_directory")
        ),
        "server": String("Its address or host name.", in_place=True),
        "dns_ip": String("The address of a name server in the project's network.", in_place=True),
        "domain": String("Its domain.", in_place=True),
        "user": String("The user or group that Manila acts as.", in_place=True),
        "password": SecretString("That user's password.", in_place=True),
    }
    example = "it: {type: OS::Manila::SecurityService, properties: {type: ldap, password: open 7}}"
    example_change = {"server": "ldap.shop.example", "user": "manila"}

    def tidy(self, shown: Json, target: Target) -> Json:
        return {key: it for key, it in super().tidy(shown, target).items() if key != "password"}


class ShareNetwork(ManilaType):
    """The subnet on which Manila serves some shares."""

    name = "OS::Manila::ShareNetwork"
    path = "/share-networks"
    envelope = findable_as = "share_network"
    synchronous = True
    is_listed_in_full = False
    properties = {
        "name": NAME,
        "description": DESCRIPTION,
        "neutron_subnet": String("The subnet's name or id.", in_place=True, refers_to="subnet"),
        "neutron_network": String(
            "That subnet's network.", in_place=True, computed=True, refers_to="network"
        ),
        "security_services": List(
            "The names or ids of its security services.",
            of=String(refers_to="security_service"),
            default=[],
            in_place=True,
            is_set=True,
            after_create=True,
        ),
        **unsupported("nova_network"),
    }
    attributes = {
        "segmentation_id": "Its VLAN's or tunnel's number.",
        "cidr": "Its subnet's addresses.",
        "ip_version": "Its IP version.",
        "network_type": "How it is carried.",
    }
    renamed = {"neutron_network": "neutron_net_id"}
    unsent = ("security_services",)
    example = """
        ldap: {type: OS::Manila::SecurityService, properties: {type: ldap}}
        it: {type: OS::Manila::ShareNetwork}
    """
    example_change = {
        "neutron_subnet": {"get_param": "subnet"},
        "security_services": [{"get_resource": "ldap"}],
    }

    def validate(self, properties: Properties) -> None:
        if properties.get("neutron_network") and not properties.get("neutron_subnet"):
            what = "'neutron_network' needs 'neutron_subnet'."
            raise Unacceptable(what, "Name one of its subnets.", at="neutron_network")

    def fields(self, target: Target, names: Collection[str]) -> Json:
        """Manila takes a subnet only together with its network."""
        fields = super().fields(target, names)
        written = target.properties.get("neutron_subnet")
        if written and {"neutron_subnet", "neutron_network"}.intersection(names):
            subnet, network = (
                target.cloud.find("subnet", written),
                target.properties.get("neutron_network"),
            )
            if network and target.cloud.id_of("network", network) != subnet["network_id"]:
                raise CloudError(f"The subnet '{written}' is not on the network '{network}'.")
            fields |= {"neutron_subnet_id": subnet["id"], "neutron_net_id": subnet["network_id"]}
        elif "neutron_subnet_id" in fields:
            fields["neutron_net_id"] = None
        return fields

    def get(self, target: Target) -> Json | None:
        shown = super().get(target)
        return shown and shown | {"security_services": sorted(self._services(target))}

    def update(self, target: Target) -> Seen | None:
        if "security_services" in target.changed:
            named = filter(None, target.properties["security_services"])
            wanted = {target.cloud.id_of("security_service", it) for it in named}
            actual = self._services(target)
            # Remove first: a network takes only one service of each type.
            for verb, ids in (("remove", actual - wanted), ("add", wanted - actual)):
                for service_id in sorted(ids):
                    action = {f"{verb}_security_service": {"security_service_id": service_id}}
                    self.api(target).post(f"{self.object_path(target)}/action", action)
        return super().update(target)

    def _services(self, target: Target) -> set[str]:
        listed = self.api(target).get("/security-services", share_network_id=target.id)
        return {it["id"] for it in listed["security_services"]}
