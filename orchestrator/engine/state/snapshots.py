"""Reads and writes a root stack's backups, and gives a snapshot the outcome of its command."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from itertools import repeat

from orchestrator.datatypes.commands import OnSnapshot, Outcome
from orchestrator.datatypes.status import Kind, State
from orchestrator.models import Backup, Snapshot
from orchestrator.models.statements import write_rows

from .commands import CommandRecord
from .records import BackupRecord

_COLUMNS = [it.name for it in fields(BackupRecord) if it.name != "is_deleted"]


def read_backups(root_id: str) -> dict[str, BackupRecord]:
    rows = Backup.objects.filter(root_id=root_id).order_by("created_at", "id").values(*_COLUMNS)
    return {it["id"]: BackupRecord(**it) for it in rows}


def write_backups(root_id: str, backups: Collection[BackupRecord]) -> None:
    kept = [it for it in backups if not it.is_deleted]
    write_rows(Backup, kept, _COLUMNS, root_id=repeat(root_id))
    if deleted := [it.id for it in backups if it.is_deleted]:
        Backup.objects.filter(id__in=deleted).delete()


def end_snapshots(root_id: str, ended: Iterable[CommandRecord]) -> None:
    """Call it in the transaction that ends these commands."""
    for command in ended:
        has_succeeded = command.outcome == Outcome.COMPLETE
        if command.kind is Kind.DELETE and has_succeeded:
            Snapshot.objects.filter(root_id=root_id).delete()
        elif isinstance(command.arguments, OnSnapshot):
            snapshot = Snapshot.objects.filter(id=command.arguments.snapshot, command=command.id)
            if not has_succeeded:
                snapshot.update(state=State.FAILED, reason=command.cause)
            elif command.kind is Kind.SNAPSHOT:
                snapshot.update(state=State.COMPLETE, reason=command.success)
            else:
                snapshot.delete()
