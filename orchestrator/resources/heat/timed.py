"""Types that only take time."""

import math
from collections.abc import Collection
from dataclasses import replace
from random import Random

from ..base import Phase, Properties, Seen, Target, may_set
from ..schema import Boolean, Ignored, List, Map, Number, String, unsupported
from ..waits import Waiter, later

_ACTIONS = ("CREATE", "DELETE", "SUSPEND", "RESUME")


def _waiting(target: Target, seconds: float) -> Seen | None:
    if target.now >= (until := later(target.started_at, seconds)):
        return None
    detail = f"Waiting {seconds:.0f} s" if math.isfinite(seconds) else "Waiting for ever"
    return Seen(Phase.BUSY, detail=detail, until=until)


class Delay(Waiter):
    """Holds up whatever depends on it."""

    name = "OS::Heat::Delay"
    properties = {
        "min_wait": Number("Seconds.", default=0, min=0, in_place=True),
        "max_jitter": Number("The most that chance adds.", default=0, min=0, in_place=True),
        "jitter_multiplier": Number("Seconds a unit of jitter.", default=1.0, min=0, in_place=True),
        "actions": List(
            "When to wait.", of=String(choices=_ACTIONS), default=["CREATE"], in_place=True
        ),
    }

    def progress(self, target: Target) -> Seen:
        given = target.properties
        if target.action not in given["actions"]:
            return Seen()
        # Seeded, so that every poll computes the same delay.
        chance = Random(f"{target.row_id} {target.action}").random()
        jitter = given["max_jitter"] * chance * given["jitter_multiplier"]
        return _waiting(target, given["min_wait"] + jitter) or Seen()


class TestResource(Waiter):
    """Stores a value, slowly or unsuccessfully if asked to."""

    name = "OS::Heat::TestResource"
    properties = {
        "value": String("What it stores.", default="test_string", in_place=True),
        "update_replace": Boolean("Whether a new value replaces it.", default=False, in_place=True),
        "update_replace_value": String("Any change to this replaces it."),
        "fail": Boolean("Whether a create or update fails.", default=False, in_place=True),
        "wait_secs": Number("How long an action takes; -1 for ever.", default=0, in_place=True),
        "action_wait_secs": Map(
            "The same, by action.",
            fields=dict.fromkeys(("create", "update", "delete"), Number()),
            in_place=True,
        ),
        **dict.fromkeys(("client_name", "entity_name"), Ignored("Hearth waits without polling.")),
        **unsupported("attr_wait_secs constraint_prop_secs"),
    }
    attributes = {"output": "The value."}
    portable = {"output": "value"}

    def requires_replace(
        self, old: Properties, new: Properties, changed: Collection[str]
    ) -> set[str]:
        is_forced = "value" in changed and may_set(new, "update_replace", True)
        return super().requires_replace(old, new, changed) | ({"value"} if is_forced else set())

    def create(self, target: Target) -> Seen:
        return replace(self.progress(target), id=target.name)

    def progress(self, target: Target) -> Seen:
        given, action = target.properties, target.action
        if action not in ("CREATE", "UPDATE", "DELETE"):
            return Seen(attributes={"output": given["value"]} if action == "ADOPT" else None)
        seconds = given.get("action_wait_secs", {}).get(action.lower(), given["wait_secs"])
        if action == "UPDATE" and "value" not in target.changed:
            seconds = 0
        if waiting := _waiting(target, seconds if seconds >= 0 else math.inf):
            return waiting
        if given["fail"] and action != "DELETE":
            me = target.site.find(target.row_id)
            return Seen(Phase.FAILED, detail=f"Test Resource failed {me and me.name}")
        return Seen(attributes={"output": given["value"]})
