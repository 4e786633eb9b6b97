"""What the autoscaler's rules have in common."""

from abc import ABC, abstractmethod

from ..base import Phase, Properties, ResourceType, Seen, Target
from ..schema import String

GROUP = {"group": String("The scaling group, in the same root stack.", required=True)}
GROUP_EXAMPLE = """
    web:
      type: OS::Heat::AutoScalingGroup
      properties: {min_size: 1, max_size: 4, resource: {type: OS::Heat::None}}
"""


class ScalingRule(ResourceType, ABC):
    """A resource that only holds settings. The autoscaler reads them at each evaluation."""

    @abstractmethod
    def rule(self, name: str, properties: Properties) -> object:
        """Return the settings, given the resource's name and its revealed properties."""

    def create(self, target: Target) -> Seen:
        if target.site.is_scaling_group(target.properties["group"]):
            return Seen(id=target.name)
        what = "'group' is no scaling group of this stack. Give {get_resource: NAME} of one."
        return Seen(Phase.FAILED, detail=what)
