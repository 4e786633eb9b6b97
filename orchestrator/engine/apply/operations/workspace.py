"""What the operations on one root stack share while a worker has it in memory."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from orchestrator.engine.connections import Connections
from orchestrator.engine.coroutines.locks import Locks
from orchestrator.engine.coroutines.loop import Loop
from orchestrator.engine.coroutines.quota_gates import Gate
from orchestrator.engine.eval.frame import Frame
from orchestrator.engine.eval.scope import Setting
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.journal import Journal
from orchestrator.engine.state.records import BackupRecord, StackRecord
from orchestrator.engine.state.snapshots import read_backups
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
    in_flight_until: Mapping[str, datetime] = field(default_factory=dict)
    """When the requests of workers that lost the lease have ended, by what they may be changing."""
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

    @cached_property
    def backups(self) -> dict[str, BackupRecord]:
        """The root's backups, by id. Few commands need them, so they are read on first use."""
        return read_backups(self.graph.root.id)

    def refresh_later(self, stack: StackRecord) -> None:
        """Have the stack's outputs evaluated again once no command is open."""
        stack.outputs_are_stale, self.stale_outputs[stack.id] = True, stack
        self.journal.save(stack)

    def frame(
        self,
        stack: StackRecord,
        bundle: Bundle,
        blueprint: Blueprint,
        **terms: Any,
    ) -> Frame:
        """Return a frame that evaluates the blueprint against the stack's current rows.

        `terms` are the fields of `Setting` that come from the command.
        """

        def instance(name: str) -> Instance:
            if not (rows := self.graph.named(stack.id, name)):
                raise Unacceptable(f"Resource '{name}' has been deleted.")
            return self.graph.instance(rows[0])

        return Frame(bundle, blueprint, replace(self._setting(stack, bundle), **terms), instance)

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
