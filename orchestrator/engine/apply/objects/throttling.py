"""Holds an action back until the quota has room for it and its object is not locked."""

import math
from collections import Counter
from collections.abc import Iterable
from contextlib import AsyncExitStack
from functools import partial

from orchestrator.cloud.errors import CloudError, TemporaryError
from orchestrator.datatypes.status import Action
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.coroutines.quota_gates import Amounts, Gate
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.base import CloudType
from orchestrator.resources.contract.protocols import (
    Locks,
    ThrottledByQuota,
)


async def wait_for_room(
    op: Operation, row: ResourceRecord, action: str, held: AsyncExitStack
) -> bool:
    """Wait for room in the quota and for the object's lock. False if it should not start."""
    kind = row.type
    if not isinstance(kind, CloudType) or row.external:
        return True
    if action == Action.CREATE and isinstance(kind, ThrottledByQuota):
        if (gate := await _pass_gate(op, row, kind)) is None:
            return False
        held.callback(gate.leave)
    if isinstance(kind, Locks) and (
        key := await op.caller.retry(row, partial(op.caller.call, row, kind.lock_id))
    ):
        await held.enter_async_context(op.caller.locking(row, key))
        return row.id not in op.caller.abandoned and (
            row.is_busy or not op.holds_back(row.stack_id)
        )
    return True


async def lacks_room(op: Operation, rows: Iterable[ResourceRecord], times: int = 1) -> bool:
    """Whether the quota is too full for so many more of each of these objects."""
    needed: Counter[str] = Counter()
    try:
        for row in rows:
            if isinstance(kind := row.type, ThrottledByQuota) and row.exists:
                ask = partial(op.caller.call, row, kind.quota_needed)
                needed.update(await op.caller.retry(row, ask))
                read = partial(
                    op.caller.submit, row, partial(kind.quota_left, op.caller.cloud(row))
                )
                room = await op.caller.retry(row, read)
                if any(n * times > room.get(key, math.inf) for key, n in needed.items()):
                    return True
    except CloudError:  # a cloud may not reveal its quotas
        pass
    return False


async def _pass_gate(op: Operation, row: ResourceRecord, kind: ThrottledByQuota) -> Gate | None:
    place = op.graph.region(row), kind.quota_service
    gate = op.workspace.gates.setdefault(place, Gate(op.loop))
    cloud = op.caller.cloud(row)

    def read_room() -> Amounts:
        try:
            return kind.quota_left(cloud)
        except TemporaryError:
            raise
        except CloudError:  # a cloud may not reveal its quotas
            return {}

    async def attempt() -> bool:
        demand: Amounts = {}
        if not row.physical_id:
            demand = await op.caller.call(row, kind.quota_needed)
        return await gate.enter(
            demand,
            read_room=lambda: op.caller.submit(row, read_room),
            on_full=lambda: op.journal.set_reason(row, "Waiting for room in the quota"),
            give_up=lambda: row.id in op.caller.abandoned or (op.halted and not row.is_busy),
        )

    return gate if await op.caller.retry(row, attempt) else None
