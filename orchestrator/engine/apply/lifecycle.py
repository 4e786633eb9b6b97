"""Takes one physical object through one action.

Every step starts from the row's stored state, not from a coroutine's position. So the same code
starts work, resumes it after a crash, and finishes it for a command that was superseded.
"""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial

from orchestrator.cloud.errors import CloudError, Conflict, NotYet, TemporaryError
from orchestrator.datatypes.stages import Trigger
from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.coroutines.quota_gates import Amounts, Gate
from orchestrator.engine.state import identities
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.base import CloudType, Phase, Seen, Target
from orchestrator.resources.contract.protocols import (
    Association,
    AttachesToServer,
    DeletesLeftovers,
    HandsOver,
    Locks,
    Prepares,
    Suspendable,
    ThrottledByQuota,
)
from orchestrator.status import MAKING, Action, Role, State

from .adopting import claim, find_exported
from .alterations import Alterations
from .caller import Abandoned, Errors
from .failures import Failure
from .hooks import pass_delete_hook
from .operation import Operation
from .polling import LAG, ActionStep, Poller

_IN_THE_WAY = (TemporaryError, Conflict)
"""Errors to retry in a delete: an object that is in use or locked may soon be free."""
_ALTERING = (Action.CREATE, Action.UPDATE, Action.DELETE)


