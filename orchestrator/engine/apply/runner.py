"""A worker's turn on a root stack: take the lease, run commands, commit, and release it."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from threading import Lock
from typing import Any

from orchestrator.engine.conditions import update_conditions
from orchestrator.engine.connections import Connections
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.loading import load_graph
from orchestrator.engine.state.store import LEASE, LeaseLost, Store, newest_commands
from orchestrator.language.problems import TemplateError
from orchestrator.ops.outages import DATABASE_FAULT, DATABASE_OUTAGE, first_line, is_disk_full
from orchestrator.ops.tracing import frames_of

from .inbox import Inbox
from .operations.workspace import Workspace
from .parking import Parking

logger = logging.getLogger(__name__)

TIME_SLICE = timedelta(seconds=5)
RENEW_BELOW = LEASE * 0.7
LEFT_TO_THE_SWEEP = timedelta(minutes=1)
"""Waits this long get no wake-up message. Most end early, so it would only clog the queue."""
STEPS_PER_COMMIT = 400
ANSWER_SECONDS = 0.05
"""How long a turn holds its thread for a call to return, before it pauses."""
SLOW_PAUSE = timedelta(seconds=1)
"""After a pause this long, the turn pauses again without waiting for its next call."""
MOST_OUTAGES = 10
"""After this many database errors in a row on one root, they count as a bug and not an outage."""
ROOTS_KEPT = 64
WAITING_ROOTS_KEPT = 10_000
"""How many roots with unfinished work stay in memory."""


@dataclass
class _Loaded:
    fence: int
    workspace: Workspace
    inbox: Inbox


@dataclass
class _Turn:
    """The time from taking a root's lease to releasing it. It may resume on another thread."""

    store: Store
    began_at: datetime
    loaded: _Loaded | None = None
    is_paused: bool = False
    paused_at: datetime | None = None
    resume_at: datetime | None = None
    knows_of_stop: bool = False
    has_news: bool = False
    """Whether it has read a command or committed a change, which a sleeper may have to notice."""
    is_parked: bool = False
    watched: set[Future[Any]] = field(default_factory=set)
    """The calls whose end resumes it."""


