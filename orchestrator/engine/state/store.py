"""The runner's database access: a lease on a root stack, and commits fenced by that lease."""

from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from itertools import repeat
from typing import Any, Self

from django.db.models import F, Max, QuerySet

from orchestrator.datatypes.status import MAKING, Action, Progress, State
from orchestrator.engine.runtime import Runtime
from orchestrator.language.bundle import Bundle
from orchestrator.language.values import reveal
from orchestrator.models import (
    Autoscaler,
    Command,
    Control,
    DriftMonitor,
    Resource,
    Revision,
    Stack,
    UnconfirmedCreate,
)
from orchestrator.models.locking import writing
from orchestrator.models.stacks import bare_stack
from orchestrator.models.statements import Prepared, update_row, write_rows
from orchestrator.notifications.outbox import report_conditions
from orchestrator.ops.audit_log import note_ends

from .aborting import fail_commands, to_blame
from .aliases import aliases_in
from .commands import CHANGED_BY_THE_RUNNER, COLUMNS, CommandRecord
from .due_times import is_free
from .graph import rule_types
from .journal import Batch
from .loading import columns_of
from .records import ResourceRecord, StackRecord
from .snapshots import end_snapshots, write_backups

LEASE = timedelta(seconds=10)
EARLY_WAKE = timedelta(milliseconds=50)
FIRST_SEARCH = timedelta(minutes=1)

# On a root, these columns belong to the newest command, which the runner may not have read yet.
_STATUS = ("action", "state", "reason", "failure", "finished_at", "deleted_at")
_CONTENTS = (
    *("revision", "good_revision", "file", "is_hot"),
    *("description", "parameters", "json_parameters", "outputs_are_stale", "health"),
    *("conditions", "unresolved_conditions", "scan_problem", "is_rollback_requested"),
)


class LeaseLost(Exception):
    pass


def newest_commands(root_ids: Collection[str]) -> dict[str, int]:
    """For each of these roots that has an open command, the id of the newest."""
    commands = Command.objects.filter(root_id__in=list(root_ids)).exclude(progress=Progress.DONE)
    return dict(commands.values_list("root_id").annotate(Max("id")))


def end_leases(worker_id: str, now: datetime) -> None:
    """Free the roots of a worker that is known to be dead, without waiting for its leases."""
    with writing():
        Control.objects.filter(holder=worker_id, lease_until__gt=now).update(lease_until=now)


