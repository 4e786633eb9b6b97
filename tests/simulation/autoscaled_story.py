"""A web tier under changing load, whose applications die and whose releases may be bad."""

import math
from contextlib import suppress

from orchestrator import commands
from orchestrator.datatypes.groups import APPROVAL
from orchestrator.language.bundle import Source
from orchestrator.models import Resource
from tests.support.web_tier import MEMBER_FILE, member_template, policy, web_tier

from .faults import FAILING
from .story import BY, Story

PER_MEMBER, LEAST, MOST = 80, 1, 4
_ERRORS = {"query": 'max(sandbox_error_ratio{resource=~"%canary%"})', "max": 0.01}
_MEMBERS = [
    {},
    {"server": {"properties": {"user_data_update_policy": "REBUILD"}}},
    {
        "port": {"type": "OS::Neutron::Port", "properties": {"network": "private"}},
        "server": {"properties": {"networks": [{"port": {"get_resource": "port"}}]}},
        "member": {"properties": {"address": {"get_attr": ["port", "fixed_ips", 0, "ip_address"]}}},
    },
]


class WebDesign:
    def __init__(self, random):
        pick, self.release = random.choice, "v1"
        self.canary = pick([None, {"bake": 20}, {"bake": 20, "approve": True, **_ERRORS}])
        rolling = {"canary": self.canary, "min_in_service": pick([0, 1, 2])}
        web = {"min_size": LEAST, "max_size": MOST, "desired_capacity": 2, "drain": pick([0, 20])}
        self._files = {
            "main.yaml": web_tier(
                web=web | {"rolling_updates": rolling},
                health={"grace": 40} | pick([{}, {"pool": None, "query": "up"}]),
                grow=policy(1),
            ),
            MEMBER_FILE: member_template(**pick(_MEMBERS)),
        }

    def source(self):
        return Source("main.yaml", self._files, [], {"release": self.release})


class AutoscaledStory(Story):
    design_class = WebDesign

    def _terms(self):
        return {"timeout_minutes": 60}

    def _source(self):
        return self._design.source()

    def tell(self):
        world, pick = self._world, self._pick
        world.faults.end(FAILING)
        world.cloud.make_room()
        world.cloud.set(build_seconds=pick([0.4, 0.4, 10]), connections=2 * PER_MEMBER)
        self._releases = 1
        self._create()
        world.settle()
        steps = [
            *(self._change_load, self._change_load, self._change_load, self._kill_an_application),
            *(self._release, self._release, self._cancel, self._approve, self._grow),
            *(self._protect, self._remove, self._fill_a_zone, self._suspend_and_resume),
        ]
        for _ in range(self._random.randint(3, 6)):
            try:
                pick(steps)()
            except commands.Refused as refusal:
                self._say(f"is refused: {refusal}")
            world.autoscale(pick([1, 15, 30, 60]))
        self._recover()
        self._delete()
        world.settle()
        world.promises.at_the_end()

    def _members(self):
        rows = Resource.objects.filter(stack_id=self._group.physical_id, deleted_at=None)
        return list(rows.filter(role="current").order_by("position"))

    @property
    def _group(self):
        return Resource.objects.get(stack_id=self._id, name="web", deleted_at=None)

    def _change_load(self):
        self._say(f"has {(load := self._pick([0, 100, 200, 300, 900]))} connections")
        self._world.cloud.set(connections=load)

    def _kill_an_application(self):
        servers = self._world.cloud.catch_up().servers.filter(status="ACTIVE").order_by("uuid")
        if servers and not servers.filter(app_fails=True).exists():
            self._say(f"loses the application on {(server := self._pick(list(servers))).name}")
            servers.filter(uuid=server.uuid).update(app_fails=True)

    def _fill_a_zone(self):
        self._say(f"finds {(zone := self._pick(['az1', 'az2', 'az3']))} full")
        self._world.cloud.set(full_zones=[zone])

    def _release(self):
        design, self._releases = self._design, self._releases + 1
        caught = ["broken", "faulty"] if "query" in (design.canary or {}) else ["broken"]
        design.release = self._pick([f"v{self._releases}", self._pick(caught)])
        self._plan_and_apply(timeout_minutes=60, rollback=self._random.random() < 0.3)

    def _approve(self):
        if (group := self._group).paused_at:
            self._say("approves")
            commands.clear_hook(self._world.runtime, group, APPROVAL, by=BY)

    def _grow(self):
        self._say("signals grow")
        grow = Resource.objects.get(name="grow", deleted_at=None)
        commands.signal_resource(self._world.runtime, grow, by=BY)

    def _protect(self, enabled=True):
        for member in self._members()[:1] if enabled else self._members():
            self._say(f"sets the protection of {member.name} to {enabled}")
            group = self._group
            commands.protect_member(self._world.runtime, group, member.name, enabled, by=BY)

    def _remove(self):
        for member in self._members()[-1:]:
            self._say(f"removes {member.name}")
            commands.remove_member(self._world.runtime, self._group, member.name, by=BY)

    def _suspend_and_resume(self):
        if self._stack.state != "IN_PROGRESS":
            self._suspend()
            self._world.settle()
            self._world.autoscale(45)
            self._resume()
            self._world.settle()

    def _finish_the_release(self):
        while self._stack.state == "IN_PROGRESS":
            with suppress(commands.Refused):
                self._approve()
            self._world.autoscale(15)

    def _recover(self):
        """Whatever happened, a good release brings a healthy group that fits its load."""
        world = self._world
        self._finish_the_release()
        if self._design.canary:
            rows = Resource.objects.filter(stack_id=self._group.physical_id)
            bad = [it for it in rows if it.properties.get("release") in ("broken", "faulty")]
            assert all(it.member_state.canary_of for it in bad), "a bad release passed its canary"
        world.settle()
        world.faults.end()
        world.cloud.set(full_zones=[])
        world.cloud.catch_up().servers.update(app_fails=False)
        self._protect(enabled=False)
        world.settle()
        self._design.release = "last"
        try:
            self._plan_and_apply(timeout_minutes=60)
        except commands.PlanChanged:  # the autoscaler added members while the plan was read
            self._plan_and_apply(timeout_minutes=60)
        self._finish_the_release()
        assert self._stack.status == "UPDATE_COMPLETE", self._stack.reason

        need = math.ceil(world.cloud.catch_up().connections / PER_MEMBER)
        need = max(LEAST, min(need, MOST))
        world.autoscale(45)
        for _ in range(70):
            if len(world.cloud.servers) >= need:
                break
            world.autoscale(15)
        world.settle()
        releases = [it.metadata["sandbox_app"] for it in world.cloud.servers]
        assert need <= len(releases) <= MOST, f"{len(releases)} servers for a need of {need}"
        assert set(releases) == {"last"}, f"it runs {releases}"
        weights = [
            it.fields["weight"] for it in world.cloud.catch_up().records.filter(kind="member")
        ]
        assert weights == [1] * len(releases), f"its pool has the weights {weights}"
