"""What all alarms share. Each type adds the properties of its rule."""

from typing import ClassVar
from urllib.parse import urlencode

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError
from orchestrator.language.values import opened, secret

from ..base import CloudType, Properties, Seen, Site, Target
from ..contract.protocols import DerivesProperties, Restamps, Suspendable
from ..schema import Boolean, Integer, List, Map, Property, String
from .actions import lends_token, own_webhook

WEBHOOKS = "webhooks"
"""A derived property: pairs of a `trust+` action and the webhook that is called in its place."""
_EVALUATED = "evaluate_timestamp"
_STATES = ("alarm", "ok", "insufficient_data")
_TIME_CONSTRAINT = {
    "name": String(required=True),
    "start": String("A cron expression.", required=True),
    "duration": Integer("In seconds.", required=True, min=0),
    "timezone": String(),
    "description": String(),
}
_SETTINGS: dict[str, Property] = {
    "description": String("Its description.", in_place=True),
    "enabled": Boolean("Whether it is evaluated.", default=True, in_place=True),
    "repeat_actions": Boolean("Whether to act at each evaluation.", default=True, in_place=True),
    "severity": String(
        "How much it matters.",
        choices=("low", "moderate", "critical"),
        default="low",
        in_place=True,
    ),
    "time_constraints": List("When it is evaluated.", of=Map(fields=_TIME_CONSTRAINT), default=[]),
}
COMMON = _SETTINGS | {
    f"{state}_{kind}": List(f"{doc} in the state '{state}'.", of=String(), in_place=True)
    for kind, doc in (("actions", "Addresses to call"), ("queues", "Zaqar queues to post to"))
    for state in _STATES
}


class Alarm(CloudType, DerivesProperties, Restamps, Suspendable):
    aodh_type: ClassVar[str]

    def rule(self, target: Target) -> Json:
        return {
            name: it
            for name, it in target.properties.items()
            if name not in (*COMMON, WEBHOOKS) and it != ""
        }

    def derive(self, properties: Properties, site: Site) -> Properties:
        pairs = [
            [action, webhook]
            for state in _STATES
            if isinstance(actions := opened(properties.get(f"{state}_actions")), list)
            for action in actions
            if (webhook := own_webhook(action, site)) is not None
        ]
        return {WEBHOOKS: pairs} if pairs else {}

    def create(self, target: Target) -> Seen:
        # The token goes in the name, the only free-text field that Aodh does not fill in itself.
        alarm = self._whole(target) | {"name": target.stamped(target.name)}
        return _seen(target.cloud.alarming.post("/alarms", alarm, **_terms(alarm, target)))

    def find(self, target: Target) -> list[str]:
        query = {"q.field": "type", "q.op": "eq", "q.value": self.aodh_type}
        alarms = target.cloud.alarming.get("/alarms", **query)
        return [it["alarm_id"] for it in alarms if it["name"].endswith(target.token)]

    def observe(self, target: Target) -> Seen | None:
        alarm = target.cloud.alarming.get_if_present(f"/alarms/{target.id}")
        return _seen(alarm) if alarm else None

    def restamp(self, target: Target) -> Seen | None:
        """Rewrite an adopted alarm, whose actions still hold its former stack's webhooks."""
        return self._put(target, enabled=target.attributes["show"]["enabled"])

    def update(self, target: Target) -> Seen | None:
        return self._put(target)

    def suspend(self, target: Target) -> Seen | None:
        return self._put(target, enabled=False)

    def resume(self, target: Target) -> Seen | None:
        return self._put(target)

    def delete(self, target: Target) -> None:
        try:
            target.cloud.alarming.delete(f"/alarms/{target.id}")
        except CloudError as refusal:
            # Aodh deletes the alarm first, and then fails if the caller may not end its trust.
            if refusal.status != 403 or self.observe(target):
                raise

    def _whole(self, target: Target) -> Json:
        wanted = target.properties
        webhooks = dict(wanted.get(WEBHOOKS, ()))
        alarm = {name: wanted[name] for name in _SETTINGS if name in wanted}
        for state in _STATES:
            queues = filter(None, wanted.get(f"{state}_queues", ()))
            alarm[f"{state}_actions"] = [
                *(webhooks.get(it, it) for it in wanted.get(f"{state}_actions", ()) if it),
                *(f"trust+zaqar://?{urlencode({'queue_name': it})}" for it in queues),
            ]
        return alarm | {"type": self.aodh_type, f"{self.aodh_type}_rule": self.rule(target)}

    def _put(self, target: Target, **overrides: bool) -> Seen | None:
        """Replace the whole alarm, keeping its name and state.

        Aodh has no partial update, and resets a state that is left out.
        """
        service, path = target.cloud.alarming, f"/alarms/{target.id}"
        if (present := service.get_if_present(path)) is None:
            return None
        kept = {key: present[key] for key in ("name", "state")}
        if _EVALUATED in present:  # an alarm without it is never evaluated again
            kept[_EVALUATED] = present[_EVALUATED] or present["timestamp"]
        alarm = self._whole(target) | kept | overrides
        return _seen(service.put(path, alarm, **_terms(alarm, target)))


def _terms(alarm: Json, target: Target) -> Json:
    actions = (it for state in _STATES for it in alarm[f"{state}_actions"])
    return {"lends_token": any(lends_token(it, target.site) for it in actions)}


def _seen(alarm: Json) -> Seen:
    shown = {**alarm, "name": Target.unstamped(alarm["name"])}
    for key in (f"{state}_actions" for state in _STATES):  # anyone who knows a URL can call it
        shown[key] = [secret(it) for it in alarm.get(key) or ()]
    return Seen(id=alarm["alarm_id"], attributes={"show": shown})
