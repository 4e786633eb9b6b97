"""Checks a plan against the cloud, to find failures that are certain before they happen."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from typing import Any, TypeVar

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import (
    CloudError,
    CredentialsRefused,
    NotFound,
    NotOffered,
    TemporaryError,
    brief,
)
from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.observed import Observed, drift_in
from orchestrator.engine.apply.objects.inspection import inspectable, listed_rows
from orchestrator.engine.apply.operations.targets import make_target
from orchestrator.engine.connections import Connections
from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.plan.comparison import must_go_first
from orchestrator.engine.plan.plans import Change, Plan, Planned
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.observations import after_comparison
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.engine.state.secrets import quotable
from orchestrator.language.problems import Problem, Severity
from orchestrator.language.values import describe, is_known, reveal, scrub
from orchestrator.resources.base import CloudType, Phase, Properties, Seen, Target
from orchestrator.resources.contract.protocols import BacksUp, ReadsProperties, ReportsBlockers
from orchestrator.resources.contract.target import BackupTarget
from orchestrator.resources.drift import find_drift
from orchestrator.resources.hearth.base import ScalingRule
from orchestrator.resources.meaning import Reference, references
from orchestrator.resources.plugins import is_plugin
from orchestrator.resources.rest import RestType

T = TypeVar("T")
MOST_OBJECTS_READ = 50
MOST_BLOCKERS_NAMED = 3
_NOUNS = {"ip": "floating IP", "keypair": "key pair", "type": "volume type", "zone": "DNS zone"}


class Preflight:
    """Runs the checks. It caches answers, and times out only once on a region that is down."""

    def __init__(self, connections: Connections, runtime: Runtime) -> None:
        self._cloud_in, self._runtime = cache(connections.cloud), runtime
        self._outages: dict[str, CloudError] = {}
        self._refusals: dict[tuple[str, str, str], CloudError] = {}

    def ask(self, region: str, question: Callable[[Cloud], T]) -> T:
        if outage := self._outages.get(region):
            raise outage
        try:
            return question(self._cloud_in(region))
        except (TemporaryError, CredentialsRefused) as error:
            self._outages[region] = error
            raise

    def find(self, region: str, kind: str, name: str) -> Mapping[str, Any]:
        if refusal := self._refusals.get((region, kind, name)):
            raise refusal
        try:
            return self.ask(region, lambda cloud: cloud.find(kind, name))
        except CloudError as error:
            self._refusals[region, kind, name] = error
            raise

    def note_drift(self, graph: Graph) -> Iterator[Problem]:
        """Set on the graph's rows the drift that `converge` would find, without storing it."""
        for kind, rows in inspectable(graph, graph.resources.values()):
            try:
                for row, seen in self._scan(graph, kind, rows):
                    if drift_in(seen) or row.drift:
                        graph.take_note(row, seen)
            except CloudError as error:
                what = f"The drift of {kind.name} is unchecked, so more may change."
                cause = brief(scrub(str(error), [row.properties for row in rows]))
                yield Problem("unchecked", what, cause, severity=Severity.WARNING)

    def read_shrinking_groups(self, plan: Plan) -> bool:
        """Read the members of each group that must choose which to shed. True if there is news.

        If the cloud does not answer, the plan goes by what is on record.
        """
        graph = plan.graph
        going = (
            graph.resources.get(it.resource_id)
            for it in plan.changes
            if it.verb is Verb.DELETE and it.certain
        )
        stacks = {it.stack_id for it in going if it and graph.scaling_group(it.stack_id)}
        rows = (it for each in sorted(stacks) for it in graph.below(graph.stacks[each]))
        for kind, alike in inspectable(graph, listed_rows(rows)):
            with suppress(CloudError):
                for row, seen in self._scan(graph, kind, alike):
                    has_new_status = row.observed and row.observed.status is not seen.status
                    if has_new_status or drift_in(seen) != row.drift:
                        graph.take_note(row, seen)
        return bool(graph.news)

    def _scan(
        self, graph: Graph, kind: CloudType, rows: list[ResourceRecord]
    ) -> Iterator[tuple[ResourceRecord, Observed]]:
        targets = [self._target(graph, row) for row in rows]
        found = self.ask(graph.region(rows[0]), lambda _: find_drift(kind, targets)).differences
        for row in (it for it in rows if it.id in found):
            yield row, after_comparison(graph, row, found[row.id], self._runtime.now())

    def find_working(self, graph: Graph) -> list[str]:
        """Read the objects whose last action failed, and return the row ids of those that work.

        The plan need not then list their replacement as possible.
        """
        failed = (
            it for it in graph.resources.values() if it.has_failed and it.physical_id and it.exists
        )
        working = []
        for row in islice(
            (it for it in failed if it.is_in_cloud and not is_plugin(it.type)), MOST_OBJECTS_READ
        ):
            with suppress(CloudError):
                seen = self._observe(graph, row)
                working += [row.id] if seen and seen.phase is Phase.READY else []
        return working

    def actual_properties(
        self, graph: Graph, row: ResourceRecord, desired: Desired
    ) -> Properties | None:
        """Read an external row's object. None if it is gone, and empty if its type cannot tell."""
        defined = replace(
            row, properties={k: it for k, it in desired.properties.items() if is_known(it)}
        )
        if (seen := self._observe(graph, defined)) is None:
            return None
        kind, shown = row.type, (seen.attributes or {}).get("show")
        if not isinstance(kind, ReadsProperties):
            return {}
        if not shown:
            raise CloudError(f"It is busy: {seen.detail}. Try again when that has ended.")
        return self.ask(graph.region(row), partial(kind.actual_properties, shown))

    def problems(self, plan: Plan) -> Iterator[Problem]:
        working = [(it.planned, it.copies) for it in plan.changes if it.planned]
        working += [(it, 0) for it in plan.future_members]
        names = {name for it, copies in working for name in _names_given(it, is_sample=copies != 1)}
        for planned, copies in working:
            for reference in _needed(planned, plan.graph):
                kinds = (reference.kind.removeprefix("external_"), "")
                if names.isdisjoint(product(kinds, (reference.name, _any_index(reference.name)))):
                    for problem in self._absence(planned, reference, plan.graph):
                        yield problem if copies else replace(problem, severity=Severity.WARNING)
        yield from self._trouble_with_backups(plan)
        going = (it for it in plan.changes if it.verb in (Verb.DELETE, Verb.REPLACE) and it.certain)
        rows = ((it, plan.graph.resources.get(it.resource_id)) for it in going if not it.retains)
        blockable = ((it, row) for it, row in rows if row and _may_be_blocked(row))
        for change, row in islice(blockable, MOST_OBJECTS_READ):
            with suppress(CloudError):  # the update itself will report the error
                yield from self._blockage(plan, change, row)
        yield from self._missing_services(it for it, copies in working if copies)

    def _missing_services(self, working: Iterable[Planned]) -> Iterator[Problem]:
        """Report each service that a new object needs, and that the cloud lacks."""
        first_users: dict[tuple[str, str], Planned] = {}
        for planned in working:
            kind, decision = planned.desired.type, planned.decision
            is_new = decision.verb is Verb.ADD and decision.certain
            if is_new and isinstance(kind, RestType) and isinstance(planned.region, str):
                first_users.setdefault((planned.region, kind.service), planned)
        for (region, service), planned in first_users.items():
            try:
                self.ask(region, lambda cloud: cloud.service(service).connect().discover(service))  # noqa: B023
            except NotOffered as error:
                what = f"{planned.desired.type.name} is not available here."
                where = planned.desired.definition.at("type")
                (problem,) = where.error("type-unavailable", what, str(error)).problems
                yield replace(problem, path=planned.path)
            except CloudError:  # the update itself will report it
                continue

    def _trouble_with_backups(self, plan: Plan) -> Iterator[Problem]:
        """Report each backup that a restore needs and the cloud lacks, or that it cannot use."""
        restored = [it.planned for it in plan.changes if it.planned and it.planned.desired.backup]
        for planned in restored[:MOST_OBJECTS_READ]:
            with suppress(CloudError):  # the update itself will report the error
                if isinstance(planned.region, str) and (trouble := self._unusable(planned)):
                    what = f"'{planned.path}' cannot be restored. {trouble}"
                    yield Problem(
                        "not-in-cloud", what, "Choose another snapshot.", path=planned.path
                    )
        used = {it.desired.backup for it in restored}
        for path, backup in plan.options.backups.items():
            if backup not in used and not _may_be_added(plan, path):
                what = f"'{path}' is not restored, since the stack will not hold it."
                advice = f"Its data stays in the backup {backup}."
                yield Problem("not-restored", what, advice, path=path, severity=Severity.WARNING)

    def _unusable(self, planned: Planned) -> str:
        kind, backup = planned.desired.type, planned.desired.backup
        assert isinstance(kind, BacksUp)
        target = partial(BackupTarget, name="", token="", source_id="", id=backup)
        seen = self.ask(planned.region, lambda cloud: kind.observe_backup(target(cloud)))
        if seen is None:
            return f"Its backup {backup} is no longer in the cloud."
        return seen.detail if seen.phase is Phase.FAILED else ""

    def _absence(self, planned: Planned, reference: Reference, graph: Graph) -> Iterator[Problem]:
        """Report a reference to an object that the cloud lacks.

        Only "not found" is an error. Other failures are warnings, so that an outage does not block
        the repair of a stack.
        """
        noun, value = _noun(reference.kind), describe(reference.value)
        try:
            self.find(planned.region, reference.kind, reference.name)
            return
        except NotFound:
            code, what = "not-in-cloud", f"The cloud has no {noun} {value}."
            advice, is_certain = "Give a name or id that exists.", planned.decision.certain
            if own := graph.in_cloud.get(reference.name):
                advice = f"'{graph.path(own)}' was found missing. Repair the stack to make it anew."
            if not isinstance(reference.value, str):
                what = f"The cloud has no {noun} that this hidden value names."
        except CloudError as error:
            code, what = "unchecked", f"Whether the cloud has the {noun} {value} is unchecked."
            advice, is_certain = brief(scrub(str(error), reference.value)), False
        where = planned.desired.definition.at("properties")
        for key in reference.path:
            where /= key
        (problem,) = where.error(code, what, advice, f"Error validating value {value}").problems
        severity = Severity.ERROR if is_certain else Severity.WARNING
        yield replace(problem, path=planned.path, severity=severity)

    def _blockage(self, plan: Plan, change: Change, row: ResourceRecord) -> Iterator[Problem]:
        """Report an object that cannot be deleted because it is in use.

        The update would otherwise retry the delete until its timeout.
        """
        kind, target = row.type, self._target(plan.graph, row)
        assert isinstance(kind, ReportsBlockers)
        blockers = self.ask(plan.graph.region(row), lambda _: kind.blockers(target))
        planned = change.planned
        if not (goes_first := planned and must_go_first(row, planned.desired)):
            rows = filter(None, (plan.graph.resources.get(it.resource_id) for it in plan.changes))
            moving = {part for it in rows for part in it.physical_id.split(":")}
            blockers = [it for it in blockers if moving.isdisjoint(it.ids)]
        if not blockers:
            return
        named, graph = blockers[:MOST_BLOCKERS_NAMED], plan.graph
        theirs = (graph.in_cloud.get(each) for it in named for each in it.ids)
        secrets = [quotable(graph, it) for it in (row, *theirs) if it]
        users = scrub(", ".join(it.title for it in named), secrets)
        what = f"'{change.path}' cannot be deleted while it is in use by {users}."
        advice = "Move or remove what uses it in an earlier update."
        if planned and goes_first:
            advice = f"It must go before its replacement can be made. {advice}"
            (problem,) = planned.desired.definition.where.error("in-use", what, advice).problems
            yield replace(problem, path=change.path)
        else:
            yield Problem("in-use", what, advice, path=change.path, severity=Severity.WARNING)

    def _observe(self, graph: Graph, row: ResourceRecord) -> Seen | None:
        return self.ask(graph.region(row), lambda _: row.type.observe(self._target(graph, row)))

    def _target(self, graph: Graph, row: ResourceRecord) -> Target:
        cloud = self._cloud_in(graph.region(row))
        return make_target(row, graph.physical_name(row), graph, cloud, self._runtime)


