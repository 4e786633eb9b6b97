from collections.abc import Collection
from dataclasses import replace
from typing import Any

from orchestrator.cloud.client import Cloud, Json

from ..base import Properties, Target
from ..nova import drift
from ..nova.addresses import first_address
from ..nova.boot import SECURITY_GROUPS, ZONE
from ..nova.machine import Machine
from ..schema import List, Map, Property, String, unsupported

PAIR = Map(fields={"Key": String(required=True), "Value": String(required=True)})

_SERVER_SPELLING = {
    "ImageId": "image",
    "InstanceType": "flavor",
    "KeyName": "key_name",
    "AvailabilityZone": "availability_zone",
    "UserData": "user_data",
    "Tags": "metadata",
}
_NETWORKING = ("SubnetId", "NetworkInterfaces")
_GROUPS = ("SecurityGroups", "SecurityGroupIds")


class Ec2Instance(Machine):
    """A Nova server, described in EC2's words."""

    name = "AWS::EC2::Instance"
    properties = {
        "ImageId": String(
            "The image's name or id.", required=True, refers_to="image", shown_as=["image", "id"]
        ),
        "InstanceType": String(
            "The flavor's name or id.", required=True, in_place=True, refers_to="flavor"
        ),
        "KeyName": String("The key pair to install.", refers_to="keypair"),
        "AvailabilityZone": ZONE,
        "SecurityGroups": replace(SECURITY_GROUPS, implied=None),  # not beside SecurityGroupIds
        "SecurityGroupIds": List("More security groups.", of=SECURITY_GROUPS.of, is_set=True),
        "UserData": String("A script for the guest to run once."),
        "SubnetId": String(
            "The subnet to take an address from.", in_place=True, refers_to="subnet"
        ),
        "NetworkInterfaces": List("Ports to use instead.", of=Property(), in_place=True),
        "Tags": List("Set as the server's metadata.", of=PAIR, in_place=True),
        "NovaSchedulerHints": List("Hints for Nova's scheduler.", of=PAIR),
        **unsupported("BlockDeviceMappings DisableApiTermination KernelId Monitoring Tenancy"),
        **unsupported("PlacementGroupName PrivateIpAddress RamDiskId"),
        **unsupported("SourceDestCheck Volumes"),
    }
    attributes = {
        "AvailabilityZone": "The zone that it runs in.",
        "PrivateIp": "Its first address.",
        "PublicIp": "Its first address.",
        "PrivateDnsName": "Its first address.",
        "PublicDnsName": "Its first address.",
    }
    why_unwatched = {
        "UserData": "Nova shows it only to administrators.",
        "SecurityGroupIds": "It is compared as a part of SecurityGroups.",
    }
    made_from = ("ImageId", "KeyName", "NovaSchedulerHints")
    repairs_in_place = ("SecurityGroups",)
    example = """
        it:
          type: AWS::EC2::Instance
          properties:
            ImageId: {get_param: image}
            InstanceType: {get_param: flavor}
            SubnetId: {get_param: subnet}
    """
    example_change = {"Tags": [{"Key": "role", "Value": "web"}]}

    def server_properties(self, properties: Properties) -> Properties:
        hints: dict[str, list[str]] = {}
        for hint in properties.get("NovaSchedulerHints", []):
            hints.setdefault(hint["Key"], []).append(hint["Value"])
        return {
            **{
                ours: properties[aws] for aws, ours in _SERVER_SPELLING.items() if aws in properties
            },
            "networks": _networks(properties),
            "metadata": {tag["Key"]: tag["Value"] for tag in properties.get("Tags", [])},
            "scheduler_hints": {key: v[0] if len(v) == 1 else v for key, v in hints.items()},
            "security_groups": [
                *properties.get("SecurityGroups", []),
                *properties.get("SecurityGroupIds", []),
            ],
        }

    def server_changes(self, changed: Collection[str]) -> Collection[str]:
        # The names of drift, such as "status", are Nova's already.
        spelling = _SERVER_SPELLING | dict.fromkeys(_NETWORKING, "networks")
        spelling |= dict.fromkeys(_GROUPS, "security_groups")
        return {spelling.get(it, it) for it in changed}

    def expected_properties(self, target: Target) -> Properties:
        server = drift.expected_properties(self.server_properties(target.properties))
        return self.own_properties(server, target)

    def own_properties(self, server: Properties, target: Target) -> Properties:
        found = {aws: server[ours] for aws, ours in _SERVER_SPELLING.items() if ours in server}
        found["Tags"] = [{"Key": key, "Value": it} for key, it in server["metadata"].items()]
        if "security_groups" in server:
            found["SecurityGroups"] = server["security_groups"]
        if (nics := server.get("networks")) is not None:
            if target.properties.get("NetworkInterfaces"):
                found["NetworkInterfaces"] = [it["port"] for it in nics]
            else:
                found["SubnetId"] = next((it.get("subnet") for it in nics), None)
        return found

    def describe(self, servers: list[Json], cloud: Cloud) -> list[dict[str, Any]]:
        return [
            {
                **dict.fromkeys(self.attributes, _address(server)),
                "AvailabilityZone": server.get("OS-EXT-AZ:availability_zone"),
            }
            for server in servers
        ]


def _address(server: Json) -> str | None:
    networks = {name: [it["addr"] for it in found] for name, found in server["addresses"].items()}
    return first_address(networks) or None


def _networks(properties: Properties) -> list[Properties]:
    """The server's `networks`. An interface is a port id, or a map with that and a DeviceIndex."""
    places = [
        (int(it.get("DeviceIndex", index)), it.get("NetworkInterfaceId"))
        if isinstance(it, dict)
        else (index, it)
        for index, it in enumerate(properties.get("NetworkInterfaces", []))
    ]
    subnets = [{"subnet": properties["SubnetId"]}] if properties.get("SubnetId") else []
    return [{"port": port} for _, port in sorted(places, key=lambda it: it[0])] or subnets
