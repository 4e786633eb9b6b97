"""Logs and counts each command, when the transaction that accepts or ends it commits."""

import logging
from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from orchestrator.models import Command, CommandCount
from orchestrator.models.statements import Prepared, update_row

from .tracing import tracing

logger = logging.getLogger("orchestrator.commands")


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
