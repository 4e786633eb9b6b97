"""The AWS-compatible types."""

from .autoscaling import AutoScalingGroup, AwsScalingPolicy, LaunchConfiguration
from .instance import Ec2Instance

TYPES = [AutoScalingGroup, AwsScalingPolicy, Ec2Instance, LaunchConfiguration]
