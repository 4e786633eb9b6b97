"""Makes and deletes the backups of single objects.

As with a create, the request is on record before it is sent, and the backup bears a token.
"""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TypeVar

from orchestrator.cloud.client import LAG
from orchestrator.cloud.errors import CloudError
from orchestrator.datatypes import events
from orchestrator.datatypes.status import State
from orchestrator.engine.apply.operations.failures import Failure
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.state.graph import LONGEST_NAME
from orchestrator.engine.state.records import BackupRecord, ResourceRecord
from orchestrator.resources.base import TOKEN_PREFIX, Phase, Seen
from orchestrator.resources.contract.protocols import BacksUp
from orchestrator.resources.contract.target import BackupTarget

T = TypeVar("T")
Removal = events.BackupDeleted | events.BackupLeft


def add_backup(op: Operation, row: ResourceRecord, snapshot_id: str = "") -> BackupRecord:
    backup = BackupRecord(
        id=op.workspace.runtime.new_id(),
        snapshot_id=snapshot_id,
        resource_id=row.id,
        path=op.graph.path(row),
        implementation=row.implementation,
        region=op.graph.region(row),
        source_id=row.physical_id,
        created_at=op.now(),
    )
    op.workspace.backups[backup.id] = backup
    op.journal.save(backup)
    return backup


class BackupDriver:
    """Sends the requests for one backup. `waiter` shows its waits and has its deadline."""

    def __init__(self, op: Operation, backup: BackupRecord, waiter: ResourceRecord) -> None:
        if not isinstance(kind := backup.type, BacksUp):
            raise Failure(f"The type {backup.implementation} is not installed.")
        self._op, self._backup, self._waiter, self._kind = op, backup, waiter, kind

    async def make(self, *, while_in_use: bool) -> bool:
        """Return True once the backup is complete, or False if there is no object to back up."""
        op, backup = self._op, self._backup
        if backup.state == State.FAILED:
            raise Failure(backup.reason)
        if not backup.physical_id:
            await op.caller.retry(self._waiter, partial(self._request, while_in_use))
        if not backup.physical_id:
            return False
        seen = await self._until_idle(is_new=True)
        if seen is None or seen.phase is Phase.FAILED:
            cause = Failure(seen.detail if seen else "The backup has vanished.")
            backup.state, backup.reason = State.FAILED, op.failures.explain(self._waiter, cause)
            op.journal.save(backup)
            raise cause
        backup.state = State.COMPLETE
        op.journal.save(backup)
        return True

    async def delete(self) -> list[Removal]:
        """Delete the backup, and any second one that a late request made."""
        op, backup, outcomes = self._op, self._backup, []
        found = await op.caller.retry(self._waiter, self._find) if backup.sent_at else []
        for each in dict.fromkeys(filter(None, [backup.physical_id, *found])):
            backup.physical_id = each
            op.journal.save(backup)
            outcomes.append(await self._delete_one())
        self.forget()
        return outcomes

    async def _delete_one(self) -> Removal:
        op, backup = self._op, self._backup
        seen = await self._until_idle(is_new=backup.state == State.IN_PROGRESS)
        if seen:
            # With no backup service, a cloud can neither make a backup nor delete the failed one.
            is_empty = seen.phase is Phase.FAILED and backup.state != State.COMPLETE
            try:
                delete = partial(self._call, self._kind.delete_backup, is_change=True)
                await op.caller.retry(self._waiter, delete)
                await self._until_gone()
            except CloudError as error:
                if not is_empty:
                    raise
                return events.BackupLeft(
                    backup.physical_id, op.failures.explain(self._waiter, error)
                )
        return events.BackupDeleted(backup.physical_id, backup.path)

    async def _until_gone(self) -> None:
        certain_from = self._op.now() + LAG
        while seen := await self._until_idle():
            if self._op.now() >= certain_from:
                raise CloudError(seen.detail)
            await self._op.caller.pause(self._waiter, "Deleting the backup")

    async def _request(self, while_in_use: bool) -> None:
        op, backup = self._op, self._backup
        if backup.sent_at and (found := await self._find()):
            backup.physical_id = found[0]
        else:
            earlier = backup.sent_at
            create = partial(self._kind.create_backup, while_in_use=while_in_use)
            try:
                made = await self._call(
                    create, lambda: self._note_request(op.now()), is_change=True
                )
            except CloudError as error:
                if not error.may_have_acted:
                    self._note_request(earlier)
                raise
            backup.physical_id = made or ""
        op.journal.save(backup)

    def _note_request(self, sent_at: datetime | None) -> None:
        self._backup.sent_at = sent_at
        self._op.journal.save(self._backup)

    async def _find(self) -> list[str]:
        """Search for the token. An empty answer counts only once the request has timed out."""
        op, backup = self._op, self._backup
        assert backup.sent_at is not None
        certain_from = backup.sent_at + op.workspace.runtime.call_timeout
        while True:
            is_conclusive = backup.physical_id or op.now() >= certain_from
            if (found := await self._call(self._kind.find_backups)) or is_conclusive:
                return found
            await op.caller.pause(self._waiter, "Checking whether its backup has begun")

    async def _until_idle(self, *, is_new: bool = False) -> Seen | None:
        """Poll the backup. A new one gets `LAG` to appear."""
        op, observe = self._op, partial(self._call, self._kind.observe_backup)
        certain_from = op.now() + LAG * is_new
        while True:
            is_conclusive = op.now() >= certain_from
            seen = await op.caller.retry(self._waiter, observe)
            if seen.phase is not Phase.BUSY if seen else is_conclusive:
                return seen
            doing = seen.detail if seen else "Waiting for the cloud to show its backup"
            await op.caller.pause(self._waiter, doing)

    async def _call(
        self,
        method: Callable[[BackupTarget], T],
        intent: Callable[[], None] = lambda: None,
        *,
        is_change: bool = False,
    ) -> T:
        op, backup = self._op, self._backup
        await op.caller.wait_until_quiet(self._waiter, backup.id)
        target = BackupTarget(
            cloud=op.caller.cloud_in(backup.region),
            name=f"{op.graph.root.name}: {backup.path}"[-LONGEST_NAME:],
            token=TOKEN_PREFIX + backup.id,
            source_id=backup.source_id,
            id=backup.physical_id,
        )
        changes = {backup.id} if is_change else set()
        return await op.caller.submit(self._waiter, partial(method, target), intent, changes)

    def forget(self) -> None:
        self._backup.is_deleted = True
        del self._op.workspace.backups[self._backup.id]
        self._op.journal.save(self._backup)
