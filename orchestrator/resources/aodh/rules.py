import re
from contextlib import suppress
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.language.document import Location
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import select

from ..base import Properties, Target
from ..octavia.pools import POOL_EXAMPLE
from ..schema import Integer, List, Map, Number, Property, String
from .alarm import COMMON, Alarm

_OPERATORS = ("le", "ge", "eq", "lt", "gt", "ne")
_THRESHOLD: dict[str, Property] = {
    "threshold": Number("The value to compare with.", required=True, in_place=True),
    "comparison_operator": String("How to compare.", choices=_OPERATORS, in_place=True),
}
_PERIODS = {"evaluation_periods": Integer("How many periods must agree.", in_place=True)}
_GNOCCHI = {
    **_THRESHOLD,
    **_PERIODS,
    "granularity": Integer("A period, in seconds.", in_place=True),
    "aggregation_method": String("Such as mean or rate:mean.", in_place=True),
}
_METRIC = {
    "metric": String("The metric's name.", required=True, in_place=True),
    "resource_type": String("Gnocchi's type, such as instance.", required=True, in_place=True),
}
_CONDITION = {
    "field": String(),
    "op": String(choices=_OPERATORS),
    "value": String(),
    "type": String(choices=("integer", "float", "string", "boolean", "datetime"), default="string"),
}
_QUERY = {"query": List("Conditions that must all hold.", of=Map(fields=_CONDITION), in_place=True)}
_FILLED_IN = {"comparison_operator": "eq", "evaluation_periods": 1, "granularity": 60}
_NOVA_METER = re.compile(
    r"instance|vcpus|cpu(_util)?|memory(\.usage|\.resident)?|disk\.(root|ephemeral)\.size"
    r"|(disk(\.device)?\.(read|write)\.(requests|bytes)"
    r"|network\.(incoming|outgoing)\.(bytes|packets))(\.rate)?"
)


class GnocchiResourcesAlarm(Alarm):
    """Watches one metric of one resource in Gnocchi."""

    name = "OS::Aodh::GnocchiResourcesAlarm"
    formerly = "OS::Ceilometer::GnocchiResourcesAlarm"
    aodh_type = "gnocchi_resources_threshold"
    properties = {
        "resource_id": String("The resource.", required=True, in_place=True),
        **_METRIC,
        **_GNOCCHI,
        **COMMON,
    }
    example = """
        it:
          type: OS::Aodh::GnocchiResourcesAlarm
          properties:
            metric: cpu
            resource_type: instance
            resource_id: 5a517ceb-b068-4aca-9eb9-3e4eb9b90d9a
            aggregation_method: mean
            threshold: 80
    """
    example_change = {"threshold": 90.5}


class GnocchiAggregationByMetricsAlarm(Alarm):
    """Watches several metrics in Gnocchi, taken together."""

    name = "OS::Aodh::GnocchiAggregationByMetricsAlarm"
    formerly = "OS::Ceilometer::GnocchiAggregationByMetricsAlarm"
    aodh_type = "gnocchi_aggregation_by_metrics_threshold"
    properties = {
        "metrics": List("The metrics' ids.", of=String(), required=True, in_place=True),
        **_GNOCCHI,
        **COMMON,
    }
    example = """
        it:
          type: OS::Aodh::GnocchiAggregationByMetricsAlarm
          properties:
            metrics: [911fce07-e0d7-4210-8c8c-4a9d811fcabc]
            aggregation_method: mean
            threshold: 80
    """
    example_change = {"comparison_operator": "gt"}


class GnocchiAggregationByResourcesAlarm(Alarm):
    """Watches one metric of all the resources that a query finds in Gnocchi."""

    name = "OS::Aodh::GnocchiAggregationByResourcesAlarm"
    formerly = "OS::Ceilometer::GnocchiAggregationByResourcesAlarm"
    aodh_type = "gnocchi_aggregation_by_resources_threshold"
    properties = {
        "query": String("Gnocchi's search, as JSON text.", required=True, in_place=True),
        **_METRIC,
        **_GNOCCHI,
        **COMMON,
    }
    example = """
        it:
          type: OS::Aodh::GnocchiAggregationByResourcesAlarm
          properties:
            metric: cpu
            resource_type: instance
            query: '{"=": {"server_group": "web"}}'
            aggregation_method: mean
            threshold: 80
    """
    example_change = {"evaluation_periods": 3, "severity": "critical"}

    def properties_in(self, shown: Json) -> Properties:
        """Leave out the query, which Aodh wraps in a filter for the project."""
        return {key: it for key, it in super().properties_in(shown).items() if key != "query"}


class PrometheusAlarm(Alarm):
    """Watches the result of a query to Prometheus."""

    name = "OS::Aodh::PrometheusAlarm"
    aodh_type = "prometheus"
    properties = {
        "query": String("In PromQL.", required=True, in_place=True),
        **_THRESHOLD,
        **COMMON,
    }
    example = "it: {type: OS::Aodh::PrometheusAlarm, properties: {query: up, threshold: 0}}"
    example_change = {"query": "sum(up)"}


class EventAlarm(Alarm):
    """Fires at an event, such as a server's powering off."""

    name = "OS::Aodh::EventAlarm"
    aodh_type = "event"
    properties = {
        "event_type": String("The events to watch.", default="*", in_place=True),
        **_QUERY,
        **COMMON,
    }
    example = "it: {type: OS::Aodh::EventAlarm, properties: {event_type: compute.instance.update}}"
    example_change = {"query": [{"field": "traits.state", "op": "eq", "value": "stopped"}]}


