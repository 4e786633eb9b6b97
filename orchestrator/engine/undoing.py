"""What a cancel or a rollback puts back before anything else."""

from orchestrator.status import Action, Role, State

from .lifecycle import Lifecycle
from .loop import all_succeed
from .operation import Operation
from .records import ResourceRecord
from .walks import Walks


def save_checkpoint(op: Operation, group: ResourceRecord) -> None:
    """A group's size and members are state, which no earlier template could bring back."""
    if group.checkpoint.get("command") != op.command.id and not op.command.is_rolling_back:
        rows = op.graph.rows(op.graph.stacks[group.physical_id])
        group.checkpoint = {
            "command": op.command.id,
            "sizing": group.sizing,
            "memory": group.attributes,
            "members": [row.name for row in rows if row.role == Role.CURRENT],
        }


def begin_rollback(op: Operation) -> None:
    """The command goes on as an update to the last good revision, with a new deadline."""
    command, graph, journal = op.command, op.graph, op.journal
    undone = command.arguments.get("cancels", command.id)
    for row in list(graph.resources.values()):
        if row.checkpoint.get("command") == undone and row.action != Action.CREATE:
            _restore_checkpoint(op, row)
        if op.owns(row):  # or it would count as done
            row.command = 0
            journal.save(row)
    command.revision = command.arguments.pop("rollback_to")
    command.arguments |= {
        "is_rolling_back": True,
        "keep_sizes": True,
        "cause": op.cause(graph.root),
    }
    command.start(op.now())
    journal.save(command)
    journal.set_root_status(command, State.IN_PROGRESS, "Stack ROLLBACK started")


def _restore_checkpoint(op: Operation, group: ResourceRecord) -> None:
    graph, journal, saved = op.graph, op.journal, group.checkpoint
    group.sizing, group.attributes = saved["sizing"] or group.sizing, saved["memory"]
    journal.save(group)
    stack, members = graph.stacks[group.physical_id], set(saved["members"])
    for row in graph.rows(stack):
        if row.name not in members:
            journal.set_role(row, Role.RETIRED)
        elif row.is_standing and graph.current(stack.id, row.name).role != Role.CURRENT:
            journal.promote(row)


async def abandon_replacements(lifecycle: Lifecycle, walks: Walks) -> None:
    """Where a replacement does not exist yet, the old resource stays the current one."""
    op = lifecycle.op
    graph = op.graph

    async def abandon(new: ResourceRecord, old: ResourceRecord) -> bool:
        op.journal.promote(old)
        return await walks.remove(new) and not await lifecycle.reinstate(old)

    pairs = [
        (new, old)
        for new in graph.resources.values()
        if new.was_never_finished and not new.has_failed and new.role != Role.RETIRED
        for old in _predecessors(op, new)[:1]
    ]
    await all_succeed([op.loop.spawn(abandon(new, old)) for new, old in pairs])


def _predecessors(op: Operation, new: ResourceRecord) -> list[ResourceRecord]:
    rows = op.graph.named(new.stack_id, new.name)
    return [row for row in rows if row.is_standing and not row.was_never_finished]
