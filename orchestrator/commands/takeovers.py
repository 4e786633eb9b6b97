"""Reads the objects that a plan takes over, so that it lists only what really differs."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from orchestrator.cloud.errors import CloudError, brief
from orchestrator.engine.plan import takeovers
from orchestrator.engine.plan.plans import Plan, Planned
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.problems import Problem, Severity
from orchestrator.language.values import scrub
from orchestrator.models import ChangeSet, Project

from .adoption import rival_claims
from .preconditions import PlanChanged
from .preflight import Preflight


def read_takeovers(plan: Plan, preflight: Preflight, project: Project) -> list[Problem]:
    """Set `takeovers` on the plan's graph. If there are any, the plan must be made again."""
    planned = (it.planned for it in plan.changes if it.planned)
    taken = [(it, row) for it in planned if (row := it.decision.kept) and _is_taken_over(it, row)]
    applied, problems = {}, []
    for each, row in taken:
        try:
            actual = preflight.actual_properties(plan.graph, row, each.desired)
        except CloudError as error:
            cause = brief(scrub(str(error), [each.desired.properties, row.secret_id]))
            problems += _problems(each, "It cannot be taken over without reading it.", cause)
            continue
        if actual is None:
            what = f"The cloud no longer has the external object {row.shown_id}."
            problems += _problems(each, what, "Remove the resource, and then add it anew.")
            continue
        found = takeovers.compare(each.desired, actual)
        applied[row.id] = found.applied
        problems += _warnings(each, found.left)
    plan.graph.takeovers = applied
    rivals = _other_owners(plan.graph, [row for _, row in taken], project)
    return [*problems, *(Problem("held", it, "") for it in rivals)]


def check_still_unowned(change_set: ChangeSet, runtime: Runtime) -> None:
    """Raise `PlanChanged` if an object that a stored plan takes over has got an owner since."""
    if change_set.root and (row_ids := change_set.plan.takeovers):
        graph = load_graph(change_set.root, runtime)
        rows = [graph.resources[it] for it in row_ids if it in graph.resources]
        for refusal in _other_owners(graph, rows, change_set.project):
            raise PlanChanged(refusal)


def _other_owners(graph: Graph, taken: Sequence[ResourceRecord], project: Project) -> Iterator[str]:
    """If two resources managed one object, the removal of either would delete it."""
    if not taken:
        return
    yield from rival_claims({it.physical_id for it in taken}, project, graph.root.id)
    managed = (it for it in graph.resources.values() if it.is_in_cloud and not it.external)
    owners = {(it.implementation, graph.regional_id(it)): it for it in managed}
    for row in taken:
        if (
            owner := owners.setdefault((row.implementation, graph.regional_id(row)), row)
        ) is not row:
            what = f"'{graph.path(row)}' cannot take over {row.shown_id}"
            advice = "Give that resource an external_id first, in an update of its own."
            yield f"{what}, since '{graph.path(owner)}' manages that object. {advice}"


def _is_taken_over(planned: Planned, row: ResourceRecord) -> bool:
    return row.external and row.is_in_cloud and planned.desired.external_id is None


def _warnings(planned: Planned, left: dict[str, Any]) -> Iterator[Problem]:
    for name, real in sorted(left.items()):
        what = f"'{name}' is not applied: the cloud does not show it, and it could cost the object."
        advice = "A later change to it takes effect as usual."
        if real is not None:
            what = f"'{name}' is really {brief(json.dumps(real))}, and stays so."
            advice = "Only a replacement could change it. Write the real value."
        yield from (
            replace(it, severity=Severity.WARNING) for it in _problems(planned, what, advice)
        )


def _problems(planned: Planned, what: str, advice: str) -> list[Problem]:
    error = planned.desired.definition.where.error("takeover", what, advice)
    return [replace(it, path=planned.path) for it in error.problems]
