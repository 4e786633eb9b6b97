"""Asks for drift scans, and sets what they do: self-healing, and the differences to leave alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.datatypes import events
from orchestrator.datatypes.commands import Outcome
from orchestrator.datatypes.observed import Waiver
from orchestrator.datatypes.status import Kind, Role
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.observations import (
    with_acceptance,
    without_acceptance,
    without_ignored,
)
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.problems import suggest
from orchestrator.models import Resource, Stack
from orchestrator.resources.differences import MISSING, STATUS

from .admission import accepting, editing
from .preconditions import Refused


def scan_stack(runtime: Runtime, stack: Stack, *, by: str) -> None:
    """Request a drift scan. It changes nothing in the cloud, so no command is recorded."""
    with accepting(runtime, stack, by) as admission:
        admission.set_monitor(is_requested=True)


def set_self_healing(runtime: Runtime, stack: Stack, heals: bool, *, by: str) -> None:
    with accepting(runtime, stack, by) as admission:
        admission.set_monitor(heals=heals, healed_at=None, heals_in_a_row=0, heals_next_at=None)
        summary = f"turn self-healing {'on' if heals else 'off'}"
        admission.record(Kind.CONFIGURE, summary, Outcome.COMPLETE)


def accept_difference(
    runtime: Runtime,
    resource: Resource,
    what: str,
    enabled: bool,
    *,
    by: str,
    actual: str | None = None,
) -> None:
    """Stop counting a difference as drift until either of its values changes, or undo that.

    `actual` is the value that the user saw, so that a newer one is not accepted unseen.
    """
    with _editing(runtime, resource) as (graph, journal, row):
        if enabled == any(it.what == what for it in row.accepted):
            return
        if enabled:
            differences = {it.what: it for it in (row.drift.differences if row.drift else ())}
            if row.is_broken:
                raise Refused(f"'{row.name}' is missing or broken, which cannot be accepted.")
            if (found := differences.get(what)) is None:
                others = f" It differs in: {', '.join(differences)}." if differences else ""
                raise Refused(f"'{row.name}' has no difference in '{what}'.{others}")
            if actual not in (None, found.actual):
                raise Refused(f"'{what}' has changed again. Look at its new value first.")
            observed = with_acceptance(row, Waiver(what, by, runtime.now(), found))
        else:
            observed = without_acceptance(row, what, runtime.now())
        journal.set_observed(row, observed, quiet=True)
        verb = "accept" if enabled else "stop accepting"
        summary = f"{verb} the difference in {what} of {graph.path(row)}"
        command_id = _record(runtime, resource, by, summary)
        journal.for_command(command_id).remark(row, events.DifferenceAccepted(what, enabled, by))


def ignore_property(
    runtime: Runtime, resource: Resource, what: str, enabled: bool, *, by: str
) -> None:
    """Stop comparing a property, or undo that. On a group or stack, it counts for all inside."""
    with _editing(runtime, resource) as (graph, journal, row):
        others = [it for it in row.ignored or () if it.what != what]
        if enabled == (len(others) < len(row.ignored or ())):
            return
        parts = [it for it in graph.with_contents(row) if it.is_monitored]
        if enabled and what not in (names := {name for it in parts for name in _ignorable(it)}):
            raise Refused(
                f"'{row.name}' has no property '{what}' to ignore. {suggest(what, names)}"
            )
        ignored = (*others, Waiver(what, by, runtime.now())) if enabled else tuple(others)
        for each in graph.named(row.stack_id, row.name):  # a rollback may return to an older one
            each.ignored = ignored or None
            journal.save(each)
        for part in parts:
            if part.observed:
                observed = without_ignored(graph, part, part.observed)
                journal.set_observed(part, observed, quiet=True)
        summary = f"{'ignore' if enabled else 'stop ignoring'} {what} of {graph.path(row)}"
        command_id = _record(runtime, resource, by, summary)
        journal.for_command(command_id).remark(row, events.PropertyIgnored(what, enabled, by))


def _ignorable(row: ResourceRecord) -> set[str]:
    """Its properties, and any other difference that it has, but for its existence and status."""
    names = {name for name, it in row.type.properties.items() if it.takes_effect}
    return names | (row.differing - {MISSING.what, STATUS})


@contextmanager
def _editing(
    runtime: Runtime, resource: Resource
) -> Iterator[tuple[Graph, Journal, ResourceRecord]]:
    # Like a delete, this is allowed in a suspended stack.
    with editing(runtime, resource.root, Kind.DELETE) as (graph, journal):
        row = graph.resources.get(resource.id)
        if not (row and row.exists and row.role == Role.CURRENT):
            raise Refused(f"'{resource.name}' is not in use, so it has no drift.")
        yield graph, journal, row


def _record(runtime: Runtime, resource: Resource, by: str, summary: str) -> int:
    with accepting(runtime, resource.root, by) as admission:
        admission.set_monitor()  # what is on record may be out of date
        done = Outcome.COMPLETE
        return admission.record(Kind.CONFIGURE, summary, done, resource_id=resource.id).id
