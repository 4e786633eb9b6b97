from dataclasses import dataclass

from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Properties
from ..queries import Query, check_query, clash, query_fields
from ..schema import Number, String, seconds
from .base import GROUP, GROUP_EXAMPLE, ScalingRule


@dataclass(frozen=True)
class TargetRule:
    name: str
    per_member: float
    """The load that one member should carry."""
    scale_in_after: float = 300
    is_average: bool = False
    """Whether the metric is a mean over the members, and not their total."""
    listener: str = ""
    query: Query | None = None


class ScalingTarget(ScalingRule):
    """Sizes a group so that each member carries a given share of a metric."""

    name = "Hearth::Scaling::Target"
    properties = {
        **GROUP,
        "per_member": Number("For a total: how much of it one member carries.", in_place=True),
        "average": Number("For a mean over the members: the value to keep it at.", in_place=True),
        "listener": String(
            "An Octavia listener, whose active connections are the total.",
            refers_to="listener",
            in_place=True,
        ),
        **query_fields("A PromQL query that gives one number."),
        "scale_in_after": seconds(
            "Seconds that the load must stay lower before the group shrinks.",
            default=300,
            in_place=True,
        ),
    }
    example = (
        GROUP_EXAMPLE
        + """
    it:
      type: Hearth::Scaling::Target
      properties: {group: {get_resource: web}, query: sum(jobs_waiting), per_member: 10}
    """
    )
    example_change = {"per_member": 20}

    def validate(self, properties: Properties) -> None:
        check_query(properties, "listener")
        if "listener" not in properties and "query" not in properties:
            raise Unacceptable("The target has no metric.", "Give 'listener' or 'query'.")
        goals = [it for it in ("per_member", "average") if it in properties]
        if not goals or clash(properties, "per_member", "average"):
            advice = "Give 'per_member' if the metric is a total, or 'average' if it is a mean."
            raise Unacceptable("The target needs one of 'per_member' and 'average'.", advice)
        if is_known(goal := properties[goals[0]]) and goal <= 0:
            raise Unacceptable(f"'{goals[0]}' is {goal}.", "Give more than 0.", at=goals[0])
        if clash(properties, "average", "listener"):
            what = "A listener's connections are a total, and not a mean."
            raise Unacceptable(what, "Use 'per_member'.", at="average")

    def rule(self, name: str, properties: Properties) -> TargetRule:
        return TargetRule(
            name,
            properties.get("per_member") or properties["average"],
            properties["scale_in_after"],
            is_average="average" in properties,
            listener=properties.get("listener", ""),
            query=Query.of(properties),
        )
