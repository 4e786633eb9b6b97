"""The OS::Heat types."""

from . import autoscaling, configs, deployments, groups, timed, values, waiting
from .deployed_server import DeployedServer
from .random_string import RandomString
from .stack import Stack

TYPES = [
    autoscaling.AutoScalingGroup,
    autoscaling.HeatScalingPolicy,
    configs.CloudConfig,
    configs.MultipartMime,
    configs.SoftwareComponent,
    configs.SoftwareConfig,
    configs.StructuredConfig,
    DeployedServer,
    deployments.SoftwareDeployment,
    deployments.SoftwareDeploymentGroup,
    deployments.StructuredDeployment,
    deployments.StructuredDeploymentGroup,
    groups.ResourceChain,
    groups.ResourceGroup,
    RandomString,
    Stack,
    timed.Delay,
    timed.TestResource,
    values.Nothing,
    values.Value,
    waiting.AwsWaitCondition,
    waiting.AwsWaitConditionHandle,
    waiting.SwiftSignal,
    waiting.SwiftSignalHandle,
    waiting.UpdateWaitConditionHandle,
    waiting.WaitCondition,
    waiting.WaitConditionHandle,
]
