"""Takes one physical object through one action.

Every step starts from the row's stored state, not from a coroutine's position. So the same code
starts work, resumes it after a crash, and finishes it for a command that was superseded.
"""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from orchestrator.cloud.client import LAG
from orchestrator.cloud.errors import CloudError
from orchestrator.datatypes.status import MAKING, Action, Role, State
from orchestrator.engine.apply.operations.caller import Abandoned
from orchestrator.engine.apply.operations.failures import Failure
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.state import identities
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.base import CloudType, Phase, Seen
from orchestrator.resources.contract.protocols import Suspendable

from .adopting import claim, claim_taken_over, find_exported
from .alterations import Alterations
from .draining import Draining
from .driver import Driver
from .final_backups import back_up_before_delete, back_up_before_update
from .hand_over import HandOver
from .hooks import pass_delete_hook
from .throttling import wait_for_room

_ALTERING = (Action.CREATE, Action.UPDATE, Action.DELETE)


class Lifecycle:
    """Performs actions on single rows for one operation. Start at `perform`."""

    def __init__(self, op: Operation) -> None:
        self.op, self._journal = op, op.journal
        self._inherited: dict[str, Promise[bool]] = {}
        self._driver, self.alterations = Driver(op, self._inherited), Alterations(op)
        self._poller = self._driver.poller
        self.hand_over = HandOver(op, self._driver, self.alterations)
        self.draining = Draining(op, self._driver, self._inherited)

    def take_over(self, scope: StackRecord, *, in_cloud_too: bool = True) -> None:
        """Continue the actions that another worker or a superseded command left in progress."""
        for row in self.op.graph.below(scope) if scope.health.get("in_progress") else ():
            is_left = row.is_busy and not (row.is_nested or self.op.leaves_alone(row))
            if is_left and row.may_be_adding_objects:
                self._journal.note_unconfirmed_create(row)
            if is_left and (in_cloud_too or not row.is_in_cloud):
                self._inherited[row.id] = self.op.loop.spawn(self._finish(row, row.action))

    async def settled(self, row: ResourceRecord) -> None:
        """Wait for any action on the row that `take_over` continued."""
        if row.id in self._inherited:
            await self._inherited[row.id]

    async def all_settled(self) -> None:
        await all_succeed(self._inherited.values())

    async def interrupt(self, row: ResourceRecord) -> None:
        """Stop inherited work on a row that is to be deleted."""
        if row.action != Action.DELETE:
            await self._stop(row)
        await self.settled(row)

    async def call_off_delete(self, row: ResourceRecord) -> None:
        """Stop retrying an inherited delete, because the resource is desired again.

        The row is left failed, so the update asks the cloud whether the object still exists.
        """
        if isinstance(row.type, CloudType) and (row.type.synchronous or row.is_irreplaceable):
            await self._stop(row)
            if row.is_busy:
                self._journal.set_status(row, Action.DELETE, State.FAILED, "It is wanted again.")

    async def _stop(self, row: ResourceRecord) -> None:
        self.op.caller.abandoned.add(row.id)
        self.op.loop.wake(row.id)
        await self.settled(row)
        self.op.caller.abandoned.discard(row.id)

    async def may_start(self, row: ResourceRecord) -> bool:
        """Wait for room for a cloud call, and return whether new work may still start."""
        if row.is_in_cloud:
            await self.op.loop.free_slot()
        return not self.op.holds_back(row.stack_id)

    async def perform(self, row: ResourceRecord, action: Action) -> bool:
        """Run one action on a row to its end, and return whether it succeeded."""
        if action in (Action.ADOPT, Action.CHECK):
            self.op.begin(row, action)
        # A create begins only once its quota admits it.
        elif action is not Action.CREATE and not self.op.begin_guarded(row, action):
            return False
        return await self._finish(row, action)

    async def observe_again(self, row: ResourceRecord) -> Seen | None:
        """Read the object once it is idle. The row may be stale, and a replacement is final."""
        if row.survived_delete and row.finished_at:  # a deleted object may still show
            await self.op.loop.sleep_until(row.finished_at + LAG)
        seen = await self._poller.until_idle(row, await self._poller.observe(row))
        if seen and not (row.may_be_released or self.op.graph.uses_a_released_object(row)):
            self.op.note(row, seen)
        self._driver.clear_wait(row)
        return seen

    async def _finish(self, row: ResourceRecord, action: str) -> bool:
        op = self.op
        try:
            has_waited = action in _ALTERING and await self.draining.before(row, action)
            if has_waited and op.holds_back(row.stack_id) and not row.is_busy:
                return False
            async with AsyncExitStack() as held:
                if action in _ALTERING and not await wait_for_room(op, row, action, held):
                    return False
                if row.is_unstarted:
                    op.begin(row, action)
                altered = set(self.alterations.made_by(row) if row.physical_id else ())
                step = Lifecycle._leave_alone if row.external else _STEPS[action]
                remark = await step(self, row)
            if action in _ALTERING and row.physical_id and not row.external:
                await self.alterations.note(sorted(altered.union(self.alterations.made_by(row))))
            if action == Action.DELETE and not await pass_delete_hook(op, row, "post-delete"):
                raise Failure("No one cleared its post-delete hook.")
        except Abandoned:
            return False
        except Exception as error:
            if row.is_unstarted:
                op.begin(row, action)
            op.fail(row, op.failures.explain(row, error))
            return False
        if action in (*MAKING, Action.UPDATE) and row.is_in_cloud:
            identities.record(row, row.properties, op.caller.cloud(row).id_if_found)
        is_left = row.external and row.is_in_cloud and action == Action.DELETE
        op.complete(row, "Left in the cloud" if is_left else remark or "")
        return True

    # The actions

    async def _create(self, row: ResourceRecord) -> None:
        try:
            if not row.physical_id:
                await self.hand_over.give_to(row)
            seen = await self.op.caller.retry(row, partial(self._driver.create, row))
            if isinstance(row.type, CloudType) and row.type.synchronous:
                seen = await self._poller.observe(row)
            if (seen := await self._poller.until_idle(row, seen)) is None:
                seen = await self._poller.until_idle(row, await self._poller.observe_new(row))
            self._driver.accept(row, seen)
            specs = row.type.properties.items()
            late = [name for name, it in specs if it.after_create and row.properties.get(name)]
            if late or row.type.is_updated_after_create or "restored_from" in row.provenance:
                row.unapplied = late
                self._driver.accept(row, await self._driver.drive(row, row.type.update))
                row.unapplied = []
        except Abandoned:
            raise
        except Exception as error:
            raise Failure(
                self.op.failures.explain(row, error) + await self.hand_over.undo(row)
            ) from None
        if row.role == Role.INCOMING:
            self._journal.promote(row)

    async def _adopt(self, row: ResourceRecord) -> str:
        """Adopt the object.

        Its id is stored only on success, so a failure cannot lead to a delete.
        """
        self._driver.accept(row, seen := await find_exported(self.op, row))
        remark = await claim(self.op, row, seen.id)
        row.set_physical_id(seen.id)
        row.suspended = seen.phase is Phase.SUSPENDED
        return remark

    async def _update(self, row: ResourceRecord) -> str:
        await back_up_before_update(self.op, row)
        if row.suspended:
            await self._resume(row)
        if row.may_be_released:
            await self.hand_over.give_to(row)
        elif row.drifted:  # `update` may go by attributes from before the object was changed
            await self.observe_again(row)
        self._driver.accept(row, seen := await self._driver.drive(row, row.type.update))
        if seen and seen.phase is Phase.SUSPENDED and row.unapplied:
            raise Failure("Someone suspended it, so it takes no change. Repair resumes it.")
        row.unapplied = []
        row.provenance.pop("before_update", None)
        remark = await claim_taken_over(self.op, row) if "is_unclaimed" in row.provenance else ""
        row.provenance.pop("is_unclaimed", None)
        return remark

    async def _delete(self, row: ResourceRecord) -> None:
        await back_up_before_delete(self.op, row)
        await self._driver.delete(row)

    async def _suspend(self, row: ResourceRecord) -> None:
        row.suspended = True
        self._journal.save(row)
        if not isinstance(row.type, Suspendable):
            return
        try:
            seen = await self._driver.drive(row, row.type.suspend)
        except CloudError as error:
            if not error.may_have_acted:  # as for a server that someone has stopped
                seen = await self._poller.observe(row)
                row.suspended = seen is not None and seen.phase in (Phase.SUSPENDED, Phase.BUSY)
            raise
        self._accept_switch(row, seen)

    async def _resume(self, row: ResourceRecord) -> None:
        if isinstance(row.type, Suspendable):
            self._accept_switch(row, await self._driver.drive(row, row.type.resume))
        row.suspended = False

    def _accept_switch(self, row: ResourceRecord, seen: Seen | None) -> None:
        if seen is None or seen.phase is Phase.FAILED:  # there is nothing to resume
            row.suspended = False
        self.op.observe(row, seen)
        self._driver.accept(row, seen)

    async def _check(self, row: ResourceRecord) -> None:
        seen = await self._poller.until_idle(row, await self._poller.observe(row))
        # A cloud object needs no unhealthy mark, since the next update reads a failed one again.
        is_broken = seen is None or seen.phase is Phase.FAILED
        row.tainted = is_broken and (row.tainted or not row.is_in_cloud)
        # `restore` needs the attributes from before the release.
        self._driver.accept(
            row, replace(seen, attributes=None) if seen and row.may_be_released else seen
        )
        if seen and seen.phase is Phase.SUSPENDED and not row.external:
            row.suspended = True  # so that the next update resumes it
            raise Failure("It is suspended in the cloud.")

    async def _leave_alone(self, row: ResourceRecord) -> None:
        """Handle any action on an external object, which is only ever read."""
        if row.is_in_cloud and row.action in (*MAKING, Action.UPDATE, Action.CHECK):
            if (seen := await self._poller.observe(row)) is None:
                raise Failure(f"The cloud has no such object as the external {row.shown_id}.")
            self.op.note(row, seen)
        if row.role == Role.INCOMING and row.action == Action.CREATE:
            self._journal.promote(row)


_STEPS: dict[str, Callable[[Lifecycle, ResourceRecord], Awaitable[str | None]]] = {
    Action.CREATE.value: Lifecycle._create,
    Action.ADOPT.value: Lifecycle._adopt,
    Action.UPDATE.value: Lifecycle._update,
    Action.DELETE.value: Lifecycle._delete,
    Action.SUSPEND.value: Lifecycle._suspend,
    Action.RESUME.value: Lifecycle._resume,
    Action.CHECK.value: Lifecycle._check,
}
