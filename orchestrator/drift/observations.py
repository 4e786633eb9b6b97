"""Reads a stack's objects from the cloud, type by type, and compares each with its row."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from django.db.models import Q

from orchestrator.cloud.errors import CloudError, brief, printable
from orchestrator.datatypes.stages import Stage
from orchestrator.engine.apply.operations.targets import make_target
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.loading import load_branch
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.engine.state.software_configs import site_of
from orchestrator.language.values import scrub
from orchestrator.models import Resource, Stack
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.ops.tracing import frames_of
from orchestrator.resources.base import CloudType
from orchestrator.resources.differences import Difference
from orchestrator.resources.drift import find_drift
from orchestrator.resources.registry import names_of

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Observation:
    row: ResourceRecord
    """The row as it was before the cloud was read."""
    differences: Sequence[Difference]


@dataclass
class ScanResult:
    news: list[Observation] = field(default_factory=list)
    """Observations of the rows that have drift now, or had it before."""
    problems: dict[tuple[str, str], str] = field(default_factory=dict)
    """An error message for each (region, service) that did not answer."""
    unwatched: dict[str, dict[str, str]] = field(default_factory=dict)
    """As in `DriftMonitor`."""

    @property
    def problem(self) -> str:
        return " ".join(f"{it.rstrip('.')}." for it in self.problems.values())


def monitored_branches(root: Stack, runtime: Runtime) -> Graph:
    """Load only the monitored rows and their owners, which may be a small part of the tree."""
    stacks = Stack.objects.filter(Q(deleted_at=None) | Q(id=root.id), root=root)
    live = Resource.objects.filter(root=root, deleted_at=None)
    rows = live.filter(
        Q(implementation__in=names_of(CloudType)) | Q(id__in=stacks.values("owner_id"))
    )
    return load_branch(stacks, rows, site_of(root.project, runtime, root.id))


def gather(root: Stack, graph: Graph, runtime: Runtime) -> ScanResult:
    found, cloud_in = (
        ScanResult(),
        cache(partial(Connections(runtime, root.project, root.id).budgeted_cloud, is_scan=True)),
    )
    alike: dict[tuple[str, CloudType], list[ResourceRecord]] = defaultdict(list)
    for row in graph.resources.values():
        if isinstance(kind := row.type, CloudType) and _is_comparable(row):
            alike[graph.region(row), kind].append(row)
    for (region, kind), rows in alike.items():
        if (service := (region, kind.service_name)) in found.problems:
            continue  # each further request might take the whole timeout
        cloud = cloud_in(region)
        targets = [make_target(row, row.name, graph, cloud, runtime) for row in rows]
        try:
            findings = find_drift(kind, targets)
        except DATABASE_OUTAGE:
            raise
        except Exception as error:
            place = f"{kind.service_name} in {region}" if region else kind.service_name
            found.problems[service] = f"{place}: {_explain(error, rows)}"
        else:
            differences = findings.differences
            if findings.unwatched:
                found.unwatched[kind.name] = found.unwatched.get(kind.name, {}) | findings.unwatched
            seen = (Observation(it, differences[it.id]) for it in rows if it.id in differences)
            found.news += (it for it in seen if _may_be_news(it, graph))
    return found


def _may_be_news(seen: Observation, graph: Graph) -> bool:
    row = seen.row
    ignored = graph.ignored_in(row) if seen.differences else ()
    return bool(row.drift or row.accepted or any(it.what not in ignored for it in seen.differences))


def _is_comparable(row: ResourceRecord) -> bool:
    """Whether to scan this row.

    An unfinished or released object is not expected to match its row, so it is scanned only if it
    has recorded drift, which must be able to clear.
    """
    is_at_rest = row.is_monitored and row.exists and not row.is_busy
    return is_at_rest and (bool(row.drift) or row.stage == Stage.CREATED)


def _explain(error: Exception, rows: Sequence[ResourceRecord]) -> str:
    if isinstance(error, CloudError):
        return printable(brief(scrub(str(error), [row.properties for row in rows])))
    logger.error(
        "A drift scan of %s raised %s\n%s",
        rows[0].type_name,
        type(error).__name__,
        frames_of(error),
    )
    return f"Hearth could not read the answer ({type(error).__name__})."
