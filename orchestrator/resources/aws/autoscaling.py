import re
from typing import Any, ClassVar

from orchestrator.language.document import Location
from orchestrator.language.template import Definition
from orchestrator.language.values import UNKNOWN, is_known, lift, reveal

from ..base import Instance, Properties, ResourceType
from ..nesting import Nest, Rolling
from ..scaling import GroupKeys, Measure, PolicyKeys, ScalingGroup, ScalingPolicy
from ..schema import Integer, List, Map, String, unsupported
from ..webhooks import webhook
from .instance import PAIR, Ec2Instance

_PASSED_ON = ("ImageId", "KeyName", "SecurityGroups", "UserData", "NovaSchedulerHints")


class LaunchConfiguration(ResourceType):
    """The properties that a group gives its instances."""

    name = "AWS::AutoScaling::LaunchConfiguration"
    properties = {
        **{name: Ec2Instance.properties[name] for name in _PASSED_ON},
        "InstanceType": String("The flavor's name or id.", required=True, refers_to="flavor"),
        **unsupported("BlockDeviceMappings InstanceId KernelId RamDiskId"),
    }


class _Duration(String):
    """An ISO 8601 duration such as PT1M30S, stored as seconds."""

    def check(self, value: Any, subject: str, where: Location) -> Any:
        def seconds(text: str) -> int:
            if found := re.fullmatch(r"PT(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9})S)?", text):
                hours, minutes, rest = (int(part or 0) for part in found.groups())
                return (hours * 60 + minutes) * 60 + rest
            raise where.error("bad-value", f"{subject} is no duration.", "Write it like PT1M30S.")

        return lift(seconds, super().check(value, subject, where))


_ROLL = Map(
    fields={
        "MaxBatchSize": Integer("How many members change at once.", default=1, min=1),
        "PauseTime": _Duration("The wait between batches.", default=0),
        "MinInstancesInService": Integer("How many must stay untouched.", default=0, min=0),
    }
)


class LaunchedGroup(ScalingGroup):
    """Instances made from a launch configuration."""

    member_properties = ("LaunchConfigurationName",)
    metering_tags: ClassVar[tuple[str, ...]] = ()
    """The `metering.*` tags that every member gets, even if the group sets some of its own."""
    properties = {
        "AvailabilityZones": List(
            "As in Heat, it places nothing.", of=String(), required=True, is_set=True
        ),
        "LaunchConfigurationName": String("What members are.", required=True, in_place=True),
        "Tags": List("Given to every member.", of=PAIR),
        **unsupported("LoadBalancerNames"),
    }
    attributes = {"InstanceList": "The members' addresses, separated by commas."}

    def member(self, nest: Nest) -> Definition | None:
        named = reveal(nest.me.properties["LaunchConfigurationName"])
        # In a plan, a configuration that is yet to be created has an unknown reference, which
        # matches an unknown name here.
        matches = [
            used
            for used in nest.uses
            if isinstance(used.type, LaunchConfiguration) and used.reference == named
        ]
        if len(matches) != 1 and not is_known(named):
            return None
        where = nest.where / "LaunchConfigurationName"
        if not matches:
            advice = "Write {get_resource: NAME}, with a launch configuration of this template."
            raise where.error("bad-value", "This names no launch configuration.", advice)
        tags = self._member_tags(nest.me.properties.get("Tags", []), nest.me.reference)
        return Definition(Ec2Instance.name, {**matches[0].properties, "Tags": tags}, where)

    def rolling(self, properties: Properties, update_policy: Any) -> Rolling | None:
        return Rolling.of(next(iter(update_policy.values()), None), *_ROLL.fields or ())

    def read(self, me: Instance, name: str) -> Any:
        if (members := me.children()) is None:
            return UNKNOWN
        addresses = [each.attribute("PublicIp") for each in members.values()]
        joined = lift(lambda found: ",".join(filter(None, found)) or None, addresses)
        return joined if name == "InstanceList" else None

    def _member_tags(self, tags: Any, group: Any) -> Any:
        """The group's tags, plus the ones by which alarms pick out its members."""
        if not is_known(tags):
            return UNKNOWN
        has_own = any(tag["Key"].startswith("metering.") for tag in reveal(tags))
        keys = self.metering_tags if has_own else ("groupname", *self.metering_tags)
        return [*tags, *({"Key": f"metering.{key}", "Value": group} for key in keys)]


class AutoScalingGroup(LaunchedGroup):
    """Instances that policies and people can make more or fewer."""

    name = "AWS::AutoScaling::AutoScalingGroup"
    keys = GroupKeys("MinSize", "MaxSize", "DesiredCapacity", "Cooldown")
    metering_tags = ("AutoScalingGroupName",)
    properties = {
        **LaunchedGroup.properties,
        "MinSize": Integer("The fewest members.", required=True, min=0, in_place=True),
        "MaxSize": Integer("The most members.", required=True, min=0, in_place=True),
        "DesiredCapacity": Integer("The size after a create or update.", in_place=True),
        "Cooldown": Integer("Seconds between one scaling and the next.", in_place=True),
        **unsupported("HealthCheckGracePeriod HealthCheckType InstanceId VPCZoneIdentifier"),
    }
    update_policy = {"AutoScalingRollingUpdate": _ROLL}


class InstanceGroup(LaunchedGroup):
    """A fixed number of instances."""

    name = "OS::Heat::InstanceGroup"
    keys = GroupKeys("Size", "Size", "Size", cooldown="")
    properties = {
        **LaunchedGroup.properties,
        "Size": Integer("How many members.", required=True, min=0, in_place=True),
    }
    update_policy = {"RollingUpdate": _ROLL}


class AwsScalingPolicy(ScalingPolicy):
    """Resizes a group each time it is signalled. Its reference is its webhook."""

    name = "AWS::AutoScaling::ScalingPolicy"
    keys = PolicyKeys(
        "AutoScalingGroupName",
        "AdjustmentType",
        "ScalingAdjustment",
        "MinAdjustmentStep",
        "Cooldown",
    )
    measures = {
        "ChangeInCapacity": Measure.CHANGE,
        "ExactCapacity": Measure.EXACT,
        "PercentChangeInCapacity": Measure.PERCENT,
    }
    properties = {
        "AutoScalingGroupName": String("The group.", required=True),
        "AdjustmentType": String(
            "How to read the adjustment.", required=True, choices=tuple(measures), in_place=True
        ),
        "ScalingAdjustment": Integer("The change, size or percent.", required=True, in_place=True),
        "MinAdjustmentStep": Integer("The least change by percent.", min=0, in_place=True),
        "Cooldown": Integer("Seconds before the group may scale again.", in_place=True),
    }
    attributes = {"AlarmUrl": "A secret address; a POST to it signals the policy."}

    def reference(self, me: Instance) -> Any:
        return webhook(me)
