"""Create and update: brings a tree of stacks towards its blueprints.

This pass only makes and changes. What it retires is deleted afterwards, by `Walks.clean`,
when everything in the tree has moved off it.
"""

import string
from collections.abc import Sequence
from dataclasses import asdict, replace

from orchestrator.language.document import Location
from orchestrator.language.limits import how_to_raise
from orchestrator.language.template import Template
from orchestrator.language.values import taint
from orchestrator.resources.nesting import Blueprint, Sizing
from orchestrator.status import Action, Role, State

from .decisions import Decision, Verb, decide, draw_blueprint
from .frame import Frame, Wanted
from .lifecycle import Lifecycle
from .loop import Promise, all_succeed
from .operation import Failure
from .outputs import live_frame, store_outputs
from .records import ResourceRecord, StackRecord
from .walks import Walks

MEMBER_NAME = (string.ascii_lowercase + "234567", 12)


class Convergence:
    def __init__(
        self, lifecycle: Lifecycle, walks: Walks, revision: int, *, keep_sizes: bool
    ) -> None:
        self._lifecycle, self._walks, self._op = lifecycle, walks, lifecycle.op
        self._graph, self._journal = self._op.graph, self._op.journal
        self._revision, self._keep_sizes = revision, keep_sizes
        self.bundle = self._op.workspace.bundle(revision)

    async def stack(self, stack: StackRecord, blueprint: Blueprint, *, mend: bool = False) -> bool:
        """With `mend`, resources that are in good order are not even looked at."""
        frame = live_frame(self._graph, stack, self.bundle, blueprint)
        self._lay_out(stack, frame)
        names = [name for name in blueprint.definitions if not mend or self._is_unwell(stack, name)]
        visits: dict[str, Promise[bool]] = {}
        for name in frame.order(names):
            needs = [visits[other] for other in frame.needs(name)]
            visits[name] = self._op.loop.spawn(self._resource(stack, frame, name, needs))
        succeeded = await all_succeed(visits.values())
        if not succeeded:
            await self._fall_back(stack)
        store_outputs(self._op.workspace, stack, frame)
        return succeeded

    def blueprint(
        self, row: ResourceRecord, where: Location, template: Template | None = None
    ) -> Blueprint:
        random, graph = self._op.workspace.runtime.random, self._graph
        letters, length = MEMBER_NAME
        blueprint = draw_blueprint(
            graph,
            row,
            graph.instance(row),
            bundle=self.bundle,
            where=where,
            template=template,
            uses=[graph.instance(graph.resources[it]) for it in row.uses if it in graph.resources],
            keep_size=self._keep_sizes,
            new_name=lambda: "".join(random.choices(letters, k=length)),
        )
        assert blueprint.is_known, "only a plan has unknown values"
        self._check_limits(row, blueprint)
        return blueprint

    def _lay_out(self, stack: StackRecord, frame: Frame) -> None:
        """Put the whole intent on record first: watchers see it, and a restart repeats it."""
        blueprint, journal = frame.blueprint, self._journal
        stack.revision, stack.file = self._revision, blueprint.where.file
        stack.parameters = dict(blueprint.parameters)
        stack.description = blueprint.template.description if blueprint.template else ""
        journal.save(stack)
        for row in self._graph.rows(stack):
            if row.name not in blueprint.definitions:
                journal.set_role(row, Role.RETIRED)
                # A nested stack that failed may hold much that works, so it waits its turn.
                if row.was_never_finished and not (row.is_nested and row.has_failed):
                    self._walks.remove(row)
            elif row.action == Action.INIT:
                journal.set_reason(row, "")
        for name, definition in blueprint.definitions.items():
            if not self._graph.named(stack.id, name):
                journal.add_resource(stack, name, definition.type, frame.type_of(definition)[0])

    async def _fall_back(self, stack: StackRecord) -> None:
        """Reinstate what gave way to a replacement that none of its users could move to."""
        rows = self._graph.rows(stack)
        users = (it for it in rows if it.role == Role.CURRENT and it.is_standing and it.is_in_cloud)
        used = {each for user in users for each in user.uses}
        for old in (row for row in rows if row.released and row.id in used):
            if self._graph.current(stack.id, old.name).id not in used:
                await self._lifecycle.reinstate(old)

    def _is_unwell(self, stack: StackRecord, name: str) -> bool:
        row, *others = self._graph.named(stack.id, name)
        is_settled = row.is_standing and row.state == State.COMPLETE and not row.suspended
        return bool(others) or row.role != Role.CURRENT or not is_settled

    async def _resource(
        self, stack: StackRecord, frame: Frame, name: str, needs: Sequence[Promise[bool]]
    ) -> bool:
        """True once others may use it."""
        op = self._op
        if not await all_succeed(needs):
            return False
        for row in self._graph.named(stack.id, name):
            await self._lifecycle.settled(row)
        rows = self._graph.named(stack.id, name)
        ours = next((row for row in rows if op.owns(row) and row.action != Action.DELETE), None)
        if ours and not ours.is_busy:  # done before a change of worker
            return ours.state == State.COMPLETE
        definition = frame.blueprint.definitions[name]
        try:
            wanted = frame.wanted(definition)
            uses = [self._graph.current(stack.id, other).id for other in frame.needs(name)]
            decision = Decision(Verb.CHANGE, ours) if ours else decide(wanted, rows)
            old = decision.row
            has_work = decision.verb is not Verb.KEEP or (old and old.is_nested)
            if op.halted and has_work and not ours:
                return False
            if old and old.is_suspect and not await self._lifecycle.is_sound(old):
                decision = replace(decision, verb=Verb.REPLACE, is_broken=True)
        except Exception as error:
            row = rows[0] if rows and rows[0].is_standing else self._new_row(stack, name, frame)
            op.begin(row, Action.CREATE if row.action == Action.INIT else Action.UPDATE)
            op.fail(row, op.explain(row, error))
            return False
        if decision.kept:
            return await self._keep(decision.kept, decision, wanted, uses)
        return await self._make(stack, name, frame, decision, uses)

    async def _keep(
        self, row: ResourceRecord, decision: Decision, wanted: Wanted, uses: list[str]
    ) -> bool:
        if row.is_nested:
            self._describe(row, wanted, uses)
            self._journal.promote(row)
            self._op.begin(row, row.action if self._op.owns(row) else Action.UPDATE)
            return await self._nested(row, wanted)
        if decision.verb is Verb.CHANGE and not await self._lifecycle.may_start(row):
            return False
        self._describe(row, wanted, uses)
        self._journal.promote(row)
        if decision.verb is Verb.KEEP:
            return True
        row.unapplied, row.revision = sorted(decision.changed), self._revision
        return await self._lifecycle.perform(row, Action.UPDATE)

    async def _make(
        self, stack: StackRecord, name: str, frame: Frame, decision: Decision, uses: list[str]
    ) -> bool:
        # A broken object still holds its quota, so it goes first if nothing can be using it.
        broken_member = decision.row if frame.blueprint.member and decision.is_broken else None
        wrecks = [
            row
            for row in self._graph.named(stack.id, name)
            if row.has_failed and not row.is_nested
            if row.was_never_finished or row is broken_member
        ]
        row = self._new_row(stack, name, frame)
        wanted = frame.wanted(frame.blueprint.definitions[name])
        if any(wreck.role == Role.CURRENT for wreck in wrecks):
            self._journal.promote(row)
        if not await all_succeed([self._walks.remove(wreck) for wreck in wrecks]):
            return False
        if not await self._lifecycle.may_start(row):
            return False
        self._describe(row, wanted, uses)
        row.revision = self._revision
        if not row.is_nested:
            return await self._lifecycle.perform(row, Action.CREATE)
        self._journal.add_stack(row)
        self._journal.promote(row)
        self._op.begin(row, Action.CREATE)
        return await self._nested(row, wanted)

    async def _nested(self, row: ResourceRecord, wanted: Wanted) -> bool:
        op, stack = self._op, self._graph.stacks[row.physical_id]
        row.revision = self._revision
        try:
            blueprint = self.blueprint(row, wanted.definition.where, wanted.template)
            if blueprint.sizing:
                self._record_size(row, blueprint.sizing)
            if not await self.stack(stack, blueprint):
                return op.conclude(row, False)
        except Exception as error:
            op.fail(row, op.explain(row, error))
            return False
        if any(map(self._walks.needs_cleaning, self._graph.rows(stack))):
            self._journal.set_reason(row, "Waiting to delete what it no longer needs")
            return True
        return op.conclude(row, await self._walks.clean(stack))

    def _record_size(self, row: ResourceRecord, sizing: Sizing) -> None:
        """`configured` is the size before any scaling, so that a plan can say it undoes some."""
        configured = row.sizing["configured"] if row.sizing and self._keep_sizes else sizing.size
        row.sizing = {**asdict(sizing), "configured": configured}
        self._journal.save(row)

    def _new_row(self, stack: StackRecord, name: str, frame: Frame) -> ResourceRecord:
        """The row that `_lay_out` or an earlier attempt made, if it suits; else another."""
        definition = frame.blueprint.definitions[name]
        kind, _ = frame.type_of(definition)
        for row in self._graph.named(stack.id, name):
            if row.action == Action.INIT:
                if row.type is kind and row.role != Role.RETIRED:
                    return row
                self._journal.forget(row)
        return self._journal.add_resource(stack, name, definition.type, kind)

    def _describe(self, row: ResourceRecord, wanted: Wanted, uses: list[str]) -> None:
        described = (wanted.definition.type, wanted.properties, uses)
        if (row.type_name, row.properties, row.uses) != described:
            if row.uses != uses and row.action != Action.INIT:
                row.former_uses = list(dict.fromkeys(row.former_uses + row.uses))
            self._journal.save(row)
            row.attributes = taint(row.attributes, wanted.properties)  # one may be newly hidden
        row.type_name, row.properties, row.uses = described

    def _check_limits(self, row: ResourceRecord, blueprint: Blueprint) -> None:
        """The plan checks these too, but cannot see what unknown values or signals will add."""
        limits, stack = self.bundle.limits, self._graph.stacks[row.physical_id]
        added = len(blueprint.definitions) - len(self._graph.rows(stack))
        if self._graph.would_pass(limits.resources, added):
            what = f"The stack would have more than {limits.resources:,} resources."
            raise Failure(f"{what} {how_to_raise('resources')}")
        if len(self._graph.lineage(row)) > limits.nesting:
            raise Failure(f"Stacks nest more than {limits.nesting} deep. {how_to_raise('nesting')}")
