"""Takes and deletes a stack's snapshots.

Neither changes a resource or its status, so scaling can go on meanwhile, and a failure leaves
nothing for an update to mend. Each backup is reported in events.
"""

from collections.abc import Iterable

from orchestrator.datatypes import events
from orchestrator.datatypes.commands import OnSnapshot
from orchestrator.datatypes.status import Action, Kind, Role, State
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import BackupRecord, ResourceRecord
from orchestrator.resources.contract.protocols import BacksUp

from .objects.backups import BackupDriver, add_backup
from .operations.failures import Failure
from .operations.operation import Operation

MOST_NAMED = 5


def begin_snapshot(op: Operation) -> None:
    """Record which objects to back up, in the commit that starts the command."""
    graph, left_out = op.graph, []
    for row in graph.below(graph.root):
        if not _is_in_use(graph, row):
            continue
        if isinstance(row.type, BacksUp):
            add_backup(op, row, _snapshot_id(op))
            op.journal.event(row, Action.SNAPSHOT, State.IN_PROGRESS, "Backing up")
        elif row.type.is_server or row.type.holds_data:
            left_out.append(graph.path(row))
    if left_out:
        more = f" and {len(left_out) - MOST_NAMED:,} more" if len(left_out) > MOST_NAMED else ""
        op.command.remarks = [f"Not backed up: {', '.join(left_out[:MOST_NAMED])}{more}."]


async def take_snapshot(op: Operation) -> None:
    backups = (it for it in _backups_of(op) if it.state != State.COMPLETE)
    await all_succeed([op.loop.spawn(_make(op, it)) for it in backups])


async def delete_snapshot(op: Operation) -> None:
    await _delete_all(op, _backups_of(op))


async def delete_every_snapshot(op: Operation) -> None:
    await _delete_all(op, [it for it in op.workspace.backups.values() if it.snapshot_id])


def holds_backed_up_objects(graph: Graph, row: ResourceRecord) -> bool:
    """Whether a snapshot backs up anything in this group or nested stack."""
    return any(isinstance(it.type, BacksUp) for it in graph.with_contents(row))


def _is_in_use(graph: Graph, row: ResourceRecord) -> bool:
    if not row.is_in_cloud or row.external or row.was_never_finished or not row.physical_id:
        return False
    return all(
        it.role == Role.CURRENT and not (it.is_busy and it.was_never_finished)
        for it in graph.lineage(row)
    )


def _snapshot_id(op: Operation) -> str:
    assert isinstance(op.command.arguments, OnSnapshot)
    return op.command.arguments.snapshot


def _backups_of(op: Operation) -> list[BackupRecord]:
    return [it for it in op.workspace.backups.values() if it.snapshot_id == _snapshot_id(op)]


async def _make(op: Operation, backup: BackupRecord) -> bool:
    row, is_news = op.graph.resources.get(backup.resource_id), backup.state != State.FAILED
    about, waiter = row or op.graph.root, _stand_in(op, backup)
    try:
        if not await BackupDriver(op, backup, waiter).make(while_in_use=True):
            raise Failure("It no longer exists in the cloud.")
    except Exception as error:
        cause = op.failures.explain(row or waiter, error)
        if is_news:
            op.journal.event(about, Action.SNAPSHOT, State.FAILED, cause)
        op.failures.blame(waiter, cause)
        backup.state, backup.reason = State.FAILED, cause
        op.journal.save(backup)
        return False
    op.journal.event(about, Action.SNAPSHOT, State.COMPLETE, events.BackedUp(backup.physical_id))
    return True


async def _delete_all(op: Operation, backups: Iterable[BackupRecord]) -> None:
    await all_succeed([op.loop.spawn(_delete(op, it)) for it in backups])


async def _delete(op: Operation, backup: BackupRecord) -> bool:
    # A client that waits for the stack's delete must not take one of these events for its end.
    is_with_stack, waiter = op.command.kind is Kind.DELETE, _stand_in(op, backup)
    status = (
        (Action.DELETE, State.IN_PROGRESS) if is_with_stack else (Action.SNAPSHOT, State.COMPLETE)
    )
    try:
        for outcome in await BackupDriver(op, backup, waiter).delete():
            op.journal.event(op.graph.root, *status, outcome)
    except Exception as error:
        cause = op.failures.explain(waiter, error)
        op.failures.blame(waiter, f"Its backup {backup.physical_id} was not deleted. {cause}")
        return False
    return True


def _stand_in(op: Operation, backup: BackupRecord) -> ResourceRecord:
    """Make a row to wait on that is in no graph, since the object's own row may be gone."""
    kind = backup.implementation
    return ResourceRecord(
        backup.id, op.graph.root.id, backup.path, kind, kind, position=0, started_at=op.now()
    )
