"""Accounts for each command, once the transaction that accepts or ends it has committed."""

import logging
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet

from orchestrator.models import Command, Tally
from orchestrator.tracing import tracing

logger = logging.getLogger("orchestrator.commands")


def note_acceptance(command: Command) -> None:
    way = f" via {command.via}" if command.via else ""
    _log(command, f"accepted from {command.author!r}{way}")


def note_ends(commands: QuerySet[Command], now: datetime) -> None:
    """Call it late in the transaction: the tallies are shared by all stacks."""
    ended = list(commands.filter(ended_at=None).defer("payload").order_by("id"))
    commands.filter(ended_at=None).update(ended_at=now)
    for command in ended:
        command.ended_at = now
        _log(command, f"ended after {command.seconds:.1f} s: {command.outcome}")
    Tally.add(ended)


def _log(command: Command, news: str) -> None:
    def write() -> None:
        with tracing(request_id=command.request_id, stack_id=command.root_id):
            logger.info("Command %s (%s) %s", command.id, command.kind, news)

    transaction.on_commit(write)
