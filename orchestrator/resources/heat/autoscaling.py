from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from orchestrator.language.coercion import require_visible_name
from orchestrator.language.document import Location
from orchestrator.language.problems import Unacceptable
from orchestrator.language.template import Definition, parse_member
from orchestrator.language.values import UNKNOWN, is_known, reveal, select, texts_in

from ..base import Instance, Properties
from ..nesting import Canary, Nest, Rolling, gather, member_type, reach_inside, rolling_fields
from ..queries import Query, query_fields
from ..scaling import ZONE, GroupKeys, Measure, PolicyKeys, ScalingGroup, ScalingPolicy
from ..schema import Boolean, Integer, List, Map, Number, String, seconds

_CANARY = Map(
    "Extra members that try a new definition before any other member gets it.",
    fields={
        "size": Integer("How many.", default=1, min=1),
        "bake": seconds("Seconds that they must stay healthy.", default=300),
        **query_fields("A PromQL query that gives one number, such as their share of errors."),
        "max": Number("The highest value of the query that passes.", min=0),
        "approve": Boolean("Whether a person must approve after the bake.", default=False),
    },
)


class AutoScalingGroup(ScalingGroup):
    """Copies of one resource, which policies and people can make more or fewer."""

    name = "OS::Heat::AutoScalingGroup"
    keys = GroupKeys("min_size", "max_size", "desired_capacity", "cooldown")
    member_properties = ("resource", "zones")
    properties = {
        "resource": Map("A member's type and properties.", required=True, in_place=True),
        "min_size": Integer("The fewest members.", required=True, min=0, in_place=True),
        "max_size": Integer("The most members.", required=True, min=0, in_place=True),
        "desired_capacity": Integer("The size after a create or update.", in_place=True),
        "cooldown": Integer("Seconds between one scaling and the next.", in_place=True),
        "rolling_updates": Map(
            "How a change reaches the members; one at a time if left out.",
            fields=rolling_fields() | {"canary": _CANARY},
            in_place=True,
        ),
        "zones": List(
            f"The zones to spread the members over. '{ZONE}' in `resource` becomes a member's.",
            of=String(),
            is_set=True,
            in_place=True,
        ),
        "drain": seconds(
            "Seconds between a member leaving its pools and its server going.", in_place=True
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

    def canary(self, properties: Properties) -> Canary | None:
        if (given := reveal(select(properties, ["rolling_updates", "canary"]))) is None:
            return None
        if not is_known(given):
            return Canary()
        query, most = Query.of(given), given.get("max", 0)
        return Canary(given["size"], given["bake"], query, most, given["approve"])

    def zones(self, properties: Properties) -> Sequence[str]:
        zones: Sequence[str] = reveal(properties.get("zones", ()))
        return list(dict.fromkeys(zones)) if is_known(zones) else zones

    def drain_seconds(self, properties: Properties) -> float:
        return float(reveal(properties.get("drain", 0)))

    def check(self, given: Any, where: Location) -> Properties:
        checked = super().check(given, where)
        with (where / "zones").blamed():  # each member's zone is shown, and stored in the clear
            require_visible_name(checked.get("zones"), "A zone")
        return checked

    def validate(self, properties: Properties) -> None:
        super().validate(properties)
        given = select(properties, ["resource", "properties"])
        if properties.get("zones") and is_known(given) and ZONE not in "".join(texts_in(given)):
            what = f"No property of the member has '{ZONE}', so 'zones' would have no effect."
            raise Unacceptable(what, f'Write availability_zone: "{ZONE}".', at="zones")
        if is_known(zones := properties.get("zones", ())) and "" in zones:
            raise Unacceptable("A zone has no name.", "Remove it.", at="zones")
        canary = select(properties, [at := "rolling_updates", "canary"])
        if isinstance(canary, dict) and ("query" in canary) != ("max" in canary):
            raise Unacceptable("The canary needs both 'query' and 'max', or neither.", at=at)
        if isinstance(canary, dict) and "source" in canary and "query" not in canary:
            raise Unacceptable("The canary's 'source' has no 'query' to ask.", "Add one.", at=at)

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
