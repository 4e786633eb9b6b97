"""Plans an update, stores the plan as a change set, and accepts the command that carries it out.

Heat's API plans and accepts in one call, `update_stack`. The dashboard and `hearth plan` show the
plan in between, with the functions of `change_sets`.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from django.db.models import F, QuerySet
from msgspec import structs

from orchestrator.datatypes.change_sets import Review, Terms
from orchestrator.datatypes.commands import Apply
from orchestrator.datatypes.status import Kind, Progress
from orchestrator.engine.plan import planner
from orchestrator.engine.plan.coverage import Coverage, to_store
from orchestrator.engine.plan.plans import Plan
from orchestrator.engine.plan.withholding import baseline, without_values
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.observations import still_news
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.hiding import (
    hidden_by_name,
    hidden_values,
    keeping_hidden,
    unchanged_hidden_values,
)
from orchestrator.models import ChangeSet, Command, Revision, Snapshot, Stack
from orchestrator.models.stacks import sequence_of
from orchestrator.models.statements import Prepared, write_rows

from .admission import Admission, accepting
from .approval import NO_TERMS, level_for, permit, submitting
from .preconditions import PlanChanged, check_restorable, check_updatable
from .preview import preview
from .project_limits import check_rate
from .protection import check_plan
from .takeovers import check_still_unowned

_OVERTAKEN = "The stack has been updated since that plan was made."
_AS_IT_IS = Apply(keep_sizes=True)
_COLUMNS = [it.attname for it in ChangeSet._meta.fields]


def preview_update(runtime: Runtime, stack: Stack, source: Source, **options: Any) -> Plan:
    """Plan an update, and store nothing. `options` are those of `Apply`."""
    chosen = Apply(**options | ({"repair": True} if options.get("converge") else {}))
    sequence, earlier = sequence_of.one(stack.root_id), _since(stack.root_id, stack.good_revision)
    # After a failed update, the hidden values of either revision may be in use.
    source = keeping_hidden(source, source, *(it.source for it in earlier), limits=runtime.limits)
    plan = preview(runtime, stack.project, _graph_to_plan(runtime, stack), source, chosen)
    plan.problems += check_plan(plan)
    return replace(plan, based_on=max(it.number for it in earlier), sequence=sequence)


def preview_withholding(runtime: Runtime, stack: Stack, source: Source, options: Apply) -> Plan:
    """Plan an update for someone who may learn none of the stack's secrets."""
    limits, earlier = runtime.limits, _since(stack.root_id, stack.good_revision)
    sources, graph = [it.source for it in earlier], _graph_to_plan(runtime, stack)
    present = stack.effective_revision().source
    new, old = Bundle(source, limits), Bundle(present, limits)
    with_secrets, hidden = planner.draft_plan(graph, old, _AS_IT_IS), hidden_values(old).keys()
    kept = unchanged_hidden_values(new, old)
    graph.withholds_secrets = True
    without = planner.draft_plan(graph, Bundle(without_values(present, hidden), limits), _AS_IT_IS)
    graph.baseline = baseline(without, with_secrets)
    readable = without_values(hidden_by_name(source, *sources, limits=limits), kept)
    plan = preview(runtime, stack.project, graph, readable, options)
    plan.problems += check_plan(plan)
    whole = replace(plan.source, parameters=source.parameters, hidden=[])
    whole = keeping_hidden(whole, whole, *sources, limits=limits)
    # It has no `sequence`, so it is planned again, with the secrets, before it is accepted.
    return replace(plan, source=whole, based_on=max(it.number for it in earlier))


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
    **options: Any,
) -> None:
    """Plan an update and accept its command. `options` are those of `Apply`.

    If `source` was derived from the revision in effect, pass that revision's number as `based_on`,
    so that a concurrent update or rollback is not silently undone.
    """
    check_rate(stack.project, Kind.UPDATE, runtime.now())
    # With `converge` the worker reads every object, so this request need not wait for that. But
    # where a person must approve the plan, it must list the drift, and the worker must add nothing.
    is_reviewed = converge and bool(level_for(stack.project_id, stack.id))
    options |= {"repair": True, "converge": is_reviewed} if converge else {}
    plan = preview_update(runtime, stack, source, **options)
    terms = Terms(timeout_minutes, None if tags is None else tuple(tags))
    request = change_set_of(runtime, stack, plan, by, terms)
    with submitting(runtime), accepting(runtime, stack, by) as admission:
        if based_on is not None and based_on != stack.effective_revision().number:
            raise PlanChanged(_OVERTAKEN)
        if request.sequence != admission.sequence:
            _set_plan(request, plan := plan_again(runtime, stack, plan.source, request))
        if admission.approval and request.based_on != stack.latest_revision().number:
            raise PlanChanged(_OVERTAKEN)
        check_updatable(stack)
        if approved := permit(runtime, admission.approval, request, covers=partial(covers, plan)):
            approved.plan, request = request.plan, approved
        elif converge and not admission.approval:
            request.options = structs.replace(request.options, converge=True)
        _accept(admission, request, plan.source)


