"""Create and update: brings a tree of stacks in line with its blueprints.

This pass only creates and changes. `Traversal.clean` deletes the retired rows afterwards, when
nothing in the tree uses them any more. The exception is a rollout, which cleans up between batches.
"""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from msgspec import structs

from orchestrator.datatypes.stages import Stage, Trigger
from orchestrator.datatypes.status import MAKING, Role
from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.eval.frame import Desired, Frame
from orchestrator.engine.groups.members import new_member_name, note_stable_definition, parts_of
from orchestrator.engine.groups.rollout import Progress
from orchestrator.engine.plan.blueprints import (
    describe_members,
    draw_blueprint,
    with_members,
    with_names,
)
from orchestrator.engine.plan.planner import work_for
from orchestrator.engine.plan.plans import Work
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.language.coercion import JSON
from orchestrator.language.document import Location
from orchestrator.language.limits import how_to_raise
from orchestrator.language.problems import TemplateError
from orchestrator.language.template import Template
from orchestrator.language.values import reveal
from orchestrator.resources.contract.protocols import chosen_region
from orchestrator.resources.nesting import Blueprint

from .canary import CanaryGate
from .objects.lifecycle import Lifecycle
from .operations.failures import Failure
from .operations.outputs import store_outputs
from .resources import ResourceApplier
from .rollback import fall_back, save_checkpoint
from .rollout import RolloutRunner
from .traversal import Traversal


