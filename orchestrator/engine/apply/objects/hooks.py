"""Pauses an action at a hook until someone clears it. Clients match on the events' wording."""

from collections.abc import Collection

from orchestrator.datatypes import events
from orchestrator.datatypes.status import Kind
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.records import ResourceRecord


def note_hooks(journal: Journal, row: ResourceRecord, hooks: Collection[str]) -> None:
    """Store the hooks on the row, because a delete does not read the environment."""
    if row.hooks.keys() != set(hooks):
        row.hooks = {hook: row.hooks.get(hook, 0) for hook in sorted(hooks)}
        journal.save(row)


async def pass_delete_hook(op: Operation, row: ResourceRecord, hook: str) -> bool:
    """Wait at a delete hook. As in Heat, these apply only when the whole stack is deleted."""
    return op.command.kind is not Kind.DELETE or await pass_hook(op, row, hook)


async def pass_hook(op: Operation, row: ResourceRecord, hook: str) -> bool:
    """Wait until the hook is cleared. Returns False if the operation halts or times out first."""
    if hook not in row.hooks or op.command.is_rolling_back:
        return True
    action = hook.partition("-")[2].upper()
    if row.hooks[hook] != op.command.id:
        row.hooks, row.wait = {**row.hooks, hook: op.command.id}, None
        op.journal.set_paused(row, hook)
        op.journal.set_wait(row, None, op.deadlines.of(row)[0])
        op.journal.remark(row, events.HookReached(hook, action))
    while row.paused_at == hook:
        deadline, verdict = op.deadlines.of(row)
        is_pointless = op.halted and action != "DELETE"
        if is_pointless or op.now() >= deadline:
            row.hooks = {**row.hooks, hook: 0}
            op.journal.set_paused(row, "")
            if not is_pointless:
                op.refuse(row, action, f"{verdict} No one cleared its {hook} hook.")
            return False
        await op.caller.sleep_until(deadline, row.id)
    return True
