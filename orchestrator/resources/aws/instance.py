from collections.abc import Collection
from typing import Any

from orchestrator.cloud.client import Json

from ..base import Properties
from ..nova.machine import Machine
from ..schema import List, Map, String, unsupported

PAIR = Map(fields={"Key": String(required=True), "Value": String(required=True)})

_SERVER_SPELLING = {
    "ImageId": "image",
    "InstanceType": "flavor",
    "KeyName": "key_name",
    "AvailabilityZone": "availability_zone",
    "UserData": "user_data",
    "Tags": "metadata",
}


class Ec2Instance(Machine):
    """A Nova server, described in EC2's words."""

    name = "AWS::EC2::Instance"
    properties = {
        "ImageId": String("The image's name or id.", required=True),
        "InstanceType": String("The flavor's name or id.", required=True, in_place=True),
        "KeyName": String("The key pair to install."),
        "AvailabilityZone": String("The zone to boot in."),
        "SecurityGroups": List("Security groups, by name or id.", of=String()),
        "SecurityGroupIds": List("More security groups.", of=String()),
        "UserData": String("Passed to the guest as it stands."),
        "Tags": List("Set as the server's metadata.", of=PAIR, in_place=True),
        "NovaSchedulerHints": List("Hints for Nova's scheduler.", of=PAIR),
        **unsupported("BlockDeviceMappings DisableApiTermination KernelId Monitoring Tenancy"),
        **unsupported("NetworkInterfaces PlacementGroupName PrivateIpAddress RamDiskId"),
        **unsupported("SourceDestCheck SubnetId Volumes"),
    }
    attributes = {
        "AvailabilityZone": "The zone that it runs in.",
        "PrivateIp": "Its first address.",
        "PublicIp": "Its first address.",
        "PrivateDnsName": "Its first address.",
        "PublicDnsName": "Its first address.",
    }
    example = """
        it:
          type: AWS::EC2::Instance
          properties: {ImageId: {get_param: image}, InstanceType: {get_param: flavor}}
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
            "metadata": {tag["Key"]: tag["Value"] for tag in properties.get("Tags", [])},
            "scheduler_hints": {key: v[0] if len(v) == 1 else v for key, v in hints.items()},
            "security_groups": [
                *properties.get("SecurityGroups", []),
                *properties.get("SecurityGroupIds", []),
            ],
        }

    def server_changes(self, changed: Collection[str]) -> Collection[str]:
        return {_SERVER_SPELLING[name] for name in changed}

    def describe(self, server: Json) -> dict[str, Any]:
        addresses = [each["addr"] for found in server["addresses"].values() for each in found]
        return {
            **dict.fromkeys(self.attributes, addresses[0] if addresses else None),
            "AvailabilityZone": server.get("OS-EXT-AZ:availability_zone"),
        }
