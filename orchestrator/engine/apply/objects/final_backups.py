"""Backs up an object before it is deleted or erased, if its policy or the update asks for that.

Such a backup belongs to no snapshot, and Hearth never deletes one that is complete.
"""

from contextlib import suppress

from orchestrator.cloud.errors import CloudError
from orchestrator.datatypes import events
from orchestrator.datatypes.status import Action, State
from orchestrator.engine.apply.operations.failures import Failure
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.plan.comparison import erases_data
from orchestrator.engine.state.records import BackupRecord, ResourceRecord
from orchestrator.resources.contract.protocols import BacksUp

from .backups import BackupDriver, add_backup


async def back_up_before_delete(op: Operation, row: ResourceRecord) -> None:
    """Back up the row's object, and those that the cloud would delete along with it."""
    for each in (row, *op.graph.deleted_along_with(row)) if row.physical_id else ():
        await _back_up(op, each, row, is_asked=each.is_backed_up)


async def back_up_before_update(op: Operation, row: ResourceRecord) -> None:
    row.provenance.pop("final_backup", None)  # it is in use again, so that backup will be outdated
    if isinstance(row.type, BacksUp) and erases_data(row, row.properties, row.unapplied):
        await _back_up(op, row, row, is_asked=False)


async def _back_up(
    op: Operation, row: ResourceRecord, acting: ResourceRecord, *, is_asked: bool
) -> None:
    """`acting` is the row whose action would destroy the data of `row`."""
    if not isinstance(row.type, BacksUp) or row.was_never_finished or "unused" in row.provenance:
        return
    is_final = acting is row and row.action == Action.DELETE
    if (backup := _begun_in_this_action(op, row, acting)) is None:
        # Scaling may finish an update's clean-up, and must not skip a backup that failed there.
        is_owed = op.command.scaling and "final_backup" in row.provenance
        if not (is_asked or is_owed or op.command.options.back_up):
            return
        # A backup may outlast an operation's timeout. The next delete then waits for the same one.
        backup = op.workspace.backups.get(row.provenance.get("final_backup", ""))
        if not (is_final and backup and backup.state == State.IN_PROGRESS):
            backup = add_backup(op, row)
        backup.created_at = op.now()
        op.journal.save(backup)
        if is_final:
            row.provenance["final_backup"] = backup.id
            op.journal.save(row)
    if backup.state == State.COMPLETE:
        return
    driver = BackupDriver(op, backup, acting)
    try:
        if await driver.make(while_in_use=not is_final):
            op.journal.remark(row, events.BackedUp(backup.physical_id))
        else:
            driver.forget()
    except (Failure, CloudError) as error:
        cause = op.failures.explain(row, error)
        if backup.state == State.FAILED or not backup.sent_at:
            with suppress(Failure, CloudError):  # it holds no data, but may hold quota
                for outcome in await driver.delete():
                    op.journal.remark(acting, outcome)
        whose = "its backup" if acting is row else f"the backup of '{backup.path}'"
        raise Failure(f"It is kept, since {whose} did not succeed. {cause}") from None


def _begun_in_this_action(
    op: Operation, row: ResourceRecord, acting: ResourceRecord
) -> BackupRecord | None:
    """Find the backup that another worker, or a superseded command, began."""
    assert acting.started_at is not None
    own = (it for it in op.workspace.backups.values() if it.resource_id == row.id)
    recent = (it for it in own if it.created_at >= acting.started_at and not it.snapshot_id)
    return next(recent, None)
