"""The AWS-compatible types, and the one of Heat's that is built on them."""

from .autoscaling import AutoScalingGroup, AwsScalingPolicy, InstanceGroup, LaunchConfiguration
from .instance import Ec2Instance
from .stack import NestedStack

TYPES = [
    AutoScalingGroup,
    AwsScalingPolicy,
    Ec2Instance,
    InstanceGroup,
    LaunchConfiguration,
    NestedStack,
]
