"""Variations of examples/autoscaled.yaml, and what a test reads of them in the sandbox."""

from collections import Counter

import yaml

from orchestrator import commands
from orchestrator.autoscaling.sources import CloudSource
from orchestrator.datatypes.conditions import in_force

from .world import StackView, example, source_of

MEMBER_FILE = "autoscaled/member.yaml"
PLAIN = {"follow": None, "health": None}
_ATTACH = {"instance_uuid": {"get_resource": "server"}, "volume_id": {"get_resource": "disk"}}
DISK = {
    "disk": {"type": "OS::Cinder::Volume", "properties": {"size": 1}},
    "attach": {"type": "OS::Cinder::VolumeAttachment", "properties": _ATTACH},
}


def _merged(old, new):
    """Merge two maps at any depth. None removes a key."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    merged = old | {key: _merged(old.get(key), it) for key, it in new.items()}
    return {key: it for key, it in merged.items() if it is not None}


def web_tier(**changes):
    """The example's text. A change is a resource's properties, a new resource, or None."""
    template = yaml.safe_load(example("autoscaled.yaml"))
    wrapped = {
        k: it if it is None or "type" in it else {"properties": it} for k, it in changes.items()
    }
    return yaml.safe_dump(_merged(template, {"resources": wrapped}))


def member_template(**changes):
    return yaml.safe_dump(_merged(yaml.safe_load(example(MEMBER_FILE)), {"resources": changes}))


def rule(kind, **properties):
    properties = {"group": {"get_resource": "web"}, **properties}
    return {"type": f"Hearth::Scaling::{kind}", "properties": properties}


def policy(amount):
    properties = {"adjustment_type": "change_in_capacity", "scaling_adjustment": amount}
    properties["auto_scaling_group_id"] = {"get_resource": "web"}
    return {"type": "OS::Heat::ScalingPolicy", "properties": properties}


class WebTier(StackView):
    @classmethod
    def create(cls, world, member=None, parameters=None, **changes):
        text = web_tier(**changes)
        inputs = {"files": {MEMBER_FILE: member or example(MEMBER_FILE)}, **(parameters or {})}
        source = source_of(text, **inputs)
        stack = commands.create_stack(world.runtime, world.project, "shop", source, by="test")
        world.settle()
        shop = cls(world, stack.id, text, inputs)
        assert shop.status == "CREATE_COMPLETE", shop.reason
        return shop

    @property
    def size(self):
        return self["web"].sizing.size

    @property
    def names(self):
        return [it.name for it in self.members("web") if it.role == "current"]

    @property
    def conditions(self):
        return {it.code: it.message for it in in_force(self.row.conditions, self.world.time)}

    @property
    def zones(self):
        return Counter(it.zone for it in self.world.cloud.servers)

    @property
    def releases(self):
        return sorted(it.metadata["sandbox_app"] for it in self.world.cloud.servers)

    @property
    def server_ids(self):
        return {it.uuid for it in self.world.cloud.servers}

    @property
    def weights(self):
        """Each pool member's weight, by its address."""
        path = f"/lbaas/pools/{self['pool'].physical_id}/members"
        listed = self.world.api.load_balancer.list(path, "members")
        return {it["address"]: it["weight"] for it in listed}

    def server(self, name):
        uuid = self[f"web/{name}/server"].physical_id
        return next(it for it in self.world.cloud.servers if it.uuid == uuid)

    def fail_application(self, *names, fails=True):
        for server in map(self.server, names):
            server.app_fails = fails
            server.save(update_fields=["app_fails"])

    def reasons(self, path="web"):
        return [it.reason for it in self.events(path=path) if it.reason]

    def protect(self, name, enabled=True):
        commands.protect_member(self.world.runtime, self["web"], name, enabled, by="test")
        self.world.wait(0)

    def remove(self, name):
        commands.remove_member(self.world.runtime, self["web"], name, by="test")


def answer(monkeypatch, world, series):
    """Have the cloud's metric service answer with `series(query)`: pairs of labels and a value."""

    def fetch(self, cloud, promql):
        now = world.time.timestamp()
        result = [{"metric": labels, "value": [now, str(it)]} for labels, it in series(promql)]
        return {"data": {"resultType": "vector", "result": result}}

    monkeypatch.setattr(CloudSource, "_fetch", fetch)
