"""Takes a group's member out of its pools before its server is interrupted, and puts it back."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import partial

from orchestrator.cloud.errors import CloudError, NotFound
from orchestrator.datatypes.status import Action, Kind, Role
from orchestrator.engine.apply.operations.caller import Abandoned
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.groups.members import parts_of
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.values import reveal, texts_in
from orchestrator.resources.base import Phase, Seen, Target
from orchestrator.resources.contract.protocols import Backend, RunsApplication
from orchestrator.resources.nesting import NestedType
from orchestrator.resources.waits import later

from .driver import Driver


class Draining:
    def __init__(
        self, op: Operation, driver: Driver, inherited: Mapping[str, Promise[bool]]
    ) -> None:
        """`inherited` has, by row id, the actions that another worker or command began."""
        self._inherited = inherited
        self._op, self._driver, self._graph = op, driver, op.graph
        self._leaving: dict[str, Promise[Exception | None]] = {}
        """By a backend's row id, the request to drain it, which all who wait for it share."""

    async def before(self, row: ResourceRecord, action: str) -> bool:
        """Drain the backends that this action would cut off. Returns whether there were any."""
        command = self._op.command
        if command.kind in (Kind.DELETE, Kind.PRUNE) or command.rollback_to == 0:
            return False
        if not (affected := self._affected(row, action)):
            return False
        if (found := self._graph.group_and_member(row)) is None:
            return False
        group, member = found
        parts = list(self._graph.below(it)) if (it := self._graph.nested(member)) else [member]
        for part in parts:  # one that is joining its pool just now must be drained too
            is_joining = isinstance(part.type, Backend) and part.action != Action.DELETE
            if is_joining and part is not row and part.id in self._inherited:
                await self._inherited[part.id]
        if not (backends := [it for it in parts if _is_cut_off(it, affected)]):
            return False
        for promise in list(map(self._leave, backends)):
            # A load balancer that takes no change must not keep a member from being deleted.
            if (error := await promise) and not (
                action == Action.DELETE and isinstance(error, CloudError)
            ):
                raise error
        if end := self._end_of_wait(group, parts, backends):
            while self._op.now() < end:
                await self._op.caller.wait(row, Seen(detail="Draining its connections", until=end))
        return True

    async def rejoin(self, stack: StackRecord) -> bool:
        """Let connections in again, for the drained backends inside this stack that stay."""
        rows = filter(None, map(self._graph.resources.get, sorted(self._op.workspace.drained)))
        staying = [it for it in rows if self._stays(it, stack)]
        return await all_succeed([self._op.loop.spawn(self._rejoin(it)) for it in staying])

    def _affected(self, row: ResourceRecord, action: str) -> list[ResourceRecord]:
        """Return the rows whose objects this action stops, deletes or takes an address from."""
        if row.external or not row.is_in_cloud:
            return []
        others = [it for it in self._graph.named(row.stack_id, row.name) if it is not row]
        if action == Action.DELETE:  # once it is replaced, its address may be its successor's
            is_replaced = any(it.role == Role.CURRENT and it.physical_id for it in others)
            return [row] if isinstance(row.type, Backend) or not is_replaced else []
        if not isinstance(row.type, RunsApplication):
            return []
        if action == Action.CREATE:
            return [] if row.physical_id or row.sent_at else others
        is_interrupted = row.type.is_interrupted_by([*row.unapplied, *row.drifted])
        return others * row.may_be_released + [row] * is_interrupted

    def _leave(self, backend: ResourceRecord) -> Promise[Exception | None]:
        if backend.id not in self._leaving:
            self._leaving[backend.id] = self._op.loop.spawn(self._drain(backend))
        return self._leaving[backend.id]

    async def _drain(self, backend: ResourceRecord) -> Exception | None:
        kind, was_serving = backend.type, not backend.drained_at
        assert isinstance(kind, Backend)

        def drain(target: Target) -> Seen | None:
            nonlocal was_serving
            seen = kind.drain(target)
            was_serving |= seen is not None and seen.phase is Phase.BUSY
            return seen

        try:
            if backend.sent_at:  # its create got no answer, and may have put it in the pool
                await self._op.caller.retry(backend, partial(self._driver.find_by_token, backend))
            if not backend.physical_id:
                return None
            self._note(backend, backend.drained_at or self._op.now())  # stored before the request
            seen = await self._driver.drive(backend, drain)
        except (NotFound, Abandoned):
            seen = None
        except Exception as error:
            return error
        finally:
            self._driver.clear_wait(backend)
        self._op.note(backend, seen)
        if seen is None or was_serving:
            self._note(backend, self._op.now() if seen else None)
        return None

    def _end_of_wait(
        self, group: ResourceRecord, parts: Iterable[ResourceRecord], backends: list[ResourceRecord]
    ) -> datetime | None:
        """Return when the drain ends, or None if the member has no connections worth the wait."""
        assert isinstance(group.type, NestedType)
        servers, dead = [it for it in parts if it.type.is_server], self._op.command.dead_servers
        if servers and all(it.is_broken or it.id in dead for it in servers):
            return None
        times = [it.drained_at for it in backends if it.drained_at and not _fails_probes(it)]
        return later(max(times), group.type.drain_seconds(group.properties)) if times else None

    def _stays(self, backend: ResourceRecord, stack: StackRecord) -> bool:
        lineage = self._graph.lineage(backend)
        is_inside = any(it.stack_id == stack.id for it in lineage)
        is_in_pool = backend.exists or backend.was_never_finished
        if not (is_inside and is_in_pool and all(it.role != Role.RETIRED for it in lineage)):
            return False
        found = self._graph.group_and_member(backend)
        servers = (
            (it for it in parts_of(self._graph, found[1]) if it.type.is_server) if found else ()
        )
        return all(it.exists and not it.is_broken for it in servers)

    async def _rejoin(self, backend: ResourceRecord) -> bool:
        op = self._op
        assert isinstance(backend.type, Backend)
        self._leaving.pop(backend.id, None)
        op.deadlines.allow_restoring(backend)
        try:
            op.note(backend, await self._driver.drive(backend, backend.type.rejoin))
        except Exception as error:
            cause = f"It could not be put back in its pool: {op.failures.explain(backend, error)}"
            op.refuse(backend, Action.UPDATE, cause)
            return False
        finally:
            self._driver.clear_wait(backend)
        self._note(backend, None)
        return True

    def _note(self, backend: ResourceRecord, drained_at: datetime | None) -> None:
        drained, backend.drained_at = self._op.workspace.drained, drained_at
        (drained.add if drained_at else drained.discard)(backend.id)
        self._op.journal.save(backend)


def _is_cut_off(row: ResourceRecord, affected: list[ResourceRecord]) -> bool:
    """Whether the row is a backend, and is one of the affected or has the address of one."""
    if not isinstance(row.type, Backend) or row.external or not (row.physical_id or row.sent_at):
        return False
    if row.is_busy and row.action != Action.DELETE:
        return False
    address = row.type.backend_address(reveal(row.properties))
    return any(
        it is row or (not isinstance(it.type, Backend) and address in texts_in(it.attributes))
        for it in affected
    )


def _fails_probes(backend: ResourceRecord) -> bool:
    assert isinstance(backend.type, Backend)
    return backend.type.passes_probes(reveal(backend.attributes)) is False