class Store:
    """A held lease on a root stack. Its writes raise `LeaseLost` once another has taken it."""

    def __init__(self, control: Control, runtime: Runtime) -> None:
        assert control.lease_until is not None
        self.root = bare_stack.one(control.root_id)
        self.fence, self._lease_until = control.fence, control.lease_until
        self._runtime = runtime
        self.in_flight_until = {
            name: datetime.fromisoformat(at) for name, at in control.in_flight.items()
        }
        """When the requests of earlier holders have ended, by what they may be changing."""
        self.changing: Set[str] = frozenset()
        """What this holder's own requests may be changing, as last committed."""

    @classmethod
    def acquire(cls, root_id: str, runtime: Runtime) -> Self | None:
        """Take the lease. Returns None if the root is not due or another worker holds it."""
        now = runtime.now()
        wanted = (root_id, now, now + EARLY_WAKE)
        if not _free_and_due(*wanted, locks=False):  # spare idle wake-ups the write lock
            return None
        with writing():
            if (control := _free_and_due.first(*wanted, locks=True)) is None:
                return None
            _take_lease(control, runtime)
            control.store()
        return cls(control, runtime)

    @classmethod
    @contextmanager
    def borrow(cls, root_id: str, runtime: Runtime) -> Iterator[Self | None]:
        """Hold the lease for one transaction, outside a worker.

        Yields None if a command is open.
        """
        with writing():
            control = Control.objects.select_for_update().get(root_id=root_id)
            _take_lease(control, runtime)
            if (store := cls(control, runtime)).commands(after=0):
                yield None
                return
            control.store()
            yield store
            store.release(None, last_command=0)

    def lease_outlasts(self, span: timedelta = timedelta(0)) -> bool:
        return self._runtime.now() + span < self._lease_until

    @staticmethod
    def renew(stores: Collection["Store"], runtime: Runtime) -> None:
        """Extend leases, from any thread. A locked row is skipped, as its commit will renew it."""
        by_lease = {(it.root.id, it.fence): it for it in stores}
        leased = Control.objects.filter(root_id__in=[it.root.id for it in stores])
        with writing():
            free = leased.exclude(lease_until=None).select_for_update(skip_locked=True)
            held = [by_lease[it] for it in free.values_list("root_id", "fence") if it in by_lease]
            until = runtime.now() + LEASE
            Control.objects.filter(root_id__in=[it.root.id for it in held]).update(
                lease_until=until
            )
        for store in held:
            store._lease_until = until

    def commands(self, after: int) -> list[CommandRecord]:
        return list(map(CommandRecord.of, _commands_after(self.root.id, after)))

    def commit(self, batch: Batch, changing: Set[str] = frozenset()) -> None:
        """Write the batch, all or nothing, and renew the lease.

        `changing` names what the calls that are in flight, or start next, may change in the cloud.
        """
        root = self.root
        root_record = batch.stacks.pop(root.id, None)
        owned = {"root_id": root.id}
        root_ids, project_ids = repeat(root.id), repeat(root.project_id)
        with self._fenced() as control:
            if root_record or batch:
                control.publish(
                    batch.events, partial(self._runtime.notify, root.id, root.project_id)
                )
            stacks, rows = batch.stacks.values(), batch.resources.values()
            sequences = repeat(control.sequence)
            write_rows(
                Stack, stacks, columns_of(StackRecord), root_id=root_ids, project_id=project_ids
            )
            columns = [it for it in columns_of(ResourceRecord) if it != "physical_id"]
            derived = {
                "physical_id": (row.shown_id for row in rows),
                "aliases": (aliases_in(row.attributes) for row in rows),
            }
            write_rows(Resource, rows, columns, root_id=root_ids, sequence=sequences, **derived)
            if root_record:
                contents = (*_CONTENTS, "outputs") if batch.has_new_outputs else _CONTENTS
                update_row(Stack, _values(root_record, contents), id=root.id)
                status = _values(root_record, _STATUS)
                update_row(Stack, status, id=root.id, command=root_record.command)
            if root_record and root_record.deleted_at:
                DriftMonitor.objects.filter(**owned).delete()
            elif any(map(_is_new_to_monitor, batch.resources.values())):
                monitor = DriftMonitor(**owned, tried_at=self._runtime.now())
                DriftMonitor.objects.bulk_create([monitor], ignore_conflicts=True)
            self._schedule_autoscalers(batch.resources.values())
            for changes in batch.condition_changes:
                report_conditions(root, changes, self._runtime.now())
            for command in batch.commands.values():
                update_row(Command, _values(command, CHANGED_BY_THE_RUNNER), id=command.id)
            for resource_id in sorted(batch.unconfirmed_creates):
                search = {"due_at": self._runtime.now() + FIRST_SEARCH, "searches": 0}
                UnconfirmedCreate.objects.update_or_create(resource_id=resource_id, defaults=search)
            write_backups(root.id, batch.backups.values())
            if ended := [it for it in batch.commands.values() if it.progress == Progress.DONE]:
                end_snapshots(root.id, ended)
                note_ends([it.id for it in ended], self._runtime.now())
            control.in_flight = _inherited(control) | dict.fromkeys(sorted(changing))
            lease_until = control.lease_until = self._runtime.now() + LEASE
        self._lease_until, self.changing = lease_until, changing

    def _schedule_autoscalers(self, rows: Iterable[ResourceRecord]) -> None:
        """Start evaluating each group that has just got a rule. An evaluation ends that itself."""
        rules = (it for it in rows if it.implementation in rule_types() and it.is_settled)
        if groups := sorted({reveal(it.properties["group"]) for it in rules}):
            now = self._runtime.now()
            new = (Autoscaler(id=it, root_id=self.root.id, due_at=now) for it in groups)
            Autoscaler.objects.bulk_create(new, ignore_conflicts=True)

    def release(self, due_at: datetime | None, last_command: int) -> datetime | None:
        """Give up the lease, and return when the root is next due."""
        with self._fenced() as control:
            has_new_commands = bool(self.commands(after=last_command))
            control.due_at = self._runtime.now() if has_new_commands else due_at
            control.lease_until, control.in_flight = None, _inherited(control)
        return control.due_at

    def abort(self, cause: str, last_command: int | None) -> datetime | None:
        """Fail the running commands after an internal error, and give up the lease.

        Returns when the root is next due. `last_command` is the newest command that the engine had
        read, or None if it did not get that far.
        """
        root, now = self.root, self._runtime.now()
        with self._fenced() as control:
            commands = self.commands(after=0)
            blamed = to_blame(commands, last_command)
            notify = partial(self._runtime.notify, root.id, root.project_id)
            fail_commands(root, blamed, cause, now, control, notify)
            control.due_at = now if len(blamed) < len(commands) else None
            _end_lease(control, self._runtime)
        return control.due_at

    def bundle(self, revision: int) -> Bundle:
        return Bundle(_revision.one(self.root.id, revision).source, self._runtime.limits)

    @contextmanager
    def _fenced(self) -> Iterator[Control]:
        with Control.locked(self.root.id) as control:
            if control.fence != self.fence:
                raise LeaseLost
            yield control


def _take_lease(control: Control, runtime: Runtime) -> None:
    _end_lease(control, runtime)
    control.fence += 1
    control.lease_until, control.holder = runtime.now() + LEASE, runtime.worker_id


def _end_lease(control: Control, runtime: Runtime) -> None:
    """End any lease that was not released, and note until when its requests may be in flight.

    Its holder starts no request after the lease's end, and a request lasts for one call timeout.
    """
    now = runtime.now()
    last = ((control.lease_until or now) + runtime.call_timeout).isoformat()
    ends = {name: at or last for name, at in control.in_flight.items()}
    control.in_flight = {name: at for name, at in ends.items() if datetime.fromisoformat(at) > now}
    control.lease_until = None


def _inherited(control: Control) -> dict[str, str | None]:
    return {name: at for name, at in control.in_flight.items() if at}


@Prepared
def _free_and_due(root_id: str, now: datetime, soon: datetime, *, locks: bool) -> QuerySet[Control]:
    wanted = Control.objects.filter(is_free(now), root_id=root_id, due_at__lte=soon)
    return wanted.select_for_update(skip_locked=True) if locks else wanted


@Prepared
def _commands_after(root_id: str, after: int) -> QuerySet[Any]:
    newer: QuerySet[Any] = _open_commands(root_id).filter(id__gt=after)
    return newer.order_by("id").values(*COLUMNS, plan=F("change_set__plan"))


@Prepared
def _revision(root_id: str, number: int) -> QuerySet[Revision]:
    return Revision.objects.filter(root_id=root_id, number=number)


def _open_commands(root_id: str) -> QuerySet[Command]:
    return Command.objects.filter(root_id=root_id).exclude(progress=Progress.DONE)


def _is_new_to_monitor(row: ResourceRecord) -> bool:
    return (
        row.state == State.COMPLETE and row.action in (*MAKING, Action.UPDATE) and row.is_monitored
    )


def _values(record: Any, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}
