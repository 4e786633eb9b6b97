"""Runs one drift scan of a root stack, and stores the result."""

from collections.abc import Callable
from functools import partial

from django.db.models import QuerySet

from orchestrator.engine.conditions import update_conditions
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import Batch, Journal
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.observations import after_comparison
from orchestrator.engine.state.store import Store
from orchestrator.models import Control, DriftMonitor, Stack
from orchestrator.models.locking import writing

from .healing import groups_to_heal, has_failed_to_heal, heal
from .observations import ScanResult, gather, monitored_branches


class _Interrupted(Exception):
    """A command ran during the scan, so the scan's result may be out of date."""


def scan(claim: DriftMonitor, runtime: Runtime) -> None:
    try:
        _scan(claim, runtime)
    except _Interrupted:
        with writing():  # repeat the scan once the stack is idle
            _held(claim).update(due_at=runtime.now())


def _scan(claim: DriftMonitor, runtime: Runtime) -> None:
    root = claim.root
    found = gather(root, _read(root, monitored_branches, runtime)[0], runtime)
    fence, batch, groups = None, Batch(), {}
    # The full graph may be huge, so load it only when needed, and before taking the lock.
    is_news = found.news or found.problem != root.scan_problem
    if is_news or (claim.heals and has_failed_to_heal(root)):
        graph, fence = _read(root, load_graph, runtime)
        batch, groups = _compare(graph, found, runtime), groups_to_heal(graph)
    with Control.locked(root.id) as control:
        if (monitor := _held(claim).first()) is None:
            return
        if fence is not None and fence != _fence_at_rest(root):
            raise _Interrupted
        if batch:  # borrowing the lease would invalidate a worker's cached graph
            with Store.borrow(root.id, runtime) as store:
                assert store is not None, "the stack is locked and at rest"
                store.commit(batch)
        if monitor.due_at == claim.due_at:  # otherwise another scan was requested meanwhile
            monitor.due_at, monitor.is_requested = None, False
        _note_answers(monitor, found)
        heal(runtime, monitor, groups if monitor.heals and not found.problems else {})
        monitor.save()
        control.refresh_from_db()
        control.publish([], partial(runtime.notify, root.id, root.project_id))


def _held(claim: DriftMonitor) -> QuerySet[DriftMonitor]:
    """Select the claimed monitor. Empty if the stack is gone or a later scan has begun."""
    return DriftMonitor.objects.filter(pk=claim.pk, tried_at=claim.tried_at)


def _read(
    root: Stack, load: Callable[[Stack, Runtime], Graph], runtime: Runtime
) -> tuple[Graph, int]:
    """Load a graph, and return it with the fencing number.

    Loading takes several queries, so this raises `_Interrupted` if anyone held the lease in the
    meantime.
    """
    fence = _fence_at_rest(root)
    graph = load(root, runtime)
    if fence != _fence_at_rest(root):
        raise _Interrupted
    return graph, fence


def _fence_at_rest(root: Stack) -> int:
    if (control := Control.objects.filter(root=root, due_at=None).first()) is None:
        raise _Interrupted
    return control.fence


def _compare(graph: Graph, found: ScanResult, runtime: Runtime) -> Batch:
    journal = Journal(graph, runtime)
    if graph.root.scan_problem != found.problem:
        graph.root.scan_problem = found.problem
        journal.save(graph.root)
    for observation in found.news:
        row = graph.resources.get(observation.row.id)
        if row is None or row.finished_at != observation.row.finished_at:
            raise _Interrupted
        observed = after_comparison(graph, row, observation.differences, runtime.now())
        journal.set_observed(row, observed)
    update_conditions(graph, journal, runtime.now())
    return journal.take()


def _note_answers(monitor: DriftMonitor, found: ScanResult) -> None:
    monitor.problem = found.problem
    if found.problems:
        monitor.unknown_since = monitor.unknown_since or monitor.tried_at
        monitor.unwatched |= found.unwatched
    else:
        monitor.unwatched = found.unwatched
        monitor.scanned_at, monitor.unknown_since = monitor.tried_at, None
