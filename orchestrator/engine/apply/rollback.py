"""Prepares a cancel or a rollback: restores groups, and drops unfinished replacements."""

from msgspec import convert, to_builtins

from orchestrator.datatypes.rows import Sizing
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.groups.members import names_to_keep
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.status import Action, Role, State

from .lifecycle import Lifecycle
from .operation import Operation
from .traversal import Traversal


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


def begin_rollback(op: Operation, revision: int) -> None:
    """Turn the command into an update to the last good revision, with a new deadline."""
    command, graph, journal = op.command, op.graph, op.journal
    for row in list(graph.resources.values()):
        if row.checkpoint.get("revision") == revision:
            _restore_checkpoint(op, row)
        if op.owns(row):  # or the rollback would skip it as done
            row.command = 0
            journal.save(row)
    command.start_rollback(revision, op.failures.cause(graph.root.id), op.now())
    journal.save(command)
    journal.set_root_status(command, State.IN_PROGRESS, "Stack ROLLBACK started")


def keep_the_best_members(op: Operation, group: ResourceRecord) -> bool:
    """After a rollout stops, keep each retired member whose spare does not work.

    Returns whether any was kept.
    """
    assert group.sizing is not None
    graph, members = op.graph, op.graph.stacks[group.physical_id]
    ranked, size = names_to_keep(graph, members), group.sizing.size
    best = (graph.current(members.id, name) for name in ranked[:size])
    if recalled := [row for row in best if row.role == Role.RETIRED and row.is_in_service]:
        for row in recalled:
            op.journal.promote(row)
        for name in ranked[size:]:
            op.journal.set_role(graph.current(members.id, name), Role.RETIRED)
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
        if row.name not in members:
            journal.set_role(row, Role.RETIRED)
        elif row.exists and graph.current(stack.id, row.name).role != Role.CURRENT:
            journal.promote(row)


async def abandon_replacements(lifecycle: Lifecycle, traversal: Traversal) -> None:
    """After a cancel, delete unfinished replacements and keep the old resources current."""
    op = lifecycle.op
    graph = op.graph

    def is_given_up(new: ResourceRecord, old: ResourceRecord) -> bool:
        is_unfinished = new.was_never_finished and not new.has_failed
        is_name_wanted = new.role != Role.RETIRED or old.role == Role.CURRENT
        is_going = op.owns(new) and new.is_busy and new.action == Action.DELETE
        return (is_unfinished and is_name_wanted) or is_going

    async def keep(old: ResourceRecord, replacements: list[ResourceRecord]) -> bool:
        op.journal.promote(old)
        are_gone = await all_succeed([traversal.remove(it) for it in replacements])
        return are_gone and not await lifecycle.reinstate(old)

    # After a change of worker, the replacement may be retired, going or gone already.
    current = (it for it in graph.resources.values() if it.role == Role.CURRENT)
    kept: dict[ResourceRecord, list[ResourceRecord]] = {
        old: [] for old in current if old.may_be_released and old.state == State.COMPLETE
    }
    for new in graph.resources.values():
        for old in _predecessors(op, new)[:1]:
            if is_given_up(new, old):
                kept.setdefault(old, []).append(new)
    await all_succeed([op.loop.spawn(keep(*each)) for each in kept.items()])


def _predecessors(op: Operation, new: ResourceRecord) -> list[ResourceRecord]:
    rows = op.graph.named(new.stack_id, new.name)
    return [row for row in rows if row.exists and not row.was_never_finished]
