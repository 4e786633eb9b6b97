"""Checks the sixth promise: nothing that works is destroyed unasked.

Each destructive request is judged as it is sent, from the cloud's own records and from what the
user asked for. The engine's plans, reasons, sizes, health and drift are never read. Its rows tell
where in a stack an object belongs, and its events whether the user was ever told that it was ready.
"""

import re

from .cloud import Cloud
from .groups import Memory
from .verdict import STARTING, STOPPING, Case

_ACTIONS = ("forceDelete", "rebuild", "resize", *STARTING, *STOPPING)
_SETTINGS = (
    "/(os-quota-sets|(lbaas/)?quotas)/[^/]+|/(projects|domains|groups)/[^/]+/(users|groups)/.+"
    "|/(flavors|types)/[^/]+/(os-extra_specs|extra_specs|encryption)/.+"
)
"""The paths whose DELETE undoes a setting, and leaves alone the objects that they name."""


class DestructionCheck:
    def __init__(self, world):
        self.world = world
        self.texts, self.groups, self.suspended = {}, Memory(), set()

    def judge(self, service, method, path, body, project):
        """Fail unless this request of Hearth's is harmless, or was asked for."""
        if method == "DELETE" and not re.fullmatch(_SETTINGS, path):
            verb = "delete"
        elif re.fullmatch("/servers/[^/]+/action", path) and (verb := next(iter(body))) in _ACTIONS:
            path = path.removesuffix("/action")
        else:
            return
        cloud = Cloud(project.id, self.world.time, service, path)
        owners = cloud.owners()
        cases = [Case(self, cloud, *it) for it in owners]
        if cases and not any(it.allows(verb) for it in cases) and cloud.is_worth_keeping(verb):
            raise AssertionError(f"nobody asked to {verb} {path}, of {cases[0]}")
        if verb == "suspend":
            self.suspended.add(path)
