"""Prepares a cancel or a rollback: restores groups, and objects that were being replaced."""

from collections.abc import Sequence

from msgspec import convert, to_builtins
from msgspec.structs import replace

from orchestrator.datatypes.rows import Sizing
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Kind, Role, State
from orchestrator.engine.groups.members import names_to_keep
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.records import ResourceRecord, StackRecord

from .objects.lifecycle import Lifecycle
from .operations.operation import Operation


def save_checkpoint(op: Operation, group: ResourceRecord) -> None:
    """Save a group's size and members for a rollback, since no template could restore them."""
    good = op.graph.root.good_revision
    if good and group.checkpoint.get("revision") != good and not op.command.is_rolling_back:
        rows = op.graph.rows(op.graph.stacks[group.physical_id])
        group.checkpoint = {
            "revision": good,
            "sizing": to_builtins(group.sizing),
            "memory": group.attributes,
            "members": [row.name for row in rows if row.role == Role.CURRENT],
        }


def amend_checkpoint(
    journal: Journal, group: ResourceRecord, *, add: Sequence[str] = (), drop: Sequence[str] = ()
) -> None:
    """Make a rollback keep the members that the group gains while an update runs."""
    if (saved := group.checkpoint) and (sizing := saved["sizing"]):
        members = [it for it in [*saved["members"], *add] if it not in drop]
        size = sizing["size"] + len(members) - len(saved["members"])
        saved["members"], saved["sizing"] = members, sizing | {"size": size, "unscheduled": None}
        journal.save(group)


def begin_rollback(op: Operation, revision: int) -> None:
    """Turn the command into an update to the last good revision, with a new deadline."""
    command, graph, journal = op.command, op.graph, op.journal
    for row in list(graph.resources.values()):
        if row.checkpoint.get("revision") == revision:
            _restore_checkpoint(op, row)
        if op.owns(row):  # or the rollback would skip it as done
            row.command = 0
            journal.save(row)
    command.start_rollback(revision, str(op.failures.cause(graph.root.id)), op.now())
    journal.save(command)
    graph.root.is_rollback_requested = command.kind is Kind.CANCEL
    journal.set_root_status(command, State.IN_PROGRESS, "Stack ROLLBACK started")


def keep_the_best_members(op: Operation, group: ResourceRecord) -> bool:
    """After a failure, keep each retired member that works and is still worth its place.

    That is one whose spare does not work, and one that an unfinished update had yet to shed: later
    scaling counts from the members that are there. Returns whether any was kept.
    """
    assert group.sizing is not None
    graph, members = op.graph, op.graph.stacks[group.physical_id]
    ranked, size = names_to_keep(graph, members), group.sizing.size
    if op.command.kind.is_for_whole_stack and (before := group.checkpoint.get("sizing")):
        rows = (graph.current(members.id, name) for name in ranked)
        there = sum(it.role != Role.RETIRED or it.is_in_service for it in rows)
        size = max(size, min(before["size"], there))
    best = (graph.current(members.id, name) for name in ranked[:size])
    if recalled := [row for row in best if row.role == Role.RETIRED and row.is_in_service]:
        for row in recalled:
            op.journal.promote(row)
        for name in ranked[size:]:
            op.journal.set_role(graph.current(members.id, name), Role.RETIRED)
        group.sizing = replace(group.sizing, size=size, max=max(size, group.sizing.max))
        op.journal.save(group)
    return bool(recalled)


def _restore_checkpoint(op: Operation, group: ResourceRecord) -> None:
    graph, journal, saved = op.graph, op.journal, group.checkpoint
    group.sizing, group.attributes = (
        convert(saved["sizing"], Sizing | None) or group.sizing,
        saved["memory"],
    )
    group.checkpoint = {}
    journal.save(group)
    stack, members = graph.stacks[group.physical_id], set(saved["members"])
    for row in graph.rows(stack):
        if row.name not in members or row.as_member.is_named:
            journal.set_role(row, Role.RETIRED)
        elif row.exists and graph.current(stack.id, row.name).role != Role.CURRENT:
            journal.promote(row)


async def fall_back(lifecycle: Lifecycle, stack: StackRecord) -> None:
    """After a failure or a cancel, reinstate each released object that is still needed.

    That is one whose users are all still on it, or one whose replacement is gone.
    """
    graph = lifecycle.op.graph
    rows = graph.rows(stack)
    users = (it for it in rows if it.role == Role.CURRENT and it.exists and it.is_in_cloud)
    used = {each for user in users for each in user.uses}
    for old in (row for row in rows if row.stage == Stage.RELEASED):
        current, *others = graph.named(stack.id, old.name)
        if current is old:
            is_needed = old.state == State.COMPLETE and not any(it.is_busy for it in others)
        else:
            is_needed = old.id in used and current.id not in used
        if is_needed:
            await lifecycle.hand_over.reinstate(old)
