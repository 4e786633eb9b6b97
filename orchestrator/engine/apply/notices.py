"""Commands that only pass something to one resource, such as a report, and so never queue."""

from orchestrator.cloud.errors import brief, printable
from orchestrator.datatypes import events
from orchestrator.datatypes.commands import Assess, ClearHook, Protect
from orchestrator.datatypes.status import Action, Kind, State
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import LONGEST_REASON, Journal
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.engine.state.secrets import quotable
from orchestrator.language.problems import Unacceptable
from orchestrator.language.sizes import measure
from orchestrator.language.values import scrub, taint
from orchestrator.resources.webhooks import SignalReceiver

from .operations.targets import make_target
from .operations.workspace import Workspace


def deliver(workspace: Workspace, command: CommandRecord, row: ResourceRecord) -> None:
    journal = workspace.journal.for_command(command.id)
    if command.kind is Kind.REPORT:
        _deliver_report(workspace, row, command)
    elif command.kind is Kind.ROTATE:
        row.attributes = row.attributes | command.payload
        journal.remark(row, events.WebhookRotated())
    elif isinstance(command.arguments, Protect):
        journal.set_member_state(row, is_protected=command.arguments.enabled)
        journal.remark(row, events.Protected(command.arguments.enabled))
    elif isinstance(command.arguments, Assess):
        assessment = command.arguments.assessment
        if assessment.findings != row.as_group.assessment.findings:
            journal.remark(row, events.Assessed(assessment.findings))
        journal.set_group_state(row, assessment=assessment)
    elif command.arguments == ClearHook(hook := row.paused_at):
        journal.set_paused(row, "")
        journal.remark(row, events.HookCleared(hook))
    journal.save(row)
    workspace.loop.wake(row.id)


def _deliver_report(workspace: Workspace, row: ResourceRecord, command: CommandRecord) -> None:
    assert isinstance(row.type, SignalReceiver)
    runtime, graph = workspace.runtime, workspace.graph
    cloud = workspace.connections.cloud(graph.region(row))
    target = make_target(row, graph.physical_name(row), graph, cloud, runtime)
    seen, secrets = row.type.handle_signal(target, command.payload), quotable(graph, row)
    attributes = row.attributes | taint(dict(seen.attributes or {}), secrets)
    text = printable(brief(scrub(seen.detail, secrets), LONGEST_REASON))
    outcome = events.ReportReceived(text) if seen.attributes else events.ReportIgnored(text)
    try:
        measure(attributes, runtime.limits)
        row.attributes = attributes
    except Unacceptable:
        outcome = events.ReportIgnored("it has been sent more than it can hold")
    # A report counts as part of the command that made its receiver, which waits for it.
    workspace.journal.for_command(row.command).event(row, Action.SIGNAL, State.COMPLETE, outcome)


def mark(
    graph: Graph, journal: Journal, row: ResourceRecord, *, unhealthy: bool, reason: str
) -> None:
    """Mark a row unhealthy, or clear its mark or failed check."""
    if unhealthy or row.tainted or (row.action, row.state) == (Action.CHECK, State.FAILED):
        journal.set_mark(row, unhealthy)
        nested = graph.nested(row)
        has_failed = unhealthy or (nested and nested.health.get("failed"))
        journal.set_status(
            row, Action.CHECK, State.FAILED if has_failed else State.COMPLETE, reason
        )
