"""Create and update: brings a tree of stacks towards its blueprints.

This pass only makes and changes. What it retires is deleted afterwards, by `Walks.clean`, when
everything in the tree has moved off it. The exception is a roll, which cleans up between batches.
"""

import string
from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from functools import partial

from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.eval.frame import Desired, Frame
from orchestrator.engine.groups.rollout import Member, Rollout, arrange
from orchestrator.engine.plan.decisions import draw_blueprint
from orchestrator.engine.plan.planner import work_for
from orchestrator.engine.plan.plans import Work
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.coercion import JSON
from orchestrator.language.document import Location
from orchestrator.language.limits import how_to_raise
from orchestrator.language.problems import TemplateError
from orchestrator.language.template import Template
from orchestrator.language.values import reveal
from orchestrator.resources.nesting import Blueprint
from orchestrator.resources.waits import later
from orchestrator.status import Action, Role

from .lifecycle import Lifecycle
from .operation import Failure
from .outputs import store_outputs
from .resources import ResourceApplier
from .rollback import save_checkpoint
from .traversal import Traversal

MEMBER_NAME = (string.ascii_lowercase + "234567", 12)


class Convergence:
    def __init__(
        self, lifecycle: Lifecycle, traversal: Traversal, revision: int, *, keep_sizes: bool
    ) -> None:
        self._lifecycle, self._traversal, self._op = lifecycle, traversal, lifecycle.op
        self._graph, self._journal = self._op.graph, self._op.journal
        self._revision, self._keep_sizes = revision, keep_sizes
        self.bundle = self._op.workspace.bundle(revision)

    async def stack(self, stack: StackRecord, blueprint: Blueprint, *, mend: bool = False) -> bool:
        """With `mend`, resources that are in good order are not even looked at."""
        if blueprint.problems:
            raise TemplateError(*blueprint.problems)
        rollback_to = self._revision if self._op.command.is_rolling_back else 0
        mending = self._op.command.mending
        frame = self._op.workspace.frame(stack, self.bundle, blueprint, rollback_to, mending)
        rollout = None
        is_gradual = not (mend or self._op.command.is_adoption)
        if (blueprint.rolling or blueprint.first_batches) and is_gradual:
            rollout = self._arrange(stack, frame)
            frame = frame.with_members(rollout.definitions)
        removals = self._lay_out(stack, frame)
        if blueprint.member:
            self._note_batches(stack, rollout.batches if rollout else [])
        applier = self._applier(stack, frame)
        if rollout:
            succeeded = await self._roll_out(rollout, applier)
        else:
            names = [it for it in frame.definitions if not (mend and self._can_stay(stack, it))]
            succeeded = await self._apply(names, applier)
        if not succeeded:
            await all_succeed(removals)
            await self._fall_back(stack)
        store_outputs(self._op.workspace, stack, frame)
        return succeeded

    async def grow(self, group: ResourceRecord, where: Location) -> bool:
        """Make the members that a sound group lacks, at a cost that does not grow with the group.

        Any other group is left to `stack`, which looks at every member.
        """
        stack = self._graph.stacks[group.physical_id]
        lacking = group.sizing["size"] - self._graph.count_names(stack) if group.sizing else 0
        if lacking <= 0 or not stack.health.keys() <= {"complete"} or self._op.halted:
            return True
        blueprint = self.blueprint(group, where, newcomers=lacking)
        frame = self._op.workspace.frame(stack, self.bundle, blueprint)
        for name, definition in frame.definitions.items():
            self._journal.add_resource(stack, name, definition.type, frame.type_of(name)[0])
        succeeded = await self._apply(frame.definitions, self._applier(stack, frame))
        await self._op.loop.commit()
        return succeeded

    def blueprint(
        self,
        row: ResourceRecord,
        where: Location,
        template: Template | None = None,
        newcomers: int = 0,
    ) -> Blueprint:
        random, graph = self._op.workspace.runtime.random, self._graph
        letters, length = MEMBER_NAME
        entry = self._op.inheritance(row)
        heirs = None if entry is None else entry.get("resources") or {}
        blueprint = draw_blueprint(
            graph,
            row,
            graph.instance(row),
            bundle=self.bundle,
            where=where,
            update_policy=row.update_policy,
            template=template,
            uses=[graph.instance(graph.resources[it]) for it in row.uses if it in graph.resources],
            keep_size=self._keep_sizes,
            new_name=lambda: "".join(random.choices(letters, k=length)),
            revision=self._revision,
            heirs=heirs,
            newcomers=newcomers,
        )
        assert blueprint.is_known, "only a plan has unknown values"
        left = [name for name in heirs or () if name not in blueprint.definitions]
        if left and blueprint.member:
            raise Failure(f"The group has no room for the member '{left[0]}'. Make it larger.")
        if left:
            raise Failure(f"Its template makes no '{left[0]}', which would be left in no stack.")
        self._check_limits(row, blueprint, newcomers)
        return blueprint

    def _lay_out(self, stack: StackRecord, frame: Frame) -> list[Promise[bool]]:
        """Put the whole intent on record first: watchers see it, and a restart repeats it.

        Returns the removals that start at once: of what is unfinished and no longer wanted, and
        those that this command began before a change of worker.
        """
        blueprint, journal = frame.blueprint, self._journal
        removals = self._traversal.go_on_removing(self._graph.rows(stack))
        kinds = {name: frame.type_of(name)[0] for name in frame.definitions}
        stack.revision, stack.file = self._revision, blueprint.where.file
        stack.parameters, stack.has_template = dict(blueprint.parameters), bool(blueprint.template)
        if template := blueprint.template:
            stack.description, stack.is_hot = template.description, template.dialect.is_hot
            stack.json_parameters = [n for n, it in template.parameters.items() if it.kind is JSON]
        journal.save(stack)
        for row in self._graph.rows(stack):
            if row.name not in kinds:
                journal.set_role(row, Role.RETIRED)
                # A nested stack that failed may hold much that works, so it waits its turn.
                if row.was_never_finished and not (row.is_nested and row.has_failed):
                    removals.append(self._traversal.remove(row))
            elif row.action == Action.INIT:
                journal.set_reason(row, "")
        for name, kind in kinds.items():
            if not self._graph.named(stack.id, name):
                journal.add_resource(stack, name, frame.definitions[name].type, kind)
        return removals

    def _applier(self, stack: StackRecord, frame: Frame) -> ResourceApplier:
        has_work = partial(self._work_for, stack, frame)
        return ResourceApplier(
            self._lifecycle, self._traversal, stack, frame, self._nested, has_work
        )

    async def _apply(self, names: Iterable[str], applier: ResourceApplier) -> bool:
        applied: dict[str, Promise[bool]] = {}
        for name in applier.frame.order(names):
            needs = applier.frame.needs(name)
            for row in self._graph.named(applier.stack.id, name):
                if row.needs != needs:
                    row.needs = needs
                    self._journal.save(row)
            applied[name] = self._op.loop.spawn(applier.apply(name, [applied[it] for it in needs]))
        return await all_succeed(applied.values())

    async def _fall_back(self, stack: StackRecord) -> None:
        """Reinstate what gave way to a replacement that none of its users could move to."""
        rows = self._graph.rows(stack)
        users = (it for it in rows if it.role == Role.CURRENT and it.is_standing and it.is_in_cloud)
        used = {each for user in users for each in user.uses}
        for old in (row for row in rows if row.released and row.id in used):
            if self._graph.current(stack.id, old.name).id not in used:
                await self._lifecycle.reinstate(old)

    def _can_stay(self, stack: StackRecord, name: str) -> bool:
        """If so, any replacement that a failed update began for it is dropped."""
        row = self._graph.current(stack.id, name)
        is_to_mend = self._op.command.mending and self._graph.has_lost(row)
        is_whole = row.is_in_good_order and not (row.released or is_to_mend)
        if can_stay := row.role == Role.CURRENT and is_whole:
            self._journal.promote(row)
        return can_stay

    def _work_for(self, stack: StackRecord, frame: Frame, name: str) -> Work:
        return work_for(self._graph, frame, name, stack.id, self._keep_sizes)

    # Rolls

    def _arrange(self, stack: StackRecord, frame: Frame) -> Rollout:
        op, graph = self._op, self._graph

        def state(name: str) -> Member:
            rows = graph.named(stack.id, name)
            if any(op.owns(row) and row.action != Action.DELETE for row in rows):
                return Member.DONE
            if all(row.was_never_finished for row in rows):
                return Member.NEW
            if not rows[0].is_in_service or graph.has_lost(rows[0]):
                return Member.UNWELL
            # A spare may take an outdated member's place, so one that only needs mending is not.
            states = {Work.CHANGE: Member.OUTDATED, Work.MENDING: Member.UNWELL}
            return states.get(self._work_for(stack, frame, name), Member.DONE)

        members = {name: state(name) for name in frame.definitions}
        reserve = {it.name for it in graph.rows(stack) if it.is_in_service} - members.keys()
        rollout = arrange(frame.blueprint, members, reserve, is_new=stack.action == Action.CREATE)
        pauses = rollout.pause * (len(rollout.batches) - 1)
        if pauses > 0 and later(op.now(), pauses) >= op.deadline:
            raise Failure(
                "The current update policy will result in stack update timeout."
                f" Its pauses take {pauses:g} s. Shorten them, or raise the timeout."
            )
        return rollout

    def _note_batches(self, stack: StackRecord, batches: list[list[str]]) -> None:
        """Those that were done before a change of worker keep their numbers."""
        rows = self._graph.rows(stack)
        begun = {row.name for row in rows if row.batch and self._op.owns(row)}
        numbers = {row.name: row.batch for row in rows if row.name in begun}
        for number, batch in enumerate(batches, max(numbers.values(), default=0) + 1):
            numbers |= dict.fromkeys(batch, number)
        for row in rows:
            if row.batch != numbers.get(row.name, 0):
                row.batch = numbers.get(row.name, 0)
                self._journal.save(row)

    async def _roll_out(self, rollout: Rollout, applier: ResourceApplier) -> bool:
        op, stack = self._op, applier.stack
        owner = self._graph.owner(stack)
        assert owner is not None

        def rows(names: Iterable[str]) -> list[ResourceRecord]:
            return [row for name in names for row in self._graph.named(stack.id, name)]

        numbers = [self._graph.current(stack.id, batch[0]).batch for batch in rollout.batches]
        # What was begun before a restart is finished, even if no batch may start any more.
        first = [
            *rollout.first,
            *(it for it in rollout.spares if any(map(op.is_at_work, rows([it])))),
        ]
        previous = [row.name for row in rows(rollout.first) if op.owns(row)]
        succeeded = await self._apply(first, applier)
        for number, batch in zip(numbers, rollout.batches, strict=True):
            if succeeded and previous and not op.halted:
                succeeded = await self._traversal.clean(stack, rows(previous))
                ends = [it.finished_at for it in rows(previous) if it.finished_at and rollout.pause]
                if succeeded and ends:
                    end = later(max(ends), rollout.pause)
                    self._journal.set_reason(owner, f"Pausing before batch {number}", end)
                    await self._pause_until(end)
            if not (succeeded := succeeded and not op.halted):
                break
            self._journal.set_reason(owner, f"Batch {number} of {numbers[-1]}")
            succeeded, previous = await self._apply(batch, applier), batch
        if not applier.frame.blueprint.keeps_spares:
            for row in rows(rollout.spares):
                self._journal.set_role(row, Role.RETIRED)
        elif succeeded:  # as in Heat, every nested stack of a rolled group ends UPDATE_COMPLETE
            return await all_succeed(
                [op.loop.spawn(applier.apply_again(it)) for it in rollout.spares]
            )
        return succeeded

    async def _pause_until(self, end: datetime) -> None:
        op = self._op
        while op.now() < min(end, op.deadline) and not op.halted:
            await op.sleep_until(min(end, op.deadline))

    # Nested stacks

    async def _nested(self, row: ResourceRecord, desired: Desired) -> bool:
        op, stack = self._op, self._graph.stacks[row.physical_id]
        row.revision = self._revision
        try:
            if not stack.revision and (region := reveal(row.type.region(row.properties))):
                await self._check_region(row, region)
            blueprint = self.blueprint(row, desired.definition.at("properties"), desired.template)
            if blueprint.member:
                save_checkpoint(op, row)
                self._remember(row, blueprint)
            if not await self.stack(stack, blueprint):
                return op.conclude(row, False)
        except Exception as error:
            op.fail(row, op.explain(row, error))
            return False
        if any(map(self._traversal.needs_cleaning, self._graph.rows(stack))):
            self._journal.set_reason(row, "Waiting to delete what it no longer needs")
            return True
        return op.conclude(row, await self._traversal.clean(stack))

    def _remember(self, row: ResourceRecord, blueprint: Blueprint) -> None:
        """`configured` is the size before any scaling, so that a plan can say it undoes some."""
        row.attributes = dict(blueprint.memory)
        if sizing := blueprint.sizing:
            configured = (
                row.sizing["configured"] if row.sizing and self._keep_sizes else sizing.size
            )
            row.sizing = {**asdict(sizing), "configured": configured}
        self._journal.save(row)

    async def _check_region(self, row: ResourceRecord, region: str) -> None:
        """The plan may not have known it, and rows in no region could not even be deleted."""
        ask = partial(self._op.workspace.connections.regions_instead_of, region)
        if others := await self._op.retry(row, lambda: self._op.submit(row, ask)):
            raise Failure(f"The cloud has no region '{region}'. It has: {', '.join(others)}.")

    def _check_limits(self, row: ResourceRecord, blueprint: Blueprint, newcomers: int) -> None:
        """The plan checks these too, but cannot see what unknown values or signals will add."""
        limits, stack = self.bundle.limits, self._graph.stacks[row.physical_id]
        added = newcomers or len(blueprint.definitions) - len(self._graph.rows(stack))
        if self._graph.would_pass(limits.resources, added):
            what = f"The stack would have more than {limits.resources:,} resources."
            raise Failure(f"{what} {how_to_raise('resources')}")
        if len(self._graph.lineage(row)) > limits.nesting:
            raise Failure(f"Stacks nest more than {limits.nesting} deep. {how_to_raise('nesting')}")
