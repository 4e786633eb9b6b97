"""What all alarms share. Each type adds the properties of its rule."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import ClassVar
from urllib.parse import urlencode

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError
from orchestrator.language.values import opened, reveal, secret

from ..base import Properties, Seen, Site, Target
from ..contract.protocols import DerivesProperties, Restamps, Suspendable
from ..rest import InText, RestType
from ..schema import Boolean, Integer, List, Map, Property, String
from .actions import TRUST, lends_token, own_webhook

WEBHOOKS = "webhooks"
"""A derived property: pairs of a `trust+` action and the webhook that is called in its place."""
_EVALUATED = "evaluate_timestamp"
_STATES = ("alarm", "ok", "insufficient_data")
_ACTIONS = [f"{state}_actions" for state in _STATES]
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


class Alarm(RestType, DerivesProperties, Restamps, Suspendable):
    service, path, plural, id_field = "alarming", "/alarms", "", "alarm_id"
    marker = InText("name")  # the only free-text field that Aodh does not fill in itself
    service_name = "Aodh"
    repairs_in_place = ("time_constraints",)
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
        alarm = self._whole(target) | {"name": self.stamped(target)}
        return self.seen(self.post(target, alarm, **_terms(alarm, target)), target)

    def token_query(self, target: Target) -> Json:
        return {"q.field": "type", "q.op": "eq", "q.value": self.aodh_type}

    def tidy(self, shown: Json, target: Target) -> Json:
        """Mark the actions as secret, since anyone who knows a URL can call it."""
        actions = {key: [secret(it) for it in shown.get(key) or ()] for key in _ACTIONS}
        return super().tidy(shown, target) | actions

    def properties_in(self, shown: Json) -> Properties:
        """Leave out the actions, which hold the queues and webhooks in another form."""
        settings = {key: it for key, it in shown.items() if key in _SETTINGS}
        return super().properties_in(settings | (shown.get(f"{self.aodh_type}_rule") or {}))

    def listing_query(self, targets: Sequence[Target]) -> Json:
        return self.token_query(targets[0])

    def expected_properties(self, target: Target) -> Properties:
        expected = super().expected_properties(target)
        webhooks = dict(expected.get(WEBHOOKS, ()))
        for key in _ACTIONS:
            expected[key] = _without_trusts(webhooks.get(it, it) for it in expected[key] or ())
        return expected | ({"enabled": False} if target.suspended else {})

    def read_back(self, shown: Json, target: Target) -> Properties:
        actions = {key: secret(_without_trusts(reveal(shown[key]))) for key in _ACTIONS}
        return super().read_back(shown, target) | actions

    def restamp(self, target: Target) -> Seen | None:
        """Rewrite an adopted alarm, whose actions still hold its former stack's webhooks."""
        return self._replace(target, enabled=target.attributes["show"]["enabled"])

    def update(self, target: Target) -> Seen | None:
        return self._replace(target)

    def suspend(self, target: Target) -> Seen | None:
        return self._replace(target, enabled=False)

    def resume(self, target: Target) -> Seen | None:
        return self._replace(target, enabled=target.properties["enabled"])

    def delete(self, target: Target) -> None:
        try:
            self.send_delete(target)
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

    def _replace(self, target: Target, **overrides: bool) -> Seen | None:
        """Replace the whole alarm, keeping its name and state.

        Aodh has no partial update, and resets a state that is left out.
        """
        if (present := self.get(target)) is None:
            return None
        kept = {key: present[key] for key in ("name", "state")}
        if _EVALUATED in present:  # an alarm without it is never evaluated again
            kept[_EVALUATED] = present[_EVALUATED] or present["timestamp"]
        kept |= {key: present[key] for key in _ACTIONS if key in target.kept}
        actual = self.properties_in(present).items()
        left = {name: it for name, it in actual if name in target.kept and it is not None}
        alarm = self._whole(replace(target, properties=target.properties | left)) | kept | overrides
        return self.seen(self.put(target, alarm, **_terms(alarm, target)), target)


def _without_trusts(actions: Iterable[str]) -> list[str]:
    """Leave out the actions that Aodh rewrites, to put a trust's id in them."""
    return [it for it in actions if not it.startswith(TRUST)]


def _terms(alarm: Json, target: Target) -> Json:
    actions = (it for key in _ACTIONS for it in alarm[key])
    return {"lends_token": any(lends_token(it, target.site) for it in actions)}
