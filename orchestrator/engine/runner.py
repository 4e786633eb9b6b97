"""One turn of a worker on one root stack: read the inbox, advance, commit, call, and let go."""

import logging
from collections import OrderedDict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache, partial
from threading import Lock

from django.db import InterfaceError, OperationalError

from orchestrator.cloud.permit import run_with_permit
from orchestrator.language.problems import TemplateError
from orchestrator.tracing import frames_of

from .inbox import Inbox
from .line import Line
from .runtime import Runtime
from .store import LeaseLost, Store, load_graph
from .workspace import Workspace

logger = logging.getLogger(__name__)

TIME_SLICE = timedelta(seconds=5)
LEFT_TO_THE_SWEEP = timedelta(minutes=1)
"""A wait that long is mostly cut short, and its message would only clog the queue."""
STEPS_PER_COMMIT = 400
INBOX_POLL_SECONDS = 0.1
ROOTS_KEPT = 64
WAITING_ROOTS_KEPT = 2000
"""These are sure to be back, every few seconds."""


@dataclass
class _Loaded:
    fence: int
    workspace: Workspace
    inbox: Inbox


class Runner:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._idle: OrderedDict[str, _Loaded] = OrderedDict()
        self._waiting: OrderedDict[str, _Loaded] = OrderedDict()
        self._keeping = Lock()
        self._running: set[Store] = set()

    def run(self, root_id: str) -> None:
        if (store := Store.acquire(root_id, self._runtime)) is None:
            return
        self._running.add(store)
        try:
            due_at = self._run_leased(store)
        except LeaseLost:
            logger.warning("Stack %s went to another worker while this one was held up.", root_id)
        else:
            if due_at and due_at < self._runtime.now() + LEFT_TO_THE_SWEEP:
                self._runtime.wake(root_id, due_at)
        finally:
            self._running.remove(store)

    def keep_leases(self) -> None:
        """One step of a huge stack may outlast its lease, and would be started over for ever."""
        for store in self._running.copy():
            if not store.lease_outlasts(self._runtime.call_timeout):
                store.extend()

    def _run_leased(self, store: Store) -> datetime | None:
        loaded = None
        try:
            loaded = self._recall(store) or self._load(store)
            due_at = self._work(store, loaded)
            # Kept first: the next turn may begin, on another thread, the moment we let go.
            last_command, kept, loaded = loaded.inbox.last_id, loaded, None
            self._keep(store, kept, is_waiting=due_at is not None)
            return store.release(due_at, last_command)
        except (LeaseLost, OperationalError, InterfaceError):
            raise  # the lease runs out, and the sweep brings a worker back
        except Exception as error:
            # An exception's message may quote a secret, so only a template's fault is repeated.
            cause = str(error) if isinstance(error, TemplateError) else type(error).__name__
            logger.error("Stack %s stopped on %s\n%s", store.root.id, cause, frames_of(error))
            store.abort(f"Hearth could not go on: {cause}. The worker's log has the details.")
            return None
        finally:
            if loaded:
                loaded.workspace.drop_routines()

    def _work(self, store: Store, loaded: _Loaded) -> datetime | None:
        """Returns when there will next be something to do."""
        runtime, workspace, inbox = self._runtime, loaded.workspace, loaded.inbox
        slice_ends = runtime.now() + TIME_SLICE
        may_call = partial(store.lease_outlasts, runtime.call_timeout)
        renew_below = (runtime.call_timeout + runtime.lease) / 2
        while True:
            inbox.receive(commands := store.commands(after=inbox.last_id))
            workspace.line.refresh(forgiving=bool(commands))  # second: a command may bring a trust
            is_leaving = runtime.stopping.is_set() or runtime.now() >= slice_ends
            is_draining = inbox.wants_to_supersede and workspace.loop.has_calls_in_flight
            calls = []
            if not (is_leaving or is_draining):
                inbox.dispatch()
                workspace.loop.advance(STEPS_PER_COMMIT)
                calls = workspace.loop.prepare_calls()
            loop, batch = workspace.loop, workspace.journal.take()
            if batch or not store.lease_outlasts(renew_below):
                store.commit(batch)
            loop.launch(calls, partial(run_with_permit, may_call))

            can_go_on = loop.has_work or inbox.has_ended_any
            if loop.has_calls_in_flight:
                is_eager = can_go_on and not (is_leaving or is_draining)
                loop.collect(0 if is_eager else INBOX_POLL_SECONDS)
            elif is_leaving:
                return runtime.now()
            elif not can_go_on:
                return loop.next_timer

    def _load(self, store: Store) -> _Loaded:
        graph, bundles = load_graph(store.root, self._runtime), lru_cache(maxsize=4)(store.bundle)
        line = Line(self._runtime, store.root.project, store.root.id)
        workspace = Workspace(self._runtime, graph, bundles, line)
        return _Loaded(store.fence, workspace, Inbox(workspace))

    def _recall(self, store: Store) -> _Loaded | None:
        """The root as this worker left it, if no other has held the lease since."""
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
