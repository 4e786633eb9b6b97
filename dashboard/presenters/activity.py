"""Commands and audit records as one list, newest first."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet, Value

from orchestrator.datatypes.commands import Assess, Autoscale, Outcome, Replace
from orchestrator.datatypes.events import Assessed
from orchestrator.models import AuditRecord, Command, Stack

Key = tuple[datetime, bool, int]
"""An entry's time, whether it is a command, and its id in its own table."""

_ICONS: dict[str, str] = {
    Outcome.COMPLETE: "complete",
    Outcome.DELIVERED: "complete",
    Outcome.FAILED: "failed",
    Outcome.ROLLED_BACK: "drifted",
    "": "pending",
}


@dataclass(frozen=True)
class Entry:
    row: Command | AuditRecord
    """Either has `author`, `credential`, `via` and `request_id`."""
    time: datetime
    what: str
    project_name: str
    stack_name: str
    stack_id: str
    """Empty if it has no stack, or the stack is no longer kept."""
    reason: str = ""
    outcome: str = Outcome.COMPLETE
    icon: str = "complete"


def keys(commands: QuerySet[Command], records: QuerySet[AuditRecord]) -> QuerySet[Any, Key]:
    """One query over both tables, so that the database can count and page the list."""
    columns = ("at", "is_command", "id")
    first = commands.annotate(at=F("accepted_at"), is_command=Value(True)).values_list(*columns)
    second = records.annotate(at=F("time"), is_command=Value(False)).values_list(*columns)
    return first.union(second, all=True).order_by("-at", "-is_command", "-id")


def entries(page: Iterable[Key]) -> list[Entry]:
    wanted = [(is_command, row_id) for _, is_command, row_id in page]
    commands = Command.objects.filter(id__in=[it for is_command, it in wanted if is_command])
    commands = commands.defer("payload").annotate(
        stack_name=F("root__name"), project_name=F("root__project__name")
    )
    records = AuditRecord.objects.filter(id__in=[it for is_command, it in wanted if not is_command])
    stacks = Stack.objects.filter(id__in=records.values("stack_id"))
    kept = set(stacks.values_list("id", flat=True))
    found = {(True, it.id): _of_command(it) for it in commands}
    found |= {(False, it.id): _of_record(it, it.stack_id in kept) for it in records}
    return [found[it] for it in wanted]


def _of_command(command: Any) -> Entry:
    return Entry(
        command,
        command.accepted_at,
        command.summary or command.kind,
        command.project_name,
        command.stack_name,
        command.root_id,
        reason=_reason(command),
        outcome=command.verdict or command.progress,
        icon=_ICONS.get(command.outcome, "cut_short"),
    )


def _of_record(record: AuditRecord, has_stack: bool) -> Entry:
    stack_id = record.stack_id if has_stack else ""
    return Entry(record, record.time, str(record), record.project_name, record.stack_name, stack_id)


def _reason(command: Command) -> str:
    match command.arguments:
        case Autoscale(because=because) | Replace(because=because):
            return because
        case Assess(assessment=found) if found.window and not found.findings:
            return f"A schedule keeps it from {found.window.min:,} to {found.window.max:,} members"
        case Assess(assessment=found):
            return str(Assessed(found.findings))
    return ""
