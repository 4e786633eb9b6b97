"""Creates a stack, updates it with no change, and deletes it, in a database of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from random import SystemRandom
from typing import Any

from django.utils import timezone

from orchestrator import commands
from orchestrator.autoscaling.sizing import Group
from orchestrator.autoscaling.snapshot import snapshots
from orchestrator.datatypes.status import State
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.problems import Problem, TemplateError
from orchestrator.models import Project, Resource, Stack
from orchestrator.resources.base import TOKEN_PREFIX
from orchestrator.sandbox.models import LACK
from orchestrator.sandbox.neutron.given import assume_dual_stack
from orchestrator.sandbox.permissive import assumptions, descriptions, set_permissive
from orchestrator.sandbox.tenants import open_tenant

from .blame import blame_sandbox
from .guests import answer_for_guests
from .simulation import Simulation
from .updates import touched_unasked

STACK_NAME = AUTHOR = "rehearsal"


@dataclass
class Report:
    status: str = "INVALID"
    """The stack's status after its create, or after the first step that failed."""
    outputs: dict[str, Any] = field(default_factory=dict)
    resources: list[dict[str, str]] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    groups: dict[str, Group] = field(default_factory=dict)
    """Each group that has a target, as it was created, by its path."""


def rehearse(
    runtime: Runtime,
    source: Source,
    tell: Callable[[str], None] = lambda step: None,
    *,
    dual_stack: bool = False,
) -> Report:
    """A create that fails is tried again on dual-stack networks, which the template may expect."""
    report = _Rehearsal(runtime, source, dual_stack).run(tell)
    if report.status == "CREATE_FAILED" and not dual_stack:
        second = _Rehearsal(runtime, source, dual_stack=True).run(tell)
        return report if second.status == report.status else second
    return report


class _Rehearsal:
    _stack: Stack

    def __init__(self, runtime: Runtime, source: Source, dual_stack: bool) -> None:
        self._runtime, self._source, self.report = runtime, source, Report()
        self._simulation = Simulation(self._runtime, timezone.now(), SystemRandom())
        self._project = Project.objects.create(name=runtime.new_id())
        self._tenant = set_permissive(self._project.id, self._runtime.now(), True)
        self._runtime.assumes = self._assume
        if dual_stack:
            assume_dual_stack(self._tenant)

    def run(self, tell: Callable[[str], None]) -> Report:
        try:
            for number, step in enumerate((self.create, self.update, self.delete), 1):
                tell(f"Step {number} of 3: {step.__name__}")
                if faults := list(step()):
                    raise TemplateError(*faults, *self.report.problems)
        except TemplateError as error:
            lacks = self._tenant.notes(LACK)
            self.report.problems = [blame_sandbox(it, lacks) for it in error.problems]
        self.report.assumed = assumptions(self._tenant)
        return self.report

    def create(self) -> Iterator[Problem]:
        plan = commands.preview_create(self._runtime, self._project, STACK_NAME, self._source)
        self._source, self.report.problems = plan.source, list(plan.problems)
        self._stack = commands.create_stack(
            self._runtime, self._project, STACK_NAME, self._source, by=AUTHOR
        )
        graph = self._settle()
        self.report.status = self._stack.status
        self.report.resources = [_listed(graph, row) for row in graph.resources.values()]
        yield from self._failure(graph)
        groups = snapshots(graph, self._runtime.scale_interval).values()
        self.report.groups = {it.path: it.sizing for it in groups if it.sizing.targets}
        for name, output in self._stack.outputs.items():
            self.report.outputs[name] = output["value"]

    def update(self) -> Iterator[Problem]:
        before = load_graph(self._stack, self._runtime)
        plan = commands.preview_update(self._runtime, self._stack, self._source)
        commands.update_stack(self._runtime, self._stack, plan.source, by=AUTHOR)
        after = self._settle()
        yield from self._failure(after)
        reasons = {change.resource_id: change.because for change in plan.changes}
        for row in touched_unasked(before, after):
            verb = "changed" if row.id in after.resources else "replaced"
            what = f"An update with nothing new {verb} this: {reasons.get(row.id, 'unplanned')}."
            advice = "It reads a value that changes after it is made. Add a depends_on."
            yield self._problem(before, row, "unstable", what, advice)

    def delete(self) -> Iterator[Problem]:
        before = load_graph(self._stack, self._runtime)
        commands.delete_stack(self._runtime, self._stack, by=AUTHOR)
        yield from self._failure(self._settle())
        kept = set(Resource.objects.filter(external=True).values_list("id", flat=True))
        with open_tenant(self._project.id, self._runtime.now()) as tenant:
            left = "".join(descriptions(tenant))
        for row in before.resources.values() if self._stack.deleted_at else ():
            if row.id not in kept and TOKEN_PREFIX + row.id in left:
                yield self._problem(
                    before, row, "left-behind", "The delete left this in the cloud."
                )

    def _settle(self) -> Graph:
        simulation = self._simulation
        for due in simulation.pending():
            if due <= simulation.time or not self._help():
                simulation.take_turn(due)
        self._stack.refresh_from_db()
        return load_graph(self._stack, self._runtime)

    def _help(self) -> bool:
        """Clear a hook or send the guests' signals. Returns False if the stack awaits neither."""
        paused = Resource.objects.filter(root=self._stack).exclude(paused_at="").first()
        if paused is None:
            return answer_for_guests(self._runtime)
        self._assume(f"someone who clears the {paused.paused_at} hook of '{paused.name}'")
        commands.clear_hook(self._runtime, paused, paused.paused_at, by=AUTHOR)
        return True

    def _assume(self, what: str) -> bool:
        with open_tenant(self._project.id, self._runtime.now()) as tenant:
            return tenant.assume(what)

    def _failure(self, graph: Graph) -> Iterator[Problem]:
        if self._stack.state != State.FAILED:
            return
        self.report.status = self._stack.status
        first = self._stack.events.filter(state=State.FAILED).earliest("number")
        what = f"The {self._stack.action.lower()} failed: {first.reason}"
        row = graph.resources.get(first.resource_id)
        yield self._problem(graph, row, "failed", what) if row else Problem("failed", what)

    def _problem(
        self, graph: Graph, row: ResourceRecord, code: str, what: str, advice: str = ""
    ) -> Problem:
        """A problem located at the resource's definition, or at that of its nearest enclosing
        group.
        """
        bundle, found = Bundle(self._source, self._runtime.limits), Problem(code, what, advice)
        for each in graph.lineage(row):
            stack = graph.stacks[each.stack_id]
            if stack.has_template and stack.file in bundle.files:
                where = bundle.template(stack.file).resources[each.name].where
                (found,) = where.error(code, what, advice).problems
                break
        return replace(found, path=graph.path(row))


def _listed(graph: Graph, row: ResourceRecord) -> dict[str, str]:
    status = f"{row.action}_{row.state}"
    return {"path": graph.path(row), "type": row.type_name, "status": status, "reason": row.reason}
