"""Plans that may consult the web and the project's cloud. The planner itself does neither."""

from dataclasses import replace
from typing import Any

from django.conf import settings

from . import tasks
from .cloud.errors import CloudError, CredentialsRefused, NotFound, TemporaryError, brief
from .cloud.fallback import NO_CREDENTIALS
from .cloud.lookups import FINDERS, availability_zones, choices
from .engine import planner
from .engine.graph import Graph
from .engine.line import Line
from .engine.plans import Lookup, Plan
from .fetching import Web
from .language.bundle import Bundle, Source
from .language.problems import Problem, Problems, Severity, TemplateError, Unacceptable
from .language.values import describe, is_known, reveal, scrub
from .models import Project


def web() -> Web:
    return Web(settings.HEARTH_FETCH_HOSTS, tasks.runtime().limits)


class WebAndCatalog(Web):
    def __init__(self, project: Project, root_id: str = "") -> None:
        super().__init__(settings.HEARTH_FETCH_HOSTS, tasks.runtime().limits)
        self.line, self._own_region = Line(tasks.runtime(), project, root_id), project.region
        self._instead: dict[str, list[str]] = {}
        self._outages: dict[str, CloudError] = {}
        """By region."""

    def regions_instead_of(self, wanted: str) -> list[str]:
        """If Keystone is down, any region passes. It is checked again before it is used."""
        if wanted not in self._instead and self._own_region not in self._outages:
            try:
                self._instead[wanted] = self.line.regions_instead_of(wanted)
            except CloudError as error:
                self._outages[self._own_region] = error
        return self._instead.get(wanted, [])


class _Surroundings(WebAndCatalog):
    def zones(self, region: Any) -> list[str]:
        if not is_known(region):
            what = "The zones cannot be listed for a region that is known only after apply."
            raise Unacceptable(what, "Write the region's name, or use a parameter.")
        try:
            return availability_zones(self.line.to(region or self._own_region))
        except CloudError as error:
            what = f"The cloud did not list its zones: {brief(str(error))}"
            raise Unacceptable(what, "Try again.", code="unreachable") from None

    def look_up(self, lookup: Lookup) -> None:
        """Only "not found" is an error: a cloud that is down must not stop a stack's repair."""
        name, where = lookup.parameter.name, lookup.parameter.where
        thing, cause = lookup.constraint.replace(".", " "), "Hearth cannot look those up."
        if finder := FINDERS.get(lookup.constraint):
            try:
                if outage := self._outages.get(lookup.region):
                    raise outage
                self.line.to(lookup.region).find(*finder, str(reveal(lookup.value)))
                return
            except NotFound:
                thing += "" if lookup.region == self._own_region else " in its stack's region"
                what = f"Parameter '{name}' is {describe(lookup.value)}, which names no {thing}."
                raise where.error("not-in-cloud", what, "Give a name or id that exists.") from None
            except CloudError as error:
                if isinstance(error, TemporaryError | CredentialsRefused):
                    self._outages[lookup.region] = error
                cause = scrub(str(error), lookup.value)[:200]
        error_ = where.error("unchecked", f"Whether '{name}' names a {thing} is unchecked.", cause)
        raise TemplateError(*(replace(it, severity=Severity.WARNING) for it in error_.problems))


def choices_for(project: Project, root_id: str, constraint: str) -> list[str]:
    """What a parameter with this custom constraint could name. None, if the cloud will not say."""
    try:
        return choices(Line(tasks.runtime(), project, root_id).to(project.region), constraint)
    except CloudError:
        return []


def preview(project: Project, graph: Graph, source: Source, **terms: bool) -> Plan:
    """Raises `TemplateError`. Apply the plan's own `source`, which holds what was fetched."""
    if not (surroundings := _Surroundings(project, graph.root.id)).line.has_credentials:
        advice = (
            "An application credential cannot give it a trust. Sign in with a password once, or "
            f"have an administrator run: hearth cloud add CLOUD --project {project.id}"
        )
        raise TemplateError(Problem("no-credentials", NO_CREDENTIALS, advice))
    bundle = Bundle(source, tasks.runtime().limits, surroundings)
    plan, problems = planner.plan(graph, bundle, **terms), Problems()
    distinct = {
        (it.region, it.constraint, repr(reveal(it.value))): it for it in reversed(plan.lookups)
    }
    for lookup in distinct.values():
        with problems.gathered():
            if reveal(lookup.value) != "":
                surroundings.look_up(lookup)
    found = bundle.presented([*problems, *plan.problems])
    if problems.errors:
        raise TemplateError(*found)
    return replace(plan, problems=found)