class Runner:
    """Runs root stacks in one worker process, and caches their graphs between turns."""

    def __init__(self, runtime: Runtime, requeue: Callable[[str], None] | None = None) -> None:
        """`requeue` schedules another `run` in this process. Without it, turns never pause."""
        self._runtime, self._requeue = runtime, requeue
        self.parking = Parking(runtime, requeue or (lambda root_id: runtime.wake(root_id, None)))
        self._idle: OrderedDict[str, _Loaded] = OrderedDict()
        self._waiting: OrderedDict[str, _Loaded] = OrderedDict()
        self._paused: dict[str, _Turn] = {}
        self._keeping = Lock()
        self._leased: set[Store] = set()
        self._outages: Counter[str] = Counter()

    def run(self, root_id: str) -> None:
        """Take a turn on a root stack, or resume its paused one. Does nothing if it is not due."""
        if (turn := self._paused.pop(root_id, None)) is None:
            if (store := Store.acquire(root_id, self._runtime)) is None:
                return
            turn = _Turn(store, self._runtime.now())
            self._leased.add(store)
        turn.is_paused = False
        try:
            due_at = self._run_leased(turn)
        except LeaseLost:
            logger.warning("Stack %s went to another worker while this one was held up.", root_id)
            return
        finally:
            if not turn.is_paused:
                self._leased.remove(turn.store)
        if turn.is_paused:
            self._pause(turn, due_at)
        elif due_at and not turn.is_parked and due_at < self._runtime.now() + LEFT_TO_THE_SWEEP:
            self._runtime.wake(root_id, due_at)

    @property
    def holds_leases(self) -> bool:
        return bool(self._leased)

    def project_of(self, root_id: str) -> str | None:
        """Return the root's project id, if it has work to do and is in this worker's memory."""
        turn = self._paused.get(root_id)
        loaded = turn.loaded if turn else self._waiting.get(root_id)
        return loaded.workspace.graph.site.project_id if loaded else None

    def keep_leases(self) -> None:
        """Renew the leases of paused turns, and of steps so long that they would outlast theirs."""
        stores = self._leased.copy()
        if not all(it.lease_outlasts(RENEW_BELOW) for it in stores):
            Store.renew(stores, self._runtime)

    def paused_and_due(self) -> list[str]:
        """List the paused roots to resume, including those with a new command.

        That command's message may have gone to another worker.
        """
        paused, now = self._paused.copy(), self._runtime.now()
        newest, is_stopping = newest_commands(paused), self._runtime.stopping.is_set()
        return [
            root_id
            for root_id, turn in paused.items()
            if (turn.resume_at and turn.resume_at <= now)
            or (turn.loaded and turn.loaded.inbox.last_id < newest.get(root_id, 0))
            or (is_stopping and not turn.knows_of_stop)
        ]

    def _pause(self, turn: _Turn, until: datetime | None) -> None:
        """Give up the thread, but not the lease, while the turn only waits for its calls."""
        assert turn.loaded
        assert self._requeue
        root_id, requeue, now = turn.store.root.id, self._requeue, self._runtime.now()
        futures, watched = turn.loaded.workspace.loop.futures, turn.watched
        is_new_time = until != turn.resume_at
        turn.watched, turn.paused_at, turn.resume_at = set(futures), now, until
        self._paused[root_id] = turn  # from here on, another thread may have it
        for future in futures:
            if future.done() or future not in watched:
                future.add_done_callback(lambda _: requeue(root_id))
        if until and until <= now:
            requeue(root_id)
        elif until and is_new_time and until < now + LEFT_TO_THE_SWEEP:
            self._runtime.wake(root_id, until)

    def _run_leased(self, turn: _Turn) -> datetime | None:
        store = turn.store
        try:
            turn.loaded = turn.loaded or self._recall(store) or self._load(store)
            due_at = self._work(turn, turn.loaded)
            if not store.in_flight_until:  # else it has not yet repeated the step that failed
                self._outages.pop(store.root.id, None)
            if turn.is_paused:
                return due_at
            parked_until = self._park(turn, turn.loaded.workspace)
            # Cache it first: the next turn may begin on another thread as soon as we release.
            last_command, kept, turn.loaded = turn.loaded.inbox.last_id, turn.loaded, None
            self._keep(store, kept, is_waiting=due_at is not None)
            due_at = store.release(parked_until or due_at, last_command)
            turn.is_parked = due_at == parked_until
            return due_at
        except LeaseLost:
            raise
        except Exception as error:
            if isinstance(error, DATABASE_OUTAGE) and self._may_pass(store.root.id, error):
                raise  # the lease runs out, and the sweep brings a worker back
            # An exception's message may quote a secret, so show only a template error's.
            cause = str(error) if isinstance(error, TemplateError) else type(error).__name__
            detail = f": {first_line(error)}" if isinstance(error, DATABASE_FAULT) else ""
            logger.error(
                "Stack %s stopped on %s%s\n%s", store.root.id, cause, detail, frames_of(error)
            )
            reason = f"Hearth could not go on: {cause}. The worker's log has the details."
            return store.abort(reason, turn.loaded.inbox.last_id if turn.loaded else None)
        finally:
            if turn.loaded and not turn.is_paused:
                turn.loaded.workspace.drop_routines()

    def _park(self, turn: _Turn, workspace: Workspace) -> datetime | None:
        """Park the root if its polls have all just found nothing new. Returns its due time then."""
        loop, polls = workspace.loop, workspace.loop.polls
        until = loop.next_timer_without_polls if polls else turn.began_at
        is_quiet = not (turn.has_news or loop.has_work or self._runtime.stopping.is_set())
        may_park = is_quiet and all(it.seen_at >= turn.began_at for it in polls)
        root_id = turn.store.root.id
        return self.parking.note(root_id, workspace.connections, polls, until, may_park=may_park)

    def _may_pass(self, root_id: str, outage: Exception) -> bool:
        """Count a database error, and return whether it may still be a passing outage.

        A statement that always times out looks like an outage, except that taking the lease
        succeeds.
        """
        self._outages[root_id] += not is_disk_full(outage)
        if self._outages[root_id] < MOST_OUTAGES:
            return True
        del self._outages[root_id]
        return False

    def _work(self, turn: _Turn, loaded: _Loaded) -> datetime | None:
        """Run the root's commands until the turn ends or pauses. Returns when it is next due."""
        runtime, store, workspace, inbox = self._runtime, turn.store, loaded.workspace, loaded.inbox
        slice_ends = runtime.now() + TIME_SLICE
        is_slow = turn.paused_at and runtime.now() - turn.paused_at > SLOW_PAUSE
        workspace.in_flight_until = store.in_flight_until
        while True:
            inbox.receive(commands := store.commands(after=inbox.last_id))
            workspace.connections.refresh(
                forgiving=bool(commands)
            )  # after reading the commands, since one may bring a trust
            is_stopping = turn.knows_of_stop = runtime.stopping.is_set()
            is_leaving = is_stopping or runtime.now() >= slice_ends
            must_yield = inbox.wants_to_supersede and workspace.loop.has_calls_in_flight
            is_draining = is_stopping or must_yield
            calls = []
            if not (is_leaving or is_draining):
                inbox.dispatch()
                workspace.loop.advance(STEPS_PER_COMMIT)
                calls = workspace.loop.prepare_calls()
            update_conditions(workspace.graph, workspace.journal, runtime.now())
            loop, batch = workspace.loop, workspace.journal.take()
            turn.has_news |= bool(batch or commands)
            changing = loop.changing(calls)
            if batch or changing - store.changing or not store.lease_outlasts(RENEW_BELOW):
                store.commit(batch, changing)
            loop.launch(calls, store.lease_outlasts)

            can_go_on = loop.has_work or inbox.has_ended_any
            if not loop.has_calls_in_flight:
                if is_leaving or not can_go_on:
                    return runtime.now() if is_leaving else loop.next_timer
                continue
            is_eager = can_go_on and not (is_leaving or is_draining)
            seconds = 0 if is_eager or is_slow else ANSWER_SECONDS
            if loop.collect(seconds, is_draining=is_draining) or is_eager:
                continue
            if self._requeue is None:
                slice_ends = runtime.now() + TIME_SLICE
                continue
            times = [loop.next_review(is_draining=is_draining)]
            if not is_draining:
                times += filter(None, [runtime.now() if is_leaving else loop.next_timer])
            turn.is_paused = True
            return min(times)

    def _load(self, store: Store) -> _Loaded:
        graph, bundles = load_graph(store.root, self._runtime), lru_cache(maxsize=4)(store.bundle)
        connections = Connections(self._runtime, store.root.project, store.root.id)
        workspace = Workspace(self._runtime, graph, bundles, connections)
        return _Loaded(store.fence, workspace, Inbox(workspace))

    def _recall(self, store: Store) -> _Loaded | None:
        """Return the cached root, if no other worker has held the lease since it was cached."""
        with self._keeping:
            loaded = self._idle.pop(store.root.id, None) or self._waiting.pop(store.root.id, None)
        if loaded and loaded.fence != store.fence - 1:
            loaded.workspace.drop_routines()
            return None
        return loaded

    def _keep(self, store: Store, loaded: _Loaded, *, is_waiting: bool) -> None:
        loaded.fence = store.fence
        kept, most = (self._waiting, WAITING_ROOTS_KEPT) if is_waiting else (self._idle, ROOTS_KEPT)
        with self._keeping:
            kept[store.root.id] = loaded
            if len(kept) > most:
                kept.popitem(last=False)[1].workspace.drop_routines()
