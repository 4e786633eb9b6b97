"""Delete, cleanup, suspend, resume and check, in the dependency order stored on the rows."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.status import Action, Role, State
from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.eval.ordering import in_order
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.resources.contract.protocols import BacksUp

from .objects.hooks import pass_delete_hook
from .objects.lifecycle import Lifecycle

Visit = Callable[[ResourceRecord], Awaitable[bool]]


class Traversal:
    """Visits rows in dependency order. A failure stops only the rows that wait for it."""

    def __init__(self, lifecycle: Lifecycle) -> None:
        self._lifecycle, self._op = lifecycle, lifecycle.op
        self._graph, self._journal = self._op.graph, self._op.journal
        self._removals: dict[str, Promise[bool]] = {}

    def remove(self, row: ResourceRecord) -> Promise[bool]:
        if row.id not in self._removals:
            self._removals[row.id] = self._op.loop.spawn(self._remove(row))
        return self._removals[row.id]

    def resume_removals(self, rows: Iterable[ResourceRecord]) -> list[Promise[bool]]:
        """Continue the deletes that this command began. After a failure, nothing else may."""
        begun = (it for it in rows if it.is_busy and it.action == Action.DELETE)
        return [self.remove(row) for row in begun if self._op.owns(row)]

    async def finish_removals(self, stack: StackRecord) -> None:
        """Wait for this command's deletes inside a stack, whose status must not end before them."""
        self.resume_removals(rows := list(self._graph.below(stack)))
        await all_succeed([self._removals[it.id] for it in rows if it.id in self._removals])

    async def all_removed(self) -> None:
        await all_succeed(list(self._removals.values()))

    async def empty(self, stack: StackRecord) -> bool:
        """Delete every resource of a stack, each after those that use it."""
        rows = self._graph.rows(stack)
        self._graph.deleting.update(row.id for row in rows)
        return await self._traverse(rows, self.remove, lambda row: row.uses + row.former_uses)

    def needs_cleaning(self, row: ResourceRecord) -> bool:
        if row.role == Role.RETIRED and self._op.guard.keeps(row):
            return False
        if row.role == Role.RETIRED:  # a growth deletes its own failed members
            return (
                self._op.owns(row)
                or self._op.workspace.growth.stack_of(row.command) != row.stack_id
            )
        return row.is_nested and row.is_busy and not self._op.leaves_alone(row)

    async def clean(self, stack: StackRecord, among: list[ResourceRecord] | None = None) -> bool:
        """Delete what an update has retired, now that all its users have moved."""

        async def visit(row: ResourceRecord) -> bool:
            if row.role == Role.RETIRED and self.needs_cleaning(row):
                return await self.remove(row)
            if self.needs_cleaning(row) and (nested := self._graph.nested(row)):
                return self._op.conclude(row, await self.clean(nested))
            return True

        def uses(row: ResourceRecord) -> list[str]:
            if row.role == Role.RETIRED:  # an unfinished update may have left it with either
                return row.uses + row.former_uses
            return row.former_uses or row.uses

        # Include rows that stay, since they may carry the order between two that are deleted.
        rows = self._graph.rows(stack) if among is None else among
        rows = [row for row in rows if self.needs_cleaning(row) or row.uses or row.former_uses]
        self._graph.deleting.update(row.id for row in rows if row.role == Role.RETIRED)
        is_clean = not any(map(self.needs_cleaning, rows))
        is_clean = is_clean or await self._traverse(rows, visit, uses)
        if among is None:  # the caller goes on to end the stack's status
            await self._op.workspace.growth.ended(stack.id)
        if not is_clean:
            return False
        for row in rows:
            if row.former_uses and not row.deleted_at:
                row.former_uses = []
                self._journal.save(row)
        return True

    async def switch(self, stack: StackRecord, action: Action) -> bool:
        """Suspend or resume a stack, at any depth. Returns whether what waits for it may go on.

        An object that is missing or in error fails the operation, but holds up nothing else.
        """
        op = self._op

        async def visit(row: ResourceRecord) -> bool:
            await self._lifecycle.settled(row)
            nested = self._graph.nested(row)
            if op.owns(row) and not row.is_busy:  # done under another worker
                if nested:
                    return await self.switch(nested, action)
                return row.state == State.COMPLETE or row.is_broken
            if not row.exists or (row.is_gone and row.has_failed):
                return True  # there is no object, and its status says so already
            if nested is None:
                return await self._lifecycle.perform(row, action) or row.is_broken
            op.begin(row, action)
            may_go_on = await self.switch(nested, action)
            succeeded = may_go_on and not op.failures.has_cause(nested.id)
            if succeeded and nested.has_template and (lack := self._what_it_lacks(nested)):
                self._journal.set_status(row, action, State.FAILED, lack, is_secondary_failure=True)
            else:
                op.conclude(row, succeeded)
            return may_go_on

        rows, users_first = self._graph.rows(stack), action is Action.SUSPEND
        return await self._traverse(rows, visit, lambda row: row.uses, users_first=users_first)

    def _what_it_lacks(self, stack: StackRecord) -> str:
        """Return why a nested stack is not complete, if one of its resources has no object."""
        rows = (it for it in self._graph.rows(stack) if it.role == Role.CURRENT and it.has_failed)
        lacking = (it for it in rows if it.is_nested or it.is_gone or not it.exists)
        return next((f"{it.name}: {it.reason}" for it in lacking), "")

    async def check(self, stack: StackRecord) -> bool:
        op = self._op

        async def visit(row: ResourceRecord) -> bool:
            await self._lifecycle.settled(row)
            if op.owns(row) and not row.is_busy:
                return row.state == State.COMPLETE
            if row.was_never_finished and row.has_failed and not row.is_nested:
                cause = row.reason
                op.begin(row, Action.CHECK)
                op.fail(row, cause)
                return False
            if not row.exists:  # its status already says more than a check could
                op.failures.blame(row, row.reason or "It has not been created.")
                return False
            if nested := self._graph.nested(row):
                self._journal.set_mark(row, False)
                op.begin(row, Action.CHECK)
                return op.conclude(row, await self.check(nested))
            return await self._lifecycle.perform(row, Action.CHECK)

        rows = [row for row in self._graph.rows(stack) if row.role == Role.CURRENT]
        return await self._traverse(rows, visit, lambda row: ())

    async def _remove(self, row: ResourceRecord) -> bool:
        if row.is_busy and not self._op.guard.would_allow(row, Verb.DELETE):
            await self._lifecycle.settled(row)  # it will stay, so its work must finish
        await self._lifecycle.interrupt(row)
        if row.deleted_at:
            return True
        if row.is_unstarted:
            self._journal.forget(row)
            return True
        if self._op.owns(row) and row.action == Action.DELETE and row.has_failed:
            return False
        if not await pass_delete_hook(self._op, row, "pre-delete"):
            return False
        if nested := self._graph.nested(row):
            await self._op.workspace.growth.ended(nested.id)
            if not self._op.begin_guarded(row, Action.DELETE):
                return False
            for inner in self._graph.rows(nested) if row.is_retained else ():
                inner.deletion_policy = row.deletion_policy
            is_empty = await self.empty(nested)
            is_gone = is_empty and await pass_delete_hook(self._op, row, "post-delete")
            return self._op.conclude(row, is_gone)
        is_worth_keeping = row.is_retained and not row.was_never_finished
        # another row's external_id
        is_named = self._graph.regional_id(row) in self._op.workspace.external_ids
        if (is_worth_keeping or is_named) and row.action != Action.DELETE:
            row.external = True  # leave it in the cloud
        if row.was_never_finished and isinstance(row.type, BacksUp):
            row.provenance["unused"] = True  # its stage is about to stop showing that
        return await self._lifecycle.perform(row, Action.DELETE)

    async def _traverse(
        self,
        rows: Sequence[ResourceRecord],
        visit: Visit,
        uses: Callable[[ResourceRecord], Iterable[str]],
        *,
        users_first: bool = True,
    ) -> bool:
        async def in_turn(row: ResourceRecord, earlier: list[Promise[bool]]) -> bool:
            return await all_succeed(earlier) and await visit(row)

        by_id = {row.id: row for row in rows}
        after: dict[str, list[str]] = {row.id: [] for row in rows}
        for row in rows:
            for used in dict.fromkeys(uses(row)):
                if used in by_id:
                    later, earlier = (used, row.id) if users_first else (row.id, used)
                    after[later].append(earlier)
        visits: dict[str, Promise[bool]] = {}
        # Rows from different revisions can form a cycle, and a stack must still be deletable.
        for key in in_order(after):
            waits = [visits[other] for other in after[key]]
            visits[key] = self._op.loop.spawn(in_turn(by_id[key], waits))
        return await all_succeed(visits.values())
