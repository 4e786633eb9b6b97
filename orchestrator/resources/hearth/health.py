from dataclasses import dataclass

from ..base import Properties
from ..queries import Query, check_query, query_fields
from ..schema import String, seconds
from .base import GROUP, GROUP_EXAMPLE, ScalingRule


@dataclass(frozen=True)
class HealthRule:
    name: str
    grace: float
    pool: str = ""
    query: Query | None = None


class Health(ScalingRule):
    """Replaces a group's members when their application is dead, or they are lost or marked."""

    name = "Hearth::Scaling::Health"
    properties = {
        **GROUP,
        "pool": String(
            "An Octavia pool, whose health monitor judges the members.",
            refers_to="pool",
            in_place=True,
        ),
        **query_fields("A PromQL query with a series for each member, which is 0 if it is dead."),
        "grace": seconds(
            "Seconds that a member may be down, or take to come up.", default=120, in_place=True
        ),
    }
    example = (
        GROUP_EXAMPLE
        + """
    it:
      type: Hearth::Scaling::Health
      properties: {group: {get_resource: web}, query: 'up{job="web"}'}
    """
    )
    example_change = {"grace": 60}

    def validate(self, properties: Properties) -> None:
        check_query(properties, "pool")

    def rule(self, name: str, properties: Properties) -> HealthRule:
        return HealthRule(
            name, properties["grace"], properties.get("pool", ""), Query.of(properties)
        )