def change_set_of(
    runtime: Runtime, stack: Stack, plan: Plan, author: str, terms: Terms = NO_TERMS
) -> ChangeSet:
    """Describe a plan from `preview_update`. The result is not saved."""
    change_set = ChangeSet(
        id=runtime.new_id(),
        project_id=stack.project_id,
        root_id=stack.id,
        name=stack.name,
        summary=f"{_what(plan.options)}{' of' * bool(plan.options.snapshot)} {stack.name}",
        created_at=runtime.now(),
        author=author,
        based_on=plan.based_on,
        sequence=plan.sequence,
        options=structs.replace(plan.options, converge=False),  # the plan has read the drift
        terms=terms,
    )
    change_set.source = plan.source
    _set_plan(change_set, plan)
    return change_set


def accept_update(runtime: Runtime, change_set: ChangeSet, *, by: str) -> None:
    """Accept a stored update, or raise `PlanChanged` if it would now do more than it listed."""
    stack, source = change_set.root, change_set.source
    assert stack is not None
    with submitting(runtime), accepting(runtime, stack, by) as admission:
        if change_set.sequence != admission.sequence:
            _set_plan(change_set, plan_within(runtime, change_set))
        check_still_unowned(change_set, runtime)
        stored = permit(runtime, admission.approval, change_set)
        assert stored is not None
        stored.plan = change_set.plan
        _accept(admission, stored, source)


def plan_within(runtime: Runtime, change_set: ChangeSet) -> Plan:
    """Plan a stored update again, or raise `PlanChanged` if it would now do more than it listed."""
    stack = change_set.root
    assert stack is not None
    if change_set.based_on != stack.latest_revision().number:
        raise PlanChanged(_OVERTAKEN)
    if change_set.options.snapshot:
        check_restorable(change_set.options.snapshot)
    plan = plan_again(runtime, stack, change_set.source, change_set)
    if more := list(Coverage(change_set.plan, plan.graph).uncovered(plan)):
        verb = "destroy" if any(it.destroys for it in more) else "change"
        raise PlanChanged(f"The stack has changed, and the update would now {verb} more.")
    return plan


def plan_again(runtime: Runtime, stack: Stack, source: Source, earlier: ChangeSet) -> Plan:
    """Plan for a stack that may have changed. This asks no cloud, so it can run under the lock."""
    graph = _graph_to_plan(runtime, stack)
    graph.found_working, graph.takeovers = earlier.plan.found_working, earlier.plan.takeovers
    for row, seen in still_news(graph, earlier.plan.news):
        graph.take_note(row, seen)
    plan = planner.plan(graph, Bundle(source, runtime.limits), earlier.options)
    plan.problems += check_plan(plan)
    return plan


def _what(options: Apply) -> str:
    if not options.snapshot:
        return "update"
    snapshot = Snapshot.objects.filter(id=options.snapshot).only("name").first()
    return f"restore the snapshot {snapshot or options.snapshot}"


def covers(plan: Plan, earlier: ChangeSet) -> bool:
    return next(Coverage(earlier.plan, plan.graph).uncovered(plan), None) is None


def _set_plan(change_set: ChangeSet, plan: Plan) -> None:
    change_set.plan = to_store(plan)
    change_set.destroys = bool(plan.destroyed_objects) or not all(plan.restrictions.values())


def _accept(admission: Admission, change_set: ChangeSet, source: Source) -> None:
    options, terms = change_set.options, change_set.terms
    check_updatable(admission.stack)
    if options.snapshot:
        check_restorable(options.snapshot)
    number = admission.revise(source, terms, options.rollback)
    if not admission.stack.good_revision:  # a rollback would delete everything
        options = structs.replace(options, rollback=False)
    summary = f"{_what(options)} {'as' if options.snapshot else 'to'} revision {number}"
    summary += ", and repair drift" * options.repair + ", with backups first" * options.back_up
    summary += ", and lift protection" * (not all(change_set.plan.restrictions.values()))
    change_set.command = admission.accept(Kind.UPDATE, summary, arguments=options)
    change_set.state, change_set.content = Review.APPLIED, None
    write_rows(ChangeSet, [change_set], _COLUMNS)
    if terms.tags is not None:
        admission.tag(terms.tags)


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
