"""Changes an alarm's state as Aodh's evaluator would, and returns the notification to send."""

from dataclasses import dataclass

from ..models import Record
from ..rest import Json, Refusal, change_record
from .alarms import ACTIONS


@dataclass(frozen=True)
class Notice:
    actions: list[str]
    body: Json


def enter(alarm: Record, state: str) -> Notice:
    fields, previous = alarm.fields, alarm.fields["state"]
    if not fields["enabled"]:
        raise Refusal(409, "The alarm is disabled, as it is while its stack is suspended.")
    if fields.get("evaluate_timestamp", "") is None:
        raise Refusal(409, "Aodh never evaluates an alarm that was saved without its timestamp.")
    if state == previous and not fields["repeat_actions"]:
        raise Refusal(409, f"The alarm is in the state '{state}', and does not repeat its actions.")
    reason = f"{'Remaining as' if state == previous else 'Transition to'} {state}, set by hand"
    change_record(alarm, {"state": state, "state_reason": reason})
    body = {
        "alarm_name": alarm.name,
        "alarm_id": alarm.uuid,
        "severity": fields["severity"],
        "previous": previous,
        "current": state,
        "reason": reason,
        "reason_data": _evidence(fields["type"], fields[f"{fields['type']}_rule"], state),
    }
    return Notice(fields[ACTIONS[state]], body)


def _evidence(kind: str, rule: Json, state: str) -> Json:
    if kind == "event":
        return {"type": kind, "event": {"event_type": rule.get("event_type", "*"), "traits": []}}
    if kind == "composite":
        return {"type": kind, "composition_form": "", "causative_rules": {}}
    if kind == "loadbalancer_member_health":
        ids = {key: rule[key] for key in ("pool_id", "stack_id")}
        members: Json = {"count": 0, "most_recent": None, "unhealthy_members": []}
        return {"type": kind, **members, **ids, "asg_id": rule["autoscaling_group_id"]}
    return {
        "type": "threshold",
        "disposition": "inside" if state == "ok" else "outside",
        "count": rule.get("evaluation_periods", 1),
        "most_recent": rule.get("threshold"),
    }
