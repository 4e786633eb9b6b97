"""Refreshes an object's attributes when another changes them, as an attachment does a volume's."""

from collections.abc import Collection
from contextlib import suppress

from orchestrator.cloud.errors import CloudError
from orchestrator.datatypes.status import Kind
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.apply.operations.outputs import refresh_above
from orchestrator.engine.coroutines.loop import all_succeed
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.contract.protocols import AltersOthers


class Alterations:
    def __init__(self, op: Operation) -> None:
        self._op = op
        self._rows: dict[str, ResourceRecord] = {}

    def made_by(self, row: ResourceRecord) -> Collection[str]:
        if isinstance(row.type, AltersOthers) and self._op.command.kind is not Kind.DELETE:
            return row.type.altered_ids(self._op.caller.target(row))
        return ()

    async def note(self, physical_ids: Collection[str]) -> None:
        """Read these altered objects again now, or leave them to `catch_up`.

        A row waits if the plan took its attributes as known, so that the update does what the plan
        showed.
        """
        unknown_to_the_plan = plan.altered if (plan := self._op.command.plan) else ()
        for row in filter(None, map(self._op.graph.in_cloud.get, physical_ids)):
            self._rows[row.id] = row
            if self._op.owns(row) or row.id in unknown_to_the_plan:
                await self._read_again(row)

    async def catch_up(self) -> None:
        op, rows = self._op, list(self._rows.values())
        await all_succeed([op.loop.spawn(self._read_again(it)) for it in rows if not op.owns(it)])
        for row in {it.stack_id: it for it in rows if not it.deleted_at}.values():
            refresh_above(op.workspace, row)

    async def _read_again(self, row: ResourceRecord) -> bool:
        with suppress(CloudError):  # a later check will report it
            is_handing_over = row.may_be_released or self._op.graph.uses_a_released_object(row)
            if row.exists and not (row.is_busy or is_handing_over):
                self._op.note(row, await self._op.caller.call(row, row.type.observe))
        return True
