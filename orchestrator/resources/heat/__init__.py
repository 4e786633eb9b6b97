"""The OS::Heat types."""

from .autoscaling import AutoScalingGroup, HeatScalingPolicy
from .random_string import RandomString
from .values import Nothing, Value

TYPES = [AutoScalingGroup, HeatScalingPolicy, Nothing, RandomString, Value]
