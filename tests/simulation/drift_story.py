"""A user whose servers stop, break and vanish, and who scales, repairs and updates all the same."""

from orchestrator import commands
from orchestrator.cloud.client import LAG
from orchestrator.language.problems import TemplateError
from orchestrator.models import Resource
from orchestrator.sandbox.nova.server_faults import server_faults

from .designs import ServedDesign
from .faults import FAILING
from .story import BY, Story
from .wire import LONGEST_LAG


class DriftStory(Story):
    design_class = ServedDesign

    def _terms(self):
        return {"timeout_minutes": 30}

    def tell(self):
        world = self._world
        world.faults.end(FAILING)  # a create that lands late would be one more server to explain
        world.cloud.make_room()
        world.cloud.set(build_seconds=self._pick([0.4, 0.4, 2]))
        self._create()
        world.settle()
        self._has_bad_volume = False
        steps = [
            *(self._scale, self._scale, self._scale, self._scale_at_the_quota),
            *(self._apply, self._repair, self._heal, self._replace, self._suspend_and_resume),
            *(self._cancel_a_rollout, self._fail_a_rollout),
        ]
        for _ in range(self._random.randint(2, 4)):
            self._cause_drift()
            self._do(self._pick([self._scan, self._scan, self._check, lambda: None]))
            self._do(self._pick(steps))
        self._delete()
        world.settle()
        world.promises.at_the_end()

    def _do(self, step):
        try:
            step()
        except commands.Refused as refusal:
            self._say(f"is refused: {refusal}")
        self._world.settle()

    def _live(self, **match):
        return list(Resource.objects.filter(deleted_at=None, **match).order_by("position", "id"))

    @property
    def _group(self):
        return self._live(stack_id=self._id, name=self._design.group.name)[-1]

    # What happens in the cloud

    def _cause_drift(self):
        world = self._world
        world.wait(LONGEST_LAG)
        tenant = world.cloud.catch_up()
        volumes = list(tenant.records.filter(kind="volume").order_by("uuid"))
        if volumes and self._random.random() < 0.2:
            self._break_volume(self._pick(volumes))
        elif servers := list(tenant.servers.order_by("uuid")):
            faults = server_faults(server := self._pick(servers))
            if verbs := [
                it for it in ("stop", "break", "delete") * 2 + ("resize",) if it in faults
            ]:
                outcome = faults[self._pick(verbs)](server, world.time)
                self._say(f"does not see that {server.name} {outcome}")
                world.promises.changed_outside.add(server.uuid)
        world.wait(LAG.total_seconds())

    def _break_volume(self, volume):
        self._say(f"does not see that the volume {volume.uuid} is in error")
        volume.fields["status"], self._has_bad_volume = "error", True
        volume.save()
        self._world.promises.changed_outside.add(volume.uuid)

    # What the user does

    def _scan(self):
        self._say("scans")
        commands.scan_stack(self._world.runtime, self._stack, by=BY)
        self._world.scan_for_drift()

    def _update(self, **terms):
        """Follow the advice to repair, if the update needs an object that has vanished."""
        try:
            super()._update(**terms)
        except TemplateError as error:
            if terms.get("repair") or "Repair the stack" not in str(error):
                raise
            self._say(f"is refused: {error}")
            super()._update(**terms, repair=True)

    def _apply(self):
        self._update(timeout_minutes=30, keep_sizes=True)

    def _repair(self):
        # The first may find a server broken that its plan only meant to start.
        for _ in range(2):
            self._update(timeout_minutes=30, keep_sizes=True, repair=True)
            self._world.settle()
            if is_done := self._stack.status == "UPDATE_COMPLETE":
                break
            self._scan()  # a fault may have cut the last one short
        assert is_done or self._has_bad_volume, f"no repair: {self._stack.reason}"

    def _heal(self):
        self._say("turns self-healing on")
        commands.set_self_healing(self._world.runtime, self._stack, True, by=BY)
        self._world.scan_for_drift()
        self._world.settle()
        commands.set_self_healing(self._world.runtime, self._stack, False, by=BY)

    def _replace(self):
        """Press Replace on a member, or mark any resource and update."""
        members = self._live(stack_id=self._group.physical_id)
        if members and self._design.is_scaled and self._pick([True, False]):
            self._say(f"replaces {(member := self._pick(members))}")
            commands.replace_member(self._world.runtime, member, by=BY)
        else:
            self._rows = self._live()
            self._mark()
            self._apply()

    def _suspend_and_resume(self):
        self._do(self._suspend)
        if self._pick([True, False]):
            self._cause_drift()
        self._do(self._resume)
        self._scale()

    def _scale(self, step=None):
        """Change the group's size by a signal, a resize or an update."""
        step, design = step or self._pick([1, -1, -1]), self._design
        way = self._pick(["signal", "signal", "resize", "resize", "update"])
        members = {it.name for it in self._live(stack_id=self._group.physical_id)}
        size = min(3, max(1, len(members) + step * self._pick([0, 1, 1, 1, 2])))
        if way == "update" or not design.is_scaled:
            design.resize(size)
            self._update(timeout_minutes=30)
        elif way == "resize":
            self._say(f"resizes the group to {size}")
            commands.resize_group(self._world.runtime, self._group, size, by=BY)
        else:
            self._say(f"signals {(name := design.policy_for(step))}")
            commands.signal_resource(self._world.runtime, self._live(name=name)[-1], by=BY)

    def _scale_at_the_quota(self):
        cloud = self._world.cloud
        self._say("finds the quota of servers full")
        cloud.set(max_instances=cloud.catch_up().servers.count())
        for step in self._pick([(1, -1), (1, 1, -1)]):
            self._do(lambda step=step: self._scale(step))
            self._world.wait(5)  # the longest cooldown
        cloud.make_room()

    def _cancel_a_rollout(self):
        self._design.change_members()
        self._apply()
        self._world.wait(self._pick([0.5, 1, 2, 4]))
        self._do(self._cancel)
        self._scale()

    def _fail_a_rollout(self):
        self._design.change_members()
        self._update(timeout_minutes=5, keep_sizes=True, rollback=self._random.random() < 0.3)
        self._world.wait(self._pick([0, 0, 1, 3]))
        self._say("finds that new servers fail")
        self._world.cloud.set(builds_fail=True)
        self._world.settle()
        self._world.cloud.make_room()
        self._scale()
