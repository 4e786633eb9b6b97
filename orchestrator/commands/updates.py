"""Plans an update, stores the plan as a change set, and accepts the command that carries it out.

The API plans and accepts in one call, `update_stack`. The dashboard shows the plan in between:
`propose_update` stores it, and `apply_change_set` accepts it once a person has approved.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db.models import F, QuerySet
from msgspec import structs

from orchestrator.datatypes.commands import Apply
from orchestrator.datatypes.status import Kind, Progress
from orchestrator.engine.plan import planner
from orchestrator.engine.plan.coverage import Coverage, to_store
from orchestrator.engine.plan.plans import Plan
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.observations import still_news
from orchestrator.engine.state.store import load_graph
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.hiding import keeping_hidden
from orchestrator.models import ChangeSet, Command, Revision, Stack
from orchestrator.models.locking import writing
from orchestrator.models.stacks import sequence_of
from orchestrator.models.statements import Prepared, write_rows

from .admission import Admission, accepting
from .preconditions import Refused
from .preview import preview

PROPOSALS_KEPT = 20
_OVERTAKEN = "The stack has been updated since that plan was made."
_COLUMNS = [it.attname for it in ChangeSet._meta.fields]


class PlanChanged(Refused):
    pass


def preview_update(runtime: Runtime, stack: Stack, source: Source, **options: bool) -> Plan:
    """Plan an update, and store nothing. `options` are those of `Apply`."""
    chosen = Apply(**options | ({"repair": True} if options.get("converge") else {}))
    sequence, earlier = sequence_of.one(stack.root_id), _since(stack.root_id, stack.good_revision)
    # After a failed update, the hidden values of either revision may be in use.
    source = keeping_hidden(source, source, *(it.source for it in earlier), limits=runtime.limits)
    plan = preview(runtime, stack.project, _graph_to_plan(runtime, stack), source, chosen)
    return replace(plan, based_on=max(it.number for it in earlier), sequence=sequence)


def update_stack(
    runtime: Runtime,
    stack: Stack,
    source: Source,
    *,
    by: str,
    timeout_minutes: int | None = None,
    tags: Sequence[str] | None = None,
    based_on: int | None = None,
    converge: bool = False,
    **options: bool,
) -> None:
    """Plan an update and accept its command. `options` are those of `Apply`.

    If `source` was derived from the revision in effect, pass that revision's number as `based_on`,
    so that a concurrent update or rollback is not silently undone.
    """
    # With `converge` the worker reads every object, so this request need not wait for that.
    plan = preview_update(
        runtime, stack, source, **options | ({"repair": True} if converge else {})
    )
    change_set = _change_set(runtime, stack, plan, by)
    change_set.options = structs.replace(plan.options, converge=converge)
    with accepting(runtime, stack, by) as admission:
        if based_on is not None and based_on != stack.effective_revision().number:
            raise PlanChanged(_OVERTAKEN)
        if change_set.sequence != admission.sequence:
            change_set.plan = to_store(_plan_again(runtime, stack, plan.source, change_set))
        _accept(admission, change_set, plan.source, timeout_minutes)
        if tags is not None:
            admission.tag(tags)


def propose_update(runtime: Runtime, stack: Stack, plan: Plan, *, by: str) -> ChangeSet:
    """Store a plan from `preview_update`, so that exactly that plan can be applied later."""
    change_set = _change_set(runtime, stack, plan, by)
    change_set.source = plan.source
    with writing():
        older = _proposals(stack).order_by("-created_at").values_list("id", flat=True)
        _proposals(stack).filter(id__in=list(older[PROPOSALS_KEPT - 1 :])).delete()
        change_set.save(force_insert=True)
    return change_set


def apply_change_set(
    runtime: Runtime,
    stack: Stack,
    change_set_id: str,
    *,
    by: str,
    timeout_minutes: int | None = None,
) -> None:
    """Accept a proposed update, or raise `PlanChanged` if it would now do more than it listed."""
    with accepting(runtime, stack, by) as admission:
        change_set = _proposals(stack).filter(id=change_set_id).first()
        if change_set is None or change_set.based_on != stack.latest_revision().number:
            raise PlanChanged(_OVERTAKEN)
        source = change_set.source
        if change_set.sequence != admission.sequence:
            plan = _plan_again(runtime, stack, source, change_set)
            if more := list(Coverage(change_set.plan, plan.graph).uncovered(plan)):
                verb = "destroy" if any(it.destroys for it in more) else "change"
                raise PlanChanged(f"The stack has changed, and the update would now {verb} more.")
            change_set.plan = to_store(plan)
        _proposals(stack).delete()  # the others are out of date from now on
        _accept(admission, change_set, source, timeout_minutes)


def _change_set(runtime: Runtime, stack: Stack, plan: Plan, author: str) -> ChangeSet:
    return ChangeSet(
        id=runtime.new_id(),
        root_id=stack.id,
        created_at=runtime.now(),
        author=author,
        based_on=plan.based_on,
        sequence=plan.sequence,
        options=plan.options,
        plan=to_store(plan),
    )


def _plan_again(runtime: Runtime, stack: Stack, source: Source, earlier: ChangeSet) -> Plan:
    """Plan for a stack that has changed. This asks no cloud, so it can run under the lock."""
    graph = _graph_to_plan(runtime, stack)
    graph.found_working = earlier.plan.found_working
    for row, seen in still_news(graph, earlier.plan.news):
        graph.take_note(row, seen)
    return planner.plan(graph, Bundle(source, runtime.limits), earlier.options)


def _accept(
    admission: Admission, change_set: ChangeSet, source: Source, timeout_minutes: int | None
) -> None:
    options = change_set.options
    number = admission.revise(source, timeout_minutes, options.rollback)
    if not admission.stack.good_revision:  # a rollback would delete everything
        options = structs.replace(options, rollback=False)
    summary = f"update to revision {number}" + ", and repair drift" * options.repair
    change_set.command = admission.accept(Kind.UPDATE, summary, arguments=options)
    change_set.content = None
    write_rows(ChangeSet, [change_set], _COLUMNS)


def _proposals(stack: Stack) -> QuerySet[ChangeSet]:
    return ChangeSet.objects.filter(root_id=stack.id, command=None)


def _graph_to_plan(runtime: Runtime, stack: Stack) -> Graph:
    """Load the graph, with the effects of commands that are accepted but not finished.

    Commands are read first, so the work of one that finishes in between shows in the rows.
    """
    commands = _open_commands(stack.id)
    graph = load_graph(stack, runtime)
    graph.has_open_commands = bool(commands)
    waiting = (it for it in commands if (it.kind, it.progress) == (Kind.PRUNE, Progress.WAITING))
    graph.awaiting_delete = [it.resource_id for it in waiting]
    for command in commands:
        if Kind(command.kind).supersedes:  # the newest wins, so a cancel withdraws the removals
            is_going_on = command.plan and command.rollback_to is None
            graph.accepted_removals = command.plan.removals if is_going_on else {}
    return graph


@Prepared
def _open_commands(root_id: str) -> QuerySet[Any]:
    commands = Command.objects.filter(root_id=root_id).exclude(progress=Progress.DONE)
    columns = ("kind", "progress", "resource_id", "rollback_to", "plan")
    planned: QuerySet[Any] = commands.annotate(plan=F("change_set__plan"))
    return planned.order_by("id").values_list(*columns, named=True)


@Prepared
def _since(root_id: str, revision: int) -> QuerySet[Revision]:
    return Revision.objects.filter(root_id=root_id, number__gte=revision)
