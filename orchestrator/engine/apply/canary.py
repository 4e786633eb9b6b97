"""The gate before a rollout: extra members try the new definition, and must stay healthy.

No other member is touched until the gate has passed. The rollout then deletes the canaries last.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from msgspec.structs import replace

from orchestrator.autoscaling.sources import NoData, open_source, single_value
from orchestrator.datatypes import events
from orchestrator.datatypes.groups import APPROVAL, CanaryProgress
from orchestrator.datatypes.status import Action
from orchestrator.engine.groups.members import known_as, new_member_name
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.resources.nesting import Canary
from orchestrator.resources.waits import later

from .objects.lifecycle import Lifecycle
from .operations.failures import Failure
from .readiness import TIME_FOR_AN_ANSWER, Readiness, Unhealthy

CANARIES = "%canary%"
"""In the query, a regular expression for the canaries' names, server ids and addresses."""
LEAST_GRACE = 30


def has_failed_canary(graph: Graph, command_id: int) -> bool:
    progress = (it.as_group.canary for it in graph.resources.values())
    return any(it and it.command == command_id and it.has_failed for it in progress)


class CanaryGate:
    def __init__(self, lifecycle: Lifecycle, group: ResourceRecord, policy: Canary) -> None:
        self._op, self._group, self._policy = lifecycle.op, group, policy
        self._readiness = Readiness(lifecycle, group)
        self._last_answer: datetime | None = None

    @property
    def progress(self) -> CanaryProgress | None:
        """How far the gate has come in this command. None if it has not begun."""
        stored = self._group.as_group.canary
        return stored if stored and stored.command == self._op.command.id else None

    async def run(self, build: Callable[[Sequence[str]], Awaitable[bool]]) -> bool:
        """Build the canaries and judge them. Returns whether they passed, or raises `Failure`."""
        op = self._op
        self._note(has_failed=False)
        names, random = [it.name for it in self.members()], op.workspace.runtime.random
        lacking = 0 if op.halted else self._policy.size - len(names)
        names += (new_member_name(random) for _ in range(lacking))
        op.journal.set_reason(self._group, "Starting the canary")
        if not (names and await build(names)):
            self._note(has_failed=op.failures.has_cause(self._group.physical_id))
            return False
        try:
            await self._judge(self.members())
        except (Unhealthy, Failure) as verdict:
            self._note(has_failed=True)
            raise Failure(f"The canary failed. {verdict}") from None
        finally:
            op.journal.set_paused(self._group, "")
        if op.halted:
            return False
        self._note(has_passed=True)
        op.journal.remark(self._group, events.CanaryPassed())
        return True

    async def _judge(self, members: Sequence[ResourceRecord]) -> None:
        op, readiness, policy = self._op, self._readiness, self._policy
        assert self.progress is not None
        if (since := self.progress.baking_since) is None:
            grace = max(policy.bake, LEAST_GRACE) if readiness.grace is None else readiness.grace
            await readiness.wait_for(members, grace)
            self._note(baking_since=(since := op.now()))
        end, interval = later(since, policy.bake), op.workspace.runtime.scale_interval
        while not op.halted:
            is_baked = op.now() >= end
            if not (await self._passes(members, end) and is_baked):
                wake_at = op.now() + interval if is_baked else min(op.now() + interval, end)
                await readiness.pause("Baking the canary", wake_at, end)
            elif self._is_approved():
                return
            else:
                await readiness.pause("Waiting for approval", op.now() + interval, None)

    async def _passes(self, members: Sequence[ResourceRecord], end: datetime) -> bool:
        """Check the canaries once. False if that told nothing, and it is too soon to give up."""
        try:
            await self._readiness.check(members)
            await self._check_query(members)
        except Unhealthy as trouble:
            silent_since = max(end, self._last_answer or end)
            if trouble.is_certain or self._op.now() >= silent_since + TIME_FOR_AN_ANSWER:
                raise
            return False
        self._last_answer = self._op.now()
        return True

    async def _check_query(self, members: Sequence[ResourceRecord]) -> None:
        op, query, most = self._op, self._policy.query, self._policy.max
        if query is None:
            return
        names = sorted(name for it in members for name in known_as(op.graph, it))
        promql = query.promql.replace(CANARIES, _any_of(names))
        try:
            source = open_source(op.graph.site.project_id, query.source)
            ask = partial(source.query, op.caller.cloud(self._group), promql, op.now())
            value = single_value(await op.caller.submit(self._group, ask))
        except NoData as problem:
            raise Unhealthy(f"Its query has no data. {problem}", is_certain=False) from None
        if value > most:
            raise Unhealthy(f"Its query gave {value:.4g}, and the most allowed is {most:g}.")

    def _is_approved(self) -> bool:
        """Ask for approval the first time, if the policy wants it."""
        assert self.progress is not None
        if self._policy.approve and not self.progress.awaits_approval:
            self._note(awaits_approval=True)
            self._op.journal.set_paused(self._group, APPROVAL)
            self._op.journal.remark(self._group, events.HookReached(APPROVAL, Action.UPDATE))
        return self._group.paused_at != APPROVAL

    def members(self) -> list[ResourceRecord]:
        graph, stack_id = self._op.graph, self._group.physical_id
        rows = (graph.current(stack_id, it) for it in graph.names(graph.stacks[stack_id]))
        return [it for it in rows if it.as_member.canary_of == self._op.command.id]

    def _note(self, **changes: Any) -> None:
        progress = self.progress or CanaryProgress(self._op.command.id)
        self._op.journal.set_group_state(self._group, canary=replace(progress, **changes))


def _any_of(names: Sequence[str]) -> str:
    """Match any of the names, with or without a port.

    Other characters become "any character", so the result needs no escape in a PromQL string.
    """
    patterns = (re.sub(r"[^\w:-]", ".", it, flags=re.ASCII) for it in names)
    return "|".join(f"{it}|{it}:.*" for it in patterns)
