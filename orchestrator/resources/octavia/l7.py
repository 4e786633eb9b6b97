"""Policies that route a listener's HTTP requests by their content, and their rules."""

from collections.abc import Collection
from itertools import count

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Properties, Target
from ..schema import Boolean, Integer, String
from .balancer import BALANCER_EXAMPLE, balancer_of_listener
from .part import ENABLED, LABELS, Part

LAST_POSITION = 2**31 - 1
_DESTINATIONS = {"REDIRECT_TO_POOL": "redirect_pool", "REDIRECT_TO_URL": "redirect_url"}
_ACTION = {"action", *_DESTINATIONS.values()}
_POLICY_EXAMPLE = f"""{BALANCER_EXAMPLE}
    listener:
      type: OS::Octavia::Listener
      properties: {{loadbalancer: {{get_resource: balancer}}, protocol: HTTP, protocol_port: 80}}
    policy:
      type: OS::Octavia::L7Policy
      properties: {{listener: {{get_resource: listener}}, action: REJECT}}
"""


class L7Policy(Part):
    """Rejects or redirects the requests that match all its rules."""

    name = "OS::Octavia::L7Policy"
    formerly = "OS::Neutron::LBaaS::L7Policy"
    path, envelope = "/lbaas/l7policies", "l7policy"
    findable_as = "l7_policy"
    properties = {
        "listener": String("Its listener.", required=True, refers_to="listener"),
        "action": String(
            "What it does.", required=True, choices=("REJECT", *_DESTINATIONS), in_place=True
        ),
        "redirect_pool": String("For REDIRECT_TO_POOL.", in_place=True, refers_to="pool"),
        "redirect_url": String("For REDIRECT_TO_URL.", in_place=True),
        "position": Integer("Its turn among the listener's policies.", min=1, in_place=True),
        **LABELS,
        **ENABLED,
    }
    attributes = {"rules": "Its rules."}
    unset = {"position": LAST_POSITION}
    why_unwatched = {"position": "Octavia renumbers policies as others come and go."}
    example = _POLICY_EXAMPLE.replace(" policy:", " it:")
    example_change = {"action": "REDIRECT_TO_URL", "redirect_url": "https://shop.example/"}

    def validate(self, properties: Properties) -> None:
        if not is_known(action := properties["action"]):
            return
        for its_action, name in _DESTINATIONS.items():
            value = properties.get(name)
            if action == its_action and not value:
                raise Unacceptable(f"{action} needs '{name}'.", "Add it.", at="action")
            if action != its_action and value and is_known(value):
                raise Unacceptable(f"'{name}' is only for {its_action}.", "Remove it.", at=name)

    def fields(self, target: Target, names: Collection[str]) -> Json:
        wanted, others = target.properties, {*names} - _ACTION
        if others != {*names}:  # Octavia wants the action with its destination, and clears the rest
            others |= set(filter(wanted.get, _ACTION))
        fields = super().fields(target, others)
        if "position" in names and "position" in wanted:
            fields["position"] = self._position(target)
        return fields

    def _position(self, target: Target) -> int:
        """Where to insert it, so that the stack's policies end in order whichever comes first.

        Octavia closes gaps: position 3 on a listener with no policies becomes 1.
        """
        wanted = target.properties["position"]
        listener = target.cloud.id_of("listener", target.properties["listener"])
        siblings = sorted(
            self.list_all(target, listener_id=listener), key=lambda it: it["position"]
        )
        others = (target.site.properties_of(it["id"]) for it in siblings if it["id"] != target.id)
        places = [(place, it) for place, it in zip(count(1), others, strict=False) if it]
        later = (place for place, it in places if it.get("position", LAST_POSITION) > wanted)
        return int(min(wanted, next(later, wanted)))

    def properties_in(self, shown: Json) -> Properties:
        return {key: it for key, it in super().properties_in(shown).items() if key != "position"}

    def holder_id(self, target: Target) -> str:
        return target.cloud.id_of("listener", target.properties["listener"])

    def balancer_id(self, target: Target) -> str:
        return balancer_of_listener(target, target.properties["listener"])


class L7Rule(Part):
    """One condition of an L7 policy."""

    name = "OS::Octavia::L7Rule"
    formerly = "OS::Neutron::LBaaS::L7Rule"
    path, envelope = "/lbaas/l7policies/{l7policy}/rules", "rule"
    has_name = False
    properties = {
        "l7policy": String("Its policy.", required=True, refers_to="l7_policy"),
        "type": String(
            "What it looks at.",
            required=True,
            choices=("HOST_NAME", "PATH", "FILE_TYPE", "HEADER", "COOKIE"),
            in_place=True,
        ),
        "key": String("The name of the header or cookie.", in_place=True),
        "compare_type": String(
            "How to compare.",
            required=True,
            choices=("REGEX", "STARTS_WITH", "ENDS_WITH", "CONTAINS", "EQUAL_TO"),
            in_place=True,
        ),
        "value": String("What to compare with.", required=True, in_place=True),
        "invert": Boolean("Whether it matches all other requests.", default=False, in_place=True),
        **ENABLED,
    }
    example = f"""{_POLICY_EXAMPLE}
    it:
      type: OS::Octavia::L7Rule
      properties:
        l7policy: {{get_resource: policy}}
        type: PATH
        compare_type: STARTS_WITH
        value: /admin
    """
    example_change = {"value": "/private", "invert": True}

    def validate(self, properties: Properties) -> None:
        if (kind := properties["type"]) in ("HEADER", "COOKIE") and not properties.get("key"):
            raise Unacceptable(f"A {kind} rule needs 'key'.", "Add it.", at="type")

    def holder_id(self, target: Target) -> str:
        return target.cloud.id_of("l7_policy", target.properties["l7policy"])

    def balancer_id(self, target: Target) -> str:
        policy = target.cloud.find("l7_policy", target.properties["l7policy"])
        return balancer_of_listener(target, policy["listener_id"])