def _needed(planned: Planned, graph: Graph) -> Iterator[Reference]:
    """Yield the references that the update will look up in the cloud.

    Unchanged properties are skipped: a server that stays may have outlived its image.
    """
    desired, decision = planned.desired, planned.decision
    if desired.backup:  # it takes the place of the image or whatever else the object came from
        return
    if isinstance(desired.type, CloudType | ScalingRule) and isinstance(planned.region, str):
        for reference in references(desired.type.properties, desired.properties):
            own = graph.in_cloud.get(reference.name)
            is_sent = not decision.kept or reference.path[0] in decision.changed
            if is_sent and (own is None or own.is_gone):
                yield reference


def _may_be_added(plan: Plan, path: str) -> bool:
    """Whether this path is in a new member of an indexed group. One sample stands for all those."""
    names, outline = path.split(PATH_SEPARATOR), plan.outline
    for name in names:
        if (found := next((it for it in outline if name in it.names), None)) is None:
            return False
        outline = found.inside
    return True


def _names_given(planned: Planned, *, is_sample: bool) -> set[tuple[str, str]]:
    """Return the (kind, name) pairs by which others may refer to an object not yet created."""
    kind, properties = planned.desired.type, planned.desired.properties
    if not (kind.findable_as or is_plugin(kind)):  # a plug-in's object may be of any kind
        return set()
    naming_others = {it.path[0] for it in references(kind.properties, properties)}
    own = (reveal(it) for name, it in properties.items() if name not in naming_others)
    names = {it for it in own if isinstance(it, str)}
    names |= set(map(_any_index, names if is_sample else ()))
    return {(kind.findable_as, it) for it in names}


def _any_index(name: str) -> str:
    """Replace numbers with "%index%", so that a sample member's names match its siblings'."""
    return re.sub(r"\d+", "%index%", name)


def _may_be_blocked(row: ResourceRecord) -> bool:
    is_there = row.exists and bool(row.physical_id) and not (row.is_gone or row.external)
    return is_there and isinstance(row.type, ReportsBlockers)


def _noun(kind: str) -> str:
    return _NOUNS.get(kind, kind.replace("_", " "))