class Convergence:
    """Applies one revision to a stack and to the stacks nested in it."""

    def __init__(
        self, lifecycle: Lifecycle, traversal: Traversal, revision: int, *, keep_sizes: bool
    ) -> None:
        self._lifecycle, self._traversal, self._op = lifecycle, traversal, lifecycle.op
        self._graph, self._journal = self._op.graph, self._op.journal
        self._revision, self._keep_sizes = revision, keep_sizes
        self.bundle = self._op.workspace.bundle(revision)

    async def stack(
        self, stack: StackRecord, blueprint: Blueprint, untouched: Collection[str] | None = None
    ) -> bool:
        """Apply a blueprint to a stack, and return whether that succeeded.

        Scaling names the members to leave `untouched`, which also turns off the rollout.
        """
        if blueprint.problems:
            raise TemplateError(*blueprint.problems)
        frame, growth = self._frame(stack, blueprint), self._op.workspace.growth
        rollout, runner = None, RolloutRunner(self._lifecycle, self._traversal, stack)
        is_gradual = untouched is None and not self._op.command.is_adoption
        if (group := blueprint.group) and (group.rolling or group.first_batches) and is_gradual:
            rollout, started = runner.arrange(frame, self._keep_sizes), growth.started[stack.id]
            if surplus := await runner.surplus_in_the_way(frame, rollout):
                for row in surplus:
                    self._journal.set_role(row, Role.RETIRED)
                if not await self._traversal.clean(stack, surplus):
                    return False
                rollout = runner.arrange(frame, self._keep_sizes)
            if growth.started[stack.id] != started:
                return True  # the blueprint lacks the new members, so `_fill` draws another
            zones = {it: blueprint.zones[it] for it in rollout.members if it in blueprint.zones}
            frame = frame.with_members(
                with_names(blueprint, rollout.members, zones, self._full_zones(stack))
            )
        removals = self._lay_out(stack, frame)
        if blueprint.member:
            runner.number_batches(rollout.batches if rollout else [])
        applier, names = self._applier(stack, frame), list(frame.definitions)
        if untouched:
            for name in untouched:  # this retires any replacement that a failed update began
                self._journal.promote(self._graph.current(stack.id, name))
            names = [it for it in names if it not in untouched]
        succeeded = await (runner.run(rollout, applier) if rollout else applier.apply_all(names))
        if not succeeded:
            await all_succeed(removals)
            await fall_back(self._lifecycle, stack)
        store_outputs(self._op.workspace, stack, frame)
        return succeeded

    async def add_members(
        self, stack: StackRecord, blueprint: Blueprint, names: Sequence[str], **state: Any
    ) -> bool:
        """Create these members of a scaling group, or finish creating them, and touch no other.

        `state` holds fields of their `MemberState`.
        """
        assert blueprint.group is not None
        full, rows = (
            self._full_zones(stack),
            self._graph.rows(stack) if blueprint.group.zones else [],
        )
        zones = {it.name: it.as_member.zone for it in rows if it.role != Role.RETIRED}
        for row in rows:
            if row.name in names and zones.get(row.name) in full and self._has_failed_to_build(row):
                del zones[row.name]
        frame = self._frame(stack, with_names(blueprint, names, zones, full))
        self._add_rows(stack, frame, **state)
        succeeded = await self._applier(stack, frame).apply_all(names)
        await self._op.loop.commit()
        return succeeded

    def _has_failed_to_build(self, member: ResourceRecord) -> bool:
        parts = parts_of(self._graph, member)
        return member.was_never_finished and any(it.has_failed for it in parts)

    def _frame(self, stack: StackRecord, blueprint: Blueprint) -> Frame:
        command = self._op.command
        return self._op.workspace.frame(
            stack,
            self.bundle,
            blueprint,
            rollback_to=self._revision if command.is_rolling_back else 0,
            repair_scope=command.repair_scope,
            dead_servers=command.dead_servers,
            backups=command.options.backups,
            restored_in=self._revision,
        )

    def _full_zones(self, stack: StackRecord) -> set[str]:
        return self._graph.resources[stack.owner_id].as_group.zones_to_avoid(self._op.now())

    def blueprint(
        self, row: ResourceRecord, where: Location, template: Template | None = None
    ) -> Blueprint:
        random, graph, command = self._op.workspace.runtime.random, self._graph, self._op.command
        removals = command.plan.removals if command.plan and not command.is_rolling_back else {}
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
            new_name=partial(new_member_name, random),
            revision=self._revision,
            adopted=self._adopted(row),
            removals=removals.get(row.id, ()),
            command=command.id,
        )
        assert blueprint.is_known, "only a plan has unknown values"
        return blueprint

    def check_limits(self, row: ResourceRecord, added: int) -> None:
        """Enforce the size and nesting limits. The plan misses what unknowns and signals add."""
        limits = self.bundle.limits
        if self._graph.would_pass(limits.resources, added):
            what = f"The stack would have more than {limits.resources:,} resources."
            raise Failure(f"{what} {how_to_raise('resources')}")
        if len(self._graph.lineage(row)) > limits.nesting:
            raise Failure(f"Stacks nest more than {limits.nesting} deep. {how_to_raise('nesting')}")

    def _adopted(self, row: ResourceRecord) -> Collection[str] | None:
        """In an adoption, return the names that the export lists inside this resource."""
        entry = self._op.export_entry(row)
        return None if entry is None else entry.get("resources") or {}

    def _check_adoption(self, row: ResourceRecord, blueprint: Blueprint) -> None:
        left = [name for name in self._adopted(row) or () if name not in blueprint.definitions]
        if left and blueprint.member:
            raise Failure(f"The group has no room for the member '{left[0]}'. Make it larger.")
        if left:
            raise Failure(f"Its template makes no '{left[0]}', which would be left in no stack.")

    def _lay_out(self, stack: StackRecord, frame: Frame) -> list[Promise[bool]]:
        """Add and retire rows to match the blueprint, so that pages and a restart see the intent.

        Returns the deletes that start at once: those of unfinished resources that are no longer
        desired, and those that this command began under another worker.
        """
        blueprint, journal = frame.blueprint, self._journal
        removals = self._traversal.resume_removals(self._graph.rows(stack))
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
                # A nested stack that failed may hold much that works, so it waits for the cleanup.
                is_first_attempt = row.is_busy and row.action in MAKING
                if row.was_never_finished and (row.stage != Stage.PARTIAL or is_first_attempt):
                    removals.append(self._traversal.remove(row))
            elif row.is_unstarted:
                journal.set_reason(row, "")
        self._add_rows(stack, frame)
        return removals

    def _add_rows(self, stack: StackRecord, frame: Frame, **state: Any) -> None:
        for name, definition in frame.definitions.items():
            if not self._graph.named(stack.id, name):
                row = self._journal.add_resource(
                    stack, name, definition.type, frame.type_of(name)[0]
                )
                if (zone := frame.blueprint.zones.get(name, "")) or state:
                    self._journal.set_member_state(row, zone=zone, **state)

    def _applier(self, stack: StackRecord, frame: Frame) -> ResourceApplier:
        def work(name: str) -> Work:
            return work_for(self._graph, frame, name, stack.id, self._keep_sizes)

        return ResourceApplier(
            self._lifecycle, self._traversal, stack, frame, self._revision, self._nested, work
        )

    # Nested stacks

    async def _nested(self, row: ResourceRecord, desired: Desired) -> bool:
        op, stack = self._op, self._graph.stacks[row.physical_id]
        row.revision = self._revision
        try:
            if not stack.revision and (region := reveal(chosen_region(row.type, row.properties))):
                await self._check_region(row, region)
            is_filled = await self._fill(row, desired)
            if op.workspace.drained and not self._graph.stacks[row.stack_id].has_template:
                is_filled &= await self._lifecycle.draining.rejoin(stack)  # the row is a member
            if not is_filled:
                await op.workspace.growth.ended(stack.id)
                return op.conclude(row, False)
            self._journal.advance(row, Trigger.APPLIED)
            note_stable_definition(row, stack)
        except Exception as error:
            await self._traversal.finish_removals(stack)
            await op.workspace.growth.ended(stack.id)
            op.fail(row, op.failures.explain(row, error))
            return False
        if any(map(self._traversal.needs_cleaning, self._graph.rows(stack))):
            self._journal.set_reason(row, "Waiting to delete what it no longer needs")
            return True
        return op.conclude(row, await self._traversal.clean(stack))

    async def _fill(self, row: ResourceRecord, desired: Desired) -> bool:
        """Apply a nested resource's blueprint, and again to any members that it gains meanwhile."""
        op, stack, growth = self._op, self._graph.stacks[row.physical_id], self._op.workspace.growth
        while True:
            await growth.ended(stack.id)
            blueprint = self.blueprint(row, desired.definition.at("properties"), desired.template)
            if blueprint.group:
                members = describe_members(self._graph, row, self._adopted(row), op.command.id)
                blueprint, _ = with_members(blueprint, members, full_zones=self._full_zones(stack))
            self._check_adoption(row, blueprint)
            self.check_limits(row, len(blueprint.definitions) - len(self._graph.rows(stack)))
            if blueprint.member:
                save_checkpoint(op, row)
                if gate := self._canary_gate(row, blueprint):
                    build = partial(self.add_members, stack, blueprint, canary_of=op.command.id)
                    if not await gate.run(build):
                        await self._remove_unjudged(gate, stack)
                        return False
                    continue
                self._remember(row, blueprint)
            started = growth.started[stack.id]
            if not await self.stack(stack, blueprint):
                return False
            if growth.started[stack.id] == started:
                return True

    async def _remove_unjudged(self, gate: CanaryGate, stack: StackRecord) -> None:
        """Delete the canaries if something else halted the update. A failed gate rolls back."""
        if gate.progress and not gate.progress.has_failed:
            for row in (canaries := gate.members()):
                self._journal.set_role(row, Role.RETIRED)
            await self._traversal.clean(stack, canaries)

    def _canary_gate(self, group: ResourceRecord, blueprint: Blueprint) -> CanaryGate | None:
        """Return the gate that this update has yet to pass before it changes any member."""
        if not (blueprint.group and blueprint.group.canary) or self._op.command.is_rolling_back:
            return None
        gate = CanaryGate(self._lifecycle, group, blueprint.group.canary)
        if gate.progress:
            return None if gate.progress.has_passed else gate
        stack = self._graph.stacks[group.physical_id]
        runner = RolloutRunner(self._lifecycle, self._traversal, stack)
        progress = runner.progress(self._frame(stack, blueprint), self._keep_sizes)
        return gate if Progress.OUTDATED in progress.values() else None

    def _remember(self, row: ResourceRecord, blueprint: Blueprint) -> None:
        """Store a group's memory and sizing.

        `configured` is the size before any scaling, so that a plan can warn that it undoes scaling.
        """
        row.attributes = dict(blueprint.memory)
        if sizing := blueprint.sizing:
            configured = (
                row.sizing.configured if row.sizing and self._keep_sizes else sizing.configured
            )
            row.sizing = structs.replace(
                sizing,
                configured=configured,
                capped_at=row.sizing.capped_at
                if row.sizing and row.sizing.max == sizing.max
                else None,
            )
        self._journal.save(row)

    async def _check_region(self, row: ResourceRecord, region: str) -> None:
        """Fail if the cloud lacks the region, which may have been unknown in the plan.

        Rows in a nonexistent region could not even be deleted.
        """
        ask = partial(self._op.workspace.connections.regions_instead_of, region)
        if others := await self._op.caller.retry(row, lambda: self._op.caller.submit(row, ask)):
            raise Failure(f"The cloud has no region '{region}'. It has: {', '.join(others)}.")
