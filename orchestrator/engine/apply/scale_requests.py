"""Turns a signal, a resize or a healing into the group's new size, as the command starts."""

from msgspec.structs import replace

from orchestrator.datatypes import events
from orchestrator.datatypes.commands import Autoscale, Replace, Resize, Scaling
from orchestrator.datatypes.status import Action, Kind, State
from orchestrator.engine.groups.controller import Declined
from orchestrator.engine.groups.members import desired_size, new_member_name
from orchestrator.engine.groups.sizing import asks_past_maximum, new_size
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord

from .operations.workspace import Workspace
from .rollback import amend_checkpoint


def choose_scaling(
    workspace: Workspace, command: CommandRecord, group: ResourceRecord, *, is_busy: bool
) -> Scaling:
    """Return what the command would do to the group, or raise `Declined`."""
    graph, now, most = workspace.graph, workspace.runtime.now(), workspace.runtime.limits.resources
    if command.kind is Kind.HEAL:
        size = desired_size(graph, group)
        return Scaling(group.id, size, size, cooldown=0)
    assert group.sizing is not None
    if command.kind is Kind.SIGNAL:
        capped_at = now if asks_past_maximum(graph, command, group) else None
        if capped_at != group.sizing.capped_at:
            group.sizing = replace(group.sizing, capped_at=capped_at)
            workspace.journal.save(group)
    scaling = new_size(graph, command, group, now, is_busy=is_busy)
    if graph.would_pass(most, added=scaling.after - scaling.before):
        raise Declined(f"the stack would pass the limit of {most:,} resources")
    if is_busy:
        names = (
            new_member_name(workspace.runtime.random) for _ in range(scaling.before, scaling.after)
        )
        return replace(scaling, added=tuple(names))
    return scaling


def record_scaling(
    workspace: Workspace, command: CommandRecord, group: ResourceRecord, scaling: Scaling
) -> str:
    """Store the new size, and return what the group is now doing."""
    graph, arguments = workspace.graph, command.arguments
    journal = workspace.journal.for_command(command.id)
    before, after, command.scaling = scaling.before, scaling.after, scaling
    if command.kind is Kind.SIGNAL:
        policy = graph.resources[command.resource_id]
        journal.event(policy, Action.SIGNAL, State.COMPLETE, events.Scaled(before, after))
    if group.sizing and command.kind is not Kind.HEAL:
        unscheduled = arguments.unscheduled if isinstance(arguments, Autoscale) else None
        if before == after and not isinstance(arguments, Autoscale):
            unscheduled = group.sizing.unscheduled
        group.sizing = replace(group.sizing, size=after, unscheduled=unscheduled)
        journal.save(group)
    if scaling.added:
        amend_checkpoint(journal, group, add=scaling.added)
    if isinstance(arguments, Autoscale):
        change = f"Resizing from {before} to" if before != after else "Trying again for"
        return f"{change} {after}: {arguments.because}"
    if isinstance(arguments, Replace):
        verb = "Keeping" if arguments.keeps else "Replacing"
        return f"{verb} {', '.join(arguments.members)}: {arguments.because}"
    if command.kind is Kind.HEAL:
        return "Replacing its lost members"
    if isinstance(arguments, Resize) and arguments.removes:
        journal.set_member_state(graph.current(group.physical_id, arguments.removes), is_named=True)
        return f"Removing {arguments.removes}"
    if isinstance(arguments, Resize) and arguments.replaces:
        return f"Replacing {arguments.replaces}"
    return f"Resizing from {before} to {after}"
