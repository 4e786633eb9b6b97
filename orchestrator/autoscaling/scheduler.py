"""Evaluates each group that is due. The schedule is in the database, shared by all workers."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Lock
from typing import Any

from django.db.models import QuerySet
from msgspec.structs import replace

from orchestrator.commands.admission import accepting
from orchestrator.commands.preconditions import why_refused
from orchestrator.datatypes.autoscaler import AutoscalerMemory
from orchestrator.datatypes.commands import Autoscale
from orchestrator.datatypes.groups import Assessment
from orchestrator.datatypes.status import Action, Kind, Progress, State
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.loading import load_graph
from orchestrator.models import Autoscaler, Command, Control, Project
from orchestrator.models.locking import writing
from orchestrator.models.stacks import bare_stack, sequence_of
from orchestrator.models.statements import Prepared, update_row
from orchestrator.ops.tracing import tracing
from orchestrator.resources.hearth.health import HealthRule
from orchestrator.resources.hearth.target import TargetRule

from .evaluation import Evaluation, Request, after_asking, assessing, evaluate
from .readings import read
from .samples import record_sample
from .snapshot import GroupSnapshot, snapshots

AUTHOR = "autoscaler"
LONGEST_EVALUATION = timedelta(minutes=1)
"""After this long, the evaluation's worker is presumed dead and the group is due again."""
_SOONEST = timedelta(milliseconds=500)
CLAIMS_AT_ONCE = 500
ROOTS_KEPT = 10_000


@dataclass(frozen=True, eq=False)
class Claim:
    """The right to evaluate one group once."""

    group_id: str
    root_id: str
    project: Project
    memory: AutoscalerMemory
    was_due_at: datetime
    until: datetime


@dataclass(frozen=True)
class _Root:
    sequence: int
    groups: dict[str, GroupSnapshot]
    is_suspended: bool


