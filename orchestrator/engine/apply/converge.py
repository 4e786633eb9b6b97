"""Create and update: brings a tree of stacks in line with its blueprints.

This pass only creates and changes. `Traversal.clean` deletes the retired rows afterwards, when
nothing in the tree uses them any more. The exception is a rollout, which cleans up between batches.
"""

import string
from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from orchestrator.datatypes.stages import Stage, Trigger
from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.eval.frame import Desired, Frame
from orchestrator.engine.groups.members import note_stable_definition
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
from orchestrator.resources.contract.protocols import chosen_region
from orchestrator.resources.nesting import Blueprint
from orchestrator.status import MAKING, Role

from .failures import Failure
from .lifecycle import Lifecycle
from .outputs import store_outputs
from .resources import ResourceApplier
from .rollback import save_checkpoint
from .rollout import RolloutRunner
from .traversal import Traversal

MEMBER_NAME = (string.ascii_lowercase + "234567", 12)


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
        self,
        stack: StackRecord,
        blueprint: Blueprint,
        stays_as_it_is: Callable[[ResourceRecord], bool] | None = None,
    ) -> bool:
        """Apply a blueprint to a stack, and return whether that succeeded.

        Scaling passes `stays_as_it_is`, which selects the members to skip and turns off the
        rollout.
        """
        if blueprint.problems:
            raise TemplateError(*blueprint.problems)
        command = self._op.command
        rollback_to = self._revision if command.is_rolling_back else 0
        frame = self._op.workspace.frame(
            stack, self.bundle, blueprint, rollback_to, command.repair_scope
        )
        rollout, runner = None, RolloutRunner(self._op, self._traversal, stack)
        is_gradual = not (stays_as_it_is or command.is_adoption)
        if (blueprint.rolling or blueprint.first_batches) and is_gradual:
            rollout = runner.arrange(frame, self._keep_sizes)
            if surplus := await runner.surplus_in_the_way(frame, rollout):
                for row in surplus:
                    self._journal.set_role(row, Role.RETIRED)
                if not await self._traversal.clean(stack, surplus):
                    return False
                rollout = runner.arrange(frame, self._keep_sizes)
            frame = frame.with_members(rollout.definitions)
        removals = self._lay_out(stack, frame)
        if blueprint.member:
            runner.number_batches(rollout.batches if rollout else [])
        applier, names = self._applier(stack, frame), list(frame.definitions)
        if stays_as_it_is:
            names = [it for it in names if not self._skip(stack, it, stays_as_it_is)]
        succeeded = await (runner.run(rollout, applier) if rollout else applier.apply_all(names))
        if not succeeded:
            await all_succeed(removals)
            await self._fall_back(stack)
        store_outputs(self._op.workspace, stack, frame)
        return succeeded

    async def add_members(self, stack: StackRecord, newcomers: Blueprint) -> bool:
        """Create new members of a group, without reading its existing ones."""
        frame = self._op.workspace.frame(stack, self.bundle, newcomers)
        for name, definition in frame.definitions.items():
            self._journal.add_resource(stack, name, definition.type, frame.type_of(name)[0])
        stack.revision = self._revision
        succeeded = await self._applier(stack, frame).apply_all(frame.definitions)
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
        entry = self._op.export_entry(row)
        adopted = None if entry is None else entry.get("resources") or {}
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
            adopted=adopted,
            newcomers=newcomers,
            removals=self._op.command.arguments.get("removals", {}).get(row.id, ()),
        )
        assert blueprint.is_known, "only a plan has unknown values"
        left = [name for name in adopted or () if name not in blueprint.definitions]
        if left and blueprint.member:
            raise Failure(f"The group has no room for the member '{left[0]}'. Make it larger.")
        if left:
            raise Failure(f"Its template makes no '{left[0]}', which would be left in no stack.")
        self._check_limits(row, blueprint, newcomers)
        return blueprint

    def _lay_out(self, stack: StackRecord, frame: Frame) -> list[Promise[bool]]:
        """Add and retire rows to match the blueprint, so that pages and a restart see the intent.

        Returns the deletes that start at once: those of unfinished resources that are no longer
        desired, and those that this command began under another worker.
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
                # A nested stack that failed may hold much that works, so it waits for the cleanup.
                is_first_attempt = row.is_busy and row.action in MAKING
                if row.was_never_finished and (row.stage != Stage.PARTIAL or is_first_attempt):
                    removals.append(self._traversal.remove(row))
            elif row.is_unstarted:
                journal.set_reason(row, "")
        for name, kind in kinds.items():
            if not self._graph.named(stack.id, name):
                journal.add_resource(stack, name, frame.definitions[name].type, kind)
        return removals

    def _applier(self, stack: StackRecord, frame: Frame) -> ResourceApplier:
        def work(name: str) -> Work:
            return work_for(self._graph, frame, name, stack.id, self._keep_sizes)

        return ResourceApplier(self._lifecycle, self._traversal, stack, frame, self._nested, work)

    async def _fall_back(self, stack: StackRecord) -> None:
        """After a failure, reinstate each released object whose users are all still on it."""
        rows = self._graph.rows(stack)
        users = (it for it in rows if it.role == Role.CURRENT and it.exists and it.is_in_cloud)
        used = {each for user in users for each in user.uses}
        for old in (row for row in rows if row.stage == Stage.RELEASED and row.id in used):
            if self._graph.current(stack.id, old.name).id not in used:
                await self._lifecycle.reinstate(old)

    def _skip(self, stack: StackRecord, name: str, stays: Callable[[ResourceRecord], bool]) -> bool:
        """Whether to skip a member. If so, retire any replacement that a failed update began."""
        if is_skipped := stays(row := self._graph.current(stack.id, name)):
            self._journal.promote(row)
        return is_skipped

    # Nested stacks

    async def _nested(self, row: ResourceRecord, desired: Desired) -> bool:
        op, stack = self._op, self._graph.stacks[row.physical_id]
        row.revision = self._revision
        try:
            if not stack.revision and (region := reveal(chosen_region(row.type, row.properties))):
                await self._check_region(row, region)
            blueprint = self.blueprint(row, desired.definition.at("properties"), desired.template)
            if blueprint.member:
                save_checkpoint(op, row)
                self._remember(row, blueprint)
            if not await self.stack(stack, blueprint):
                return op.conclude(row, False)
            self._journal.advance(row, Trigger.APPLIED)
            note_stable_definition(row, stack)
        except Exception as error:
            op.fail(row, op.failures.explain(row, error))
            return False
        if any(map(self._traversal.needs_cleaning, self._graph.rows(stack))):
            self._journal.set_reason(row, "Waiting to delete what it no longer needs")
            return True
        return op.conclude(row, await self._traversal.clean(stack))

    def _remember(self, row: ResourceRecord, blueprint: Blueprint) -> None:
        """Store a group's memory and sizing.

        `configured` is the size before any scaling, so that a plan can warn that it undoes scaling.
        """
        row.attributes = dict(blueprint.memory)
        if sizing := blueprint.sizing:
            configured = row.sizing.configured if row.sizing and self._keep_sizes else sizing.size
            row.sizing = replace(sizing, configured=configured)
        self._journal.save(row)

    async def _check_region(self, row: ResourceRecord, region: str) -> None:
        """Fail if the cloud lacks the region, which may have been unknown in the plan.

        Rows in a nonexistent region could not even be deleted.
        """
        ask = partial(self._op.workspace.connections.regions_instead_of, region)
        if others := await self._op.caller.retry(row, lambda: self._op.caller.submit(row, ask)):
            raise Failure(f"The cloud has no region '{region}'. It has: {', '.join(others)}.")

    def _check_limits(self, row: ResourceRecord, blueprint: Blueprint, newcomers: int) -> None:
        """Enforce the size and nesting limits. The plan misses what unknowns and signals add."""
        limits, stack = self.bundle.limits, self._graph.stacks[row.physical_id]
        added = newcomers or len(blueprint.definitions) - len(self._graph.rows(stack))
        if self._graph.would_pass(limits.resources, added):
            what = f"The stack would have more than {limits.resources:,} resources."
            raise Failure(f"{what} {how_to_raise('resources')}")
        if len(self._graph.lineage(row)) > limits.nesting:
            raise Failure(f"Stacks nest more than {limits.nesting} deep. {how_to_raise('nesting')}")
