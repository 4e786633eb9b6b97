"""A user whose servers stop, break and vanish, and who scales, repairs and updates all the same.

After each command, this checks that nothing that works was destroyed unasked. It judges from the
cloud and from what the user asked for, and never reads the engine's reasons.
"""

from contextlib import contextmanager, suppress

from orchestrator import commands
from orchestrator.engine.apply.polling import LAG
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
        self._create()
        world.settle()
        self._is_rolled_out = self._stack.status == "CREATE_COMPLETE"
        steps = [self._resize, self._resize, self._repair, self._heal, self._tag, self._half_roll]
        for _ in range(self._random.randint(2, 4) if self._is_rolled_out else 0):
            self._cause_drift()
            self._pick([self._scan, self._scan, self._check, lambda: None])()
            world.settle()
            with suppress(commands.Refused):
                self._pick(steps)()
        self._delete()
        world.settle()
        world.promises.at_the_end()

    def _cause_drift(self):
        world = self._world
        world.wait(LONGEST_LAG)
        if servers := list(world.cloud.catch_up().servers.order_by("uuid")):
            faults = server_faults(server := self._pick(servers))
            if verbs := [it for it in ("stop", "break", "delete") if it in faults]:
                outcome = faults[self._pick(verbs)](server, world.time)
                self._say(f"does not see that {server.name} {outcome}")
                world.promises.changed_outside.add(server.uuid)
        world.wait(LAG.total_seconds())

    def _scan(self):
        self._say("scans")
        with suppress(commands.Refused):
            commands.scan_stack(self._world.runtime, self._stack, by=BY)
            self._world.scan_for_drift()

    def _tag(self):
        if self._is_rolled_out and not self._stack.health.get("failed"):
            with self._judged():
                self._update(timeout_minutes=5, keep_sizes=True)

    def _repair(self):
        if self._is_rolled_out:
            with self._judged(may_start=True):
                self._update(timeout_minutes=30, keep_sizes=True, repair=True)
            assert self._stack.status == "UPDATE_COMPLETE", f"no repair: {self._stack.reason}"

    def _heal(self):
        self._say("turns self-healing on")
        with self._judged():
            commands.set_self_healing(self._world.runtime, self._stack, True, by=BY)
            self._world.scan_for_drift()
        commands.set_self_healing(self._world.runtime, self._stack, False, by=BY)

    def _half_roll(self):
        """A real change, so it may destroy. What matters is what the commands after it do."""
        self._design.change_members()
        self._update(timeout_minutes=5, keep_sizes=True)
        self._world.wait(self._pick([0.5, 1, 2, 4]))
        with suppress(commands.Refused):
            self._say("cancels")
            commands.cancel_stack(self._world.runtime, self._stack, by=BY)
        self._world.settle()
        self._is_rolled_out = self._stack.status == "UPDATE_COMPLETE"

    def _resize(self):
        group = Resource.objects.filter(deleted_at=None).exclude(sizing=None).get()
        size = self._pick([1, 2, 3])
        self._say(f"resizes {group} to {size}")
        with self._judged(surplus=max(0, group.sizing.size - size)):
            commands.resize_group(self._world.runtime, group, size, by=BY)

    @contextmanager
    def _judged(self, surplus=0, may_start=False):
        """Only the `surplus` of a group that shrinks may go, and only if none was worse."""
        before, members = self._statuses(), self._objects_by_member()
        yield
        self._world.settle()
        after = self._statuses()
        left = self._objects_by_member()
        shed = members.keys() - left.keys()

        def having(names, *statuses):
            return {it for it in names if any(before.get(each) in statuses for each in members[it])}

        whole = having(shed, "ACTIVE", "SHUTOFF")
        assert len(whole) <= surplus, f"{len(whole)} members went, of a surplus of {surplus}"
        if having(shed, "ACTIVE"):
            idle = sorted(members.keys() - shed - having(members, "ACTIVE"))
            assert not idle, f"a member that ran was shed, and {idle} stayed"
        for uuid in (it for name in members.keys() - shed for it in members[name]):
            if before.get(uuid) in ("ACTIVE", "SHUTOFF", "volume"):
                allowed = {before[uuid], "ACTIVE"} if may_start else {before[uuid]}
                assert after.get(uuid) in allowed, f"{uuid} went from {before[uuid]} unasked"

    def _statuses(self):
        tenant = self._world.cloud.catch_up()
        volumes = dict.fromkeys((it.uuid for it in tenant.records.filter(kind="volume")), "volume")
        return volumes | {it.uuid: it.status for it in tenant.servers.all()}

    def _objects_by_member(self):
        """The ids that the stack lists for each member of its group."""
        rows = Resource.objects.filter(deleted_at=None, role="current")
        rows = list(rows.exclude(action="CREATE", state="FAILED"))  # those have never served
        members = {it.physical_id for it in rows if it.sizing}

        def ids(member):
            inside = (it.physical_id for it in rows if it.stack_id == member.physical_id)
            return [member.physical_id, *inside]

        return {it.name: ids(it) for it in rows if it.stack_id in members}
