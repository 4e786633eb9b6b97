"""Aodh's API. Nothing is measured here, so only a person changes an alarm's state."""

import json
from urllib.parse import urlsplit

from orchestrator.json_bodies import BadBody, Shape, check_shape

from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, Service, add_record, change_record, find_record, page

ACTIONS = {
    "alarm": "alarm_actions",
    "ok": "ok_actions",
    "insufficient data": "insufficient_data_actions",
}
"""The field that holds the actions for each alarm state."""
_THRESHOLD: dict[str, Shape] = {"threshold": (int, float), "comparison_operator?": str}
_GNOCCHI = {
    **_THRESHOLD,
    "aggregation_method": str,
    "granularity?": int,
    "evaluation_periods?": int,
}
_METRIC = {**_GNOCCHI, "metric": str, "resource_type": str}
_RULES: dict[str, Shape] = {
    "event": {"event_type?": str, "query?": [{"field": str, "value": str}]},
    "gnocchi_aggregation_by_metrics_threshold": {**_GNOCCHI, "metrics": [str]},
    "gnocchi_aggregation_by_resources_threshold": {**_METRIC, "query": str},
    "gnocchi_resources_threshold": {**_METRIC, "resource_id": str},
    "loadbalancer_member_health": {"pool_id": str, "stack_id": str, "autoscaling_group_id": str},
    "prometheus": {**_THRESHOLD, "query": str},
}
_DEFAULTS: Json = {
    "description": "",
    "enabled": True,
    "repeat_actions": False,
    "severity": "low",
    "state": "insufficient data",
    "time_constraints": [],
    **{key: [] for key in ACTIONS.values()},
}
_ALARM: Shape = {
    "name": str,
    "type": str,
    "evaluate_timestamp?": (str, None),
    **{f"{key}?": type(default) for key, default in _DEFAULTS.items()},
    **{f"{key}?": [str] for key in ACTIONS.values()},
}
_SCHEMES = {"http", "https", "zaqar", *(f"trust+{it}" for it in ("http", "https", "zaqar", "heat"))}
_FILTERS = ("project_id", "type", "name", "enabled", "state", "severity", "repeat_actions")

service = Service(
    "/v2",
    {"id": "v2"},
    lambda it: {"error_message": {"faultcode": "Client", "faultstring": it.message}},
)


def find_alarm(tenant: Tenant, uuid: str) -> Record:
    return find_record(tenant, "alarm", uuid, "Alarm {} not found")


def _invalid(field: str, value: str, choices: str = "") -> Refusal:
    advice = choices and f" Value should be one of: {choices}"
    return Refusal(400, f"Invalid input for field/attribute {field}. Value: '{value}'.{advice}")


def _rule(tenant: Tenant, sent: Json) -> Json:
    kind, key = sent["type"], f"{sent['type']}_rule"
    is_vintage = kind == "threshold" and tenant.assume("an Aodh that still has threshold alarms")
    if kind not in (*_RULES, "composite") and not is_vintage:
        raise _invalid("type", kind, ", ".join(["composite", *_RULES]))
    if sent.get(key) is None:
        raise Refusal(400, f"{key} must be set for {kind} type alarm")
    try:
        check_shape(sent[key], _RULES.get(kind, dict), key)
        if kind == "composite":
            return {key: _composite(sent[key])}
        if kind == "gnocchi_aggregation_by_resources_threshold":
            own = {"=": {"created_by_project_id": tenant.id}}  # Aodh adds this at every write
            scoped = json.dumps({"and": [own, json.loads(sent[key]["query"])]})
            return {key: sent[key] | {"query": scoped}}
    except BadBody as fault:
        raise Refusal(400, str(fault)) from None
    except (ValueError, RecursionError):
        raise _invalid("rule/query", sent[key].get("query", "")) from None
    return {key: sent[key]}


