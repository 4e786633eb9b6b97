"""Makes a plan with access to the web and the cloud, which the planner alone does not have."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from django.conf import settings

from orchestrator.cloud.errors import CloudError, NotFound, brief
from orchestrator.cloud.fallback import NO_CREDENTIALS
from orchestrator.cloud.lookups import FINDERS, availability_zones, choices
from orchestrator.datatypes.commands import Apply
from orchestrator.engine.connections import Connections
from orchestrator.engine.plan import planner
from orchestrator.engine.plan.plans import Lookup, Plan, Planned
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.fetching import Web
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.problems import Problem, Problems, Severity, TemplateError, Unacceptable
from orchestrator.language.values import describe, is_known, reveal, scrub, select
from orchestrator.models import MetricSource, Project
from orchestrator.resources.hearth.base import ScalingRule
from orchestrator.resources.queries import CLOUD_SOURCE
from orchestrator.resources.scaling import ScalingGroup

from .preflight import Preflight
from .takeovers import read_takeovers


def web() -> Web:
    return Web(settings.HEARTH_FETCH_HOSTS, settings.HEARTH_LIMITS)


class WebAndCatalog(Web):
    def __init__(
        self, runtime: Runtime, project: Project, root_id: str = "", *, fetches: bool = True
    ) -> None:
        super().__init__(settings.HEARTH_FETCH_HOSTS if fetches else (), runtime.limits)
        self.connections, self._own_region = (
            Connections(runtime, project, root_id),
            project.region,
        )
        self._instead: dict[str, list[str]] = {}
        self.preflight = Preflight(self.connections, runtime)

    def regions_instead_of(self, wanted: str) -> list[str]:
        """Return the available regions if `wanted` is not one of them, and otherwise [].

        If Keystone is down, any region passes. It is checked again before use.
        """
        if wanted not in self._instead:
            self._instead[wanted] = []
            with suppress(CloudError):
                others = self.preflight.ask(
                    self._own_region, lambda _: self.connections.regions_instead_of(wanted)
                )
                self._instead[wanted] = others
        return self._instead[wanted]


class _CloudLookups(WebAndCatalog):
    def zones(self, region: Any) -> list[str]:
        if not is_known(region):
            what = "The zones cannot be listed for a region that is known only after apply."
            raise Unacceptable(what, "Write the region's name, or use a parameter.")
        try:
            return availability_zones(self.connections.to(region or self._own_region))
        except CloudError as error:
            what = f"The cloud did not list its zones: {brief(str(error))}"
            raise Unacceptable(what, "Try again.", code="unreachable") from None

    def identify(self, region: str, kind: str, name: str) -> str | None:
        with suppress(CloudError):
            return self.preflight.find(region, kind, name).get("id")
        return None

    def look_up(self, lookup: Lookup) -> None:
        """Check that a parameter with a custom constraint names something in the cloud.

        Only "not found" is an error, so that an outage does not block the repair of a stack.
        """
        name, where = lookup.parameter.name, lookup.parameter.where
        thing, cause = lookup.constraint.replace(".", " "), "Hearth cannot look those up."
        if finder := FINDERS.get(lookup.constraint):
            try:
                connection, value = self.connections.to(lookup.region), str(reveal(lookup.value))
                self.preflight.ask(lookup.region, lambda _: connection.find(*finder, value))
                return
            except NotFound:
                thing += "" if lookup.region == self._own_region else " in its stack's region"
                what = f"Parameter '{name}' is {describe(lookup.value)}, which names no {thing}."
                raise where.error("not-in-cloud", what, "Give a name or id that exists.") from None
            except CloudError as error:
                cause = scrub(str(error), lookup.value)[:200]
        error_ = where.error("unchecked", f"Whether '{name}' names a {thing} is unchecked.", cause)
        raise TemplateError(*(replace(it, severity=Severity.WARNING) for it in error_.problems))


def choices_for(runtime: Runtime, project: Project, root_id: str, constraint: str) -> list[str]:
    """List the values that satisfy a custom constraint. Empty if the cloud call fails."""
    try:
        return choices(Connections(runtime, project, root_id).to(project.region), constraint)
    except CloudError:
        return []


def preview(
    runtime: Runtime,
    project: Project,
    graph: Graph,
    source: Source,
    options: Apply,
) -> Plan:
    """Make a plan and check it against the cloud, or raise `TemplateError`.

    Callers must apply the plan's own `source`, which includes the fetched files. An adoption skips
    the preflight checks: nothing is created, so what the template names need not exist any more.
    """
    lookups = _CloudLookups(runtime, project, graph.root.id, fetches=not graph.withholds_secrets)
    if not lookups.connections.has_credentials:
        advice = (
            "An application credential cannot give it a trust. Sign in with a password once, or "
            f"have an administrator run: hearth cloud add CLOUD --project {project.id}"
        )
        raise TemplateError(Problem("no-credentials", NO_CREDENTIALS, advice))
    bundle = Bundle(replace(source, identities=[]), runtime.limits, lookups)
    problems = Problems()
    problems.add(*lookups.preflight.note_drift(graph) if options.converge else ())
    graph.found_working = lookups.preflight.find_working(graph)
    plan = planner.plan(graph, bundle, options)
    problems.add(*read_takeovers(plan, lookups.preflight, project))
    if lookups.preflight.read_shrinking_groups(plan) or graph.takeovers:
        plan = planner.plan(graph, bundle, options)
    distinct = {
        (it.region, it.constraint, repr(reveal(it.value))): it for it in reversed(plan.lookups)
    }
    for lookup in distinct.values():
        with problems.gathered():
            if reveal(lookup.value) != "":
                lookups.look_up(lookup)
    if not (options.adopts or problems.errors):  # a bad parameter would be reported at each use
        problems.add(*lookups.preflight.problems(plan), *_missing_sources(runtime, project, plan))
    found = bundle.presented([*problems, *plan.problems])
    if problems.errors:
        raise TemplateError(*found)
    return replace(plan, problems=found)


def _missing_sources(runtime: Runtime, project: Project, plan: Plan) -> Iterator[Problem]:
    """Report each metric source that a new or changed resource names, and the project lacks."""
    named = list(sources_named(plan))
    stored = MetricSource.objects.filter(project=project).values_list("name", flat=True)
    names = {CLOUD_SOURCE, *stored} if named else set()
    for planned, source in named:
        if not (
            reveal(source) in names or runtime.assumes(f"the metric source {describe(source)}")
        ):
            what = f"The project has no metric source {describe(source)}."
            advice = "An operator adds one with: hearth metrics add NAME URL"
            where = planned.desired.definition.at("properties")
            (problem,) = where.error("unknown-source", what, advice).problems
            yield replace(problem, path=planned.path)


def sources_named(plan: Plan) -> Iterator[tuple[Planned, Any]]:
    for planned in (it.planned for it in plan.changes if it.planned):
        kind, properties = planned.desired.type, planned.desired.properties
        if isinstance(kind, ScalingGroup):
            properties = select(properties, ["rolling_updates", "canary"])
        if isinstance(kind, ScalingGroup | ScalingRule):
            source = select(properties, ["source"])
            if is_known(source) and reveal(source):
                yield planned, source
