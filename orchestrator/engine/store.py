"""The runner's way to the database: a lease on a root stack, and commits fenced by it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Self

from django.db.models import Q, QuerySet

from orchestrator.language.bundle import Bundle
from orchestrator.models import Command, Control, Doubt, Event, Resource, Revision, Stack, Watch
from orchestrator.models.locking import writing
from orchestrator.resources.base import Site
from orchestrator.status import MAKING, Action, Progress, State

from .graph import Graph
from .ledger import note_ends
from .records import Batch, CommandRecord, ResourceRecord, StackRecord
from .runtime import Runtime
from .shelf import site_of

EARLY_WAKE = timedelta(milliseconds=50)
FIRST_AUDIT = timedelta(minutes=1)

# On a root these belong to the newest command, which the runner may not have seen yet.
_STATUS = ("action", "state", "reason", "finished_at", "deleted_at")
_CONTENTS = (
    *("revision", "good_revision", "file", "is_hot"),
    *("description", "parameters", "json_parameters", "outputs", "outputs_are_stale", "health"),
)


class LeaseLost(Exception):
    pass


def load_graph(root: Stack, runtime: Runtime) -> Graph:
    stacks = Stack.objects.filter(Q(deleted_at=None) | Q(id=root.id), root_id=root.id)
    resources = Resource.objects.filter(root_id=root.id, deleted_at=None)
    return load_branch(stacks, resources, site_of(root.project, runtime, root.id))


def load_branch(stacks: QuerySet[Stack], rows: QuerySet[Resource], site: Site) -> Graph:
    """`stacks` must hold the root, and those of the rows."""
    return Graph(
        (StackRecord(**row) for row in read(stacks, StackRecord)),
        (ResourceRecord(**row) for row in read(rows.order_by("position", "id"), ResourceRecord)),
        site,
    )


def read(rows: QuerySet[Any], record: type) -> Iterator[dict[str, Any]]:
    return iter(rows.values(*_columns(record)))


def unattended(now: datetime) -> QuerySet[Control]:
    """Roots with work to do and no worker on them."""
    return Control.objects.filter(_is_free(now), due_at__lte=now)


def due_roots(now: datetime) -> list[str]:
    return list(unattended(now).order_by("due_at").values_list("root_id", flat=True))


class Store:
    def __init__(self, control: Control, runtime: Runtime) -> None:
        assert control.lease_until is not None
        self.root, self.fence, self._lease_until = control.root, control.fence, control.lease_until
        self._runtime = runtime

    @classmethod
    def acquire(cls, root_id: str, runtime: Runtime) -> Self | None:
        """None if the root is not due, or another worker has it."""
        now = runtime.now()
        wanted = Control.objects.filter(
            _is_free(now), root_id=root_id, due_at__lte=now + EARLY_WAKE
        )
        if not wanted.exists():  # most wake-ups that find nothing need no lock
            return None
        with writing():
            if (control := wanted.select_for_update(skip_locked=True).first()) is None:
                return None
            control.fence += 1
            control.lease_until = runtime.now() + runtime.lease
            control.save()
        return cls(control, runtime)

    @classmethod
    @contextmanager
    def borrow(cls, root_id: str, runtime: Runtime) -> Iterator[Self | None]:
        """The lease for one transaction, for what must show at once. None if work is running."""
        with writing():
            control = Control.objects.select_for_update().get(root_id=root_id)
            control.fence += 1
            control.lease_until = runtime.now() + runtime.lease
            if (store := cls(control, runtime))._open_commands().exists():
                yield None
                return
            control.save()
            yield store
            store.release(None, last_command=0)

    def lease_outlasts(self, span: timedelta) -> bool:
        return self._runtime.now() + span <= self._lease_until

    def extend(self) -> None:
        """Keep others away, from any thread. A locked row is skipped: a commit renews it too."""
        held = Control.objects.filter(root_id=self.root.id, fence=self.fence)
        with writing():
            if held.exclude(lease_until=None).select_for_update(skip_locked=True).first():
                held.update(lease_until=self._runtime.now() + self._runtime.lease)

    def commands(self, after: int) -> list[CommandRecord]:
        rows = read(self._open_commands().filter(id__gt=after).order_by("id"), CommandRecord)
        return list(map(CommandRecord.of, rows))

    def commit(self, batch: Batch) -> None:
        """Write the batch, all or nothing, and renew the lease."""
        root = self.root
        root_record = batch.stacks.pop(root.id, None)
        owned = {"root_id": root.id}
        stacks = [
            Stack(**owned, project_id=root.project_id, **_values(it))
            for it in batch.stacks.values()
        ]
        resources = [Resource(**owned, **_values(it)) for it in batch.resources.values()]
        events = [Event(**owned, **_values(it)) for it in batch.events]
        with self._fenced() as control:
            if root_record or batch:
                control.publish(events, partial(self._runtime.ring, root.id, root.project_id))
            for resource in resources:
                resource.sequence = control.sequence
            _upsert(Stack, stacks, _columns(StackRecord))
            _upsert(Resource, resources, [*_columns(ResourceRecord), "sequence"])
            if root_record:
                values, row = _values(root_record), Stack.objects.filter(id=root.id)
                row.update(**{name: values[name] for name in _CONTENTS})
                row.filter(command=root_record.command).update(**{it: values[it] for it in _STATUS})
            if root_record and root_record.deleted_at:
                Watch.objects.filter(**owned).delete()
            elif any(map(_is_new_to_watch, batch.resources.values())):
                watch = Watch(**owned, tried_at=self._runtime.now())
                Watch.objects.bulk_create([watch], ignore_conflicts=True)
            for command in batch.commands.values():
                Command.objects.filter(id=command.id).update(**_values(command))
            for resource_id in sorted(batch.doubts):
                audit = {"due_at": self._runtime.now() + FIRST_AUDIT, "audits": 0}
                Doubt.objects.update_or_create(resource_id=resource_id, defaults=audit)
            if ended := [it.id for it in batch.commands.values() if it.progress == Progress.DONE]:
                note_ends(Command.objects.filter(id__in=ended), self._runtime.now())
            lease_until = control.lease_until = self._runtime.now() + self._runtime.lease
        self._lease_until = lease_until

    def release(self, due_at: datetime | None, last_command: int) -> datetime | None:
        """Give up the lease, and return when the root is next due."""
        with self._fenced() as control:
            has_mail = self._open_commands().filter(id__gt=last_command).exists()
            control.due_at = self._runtime.now() if has_mail else due_at
            control.lease_until = None
        return control.due_at

    def abort(self, cause: str) -> None:
        """Fail all that is under way, using nothing of the engine, since that has just failed."""
        root, now = self.root, self._runtime.now()
        failed = {"state": State.FAILED, "reason": cause, "finished_at": now}
        with self._fenced() as control:
            root.refresh_from_db(fields=["action", "state"])
            state = State.FAILED if root.state == State.IN_PROGRESS else root.state
            event = root.event(now, state, cause)
            control.publish([event], partial(self._runtime.ring, root.id, root.project_id))
            busy = {"root_id": root.id, "state": State.IN_PROGRESS}
            Resource.objects.filter(**busy).update(**failed, sequence=control.sequence)
            paused = Resource.objects.filter(root_id=root.id).exclude(paused_at="")
            paused.update(paused_at="", sequence=control.sequence)
            Stack.objects.filter(**busy).update(**failed)
            for stack in Stack.objects.filter(root_id=root.id).only("health"):
                if count := stack.health.pop("in_progress", 0):
                    stack.health["failed"] = stack.health.get("failed", 0) + count
                    stack.save(update_fields=["health"])
            ids = list(self._open_commands().values_list("id", flat=True))
            ended = Command.objects.filter(id__in=ids)
            ended.update(progress=Progress.DONE, outcome="failed")
            note_ends(ended, now)
            control.due_at = control.lease_until = None

    def bundle(self, revision: int) -> Bundle:
        source = Revision.objects.get(root_id=self.root.id, number=revision).source
        return Bundle(source, self._runtime.limits)

    def _open_commands(self) -> QuerySet[Command]:
        return Command.objects.filter(root_id=self.root.id).exclude(progress=Progress.DONE)

    @contextmanager
    def _fenced(self) -> Iterator[Control]:
        with Control.locked(self.root.id) as control:
            if control.fence != self.fence:
                raise LeaseLost
            yield control


def _is_free(now: datetime) -> Q:
    return Q(lease_until=None) | Q(lease_until__lte=now)


def _is_new_to_watch(row: ResourceRecord) -> bool:
    return row.state == State.COMPLETE and row.action in (*MAKING, Action.UPDATE) and row.is_watched


def _columns(record: Any) -> list[str]:
    return [field.name for field in fields(record)]


def _values(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__}


def _upsert(model: Any, rows: list[Any], columns: list[str]) -> None:
    # Six times faster than bulk_update.
    changing = [name for name in columns if name != "id"]
    model.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=changing
    )
