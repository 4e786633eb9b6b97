"""Reads the health of the members that a rollout has just made or changed."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import partial

from orchestrator.autoscaling.health import check_members
from orchestrator.autoscaling.sources import NoData, open_source
from orchestrator.engine.groups.members import known_as, parts_of, ready_since
from orchestrator.engine.groups.rules import rules_of
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import reveal
from orchestrator.resources.base import Phase
from orchestrator.resources.contract.protocols import Backend
from orchestrator.resources.hearth.health import HealthRule
from orchestrator.resources.waits import later

from .objects.lifecycle import Lifecycle

TIME_FOR_AN_ANSWER = timedelta(minutes=1)
"""How long past its due time a check may go on saying nothing, before that counts as a failure."""
LONGEST_POLL = timedelta(seconds=4)


class Unhealthy(Exception):
    """A member is not known to work. The message says why."""

    def __init__(self, message: str, *, is_certain: bool = True) -> None:
        super().__init__(message)
        self.is_certain = is_certain


class Readiness:
    def __init__(self, lifecycle: Lifecycle, group: ResourceRecord) -> None:
        self._lifecycle, self._op, self._group = lifecycle, lifecycle.op, group
        self._rules = rules_of(self._op.graph, group, HealthRule)
        self.grace = max((it.grace for it in self._rules), default=None)
        """The seconds that the group's health rules allow, or None if it has none."""

    async def wait_for(self, members: Sequence[ResourceRecord], grace: float) -> None:
        """Return once all are healthy or the operation halts. Raise `Unhealthy` after `grace`."""
        op = self._op
        due = later(max(ready_since(op.graph, it) or op.now() for it in members), grace)
        answer_due = max(due, op.now()) + TIME_FOR_AN_ANSWER  # another worker may start late
        while not op.halted:
            try:
                await self.check(members)
                return
            except Unhealthy as trouble:
                if op.now() >= (due if trouble.is_certain else answer_due):
                    raise Unhealthy(f"{trouble} It had {grace:g} s to come up.") from None
            names = ", ".join(it.name for it in members[:3]) + (" and more" * (len(members) > 3))
            interval = min(LONGEST_POLL, op.workspace.runtime.scale_interval)
            await self.pause(f"Waiting for {names} to be healthy", op.now() + interval, due)

    async def pause(self, doing: str, wake_at: datetime, until: datetime | None) -> None:
        """Sleep, with `doing` as the group's reason. Raises `Failure` if the time is up."""
        op, group = self._op, self._group
        deadline = op.deadlines.check(group, doing)
        op.journal.set_reason(group, doing, until=until or deadline)
        await op.caller.sleep_until(min(wake_at, deadline), group.id)

    async def check(self, members: Sequence[ResourceRecord]) -> None:
        """Read each member's servers, its pool entries and the health rules. Raise `Unhealthy`."""
        troubles = [it for member in members if (it := await self._read_parts(member))]
        for rule in self._rules:
            troubles += await self._ask(rule, members)
        if troubles:
            raise max(troubles, key=lambda it: it.is_certain)

    async def _read_parts(self, member: ResourceRecord) -> Unhealthy | None:
        for part in list(parts_of(self._op.graph, member)):
            if not (part.type.is_server or isinstance(part.type, Backend)):
                continue
            seen = await self._lifecycle.observe_again(part)
            if seen is None or seen.phase is Phase.FAILED:
                return Unhealthy(f"{member.name} is {'in error' if seen else 'missing'}.")
            if isinstance(part.type, Backend):
                passes = part.type.passes_probes(reveal(part.attributes))
                if passes is None:
                    return Unhealthy(f"{member.name} has not been probed.", is_certain=False)
                if not passes:
                    return Unhealthy(f"{member.name} fails its pool's health monitor.")
        return None

    async def _ask(self, rule: HealthRule, members: Sequence[ResourceRecord]) -> list[Unhealthy]:
        op, graph = self._op, self._op.graph
        if rule.pool:  # a member's own entry knows better, since this update may replace the pool
            members = [it for it in members if not self._has_backend(it)]
        if not (members and (rule.pool or rule.query)):
            return []
        names, cloud = (
            {it.name: known_as(graph, it) for it in members},
            op.caller.cloud(self._group),
        )
        try:
            source = open_source(graph.site.project_id, rule.query.source) if rule.query else None
            ask = partial(check_members, rule, names, cloud, source, op.now())
            results = await op.caller.submit(self._group, ask)
        except NoData as problem:
            return [Unhealthy(f"{rule.name} has no data. {problem}", is_certain=False)]
        return [
            Unhealthy(f"{name} fails the health check {rule.name}.")
            if name in results
            else Unhealthy(f"{rule.name} says nothing of {name}.", is_certain=False)
            for name in names
            if not results.get(name)
        ]

    def _has_backend(self, member: ResourceRecord) -> bool:
        return any(isinstance(it.type, Backend) for it in parts_of(self._op.graph, member))