def _composite(rule: Json) -> Json:
    """Check a threshold rule, or an "and" or "or" of others, and fill in its defaults."""
    if len(rule) == 1:
        ((operator, rules),) = rule.items()
        if operator not in ("and", "or"):
            raise Refusal(400, 'Threshold rules should be combined with "and" or "or"')
        check_shape(rules, [dict], operator)
        return {operator: list(map(_composite, rules))}
    if (
        not (kind := str(rule.get("type"))).startswith(("gnocchi", "prometheus"))
        or kind not in _RULES
    ):
        raise Refusal(400, f"Unsupported sub-rule type :{kind} in composite rule")
    check_shape(rule, _RULES[kind], kind)
    periods = {} if kind == "prometheus" else {"evaluation_periods": 1, "granularity": 60}
    return {"comparison_operator": "eq", **periods, **rule}


def _actions(tenant: Tenant, sent: list[str]) -> list[str]:
    for action in sent:
        try:
            url = urlsplit(action)
        except ValueError:
            raise Refusal(400, f"Unable to parse action {action}") from None
        if url.scheme in ("log", "test"):
            if not tenant.assume("an administrator's rights"):
                raise Refusal(401, f"You are not authorized to create action: {action}")
        elif url.scheme not in _SCHEMES:
            raise Refusal(400, f"Unsupported action {action}")
        if url.scheme.startswith("trust+") and "@" in url.netloc:
            raise Refusal(400, "trust URL cannot contain a trust ID.")
    return list(dict.fromkeys(sent))


def _whole(request: Request) -> Json:
    sent = _DEFAULTS | request.body
    if sent["state"] not in ACTIONS:
        raise _invalid("state", sent["state"], ", ".join(ACTIONS))
    return {
        **{key: sent[key] for key in ("name", "type", *_DEFAULTS)},
        **{key: _actions(request.tenant, sent[key]) for key in ACTIONS.values()},
        **_rule(request.tenant, sent),
        "evaluate_timestamp": sent.get("evaluate_timestamp"),
        "timestamp": f"{request.now:%Y-%m-%dT%H:%M:%S.%f}",
    }


def _show(request: Request, alarm: Record) -> Json:
    shown: Json = alarm.fields | {"alarm_id": alarm.uuid, "project_id": alarm.tenant_id}
    if not request.may_change:  # a webhook would let a reader scale a group
        shown |= {key: ["******"] * len(shown[key]) for key in ACTIONS.values()}
    return shown


@service.route("POST", "/alarms", 201, body=_ALARM)
def create_alarm(request: Request) -> Json:
    fields = _whole(request) | {"state_reason": "Not evaluated yet"}
    fields["evaluate_timestamp"] = fields["timestamp"]
    return _show(request, add_record(request.tenant, "alarm", fields))


@service.route("GET", "/alarms")
def list_alarms(request: Request) -> list[Json]:
    query = request.query
    shown = [_show(request, it) for it in request.tenant.records.filter(kind="alarm")]
    for field, value in zip(query.get("q.field", ()), query.get("q.value", ()), strict=False):
        if field not in _FILTERS:
            raise _invalid("field", field, ", ".join(_FILTERS))
        shown = [it for it in shown if str(it[field]).lower() == value.lower()]
    return page(shown, query)


@service.route("GET", "/alarms/{}")
def show_alarm(request: Request, uuid: str) -> Json:
    return _show(request, find_alarm(request.tenant, uuid))


@service.route("PUT", "/alarms/{}", body=_ALARM)
def replace_alarm(request: Request, uuid: str) -> Json:
    alarm = find_alarm(request.tenant, uuid)
    alarm.fields = {key: alarm.fields[key] for key in ("id", "state_reason")}
    change_record(alarm, _whole(request))
    return _show(request, alarm)


@service.route("DELETE", "/alarms/{}", 204)
def delete_alarm(request: Request, uuid: str) -> None:
    find_alarm(request.tenant, uuid).delete()
