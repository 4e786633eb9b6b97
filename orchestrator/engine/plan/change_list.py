"""Turns the planner's decisions into a plan's changes, with all that each takes along."""

from collections.abc import Iterable
from dataclasses import replace

from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.status import State
from orchestrator.engine.state.records import ResourceRecord

from .comparison import erases_data
from .findings import Place
from .plans import Change, Plan, Planned


class ChangeList:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._graph = plan, plan.graph

    def add(self, planned: Planned, rows: list[ResourceRecord], place: Place) -> None:
        decision, desired, row = planned.decision, planned.desired, planned.decision.row
        if decision.verb is Verb.KEEP:
            self._plan.unchanged += 1
        elif place.copies:
            erases = row is not None and erases_data(row, desired.properties, decision.changed)
            self._plan.changes.append(
                Change(
                    decision.verb,
                    str(place),
                    desired.definition.type,
                    decision.because,
                    decision.certain,
                    place.copies,
                    resource_id=row.id if row else "",
                    physical_id=row.shown_id if row else "",
                    erases=decision.verb is Verb.CHANGE and erases,
                    retains=decision.verb is Verb.REPLACE
                    and row is not None
                    and row.is_kept_in_cloud,
                    is_repair=decision.is_repair,
                    planned=planned,
                )
            )
        if row and decision.verb is Verb.REPLACE and (nested := self._graph.nested(row)):
            for inner in self._graph.rows(nested):
                self.add_deletion(
                    inner, f"{row.name} is replaced", decision.certain, row.is_retained
                )
        for other in rows:
            if other is not row:
                changes, first = self._plan.changes, len(self._plan.changes)
                self.add_deletion(other, "an earlier update left it behind", decision.certain)
                changes[first:] = [replace(it, is_repair=True) for it in changes[first:]]

    def add_deletion(
        self, row: ResourceRecord, because: str, certain: bool = True, retained: bool = False
    ) -> None:
        if row.is_unstarted and not self._may_yet_start(row):
            return  # nothing was ever made for it
        change = Change.deletion(self._graph.path(row), row, because, certain=certain)
        self._plan.changes.append(
            replace(change, retains=True) if retained and row.is_in_cloud else change
        )
        if nested := self._graph.nested(row):
            for inner in self._graph.rows(nested):
                self.add_deletion(
                    inner, f"it is part of {row.name}", certain, retained or row.is_retained
                )

    def _may_yet_start(self, row: ResourceRecord) -> bool:
        is_running = self._graph.root.state == State.IN_PROGRESS
        return is_running or any(it.is_busy for it in self._graph.lineage(row))

    def put_at_risk(self, rows: Iterable[ResourceRecord], because: str) -> None:
        for row in rows:
            self.add_deletion(row, because, certain=False)
