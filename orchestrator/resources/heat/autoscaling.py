from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from orchestrator.language.template import Definition, parse_member
from orchestrator.language.values import UNKNOWN, is_known

from ..base import Instance, Properties
from ..nesting import Nest, Rolling, gather, member_type, reach_inside, rolling_fields
from ..scaling import GroupKeys, Measure, PolicyKeys, ScalingGroup, ScalingPolicy
from ..schema import Integer, Map, Number, String


class AutoScalingGroup(ScalingGroup):
    """Copies of one resource, which policies and people can make more or fewer."""

    name = "OS::Heat::AutoScalingGroup"
    keys = GroupKeys("min_size", "max_size", "desired_capacity", "cooldown")
    member_properties = ("resource",)
    properties = {
        "resource": Map("A member's type and properties.", required=True, in_place=True),
        "min_size": Integer("The fewest members.", required=True, min=0, in_place=True),
        "max_size": Integer("The most members.", required=True, min=0, in_place=True),
        "desired_capacity": Integer("The size after a create or update.", in_place=True),
        "cooldown": Integer("Seconds between one scaling and the next.", in_place=True),
        "rolling_updates": Map(
            "How a change reaches the members; one at a time if left out.",
            fields=rolling_fields(),
            in_place=True,
        ),
    }
    attributes = {
        "current_size": "The number of working members.",
        "refs": "The members' references, oldest first.",
        "refs_map": "The members' references, by name.",
        "outputs_list": "An attribute of each member, oldest first.",
        "outputs": "An attribute of each member, by name.",
    }

    def member(self, nest: Nest) -> Definition | None:
        written, where = nest.me.properties["resource"], nest.where / "resource"
        if not is_known(type_name := member_type(written, where)):
            return None
        return parse_member({**written, "type": type_name}, "The group's resource", where)

    def rolling(self, properties: Properties, update_policy: Any) -> Rolling | None:
        return Rolling.of(properties.get("rolling_updates", {}))

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> Any:
        if name.startswith("resource."):
            return reach_inside(me, name, path, lambda them, n: list(them.values())[int(n)])
        if name not in ("outputs", "outputs_list"):
            return super().attribute(me, name, path)
        return gather(me.children(), name, path, as_list=name == "outputs_list")

    def read(self, me: Instance, name: str) -> Any:
        if (members := me.children()) is None:
            return UNKNOWN
        refs = {key: each.reference for key, each in members.items()}
        return {"current_size": len(refs), "refs": list(refs.values()), "refs_map": refs}.get(name)


class HeatScalingPolicy(ScalingPolicy):
    """Resizes a group each time it is signalled."""

    name = "OS::Heat::ScalingPolicy"
    keys = PolicyKeys(
        "auto_scaling_group_id",
        "adjustment_type",
        "scaling_adjustment",
        "min_adjustment_step",
        "cooldown",
    )
    measures = {
        "change_in_capacity": Measure.CHANGE,
        "exact_capacity": Measure.EXACT,
        "percent_change_in_capacity": Measure.PERCENT,
    }
    properties = {
        "auto_scaling_group_id": String("The group.", required=True),
        "adjustment_type": String(
            "How to read the adjustment.", required=True, choices=tuple(measures), in_place=True
        ),
        "scaling_adjustment": Number("The change, size or percent.", required=True, in_place=True),
        "min_adjustment_step": Integer("The least change by percent.", min=0, in_place=True),
        "cooldown": Number("Seconds before the group may scale again.", in_place=True),
    }
    attributes = {
        "alarm_url": "A secret address; a POST to it signals the policy.",
        "signal_url": "An address that does the same for the bearer of a member's token.",
    }

    def read(self, me: Instance, name: str) -> Any:
        if name != "signal_url":
            return super().read(me, name)
        path = quote(f"{me.site.project_id}/stacks/{me.stack_path}/resources/{me.name}/signal")
        return f"{me.site.public_url}/v1/{path}" if is_known(me.id) else UNKNOWN
