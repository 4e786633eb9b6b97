"""What a create or update would do."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Self

from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.commands import Apply
from orchestrator.datatypes.status import State
from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.bundle import Source
from orchestrator.language.parameters import Parameter
from orchestrator.language.problems import Problem
from orchestrator.resources.contract.protocols import BacksUp
from orchestrator.resources.nesting import Blueprint

from .decisions import Decision


@dataclass(frozen=True)
class Change:
    verb: Verb
    path: str
    type_name: str
    because: str = ""
    certain: bool = True
    copies: int = 1
    """How many resources the change stands for. A group's identical new members are listed once."""
    resource_id: str = ""
    physical_id: str = ""
    """Masked if it is secret."""
    erases: bool = False
    """The object stays, but loses what is stored on it."""
    retains: bool = False
    """The object leaves the stack, but stays in the cloud."""
    is_repair: bool = False
    """The definition is unchanged. The change only repairs a failure, drift or a suspension."""
    is_rollout: bool = False
    """It is part of a scaling group's rollout, which any of the members may turn out to get."""
    planned: "Planned | None" = field(default=None, repr=False, compare=False)
    """The resource's entry in the outline. None for a deletion or a conditional addition."""

    @classmethod
    def deletion(cls, path: str, row: ResourceRecord, because: str, *, certain: bool) -> Self:
        return cls(
            Verb.DELETE,
            path,
            row.type_name,
            because,
            certain and not row.is_unstarted,  # it may start before the update
            resource_id=row.id,
            physical_id=row.shown_id,
            retains=row.is_kept_in_cloud,
        )

    @property
    def destroys(self) -> bool:
        return self.erases or self.verb in (Verb.REPLACE, Verb.DELETE)


class Work(IntEnum):
    """How much an update has to do to a resource: nothing, only a repair, or a change."""

    NONE = 0
    REPAIR = 1
    CHANGE = 2

    @classmethod
    def of(cls, changes: Sequence[Change]) -> "Work":
        """Classify changes. Next to a repair, an uncertain change is assumed to follow from it."""
        if not any(it.is_repair for it in changes):
            return cls.CHANGE if changes else cls.NONE
        return cls.CHANGE if any(it.certain and not it.is_repair for it in changes) else cls.REPAIR


@dataclass(frozen=True)
class Resize:
    path: str
    before: int | None
    after: int | None
    """None if it is known only after apply."""
    undoes_scaling: bool = False
    working: int | None = field(default=None, compare=False)
    """How many members work now, which after a failure is fewer than `before`."""


@dataclass(frozen=True)
class Lookup:
    """A parameter's value that, by a custom constraint, must name something in the cloud."""

    constraint: str
    value: Any
    parameter: Parameter
    region: str


@dataclass(eq=False)
class Planned:
    """A resource that the stack is to hold, whether it changes or not."""

    names: Sequence[str]
    """The resource's name, or several names if it is the sample for a group's new members."""
    desired: Desired
    decision: Decision
    needs: Sequence[str]
    path: str
    region: Any
    """The region of its stack, which may be unknown."""
    blueprint: Blueprint | None = None
    inside: list["Planned"] = field(default_factory=list)


@dataclass
class Plan:
    source: Source
    """The source, with everything that planning fetched or looked up."""
    graph: Graph = field(repr=False, compare=False)
    """The stack as the plan found it."""
    changes: list[Change] = field(default_factory=list)
    sizes: list[Resize] = field(default_factory=list)
    unchanged: int = 0
    lookups: list[Lookup] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    root: Blueprint | None = None
    outline: list[Planned] = field(default_factory=list)
    future_members: list[Planned] = field(default_factory=list)
    """What the groups that stay empty would make if they grew."""
    removals: dict[str, list[str]] = field(default_factory=dict)
    """By the id of each group's row, the members that its removal policies name."""
    retained: list[str] = field(default_factory=list)
    """The rows that newly get `deletion_policy: Retain`."""
    backed_up: list[str] = field(default_factory=list)
    """The rows that newly get `deletion_policy: Snapshot`."""
    restrictions: dict[str, bool] = field(default_factory=dict)
    """By row id, whether `delete` joins or leaves its restricted actions."""
    altered: Collection[str] = ()
    """The rows whose attributes it takes as unknown, since a link to them changes."""
    has_canary: bool = False
    """If so, the update may roll back without being asked to."""
    options: Apply = field(default_factory=Apply)
    based_on: int = 0
    sequence: int = 0
    """The stack's latest revision and its sequence number when planning began."""

    @property
    def description(self) -> str:
        return self.root.template.description if self.root and self.root.template else ""

    @property
    def destroys(self) -> frozenset[str]:
        """The rows that will or may be replaced, erased or deleted."""
        return frozenset(change.resource_id for change in self.changes if change.destroys)

    @property
    def destroyed_objects(self) -> int:
        """Count those of them that have an object: it is not missing, and its create made one."""

        def has_object(row: ResourceRecord) -> bool:
            made_none = row.was_never_finished and row.state == State.FAILED and not row.physical_id
            return not (made_none or row.is_gone)

        rows = map(self.graph.resources.get, self.destroys)
        return sum(row is None or has_object(row) for row in rows)

    @property
    def could_back_up(self) -> list[Change]:
        """The changes that lose data which only the option `back_up` would save."""

        def is_unsaved(change: Change, row: ResourceRecord) -> bool:
            has_data = isinstance(row.type, BacksUp) and not (row.was_never_finished or row.is_gone)
            has_policy = row.is_backed_up or row.id in self.backed_up
            return has_data and (change.erases or not (has_policy or change.retains))

        rows = ((it, self.graph.resources.get(it.resource_id)) for it in self.changes)
        return [it for it, row in rows if row and it.destroys and is_unsaved(it, row)]

    @property
    def has_backup_policy(self) -> bool:
        """Whether it destroys an object whose deletion policy has it backed up first."""
        rows = filter(None, map(self.graph.resources.get, self.destroys))
        return any(it.is_backed_up or it.id in self.backed_up for it in rows)

    @property
    def is_moving(self) -> bool:
        """Whether work is running, so that the next plan is bound to differ."""
        rows = self.graph.resources.values()
        return self.graph.root.state == State.IN_PROGRESS or any(row.is_busy for row in rows)
