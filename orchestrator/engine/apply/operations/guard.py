"""The one check before anything is deleted, replaced, changed in place, started or stopped.

It looks for the reason that allows the action: a step of the update's stored plan, a step of the
group controller, or the command itself. With no reason, the action is refused. So a fault elsewhere
in the engine fails an operation, and does not cost an object. No reason outweighs protection.
"""

from collections.abc import Iterable
from functools import cached_property

from orchestrator.datatypes.change_sets import StoredPlan, Verb
from orchestrator.datatypes.events import Allowed, Permit
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, Kind, Role
from orchestrator.engine.groups.controller import MemberStep, Move
from orchestrator.engine.plan.coverage import Coverage, is_guarded
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.foreign_protection import refusal_by_another_stack
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.protection import how_to_lift, protected_rows, protector
from orchestrator.engine.state.records import ResourceRecord

from .failures import Failure

_STOPPING_OR_STARTING = {
    Kind.SUSPEND: Allowed(Permit.STACK_SUSPENDED, "its stack is being suspended"),
    Kind.RESUME: Allowed(Permit.STACK_RESUMED, "its stack is being resumed"),
}
_DELETING = (Stage.DELETING, Stage.DELETE_FAILED)


class Forbidden(Failure):
    pass


class Guard:
    def __init__(self, graph: Graph, command: CommandRecord, runtime: Runtime) -> None:
        self._graph, self._command, self._runtime = graph, command, runtime
        self._plans = [Coverage(command.plan, graph)] if command.plan else []
        self._member_steps: dict[str, MemberStep] = {}

    def add_plan(self, plan: StoredPlan) -> None:
        self._plans.append(Coverage(plan, self._graph))

    def add_member_steps(self, steps: Iterable[MemberStep]) -> None:
        """Accept the controller's steps for the group that this command scales."""
        self._member_steps |= {it.name: it for it in steps}

    def allow(self, row: ResourceRecord, verb: Verb, *, erases: bool = False) -> Allowed | None:
        """Return why this may be done to the row, None if it needs no reason, or raise."""
        destroys = erases or verb in (Verb.REPLACE, Verb.DELETE)
        if destroys and (refusal := self._protection(row, verb)):
            raise Forbidden(f"Hearth would have to {'erase' if erases else verb} it, but {refusal}")
        if not is_guarded(row, verb):
            return None
        if allowed := self._by_the_command(row, verb, erases) or self._always(row, verb):
            return allowed
        if self._command.kind is Kind.UPDATE and not self._command.is_rolling_back:
            why = "the plan did not list that. Update again, to see the new plan"
        else:
            why = "nothing asked for that. An update can do it"
        raise Forbidden(f"Hearth would have to {'erase' if erases else verb} it, but {why}.")

    def keeps(self, row: ResourceRecord) -> bool:
        """Whether scaling must leave this retired row, which holds data, to the next update."""
        is_at_risk = self._command.scaling is not None and self._would_lose_data(row)
        return is_at_risk and self._by_the_controller(row, Verb.DELETE) is None

    def would_allow(self, row: ResourceRecord, verb: Verb, *, erases: bool = False) -> bool:
        try:
            self.allow(row, verb, erases=erases)
        except Forbidden:
            return False
        return True

    def uses_a_grown_group(self, row: ResourceRecord) -> bool:
        """Whether its values may depend on a member that was added while this update ran.

        A rollback may be a cancel's, which does not know that update, so any update counts.
        """
        command, rows = self._command, self._graph.resources.values()
        during = ((it.id, it.as_member.added_during) for it in rows)
        late = [key for key, it in during if it and (it == command.id or command.is_rolling_back)]
        return bool(late) and row.id in self._graph.affected_by(late)

    @cached_property
    def _has_protected_rows(self) -> bool:
        return bool(protected_rows(self._graph))

    def _protection(self, row: ResourceRecord, verb: Verb) -> str:
        if found := self._protector(row, verb):
            return how_to_lift(self._graph, found)
        if verb is Verb.CHANGE:
            return ""
        return refusal_by_another_stack(self._graph, row, self._runtime)

    def _protector(self, row: ResourceRecord, verb: Verb) -> ResourceRecord | None:
        if not self._has_protected_rows:
            return None
        # A rollback may go back several revisions, but only the last one's work is still on trial.
        command = self._command
        has_own_work = command.is_rolling_back or command.kind in (Kind.CREATE, Kind.UPDATE)
        made_after = command.revision - 1 if has_own_work else None
        return protector(self._graph, row, erases=verb is Verb.CHANGE, made_after=made_after)

    def _by_the_command(self, row: ResourceRecord, verb: Verb, erases: bool) -> Allowed | None:
        command = self._command
        if command.is_rolling_back:
            if verb is not Verb.CHANGE and self._must_outlast_the_rollback(row, verb):
                return None
            is_untouched = row.revision <= command.target_revision and row.is_in_service
            if (erases or verb is Verb.REPLACE) and is_untouched and self.uses_a_grown_group(row):
                return None
            return Allowed(Permit.ROLLED_BACK, "its stack is being rolled back")
        if command.scaling:
            return self._by_the_controller(row, verb)
        if command.kind is Kind.PRUNE:
            is_inside = any(it.id == command.branch for it in self._graph.lineage(row))
            return Allowed(Permit.NAMED, "someone deleted its nested stack") if is_inside else None
        if command.kind in (Kind.CREATE, Kind.UPDATE):
            return self._by_the_plan(row, verb, erases)
        if command.kind is Kind.DELETE:
            return Allowed(Permit.STACK_DELETED, "its stack is being deleted")
        is_harmless = verb is Verb.CHANGE and not erases
        return _STOPPING_OR_STARTING.get(command.kind) if is_harmless else None

    def _must_outlast_the_rollback(self, row: ResourceRecord, verb: Verb) -> bool:
        """Whether it holds data, and was in use at the revision that is being restored."""
        graph, good = self._graph, self._command.target_revision
        # The first release stored no `made_in`. A row's revision is that of its last change.
        made_in = row.provenance.get("made_in", 0 if row.action == Action.UPDATE else row.revision)
        if made_in > good or not self._would_lose_data(row):
            return False
        if verb is Verb.REPLACE:
            return True
        lineage = graph.lineage(row)
        for retired in (it for it in lineage if it.role == Role.RETIRED):
            is_shed_member = not graph.stacks[retired.stack_id].has_template
            if is_shed_member or retired.provenance.get("obsolete_in") == good:
                return False
        return not (row.is_kept_in_cloud or any(it.is_retained for it in lineage))

    def _by_the_plan(self, row: ResourceRecord, verb: Verb, erases: bool) -> Allowed | None:
        for plan in self._plans:
            if step := plan.step_for(row, verb, erases=erases):
                listed = "lists it" if step.certain else "lists it as possible"
                return Allowed(Permit.PLANNED, f"the plan {listed}: {step.because}")
        if row.provenance.get("made_in") == self._command.revision:
            return Allowed(Permit.NEVER_SERVED, "this update made it, and no longer needs it")
        if any(it.as_member.added_during == self._command.id for it in self._graph.lineage(row)):
            return Allowed(Permit.PLANNED, "its group grew during the update, which applies to it")
        if any(plan.is_past_horizon(row, verb) for plan in self._plans):
            return Allowed(Permit.LEFT_OVER, "it is the work of a command that was superseded")
        if verb is Verb.CHANGE and not erases and self.uses_a_grown_group(row):
            return Allowed(Permit.PLANNED, "a group that it uses grew during the update")
        return None

    def _by_the_controller(self, row: ResourceRecord, verb: Verb) -> Allowed | None:
        members = self._graph.resources[self._command.branch].physical_id
        member = next((it for it in self._graph.lineage(row) if it.stack_id == members), None)
        if member is None or (step := self._member_steps.get(member.name)) is None:
            return None
        if step.move is Move.REMOVE:
            return Allowed(Permit.SCALED_IN, step.because)
        if step.move is Move.APPLY:
            has_served = not member.was_never_finished
            if verb is not Verb.CHANGE and has_served and self._would_lose_data(row):
                return None
            return Allowed(Permit.MEMBER_REBUILT, f"its group rebuilds the member: {step.because}")
        if member.role == Role.RETIRED:
            return Allowed(Permit.LEFT_OVER, "an earlier update left it behind")
        return None

    def _always(self, row: ResourceRecord, verb: Verb) -> Allowed | None:
        if verb is Verb.DELETE and any(it.as_member.is_named for it in self._graph.lineage(row)):
            return Allowed(Permit.NAMED, "someone asked for its member's removal")
        if row.was_never_finished and row.stage != Stage.PARTIAL:
            return Allowed(Permit.NEVER_SERVED, "it was never finished")
        if verb is not Verb.CHANGE and any(
            it.stage in _DELETING for it in self._graph.lineage(row)
        ):
            return Allowed(Permit.LEFT_OVER, "its delete had begun")
        return None

    def _would_lose_data(self, row: ResourceRecord) -> bool:
        """Whether it holds data that still exists, and that no one has given up with a mark."""
        holds_data = row.is_irreplaceable and not (row.is_gone or row.was_never_finished)
        return holds_data and not any(it.tainted for it in self._graph.lineage(row))
