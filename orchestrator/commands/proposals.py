"""Plans the files that `hearth plan` sends, for a stack that may not exist yet."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec import structs

from orchestrator.datatypes.change_sets import Terms
from orchestrator.datatypes.commands import Apply
from orchestrator.datatypes.status import Action, State
from orchestrator.engine.plan.parameter_changes import parameter_changes
from orchestrator.engine.plan.plans import Plan
from orchestrator.engine.runtime import Runtime
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.equivalence import define_the_same
from orchestrator.language.hiding import changes_a_hidden_value, omitted_hidden_values
from orchestrator.language.problems import TemplateError
from orchestrator.models import ChangeSet, Project, Stack

from .change_sets import propose
from .creation import check_name, empty_graph
from .preconditions import check_updatable
from .preview import preview
from .project_limits import check_stack_count
from .updates import preview_update, preview_withholding


@dataclass(frozen=True)
class Proposal:
    change_set: ChangeSet
    plan: Plan
    other_changes: Sequence[str] = ()
    """A sentence for each change that is not to a resource or a parameter."""
    kept_parameters: Collection[str] = ()
    """The hidden parameters that were not given, and keep their values."""


def propose_files(
    runtime: Runtime,
    target: Project | Stack,
    name: str,
    source: Source,
    options: Apply,
    terms: Terms,
    *,
    by: str,
    withholds_secrets: bool,
) -> Proposal:
    """Store the plan to create or update a stack, and put it up for any approval that it needs."""
    others, kept = list[str](), list[str]()
    if isinstance(target, Stack):
        plan, others, kept = _plan_update(runtime, target, source, options, withholds_secrets)
        others += changed_settings(target, plan, terms)
        is_empty = not (plan.changes or others or parameter_changes(plan, runtime.limits))
        terms = structs.replace(terms, is_empty=is_empty)
    else:
        check_name(target, name)
        check_stack_count(target, adding=1)
        graph = empty_graph(runtime, target, name, runtime.new_id())
        graph.withholds_secrets = withholds_secrets
        plan = preview(runtime, target, graph, source, Apply(rollback=options.rollback))
    stored = propose(runtime, target, plan, by=by, terms=terms, submits=True)
    if stored.terms.commit != terms.commit and not withholds_secrets:  # it was submitted before
        stored.terms = structs.replace(stored.terms, commit=terms.commit)
        stored.save(update_fields=["terms"])
    return Proposal(stored, plan, others, kept)


def guesses_a_secret(runtime: Runtime, stack: Stack, source: Source) -> bool:
    """Whether a plan of this source would tell that a hidden parameter has another value."""
    present = stack.effective_revision().source
    return changes_a_hidden_value(Bundle(source, runtime.limits), Bundle(present, runtime.limits))


def _plan_update(
    runtime: Runtime, stack: Stack, source: Source, options: Apply, withholds_secrets: bool
) -> tuple[Plan, list[str], list[str]]:
    """Return the plan, and the `other_changes` and `kept_parameters` that its files lead to."""
    check_updatable(stack)
    present = stack.effective_revision().source
    new, old = Bundle(source, runtime.limits), Bundle(present, runtime.limits)
    # Heat would reset a password that is left out to its default.
    kept = omitted_hidden_values(new, old)

    def plan_of(source: Source) -> Plan:
        if withholds_secrets:
            return preview_withholding(runtime, stack, source, options)
        return preview_update(runtime, stack, source, **structs.asdict(options))

    plan = plan_of(replace(source, parameters=source.parameters | kept))
    changes_parameters = bool(parameter_changes(plan, runtime.limits))
    if not define_the_same(Bundle(plan.source, runtime.limits), old):
        is_unexplained = not (plan.changes or plan.restrictions or changes_parameters)
        note = "The files change in a way that no resource shows, such as an output or a hook."
        return plan, [note] * is_unexplained, list(kept)
    # A group's definition holds the name of its members' template, which another client respells.
    is_renamed = source.files.keys() != present.files.keys()
    if is_renamed and plan.changes and not changes_parameters:
        with suppress(TemplateError):
            if not (unchanged := plan_of(present)).changes:
                plan = replace(unchanged, problems=plan.problems)
    return plan, [], list(kept)


def changed_settings(stack: Stack, plan: Plan, terms: Terms) -> Iterator[str]:
    """Yield a sentence for each thing that an update changes beside resources and parameters."""
    last, tags = stack.latest_revision(), [it.name for it in stack.tags.all()]
    if terms.tags is not None and set(terms.tags) != set(tags):
        yield (
            f"The tags become: {', '.join(terms.tags)}." if terms.tags else "The tags are removed."
        )
    if terms.timeout_minutes not in (None, last.timeout_minutes):
        yield f"The timeout goes from {last.timeout_minutes} to {terms.timeout_minutes} minutes."
    if plan.options.rollback != last.rollback:
        yield f"Rollback on failure is turned {'on' if plan.options.rollback else 'off'}."
    for row_id, is_restricted in plan.restrictions.items():
        path = plan.graph.path(plan.graph.resources[row_id])
        yield f"{path} {'becomes' if is_restricted else 'is no longer'} protected from deletion."
    is_unfinished = stack.good_revision != stack.effective_revision().number
    if (stack.action, stack.state) == (Action.DELETE, State.FAILED):
        yield f"The stack is {stack.status}, and this update puts it back in use."
    elif is_unfinished and stack.state == State.FAILED:
        yield f"The stack is {stack.status}, and this update finishes it."
