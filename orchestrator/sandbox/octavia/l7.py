"""L7 policies and their rules. They route nothing, since no requests flow here."""

from django.db.models import QuerySet

from ..models import Record
from ..rest import Json, Refusal, Request, change_record, matching, page
from .api import TEXT, Collection, ids, invalid, occupy, parts, service
from .balancers import LISTENERS, check_protocols
from .pools import POOLS

_LAST = 2**31 - 1
_DESTINATIONS = {"REDIRECT_TO_POOL": "redirect_pool_id", "REDIRECT_TO_URL": "redirect_url"}
_RULES_PATH = "/lbaas/l7policies/{}/rules"


def _rules_of(policy: Record) -> QuerySet[Record]:
    return parts(policy.tenant, "rule", l7policy_id=policy.uuid)


def _siblings(policy: Record) -> list[Record]:
    """The policies of the same listener, in order. Deletes leave gaps in the stored positions."""
    found = parts(policy.tenant, "l7policy", listener_id=policy.fields["listener_id"])
    return sorted(found, key=lambda it: it.fields["position"])


POLICIES = Collection(
    "l7policy",
    "L7Policy",
    fixed={"listener_id": str, "project_id?": TEXT},
    mutable={
        "action": str,
        "position?": (int, None),
        **dict.fromkeys(("description?", "redirect_pool_id?", "redirect_url?"), TEXT),
    },
    defaults={"description": "", "position": _LAST, **dict.fromkeys(_DESTINATIONS.values())},
    relations=lambda it: {"rules": ids(_rules_of(it)), "position": _siblings(it).index(it) + 1},
)
RULES = Collection(
    "rule",
    "L7Rule",
    fixed={"project_id?": TEXT},
    mutable={"type": str, "compare_type": str, "value": str, "key?": TEXT, "invert?": (bool, None)},
    defaults={"key": None, "invert": False},
)
POLICIES.objects.serve_reads(service)


def _settle(policy: Record, sent: Json) -> Json:
    """Check the policy's action, drop the destination that it does not use, and place it."""
    tenant, action = policy.tenant, policy.fields["action"]
    if action not in ("REJECT", *_DESTINATIONS):
        raise Refusal(400, f"Invalid input for field/attribute action. Value: '{action}'.")
    if (needed := _DESTINATIONS.get(action)) and not policy.fields[needed]:
        raise Refusal(400, f"Invalid L7 Policy arguments: {needed} must not be None")
    change_record(policy, {it: None for it in _DESTINATIONS.values() if it != needed})
    if pool_id := policy.fields["redirect_pool_id"]:
        listener = LISTENERS.find(tenant, policy.fields["listener_id"])
        check_protocols(listener.fields["protocol"], POOLS.find(tenant, pool_id).fields["protocol"])
    if "position" in sent:
        ordered = [it for it in _siblings(policy) if it != policy]
        ordered.insert(policy.fields["position"] - 1, policy)
        for position, each in enumerate(ordered, 1):
            change_record(each, {"position": position})
    return POLICIES.objects.one(policy)


@service.route("POST", "/lbaas/l7policies", 201, body=POLICIES.post_body)
def create_policy(request: Request) -> Json:
    listener = LISTENERS.find(request.tenant, request.body["l7policy"]["listener_id"])
    if (protocol := listener.fields["protocol"]) not in ("HTTP", "TERMINATED_HTTPS", None):
        raise invalid(f"{protocol} protocol listeners do not support L7 policies.")
    occupy(request, balancer_id := listener.fields["loadbalancer_id"])
    return _settle(POLICIES.add(request, loadbalancer_id=balancer_id), {"position": _LAST})


@service.route("PUT", "/lbaas/l7policies/{}", body=POLICIES.put_body)
def update_policy(request: Request, uuid: str) -> Json:
    POLICIES.change(request, policy := POLICIES.find(request.tenant, uuid))
    return _settle(policy, request.body["l7policy"])


@service.route("DELETE", "/lbaas/l7policies/{}", 204)
def delete_policy(request: Request, uuid: str) -> None:
    policy = POLICIES.find(request.tenant, uuid)
    POLICIES.remove(request, policy, *_rules_of(policy))


def _rule(request: Request, policy_id: str, uuid: str) -> Record:
    if (rule := RULES.find(request.tenant, uuid)).fields["l7policy_id"] != policy_id:
        raise Refusal(404, f"L7Rule {uuid} not found.")
    return rule


def _checked(rule: Record) -> Json:
    kind, comparison = rule.fields["type"], rule.fields["compare_type"]
    if kind in ("HEADER", "COOKIE") and not rule.fields["key"]:
        raise Refusal(400, "Invalid L7 Rule: L7 rule type requires a key")
    if kind == "FILE_TYPE" and comparison not in ("REGEX", "EQUAL_TO"):
        raise Refusal(400, "Invalid L7 Rule: invalid comparison type for rule type")
    return RULES.objects.one(rule)


@service.route("POST", _RULES_PATH, 201, body=RULES.post_body)
def create_rule(request: Request, policy_id: str) -> Json:
    if "name" in request.body["rule"]:
        raise Refusal(400, "Unknown attribute for argument rule: name")
    policy = POLICIES.find(request.tenant, policy_id)
    above = {key: policy.fields[key] for key in ("loadbalancer_id", "listener_id")}
    occupy(request, above["loadbalancer_id"])
    return _checked(RULES.add(request, l7policy_id=policy_id, **above))


@service.route("GET", _RULES_PATH)
def list_rules(request: Request, policy_id: str) -> Json:
    shown = list(map(RULES.show, _rules_of(POLICIES.find(request.tenant, policy_id))))
    return {"rules": page(matching(shown, request.query), request.query)}


@service.route("GET", _RULES_PATH + "/{}")
def show_rule(request: Request, policy_id: str, uuid: str) -> Json:
    return RULES.objects.one(_rule(request, policy_id, uuid))


@service.route("PUT", _RULES_PATH + "/{}", body=RULES.put_body)
def update_rule(request: Request, policy_id: str, uuid: str) -> Json:
    RULES.change(request, rule := _rule(request, policy_id, uuid))
    return _checked(rule)


@service.route("DELETE", _RULES_PATH + "/{}", 204)
def delete_rule(request: Request, policy_id: str, uuid: str) -> None:
    RULES.remove(request, _rule(request, policy_id, uuid))
