"""A root stack and everything nested in it, indexed for reading."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import count, pairwise
from typing import Any

from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.observed import Observed
from orchestrator.datatypes.status import Role, State
from orchestrator.language.values import map_marks, reveal, same, withheld
from orchestrator.resources.base import Instance, Site
from orchestrator.resources.contract.protocols import chosen_region
from orchestrator.resources.hearth.base import ScalingRule
from orchestrator.resources.registry import names_of

from .records import ResourceRecord, StackRecord

LONGEST_NAME = 255


@cache
def rule_types() -> frozenset[str]:
    return frozenset(names_of(ScalingRule))


def physical_name(stack_name: str, name: str, row_id: str) -> str:
    return f"{stack_name}-{name}-{row_id[-12:]}"[-LONGEST_NAME:]


def region_below(holders: Iterable[ResourceRecord], own: str) -> str:
    """Return the region declared by the innermost of these owners that has one, or else `own`."""
    return next(
        filter(None, (reveal(chosen_region(it.type, it.properties)) for it in holders)), own
    )


def _without_secrets(value: Any, row_id: str) -> Any:
    numbers = count()
    return map_marks(value, lambda _: withheld(row_id, next(numbers)))


class Graph:
    def __init__(
        self, stacks: Iterable[StackRecord], resources: Iterable[ResourceRecord], site: Site
    ) -> None:
        self.site = replace(
            site,
            find=self._find,
            attributes_of=self._attributes_of,
            named=self._named,
            is_being_deleted=self._is_being_deleted,
            properties_of=self._properties_of,
            is_scaling_group=lambda physical_id: self.scaling_group(physical_id) is not None,
            others_with=self._others_with,
        )
        self._find_elsewhere = site.find
        self.stacks = {stack.id: stack for stack in stacks}
        self.root = next(stack for stack in self.stacks.values() if stack.parent_id is None)
        self.resources: dict[str, ResourceRecord] = {}
        self.last_position = 0
        self.in_cloud: dict[str, ResourceRecord] = {}
        """The rows of cloud objects, by physical id. It may include deleted rows."""
        self.awaiting_delete: Collection[str] = ()
        """For a plan: the rows whose nested stacks a queued command may delete before the
        update.
        """
        self.has_open_commands = False
        """For a plan: whether other work may change the rows before the update starts."""
        self.found_working: Collection[str] = ()
        """For a plan: the rows whose last action failed, but whose object was just seen to work."""
        self.accepted_removals: Mapping[str, Collection[str]] = {}
        """For a plan: by group, the members that an unfinished update has named for removal."""
        self.news: dict[str, tuple[Observed | None, Observed]] = {}
        """For a plan: as in `StoredPlan`."""
        self.takeovers: Mapping[str, Mapping[str, Any]] = {}
        """As in the `StoredPlan` that is being made or carried out."""
        self.withholds_secrets = False
        """For a plan: whether its template is kept from reading the stack's secrets."""
        self.baseline: Mapping[str, tuple[Any, Any]] = {}
        """For such a plan: by row id, its present definition evaluated without and with them."""
        self.deleting: set[str] = set()
        """The rows that the running operation has set out to delete."""
        self._shared_ids: set[str] = set()
        self._rules: dict[str, ResourceRecord] = {}
        self._slots: dict[str, dict[str, list[ResourceRecord]]] = defaultdict(dict)
        for row in resources:
            self.add(row)

    def add(self, row: ResourceRecord) -> None:
        self.resources[row.id] = row
        if row.implementation in rule_types():
            self._rules[row.id] = row
        if row.physical_id and row.is_in_cloud:
            self.note_object(row.physical_id, row)
        self.last_position = max(self.last_position, row.position)
        self._slots[row.stack_id].setdefault(row.name, []).append(row)

    def take_note(self, row: ResourceRecord, seen: Observed) -> None:
        """For a plan: go by a fresh observation, which the update stores when it starts."""
        self.news[row.id], row.observed = (row.observed, seen), seen

    def note_object(self, physical_id: str, row: ResourceRecord) -> None:
        if self.in_cloud.get(physical_id, row) is not row:
            self._shared_ids.add(physical_id)
        self.in_cloud[physical_id] = row

    def uses_a_released_object(self, row: ResourceRecord) -> bool:
        """Whether the row uses a released object, which makes its current attributes misleading.

        For example, a server whose port was released has no address.
        """
        return any(it.may_be_released for it in map(self.resources.get, row.uses) if it)

    def has_twin(self, row: ResourceRecord) -> bool:
        """Whether another row stands for the same link, as when a template renames it."""
        others = self.resources.values() if row.physical_id in self._shared_ids else ()
        namesakes = (it for it in others if it.physical_id == row.physical_id and it is not row)
        twins = (it for it in namesakes if self.region(it) == self.region(row))
        return any(it.exists and same(it.properties, row.properties) for it in twins)

    def remove(self, row: ResourceRecord) -> None:
        del self.resources[row.id]
        self._rules.pop(row.id, None)
        self._leave_slot(row)
        if nested := self.nested(row):
            del self.stacks[nested.id]
            self._slots.pop(nested.id, None)

    def rename(self, row: ResourceRecord, name: str) -> None:
        self._leave_slot(row)
        row.name = name
        self._slots[row.stack_id].setdefault(name, []).append(row)

    def _leave_slot(self, row: ResourceRecord) -> None:
        slots = self._slots[row.stack_id]
        slots[row.name].remove(row)
        if not slots[row.name]:
            del slots[row.name]

    def would_pass(self, most: int, added: int) -> bool:
        """Whether adding rows would exceed the limit `most`. Shrinking is always allowed."""
        return added > 0 and len(self.resources) + added > most

    def rows(self, stack: StackRecord) -> list[ResourceRecord]:
        return [row for rows in self._slots[stack.id].values() for row in rows]

    def names(self, stack: StackRecord) -> Collection[str]:
        return self._slots[stack.id].keys()

    def named(self, stack_id: str, name: str) -> list[ResourceRecord]:
        """Return the rows with this name: the current one first, then the rest by id."""
        rows = self._slots[stack_id].get(name, ())
        return sorted(rows, key=lambda row: (row.role != Role.CURRENT, row.id))

    def current(self, stack_id: str, name: str) -> ResourceRecord:
        return self.named(stack_id, name)[0]

    def below(self, stack: StackRecord) -> Iterator[ResourceRecord]:
        """Yield every row at any depth, children before the resource that holds them."""
        for row in self.rows(stack):
            if nested := self.nested(row):
                yield from self.below(nested)
            yield row

    def with_contents(self, row: ResourceRecord) -> list[ResourceRecord]:
        """The row, and every row inside it at any depth."""
        return [row, *self.below(nested)] if (nested := self.nested(row)) else [row]

    def deleted_along_with(self, row: ResourceRecord) -> list[ResourceRecord]:
        """The other rows whose objects the cloud deletes with this one's, as a server's volumes."""
        ids = row.ids_deleted_with_it
        if not self._shared_ids.isdisjoint(ids):
            return [it for it in self.resources.values() if it.physical_id in ids]
        return [it for it in map(self.in_cloud.get, ids) if it and it.id in self.resources]

    def affected_by(self, row_ids: Iterable[str]) -> set[str]:
        """Return these ids, and those of all rows whose values may depend on them."""
        users = defaultdict(list)
        for row in self.resources.values():
            for used in {*row.uses, *row.former_uses}:
                users[used].append(row)
        found, queue = set(), list(row_ids)
        while queue:
            found.add(row_id := queue.pop())
            holders = self.lineage(self.resources[row_id])[1:] if row_id in self.resources else []
            for used in (row_id, *(it.id for it in holders)):
                queue += (it.id for user in users.pop(used, ()) for it in self.with_contents(user))
        return found

    def nested(self, row: ResourceRecord) -> StackRecord | None:
        # Check the type, because a key pair's id is its name, which could equal a stack's id.
        return self.stacks.get(row.physical_id) if row.is_nested else None

    def owner(self, stack: StackRecord) -> ResourceRecord | None:
        return self.resources.get(stack.owner_id)

    def scaling_group(self, physical_id: str) -> ResourceRecord | None:
        owner = self.owner(stack) if (stack := self.stacks.get(physical_id)) else None
        return owner if owner and owner.sizing else None

    def rules(self, group: ResourceRecord) -> list[ResourceRecord]:
        """The rows of the group's targets, schedules and health rules, including retired ones."""
        made = (it for it in self._rules.values() if it.exists and not it.was_never_finished)
        return [it for it in made if reveal(it.properties.get("group")) == group.physical_id]

    def group_and_member(self, row: ResourceRecord) -> tuple[ResourceRecord, ResourceRecord] | None:
        """The innermost group around a row, and the member that is the row or holds it."""
        pairs = ((owner, it) for it, owner in pairwise(self.lineage(row)))
        return next((it for it in pairs if getattr(it[0].type, "is_group", False)), None)

    def lineage(self, row: ResourceRecord) -> list[ResourceRecord]:
        """The row, the resource that holds its stack, and so on up to the root."""
        owner = self.owner(self.stacks[row.stack_id])
        return [row, *self.lineage(owner)] if owner else [row]

    def ignored_in(self, row: ResourceRecord) -> set[str]:
        """The properties of the row that no drift scan compares."""
        return {each.what for it in self.lineage(row) for each in it.ignored or ()}

    def region(self, row: ResourceRecord) -> str:
        return region_below(self.lineage(row)[1:], self.site.region)

    def regional_id(self, row: ResourceRecord) -> tuple[str, str]:
        """Return an id that is unique across regions. A key pair's id alone, a name, is not."""
        return self.region(row), row.physical_id

    def path(self, row: ResourceRecord) -> str:
        return PATH_SEPARATOR.join(each.name for each in reversed(self.lineage(row)))

    def physical_name(self, row: ResourceRecord) -> str:
        if nested := self.nested(row):  # an adopted stack keeps its former name
            return nested.name
        return physical_name(self.stacks[row.stack_id].name, row.name, row.id)

    def has_lost(self, row: ResourceRecord) -> bool:
        """Whether the row, or any row in use inside it, was found to be lost."""
        if (nested := self.nested(row)) and nested.health.keys() & {"drifted", "failed"}:
            return any(it.role == Role.CURRENT and self.has_lost(it) for it in self.rows(nested))
        return row.is_lost

    def instance(self, row: ResourceRecord) -> Instance:
        nested, stack = self.nested(row), self.stacks[row.stack_id]
        physical_id = row.secret_id or row.physical_id or None
        attributes = nested.outputs if nested else row.attributes
        if self.withholds_secrets:
            physical_id, attributes = _without_secrets([physical_id, attributes], row.id)
        return Instance(
            type=row.type,
            id=row.id,
            physical_id=physical_id,
            physical_name=self.physical_name(row),
            properties=row.properties,
            attributes=attributes,
            site=self.site,
            children=partial(self._working, nested) if nested else dict,
            memory=row.attributes,
            name=row.name,
            stack_path=f"{stack.name}/{stack.id}",
        )

    def _find(self, row_id: Any) -> Instance | None:
        if not isinstance(row_id, str):
            return None
        row = self.resources.get(row_id)
        return self.instance(row) if row else self._find_elsewhere(row_id)

    def _attributes_of(self, physical_id: str) -> dict[str, Any]:
        return row.attributes if (row := self.in_cloud.get(physical_id)) else {}

    def _named(self, stack_id: str, name: str) -> Instance | None:
        rows = self.named(stack_id, name) if stack_id in self.stacks else ()
        return self.instance(rows[0]) if rows else None

    def _others_with(self, row_id: str, attribute: str) -> list[tuple[Instance, bool]]:
        own, rows = self.resources.get(row_id), list(self.resources.values())
        others = (it for it in rows if it is not own and attribute in it.attributes)
        nearby = (it for it in others if own and self.region(it) == self.region(own))
        return [(self.instance(it), it.exists) for it in nearby]

    def _owned(self, physical_id: str) -> ResourceRecord | None:
        """Return an object's row if deleting the row would delete the object, and otherwise
        None.
        """
        if (row := self.in_cloud.get(physical_id)) is None or row.id not in self.resources:
            return None
        is_kept = row.is_kept_in_cloud or any(it.is_retained for it in self.lineage(row)[1:])
        return None if is_kept else row

    def _properties_of(self, physical_id: str) -> dict[str, Any]:
        return reveal(row.properties) if (row := self._owned(physical_id)) else {}

    def _is_being_deleted(self, physical_id: str) -> bool:
        row = self._owned(physical_id)
        return row is not None and any(it.id in self.deleting for it in self.lineage(row))

    def _working(self, stack: StackRecord) -> dict[str, Instance]:
        return {
            row.name: self.instance(row)
            for row in sorted(self.rows(stack), key=lambda row: row.position)
            if row.role == Role.CURRENT and self._is_working(row)
        }

    def _is_working(self, row: ResourceRecord) -> bool:
        """Whether the resource was created and still exists, even if a later update failed."""
        if row.was_never_finished or not row.exists:
            return False
        nested = self.nested(row) if row.state != State.COMPLETE else None
        inside = self.rows(nested) if nested else ()
        return all(self._is_working(each) for each in inside if each.role == Role.CURRENT)