class Evaluator:
    """Runs one worker's evaluations. It reads a root's rows again only after they have changed."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._keeping = runtime, Lock()
        self._roots: OrderedDict[str, _Root] = OrderedDict()

    def sweep(self, start: Callable[..., None]) -> None:
        """Claim one batch, and leave the rest of a backlog to other workers and later sweeps."""
        if not self._runtime.stopping.is_set():
            for claim in claim_due(self._runtime.now()):
                start(self.run, claim, lane=self._lane(claim))

    def run(self, claim: Claim) -> None:
        runtime, now = self._runtime, self._runtime.now()
        if now >= claim.until or runtime.stopping.is_set():
            return
        with tracing(stack_id=claim.root_id):
            root = self._root(claim.root_id)
            group = root.groups.get(claim.group_id)
            if group is None:
                self._end(claim, root.sequence)
            elif root.is_suspended:
                # With no last evaluation, `scale_in_after` starts afresh after the resume.
                memory = replace(claim.memory, sizing=replace(claim.memory.sizing, time=0))
                idle = Assessment(group.assessment.window)
                self._finish(claim, group, Evaluation(memory, assessing(group, idle)))
            else:
                cloud = Connections(runtime, claim.project, claim.root_id).cloud(group.region)
                readings = read(group, claim.project.id, cloud, now)
                evaluation = evaluate(group, claim.memory, readings, now)
                with writing():
                    if self._finish(claim, group, evaluation):
                        last = claim.memory.sizing.time
                        record_sample(claim.group_id, group.sizing.size, readings, now, last)

    def _lane(self, claim: Claim) -> Hashable:
        """Groups share a lane if they ask the same services, so a silent one delays only those."""
        root = self._roots.get(claim.root_id)
        group = root.groups.get(claim.group_id) if root else None
        rules: Sequence[TargetRule | HealthRule] = (
            (*group.sizing.targets, *group.health_rules) if group else ()
        )
        return claim.project.id, frozenset(it.query and it.query.source for it in rules)

    def _root(self, root_id: str) -> _Root:
        sequence = sequence_of.first(root_id)
        if sequence is None:
            return _Root(0, {}, is_suspended=False)
        if (root := self._roots.get(root_id)) is None or root.sequence != sequence:
            graph = load_graph(bare_stack.one(root_id), self._runtime)
            groups = snapshots(graph, self._runtime.scale_interval)
            action, is_busy = graph.root.action, graph.root.state == State.IN_PROGRESS
            is_off = action in (Action.SUSPEND, Action.DELETE) or (
                action == Action.RESUME and is_busy
            )
            root = _Root(sequence, groups, is_suspended=is_off)
            with self._keeping:
                self._roots[root_id] = root
                if len(self._roots) > ROOTS_KEPT:
                    self._roots.popitem(last=False)
        return root

    def _finish(self, claim: Claim, group: GroupSnapshot, evaluation: Evaluation) -> bool:
        """Store the result and accept its commands, unless another worker has taken over."""
        now, memory = self._runtime.now(), evaluation.memory
        with writing():
            if evaluation.requests:  # a stack's commit locks these two rows in this order
                Control.objects.select_for_update().filter(root=claim.root_id).first()
            if not _claimed(claim.group_id, claim.until):
                return False
            if evaluation.requests:
                memory = self._ask(claim.root_id, group, evaluation)
            due_at = max(claim.was_due_at + self._runtime.scale_interval, now + _SOONEST)
            update_row(Autoscaler, {"memory": memory, "due_at": due_at}, id=claim.group_id)
        return True

    def _ask(self, root_id: str, group: GroupSnapshot, evaluation: Evaluation) -> AutoscalerMemory:
        memory = evaluation.memory
        with accepting(self._runtime, bare_stack.one(root_id), AUTHOR) as admission:
            others = _open_commands(root_id)
            for request in evaluation.requests:
                is_refused = not request.kind.is_notice and why_refused(admission.stack, Kind.HEAL)
                if not (is_refused or _must_wait(request, group, others)):
                    details = {"resource_id": group.row_id, "arguments": request.arguments}
                    command = admission.accept(request.kind, request.summary, **details)
                    memory = after_asking(memory, command, self._runtime.now())
        return memory

    def _end(self, claim: Claim, sequence: int) -> None:
        """Stop evaluating a group that is gone or has no rules, unless its stack has changed."""
        with writing():
            held = Autoscaler.objects.filter(id=claim.group_id)
            unchanged = Control.objects.select_for_update().filter(
                root=claim.root_id, sequence=sequence
            )
            if unchanged.first():
                held.delete()
                self._roots.pop(claim.root_id, None)
            else:
                held.update(due_at=self._runtime.now() + self._runtime.scale_interval)


def claim_due(now: datetime) -> list[Claim]:
    if not _due(now, locks=False):  # spare an idle sweep the write lock
        return []
    until = now + LONGEST_EVALUATION
    with writing():
        due = _due(now, locks=True)
        Autoscaler.objects.filter(id__in=[it.id for it in due]).update(due_at=until)
    projects = Project.objects.in_bulk({it.root__project_id for it in due})
    return [
        Claim(
            it.id,
            it.root_id,
            projects[it.root__project_id],
            it.memory or AutoscalerMemory(),
            it.due_at,
            until,
        )
        for it in due
    ]


def _must_wait(request: Request, group: GroupSnapshot, others: Sequence[Any]) -> bool:
    """Whether open commands stand in the way. Only growth goes on beside running work."""
    on_group = [
        it for it in others if group.row_id in (it.resource_id, it.scaling and it.scaling.group)
    ]
    if request.kind.is_notice:
        return any(it.kind == request.kind for it in on_group)
    whole = [it for it in others if Kind(it.kind).is_for_whole_stack]
    busy = [it for it in on_group if not Kind(it.kind).is_notice] + whole
    arguments = request.arguments
    if not (isinstance(arguments, Autoscale) and arguments.size > arguments.before):
        return bool(busy)
    allow_growth = all(it.kind in (Kind.UPDATE, Kind.SNAPSHOT) or it.rollback_to for it in whole)
    return not allow_growth or any(it.progress == Progress.WAITING for it in busy)


@Prepared
def _due(now: datetime, *, locks: bool) -> QuerySet[Any]:
    due = Autoscaler.objects.filter(due_at__lte=now).order_by("due_at")
    if not locks:
        return due.values_list("id")[:1]
    columns = ("id", "root_id", "root__project_id", "memory", "due_at")
    locked = due.select_for_update(skip_locked=True, of=["self"])
    return locked.values_list(*columns, named=True)[:CLAIMS_AT_ONCE]


@Prepared
def _claimed(group_id: str, until: datetime) -> QuerySet[Any]:
    return (
        Autoscaler.objects.select_for_update().filter(id=group_id, due_at=until).values_list("id")
    )


@Prepared
def _open_commands(root_id: str) -> QuerySet[Any]:
    commands = Command.objects.filter(root_id=root_id).exclude(progress=Progress.DONE)
    columns = ("kind", "progress", "resource_id", "scaling", "rollback_to")
    return commands.values_list(*columns, named=True)