class LBMemberHealthAlarm(Alarm):
    """Fires when a pool's member fails its probes. The action trust+heat:// then replaces it."""

    name = "OS::Aodh::LBMemberHealthAlarm"
    aodh_type = "loadbalancer_member_health"
    properties = {
        "pool": String("The pool.", required=True, in_place=True, refers_to="pool"),
        "stack": String("The root stack.", required=True),
        "autoscaling_group_id": String("The members' group.", required=True, in_place=True),
        **COMMON,
    }
    example = (
        POOL_EXAMPLE
        + """
    it:
      type: OS::Aodh::LBMemberHealthAlarm
      properties:
        pool: {get_resource: pool}
        stack: {get_param: "OS::stack_id"}
        autoscaling_group_id: 0c5e8f5c-8d0e-4c0b-b7a4-3f6f1f2a9d11
    """
    )
    example_change = {"repeat_actions": False}

    def rule(self, target: Target) -> Json:
        wanted = target.properties
        return {
            "pool_id": target.cloud.id_of("pool", wanted["pool"]),
            "stack_id": wanted["stack"],
            "autoscaling_group_id": wanted["autoscaling_group_id"],
        }


class _SubRule(Map):
    def canonical(self, value: Any) -> Any:
        """Leave out what Aodh fills in, also in the rules of a nested "and" or "or"."""
        if len(value) == 1 and isinstance(nested := next(iter(value.values())), list):
            rules = [self.canonical(it) if isinstance(it, dict) else it for it in nested]
            return dict.fromkeys(value, rules)
        rule = {key: it for key, it in value.items() if it not in (None, _FILLED_IN.get(key))}
        with suppress(KeyError, TypeError, ValueError):
            rule["threshold"] = float(rule["threshold"])
        return rule


class CompositeAlarm(Alarm):
    """Joins several threshold rules with "and" or "or"."""

    name = "OS::Aodh::CompositeAlarm"
    aodh_type = "composite"
    properties = {
        "composite_rule": Map(
            "The rules, and how they are joined.",
            fields={
                "operator": String(required=True, choices=("or", "and"), in_place=True),
                "rules": List(
                    "Each has a 'type' and that type's fields, or is a nested 'and' or 'or'.",
                    of=_SubRule(),
                    required=True,
                    in_place=True,
                ),
            },
            required=True,
            in_place=True,
        ),
        **COMMON,
    }
    example = """
        it:
          type: OS::Aodh::CompositeAlarm
          properties:
            composite_rule:
              operator: or
              rules:
              - &busy
                type: gnocchi_aggregation_by_metrics_threshold
                metrics: [911fce07-e0d7-4210-8c8c-4a9d811fcabc]
                aggregation_method: mean
                threshold: 80
              - and: [{<<: *busy, threshold: 60}, {<<: *busy, granularity: 600}]
    """
    example_change = {"severity": "moderate"}

    def validate(self, properties: Properties) -> None:
        rules = select(properties, ["composite_rule", "rules"])
        if isinstance(rules, list) and len(rules) < 2:
            what = "A composite alarm needs at least two rules."
            raise Unacceptable(what, "Add one, or use another type of alarm.", at="composite_rule")

    def rule(self, target: Target) -> Json:
        written = target.properties["composite_rule"]
        return {written["operator"]: written["rules"]}

    def properties_in(self, shown: Json) -> Properties:
        found = super().properties_in(shown)
        for operator, rules in (shown.get("composite_rule") or {}).items():
            found["composite_rule"] = {"operator": operator, "rules": rules}
        return found


class ThresholdAlarm(Alarm):
    """Watches a meter in Ceilometer's own API. Aodh has dropped it, so only an old cloud has it."""

    name = "OS::Aodh::Alarm"
    formerly = "OS::Ceilometer::Alarm"
    aodh_type = "threshold"
    properties = {
        "meter_name": String("The meter.", required=True),
        "statistic": String(
            "What to compare.", choices=("count", "avg", "sum", "min", "max"), in_place=True
        ),
        "period": Integer("In seconds.", in_place=True),
        "matching_metadata": Map("What the samples must bear.", default={}, in_place=True),
        **_QUERY,
        **_PERIODS,
        **_THRESHOLD,
        **COMMON,
    }

    def check(self, given: Any, where: Location) -> Properties:
        what = f"{self.name} is outdated, and a current Aodh refuses it."
        where.warn("old-spelling", what, f"Use {GnocchiAggregationByResourcesAlarm.name}.")
        return super().check(given, where)

    def properties_in(self, shown: Json) -> Properties:
        """Leave out the query, to which the metadata and the project are added."""
        return {key: it for key, it in super().properties_in(shown).items() if key != "query"}

    def rule(self, target: Target) -> Json:
        rule = super().rule(target)
        section = (
            "user_metadata" if _NOVA_METER.fullmatch(rule.get("meter_name", "")) else "metering"
        )
        query = list(rule.pop("query", ()))
        for key, value in rule.pop("matching_metadata").items():
            bare = re.sub(r"^(metadata\.)?(metering\.|user_metadata\.)?", "", str(key))
            query.append({"field": f"metadata.{section}.{bare}", "op": "eq", "value": str(value)})
        return rule | {"query": query}
