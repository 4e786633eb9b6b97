"""The audit log: a stack's commands, and an `AuditRecord` for every other change.

The server also writes them to its log, when their transaction commits.
"""

import logging
from collections.abc import Iterable
from datetime import datetime
from functools import partial

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from orchestrator.datatypes.audit import Change
from orchestrator.models import AuditRecord, Command, CommandCount, Project, Stack
from orchestrator.models.statements import Prepared, update_row

from .tracing import current, tracing

logger = logging.getLogger("orchestrator.commands")
change_logger = logging.getLogger("orchestrator.audit")


def record(change: Change, about: Project | Stack | User | None = None) -> None:
    """Add a change to Activity. Call it in the transaction that makes the change.

    `about` decides who sees it beside superusers: the readers of a project or a root stack, or a
    user. The author and the interface come from the current trace.
    """
    trace = current()
    row = AuditRecord(
        time=timezone.now(),
        topic=change.topic,
        change=change,
        author=str(trace.author),
        credential=trace.credential,
        via=trace.via,
        request_id=trace.request_id,
    )
    if isinstance(about, Stack):
        row.stack_id, row.stack_name, about = about.id, about.name, about.project
    if isinstance(about, Project):
        row.project_id, row.project_name = about.id, about.name
    elif about:
        row.user_id = about.pk
    row.save()
    if row.request_id:  # a command on the server prints its own result
        what = f"{change} (project {row.project_name})" if row.project_name else str(change)
        log = partial(change_logger.info, "%r by %r via %s", what, row.author, row.via)
        transaction.on_commit(log)


def note_acceptance(command: Command) -> None:
    way = f" via {command.via}" if command.via else ""
    _log(command, f"accepted from {command.author!r}{way}")


def note_ends(command_ids: Iterable[int], now: datetime) -> None:
    """Record that these commands have ended.

    Call it late in the transaction, since it locks counter rows that all stacks share.
    """
    ended = [command for each in sorted(command_ids) for command in _unended(each)]
    for command in ended:
        command.ended_at = now
        update_row(Command, {"ended_at": now}, id=command.id)
        _log(command, f"ended after {command.seconds:.1f} s: {command.verdict}")
    CommandCount.add(ended)


@Prepared
def _unended(command_id: int) -> QuerySet[Command]:
    return Command.objects.filter(id=command_id, ended_at=None).defer("payload")


def _log(command: Command, news: str) -> None:
    def write() -> None:
        with tracing(request_id=command.request_id, stack_id=command.root_id):
            logger.info("Command %s (%s) %s", command.id, command.kind, news)

    transaction.on_commit(write)
