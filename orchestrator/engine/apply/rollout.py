"""Applies a change to a group's members in batches, as arranged by `groups/rollout.py`."""

from collections.abc import Iterable
from datetime import datetime

from orchestrator.datatypes.status import Action, Role
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.eval.frame import Frame
from orchestrator.engine.groups.members import parts_of
from orchestrator.engine.groups.rollout import Progress, Rollout, arrange
from orchestrator.engine.plan.planner import work_for
from orchestrator.engine.plan.plans import Work
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.waits import later

from .objects.lifecycle import Lifecycle
from .objects.throttling import lacks_room
from .operations.failures import Failure
from .readiness import Readiness, Unhealthy
from .resources import ResourceApplier
from .traversal import Traversal


class RolloutRunner:
    def __init__(self, lifecycle: Lifecycle, traversal: Traversal, stack: StackRecord) -> None:
        self._lifecycle, self._op, self._traversal = lifecycle, lifecycle.op, traversal
        self._graph, self._journal, self._stack = self._op.graph, self._op.journal, stack

    def progress(self, frame: Frame, keep_sizes: bool) -> dict[str, Progress]:
        op, graph, stack = self._op, self._graph, self._stack

        def progress(name: str) -> Progress:
            rows = graph.named(stack.id, name)
            if any(op.owns(row) and row.action != Action.DELETE for row in rows):
                return Progress.DONE
            if all(row.was_never_finished for row in rows):
                return Progress.NEW
            if not rows[0].is_in_service or graph.has_lost(rows[0]):
                return Progress.UNHEALTHY
            # A member that only needs repair is not OUTDATED, or a spare might replace it.
            states = {Work.CHANGE: Progress.OUTDATED, Work.REPAIR: Progress.UNHEALTHY}
            return states.get(work_for(graph, frame, name, stack.id, keep_sizes), Progress.DONE)

        return {name: progress(name) for name in frame.definitions}

    def arrange(self, frame: Frame, keep_sizes: bool) -> Rollout:
        op, graph, stack = self._op, self._graph, self._stack
        members = self.progress(frame, keep_sizes)
        reserve = {it.name for it in graph.rows(stack) if it.is_in_service} - members.keys()
        # In a restore every member counts as protected, since a spare would lack its data.
        protected = {it.name for it in graph.rows(stack) if it.as_member.is_protected}
        assert frame.blueprint.group is not None
        rollout = arrange(
            frame.blueprint.group,
            members,
            reserve,
            is_new=stack.action == Action.CREATE,
            protected=members if frame.setting.backups else protected,
        )
        pauses = rollout.pause * (len(rollout.batches) - 1)
        if pauses > 0 and not op.is_resumed and later(op.now(), pauses) >= op.deadlines.overall:
            raise Failure(
                "The current update policy will result in stack update timeout."
                f" Its pauses take {pauses:g} s. Shorten them, or raise the timeout."
            )
        return rollout

    async def surplus_in_the_way(self, frame: Frame, rollout: Rollout) -> list[ResourceRecord]:
        """Return the members that a shrinking group must delete first, to free quota for a batch.

        If the quota has room, they serve until the end, and a rollback can keep them.
        """
        op, rows = self._op, self._graph.rows(self._stack)
        surplus = [row for row in rows if row.name not in frame.definitions]
        rows = [row for row in rows if row.as_member.canary_of != op.command.id]
        has_begun = any(op.owns(row) and row.action != Action.DELETE for row in rows)
        if op.halted or has_begun or not (surplus and rollout.batches):
            return []
        # Assume that a new member needs as much quota as an old one.
        sample = surplus[0]
        parts = self._graph.below(nested) if (nested := self._graph.nested(sample)) else [sample]
        return surplus if await lacks_room(op, parts, max(map(len, rollout.batches))) else []

    def number_batches(self, batches: list[list[str]]) -> None:
        """Store each member's batch number. Batches begun under another worker keep theirs."""
        rows = self._graph.rows(self._stack)
        begun = {row.name for row in rows if row.batch and self._op.owns(row)}
        numbers = {row.name: row.batch for row in rows if row.name in begun}
        for number, batch in enumerate(batches, max(numbers.values(), default=0) + 1):
            numbers |= dict.fromkeys(batch, number)
        for row in rows:
            if row.batch != numbers.get(row.name, 0):
                row.batch = numbers.get(row.name, 0)
                self._journal.save(row)

    async def run(self, rollout: Rollout, applier: ResourceApplier) -> bool:
        op, stack = self._op, self._stack
        owner = self._graph.owner(stack)
        assert owner is not None

        def rows(names: Iterable[str]) -> list[ResourceRecord]:
            return [row for name in names for row in self._graph.named(stack.id, name)]

        numbers = [self._graph.current(stack.id, batch[0]).batch for batch in rollout.batches]
        # What was begun before a restart is finished, even if no batch may start any more.
        begun = [it for it in rollout.spares if any(map(op.is_at_work, rows([it])))]
        previous = [row.name for row in rows(rollout.first) if op.owns(row)]
        succeeded = await applier.apply_all([*rollout.first, *begun])
        for number, batch in zip(numbers, rollout.batches, strict=True):
            if succeeded and previous and not op.halted:
                await self._until_healthy(owner, previous)
                succeeded = op.halted or await self._traversal.clean(stack, rows(previous))
                ends = [it.finished_at for it in rows(previous) if it.finished_at and rollout.pause]
                if succeeded and ends:
                    end = later(max(ends), rollout.pause)
                    self._journal.set_reason(owner, f"Pausing before batch {number}", end)
                    await self._pause_until(end)
            if not (succeeded := succeeded and not op.halted):
                break
            self._journal.set_reason(owner, f"Batch {number} of {numbers[-1]}")
            succeeded, previous = await applier.apply_all(batch), batch
        for row in rows(rollout.temporary):
            self._journal.set_role(row, Role.RETIRED)
        if not succeeded:
            return False
        if rollout.batches or op.is_resumed:
            await self._until_healthy(owner, previous)
        # As in Heat, every nested stack of a rolled group ends UPDATE_COMPLETE.
        staying = (it for it in rollout.spares if it not in rollout.temporary)
        return await all_succeed([op.loop.spawn(applier.apply_again(it)) for it in staying])

    async def _until_healthy(self, group: ResourceRecord, names: Iterable[str]) -> None:
        """If the group has a health rule, wait for these members to pass it, or raise `Failure`."""
        readiness, graph = Readiness(self._lifecycle, group), self._graph
        rows = [
            graph.current(self._stack.id, it) for it in names if graph.named(self._stack.id, it)
        ]
        changed = [it for it in rows if any(self._is_changed(part) for part in parts_of(graph, it))]
        is_cleaning_up = graph.root.good_revision == self._op.command.revision  # they have passed
        if readiness.grace is None or not changed or is_cleaning_up:
            return
        try:
            await readiness.wait_for(changed, readiness.grace)
        except (Unhealthy, Failure) as trouble:
            if isinstance(trouble, Unhealthy) and self._op.command.is_rolling_back:
                return  # a rollback has nothing better to offer
            self._op.end_waits_for_clean_up(group)
            raise Failure(str(trouble)) from None

    def _is_changed(self, part: ResourceRecord) -> bool:
        return self._op.owns(part) and not part.is_nested

    async def _pause_until(self, end: datetime) -> None:
        op = self._op
        while op.now() < min(end, op.deadlines.overall) and not op.halted:
            await op.caller.sleep_until(min(end, op.deadlines.overall))