class Lifecycle:
    """Performs actions on single rows for one operation. Start at `perform`."""

    def __init__(self, op: Operation) -> None:
        self.op, self._journal = op, op.journal
        self._poller, self.alterations = Poller(op), Alterations(op)
        self._inherited: dict[str, Promise[bool]] = {}

    def take_over(self, scope: StackRecord, *, in_cloud_too: bool = True) -> None:
        """Continue the actions that another worker or a superseded command left in progress."""
        for row in self.op.graph.below(scope) if scope.health.get("in_progress") else ():
            if row.is_busy and not row.is_nested and (in_cloud_too or not row.is_in_cloud):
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
        """Wait until there is room for a cloud call, and return whether new work may still
        start.
        """
        if row.is_in_cloud:
            await self.op.loop.free_slot()
        return not self.op.halted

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
        self._clear_wait(row)
        return seen

    async def reinstate(self, old: ResourceRecord) -> str:
        """Restore what a row released and make it current. Returns the error message, or ""."""
        self.op.deadlines.allow_restoring(old)
        try:
            await self._hand_over(to=old)
        except Abandoned:
            raise
        except Exception as error:
            cause = self.op.failures.explain(old, error)
            reason = f"Could not be restored after its replacement failed: {cause}"
            self._journal.set_status(old, Action.UPDATE, State.FAILED, reason)
            return cause
        self._journal.promote(old)
        return ""

    async def _finish(self, row: ResourceRecord, action: str) -> bool:
        op = self.op
        try:
            async with AsyncExitStack() as held:
                if not await self._acquire(row, action, held):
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

    async def _acquire(self, row: ResourceRecord, action: str, held: AsyncExitStack) -> bool:
        """Wait for room in the quota and for the object's lock. False if it should not start."""
        op, kind = self.op, row.type
        if not isinstance(kind, CloudType) or row.external or action not in _ALTERING:
            return True
        if action == Action.CREATE and isinstance(kind, ThrottledByQuota):
            if (gate := await self._pass_gate(row, kind)) is None:
                return False
            held.callback(gate.leave)
        if isinstance(kind, Locks) and (
            key := await op.caller.retry(row, partial(op.caller.call, row, kind.lock_id))
        ):
            say = partial(self._journal.set_reason, row, f"Waiting for its turn at {key}")
            await held.enter_async_context(op.workspace.locks.at(key, on_wait=say))
            return row.id not in op.caller.abandoned and (row.is_busy or not op.halted)
        return True

    async def _pass_gate(self, row: ResourceRecord, kind: ThrottledByQuota) -> Gate | None:
        op = self.op
        place = op.graph.region(row), kind.quota_service
        gate = op.workspace.gates.setdefault(place, Gate(op.loop))
        cloud = op.caller.cloud(row)

        def read_room() -> Amounts:
            try:
                return kind.quota_left(cloud)
            except TemporaryError:
                raise
            except CloudError:  # a cloud may not reveal its quotas
                return {}

        async def attempt() -> bool:
            demand: Amounts = {}
            if not row.physical_id:
                demand = await op.caller.call(row, kind.quota_needed)
            return await gate.enter(
                demand,
                read_room=lambda: op.caller.submit(row, read_room),
                on_full=lambda: self._journal.set_reason(row, "Waiting for room in the quota"),
                give_up=lambda: row.id in op.caller.abandoned or (op.halted and not row.is_busy),
            )

        return gate if await op.caller.retry(row, attempt) else None

    # The actions

    async def _create(self, row: ResourceRecord) -> None:
        try:
            if not row.physical_id:
                await self._hand_over(to=row)
            seen = await self.op.caller.retry(row, partial(self._make, row))
            if isinstance(row.type, CloudType) and row.type.synchronous:
                seen = await self._poller.observe(row)
            if (seen := await self._poller.until_idle(row, seen)) is None:
                seen = await self._poller.until_idle(row, await self._poller.observe_new(row))
            self._accept(row, seen)
            specs = row.type.properties.items()
            if late := [name for name, it in specs if it.after_create and row.properties.get(name)]:
                row.unapplied = late
                self._accept(row, await self._drive(row, row.type.update))
                row.unapplied = []
        except Abandoned:
            raise
        except Exception as error:
            raise Failure(
                self.op.failures.explain(row, error) + await self._hand_back(row)
            ) from None
        if row.role == Role.INCOMING:
            self._journal.promote(row)

    async def _adopt(self, row: ResourceRecord) -> str:
        """Adopt the object.

        Its id is stored only on success, so a failure cannot lead to a delete.
        """
        self._accept(row, seen := await find_exported(self.op, row))
        remark = await claim(self.op, row, seen.id)
        row.set_physical_id(seen.id)
        row.suspended = seen.phase is Phase.SUSPENDED
        return remark

    async def _update(self, row: ResourceRecord) -> None:
        if row.suspended:
            await self._resume(row)
        if row.may_be_released:
            await self._hand_over(to=row)
        self._accept(row, seen := await self._drive(row, row.type.update))
        if seen and seen.phase is Phase.SUSPENDED and row.unapplied:
            raise Failure("Someone suspended it, so it takes no change. Repair resumes it.")
        row.unapplied = []
        row.provenance.pop("before_update", None)

    async def _delete(self, row: ResourceRecord) -> None:
        if row.sent_at:
            await self.op.caller.retry(row, partial(self._find_by_token, row))
        elif row.physical_id and row.is_unseen:
            with (
                self.op.caller.calls_ending_soon(row),
                suppress(Failure),
            ):  # `observe` may be what hangs
                await self._poller.observe_new(row)
        if isinstance(row.type, Association) and self.op.graph.has_twin(row):
            return
        await self._resume_host(row)
        if row.physical_id and (seen := await self._drive(row, row.type.delete, _IN_THE_WAY)):
            raise Failure(seen.detail)
        if isinstance(row.type, DeletesLeftovers):
            await self.op.caller.retry(
                row, partial(self.op.caller.call, row, row.type.delete_leftovers), _IN_THE_WAY
            )

    async def _suspend(self, row: ResourceRecord) -> None:
        row.suspended = True
        self._journal.save(row)
        if isinstance(row.type, Suspendable):
            self._accept(row, await self._drive(row, row.type.suspend))

    async def _resume(self, row: ResourceRecord) -> None:
        if isinstance(row.type, Suspendable):
            self._accept(row, await self._drive(row, row.type.resume))
        row.suspended = False

    async def _check(self, row: ResourceRecord) -> None:
        seen = await self._poller.until_idle(row, await self._poller.observe(row))
        # A cloud object needs no unhealthy mark, since the next update reads a failed one again.
        is_broken = seen is None or seen.phase is Phase.FAILED
        row.tainted = is_broken and (row.tainted or not row.is_in_cloud)
        # `restore` needs the attributes from before the release.
        self._accept(row, replace(seen, attributes=None) if seen and row.may_be_released else seen)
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

    # Steps of the actions

    async def _drive(
        self,
        row: ResourceRecord,
        act: Callable[[Target], Seen | None],
        through: Errors = TemporaryError,
    ) -> Seen | None:
        """Call `act`, wait until the object is idle, and repeat until nothing is left to do."""
        step = ActionStep(self.op, row, act, has_begun=row.id in self._inherited)
        while True:
            seen = await self.op.caller.retry(row, step, through)
            if seen is None or seen.phase is not Phase.BUSY:
                return seen
            self.op.note(row, seen)
            if await self._poller.until_idle(row, seen) is None:
                return None

    def _accept(self, row: ResourceRecord, seen: Seen | None) -> None:
        if seen is None:
            self.op.observe(row, None)
            raise Failure("It no longer exists in the cloud.")
        if seen.phase is Phase.FAILED:
            raise Failure(seen.detail)
        self.op.note(row, seen)
        if row.is_in_cloud:
            self.op.graph.note_object(row.physical_id or seen.id, row)

    async def _make(self, row: ResourceRecord) -> Seen | None:
        def note_request(sent: bool) -> None:
            row.sent_at = self.op.now() if sent else None
            self._journal.save(row)

        if row.sent_at:
            await self._find_by_token(row)
        if row.physical_id:
            is_polled = row.is_in_cloud  # any other type must say how long to wait
            return (
                Seen(Phase.BUSY, detail=row.reason)
                if is_polled
                else await self._poller.observe(row)
            )
        if isinstance(row.type, Prepares) and not row.attributes:
            self.op.note(row, Seen(attributes=row.type.prepare(self.op.caller.target(row))))
        try:
            seen = await self.op.caller.call(
                row, row.type.create, intent=lambda: note_request(True)
            )
        except CloudError as error:
            note_request(error.may_have_acted)
            raise
        row.set_physical_id(seen.id)
        self.op.note(row, seen)
        self.op.observe(row, seen)
        note_request(False)
        return seen

    async def _find_by_token(self, row: ResourceRecord) -> None:
        """Find the object, if any, that an unconfirmed create made."""
        assert isinstance(row.type, CloudType)
        assert row.sent_at is not None
        self._journal.note_unconfirmed_create(row)
        certain_from = row.sent_at + self.op.workspace.runtime.call_timeout
        while True:
            is_conclusive = self.op.now() >= certain_from
            if (found := await self.op.caller.call(row, row.type.find)) or is_conclusive:
                break
            await self.op.caller.pause(row, "Checking whether an unanswered request went through")
        row.set_physical_id(found[0] if found else "")
        row.sent_at = None
        self._journal.save(row)

    async def _hand_over(self, to: ResourceRecord) -> None:
        """Release from the other rows of its name what `to` needs, such as an address."""
        if not isinstance(kind := to.type, CloudType):
            return
        for rival in self.op.graph.named(to.stack_id, to.name):
            if rival.sent_at and rival.has_failed:  # its unconfirmed create may hold the address
                await self.op.caller.retry(rival, partial(self._find_by_token, rival))
            if (
                rival is not to
                and rival.physical_id
                and not rival.deleted_at
                and rival.type is kind
                and not rival.is_kept_in_cloud
            ):
                await self._resume_if_suspended(rival)
                self._journal.advance(rival, Trigger.RELEASE)
                if isinstance(kind, HandsOver):
                    await self._release(rival, kind)
                self._clear_wait(rival)
        if to.may_be_released:
            seen = await self._drive(to, kind.restore) if isinstance(kind, HandsOver) else Seen()
            if seen and self.op.graph.uses_a_released_object(to):
                seen = replace(seen, attributes=None)
            self._accept(to, seen)
            self._journal.advance(to, Trigger.RESTORE)
            self._clear_wait(to)
            await self.alterations.note(sorted(self.alterations.made_by(to)))

    async def _release(self, row: ResourceRecord, kind: HandsOver) -> None:
        """Release the row. If it is unfinished and not ready to, delete it: it was never in use."""
        if row.was_never_finished:
            with suppress(TemporaryError):  # the retries are below
                try:
                    await self.op.caller.call(row, kind.release)
                except NotYet:
                    await self._delete(row)
                    return
        await self._drive(row, kind.release)

    async def _resume_if_suspended(
        self, row: ResourceRecord, through: Errors = TemporaryError
    ) -> None:
        """Resume the object if it is suspended.

        A suspended server cannot detach ports or volumes.
        """
        seen = Seen() if row.suspended else None
        try:
            if row.suspended and isinstance(row.type, Suspendable):
                seen = await self._drive(row, row.type.resume, through)
        except (Failure, CloudError) as error:
            if row.state == State.COMPLETE:  # it may no longer be suspended
                cause = self.op.failures.explain(row, error)
                self._journal.set_status(row, Action.RESUME, State.FAILED, cause)
            raise
        if seen and seen.phase is Phase.READY and not row.is_busy:
            row.suspended = False
            self._journal.set_status(row, Action.RESUME, State.COMPLETE)

    async def _resume_host(self, row: ResourceRecord) -> None:
        if not isinstance(row.type, AttachesToServer):
            return
        if host := self.op.graph.in_cloud.get(row.type.attached_server(row.physical_id)):
            if host.action == Action.SUSPEND:
                await self.settled(host)
            if host.exists and not (host.is_busy or host.external):
                await self._resume_if_suspended(host, _IN_THE_WAY)

    async def _hand_back(self, failed: ResourceRecord) -> str:
        """Reinstate the old object after its replacement failed.

        Returns text to add to the reason.
        """
        old = self.op.graph.current(failed.stack_id, failed.name)
        if old is failed or not old.may_be_released:
            return ""
        self.op.deadlines.allow_restoring(old)
        if failed.sent_at:  # its unconfirmed create may hold the address
            with suppress(Failure, CloudError):
                await self.op.caller.retry(failed, partial(self._find_by_token, failed))
        cause = await self.reinstate(old)
        return cause and f" Restoring the old one failed too: {cause}"

    def _clear_wait(self, row: ResourceRecord) -> None:
        if row.state == State.COMPLETE:
            self._journal.set_reason(row, "")


_STEPS: dict[str, Callable[[Lifecycle, ResourceRecord], Awaitable[str | None]]] = {
    Action.CREATE.value: Lifecycle._create,
    Action.ADOPT.value: Lifecycle._adopt,
    Action.UPDATE.value: Lifecycle._update,
    Action.DELETE.value: Lifecycle._delete,
    Action.SUSPEND.value: Lifecycle._suspend,
    Action.RESUME.value: Lifecycle._resume,
    Action.CHECK.value: Lifecycle._check,
}
