"""What the operations on one root stack share while a worker has it in memory."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from orchestrator.datatypes.status import RepairScope
from orchestrator.engine.connections import Connections
from orchestrator.engine.coroutines.locks import Locks
from orchestrator.engine.coroutines.loop import Loop
from orchestrator.engine.coroutines.quota_gates import Gate
from orchestrator.engine.eval.frame import Frame
from orchestrator.engine.eval.scope import Setting
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.records import StackRecord
from orchestrator.language.bundle import Bundle
from orchestrator.language.problems import Unacceptable
from orchestrator.resources.base import Instance
from orchestrator.resources.nesting import Blueprint, NestedType

from .growth import Growth


@dataclass
class Workspace:
    runtime: Runtime
    graph: Graph
    bundle: Callable[[int], Bundle]
    """Returns the bundle of a revision, given its number."""
    connections: Connections
    journal: Journal = field(init=False)
    loop: Loop = field(init=False)
    locks: Locks = field(init=False)
    external_ids: set[tuple[str, str]] = field(init=False)
    gates: dict[tuple[str, str], Gate] = field(default_factory=dict)
    """The quota gates, by region and service."""
    growth: Growth = field(default_factory=Growth)
    drained: set[str] = field(init=False)
    """The ids of the rows that have `drained_at`."""
    stale_outputs: dict[str, StackRecord] = field(init=False)

    def __post_init__(self) -> None:
        rows = self.graph.resources.values()
        self.external_ids = {self.graph.regional_id(row) for row in rows if row.external}
        self.drained = {row.id for row in rows if row.drained_at}
        self.stale_outputs = {
            it.id: it for it in self.graph.stacks.values() if it.outputs_are_stale
        }
        self.journal = Journal(self.graph, self.runtime)
        self.loop = Loop(self.runtime)
        self.locks = Locks(self.loop)

    def refresh_later(self, stack: StackRecord) -> None:
        """Have the stack's outputs evaluated again once no command is open."""
        stack.outputs_are_stale, self.stale_outputs[stack.id] = True, stack
        self.journal.save(stack)

    def frame(
        self,
        stack: StackRecord,
        bundle: Bundle,
        blueprint: Blueprint,
        rollback_to: int = 0,
        repair_scope: RepairScope = RepairScope.NOTHING,
        dead_servers: Collection[str] = (),
    ) -> Frame:
        """Return a frame that evaluates the blueprint against the stack's current rows."""

        def instance(name: str) -> Instance:
            if not (rows := self.graph.named(stack.id, name)):
                raise Unacceptable(f"Resource '{name}' has been deleted.")
            return self.graph.instance(rows[0])

        setting = replace(
            self._setting(stack, bundle),
            rollback_to=rollback_to,
            repair_scope=repair_scope,
            dead_servers=dead_servers,
        )
        return Frame(bundle, blueprint, setting, instance)

    def _setting(self, stack: StackRecord, bundle: Bundle) -> Setting:
        if (owner := self.graph.owner(stack)) is None:
            return Setting(self.graph.site, stack.id, stack.name, bundle.environment.registry)
        parent = self.graph.stacks[owner.stack_id]
        return self._setting(parent, bundle).inside(owner.name, parent.file, owner, stack)

    def add_inline_templates(self, bundle: Bundle, stack: StackRecord) -> Bundle:
        """Add to the bundle the inline templates that enclose the stack, which are in no file."""
        owner = self.graph.owner(stack)
        for row in self.graph.lineage(owner) if owner else ():
            assert isinstance(row.type, NestedType)
            if text := row.type.inline_template(row.properties):
                bundle.template_in(text, self.graph.stacks[row.stack_id].file)
        return bundle

    def drop_routines(self) -> None:
        """Drop all coroutines.

        What they began is in the graph, where the next operation finds it.
        """
        self.loop.close()
        self.loop, self.gates, self.growth = Loop(self.runtime), {}, Growth()
        self.locks = Locks(self.loop)
