"""A connection to the sandbox that injects faults. It bypasses openstacksdk, which is slow."""

import json
from contextlib import contextmanager
from functools import partial
from urllib.parse import urlencode

from django.db import connections

from orchestrator.cloud.errors import NotFound, TemporaryError, error_for
from orchestrator.cloud.permit import check_permit
from orchestrator.sandbox.database import ALIAS
from orchestrator.sandbox.dispatch import answer
from orchestrator.sandbox.services import SERVICES
from tests.support.cloud import CloudView

from .faults import READS

LONGEST_LAG = 3
_MAKING = ("/servers", "/ports", "/volumes")
_UNCHANGING = ("/flavors", "/images", "/networks", "/subnets", "/floatingips")
_known = {}
"""Cached responses for the `_UNCHANGING` paths, which no story modifies."""
_MISHAPS = (
    *("429", "5xx, not carried out", "5xx, carried out"),
    *("timeout, not carried out", "timeout, carried out"),
)


class Sandbox(CloudView):
    """One project of the simulated cloud, which all workers share."""

    def __init__(self, world):
        self._world, self._clock = world, world.clock
        self._replica, self._replica_time, self._lags_until = b"", None, self._clock.now

    def heal(self):
        self._world.faults.end()
        self.make_room()

    def make_room(self):
        self.set(builds_fail=False, max_instances=50, max_cores=99, max_volumes=50)

    def catch_up(self):
        return self._tenant()

    def lag(self, seconds):
        """Serve stale reads: for this long, they show the cloud as it is now."""
        if self._clock.now >= self._lags_until:
            self._replica = connections[ALIAS].connection.serialize()
            self._replica_time, self._lags_until = self._clock.now, self._clock.after(seconds)

    def answer(self, service, method, path, query, body):
        request = (service, method, path, query, body)
        if method == "GET" and path.startswith(_UNCHANGING):
            if (key := (self._world.project.id, request)) not in _known:
                _known[key] = self._answer(self._clock.now, *request)
            status, reply = _known[key]
        else:
            with self._as_seen_by(method) as now:
                status, reply = self._answer(now, *request)
        self._world.note(f"{method} {path}{query and '?'}{query} {status}")
        if status >= 400 and "Quota exceeded" in reply:
            self._world.faults.meet("quota refusal")
        return status, json.loads(reply)

    def _answer(self, now, name, method, path, query, body):
        service = SERVICES[name.replace("_", "-")]
        request = (
            method,
            service.prefix + path.removeprefix(service.prefix),
            query,
            json.loads(body),
        )
        status, reply = answer(service, self._world.project.id, now, *request)
        return status, json.dumps(reply)

    @contextmanager
    def _as_seen_by(self, method):
        if method != "GET" or self._clock.now >= self._lags_until:
            yield self._clock.now
            return
        self._world.faults.meet("stale answer")
        database = connections[ALIAS].connection
        present = database.serialize()
        database.deserialize(self._replica)
        yield self._replica_time
        database.deserialize(present)


class Wire:
    """The web process's connection to one project. It takes no time, and meets only stale reads."""

    def __init__(self, world):
        self._world = world

    def discover(self, service):
        """The sandbox has every service."""

    def find(self, service, kind, name_or_id):
        if kind in ("server", "volume", "port"):  # these are only ever named by their ids
            return self.request(service, "GET", f"/{kind}s/{name_or_id}")[kind]
        if service == "load_balancer":
            key = kind.replace("_", "")
            found = self.request(service, "GET", f"/lbaas/{key}s/{name_or_id}")[key]
            return found | {"load_balancers": found.get("loadbalancers")}
        path = "/flavors/detail" if kind == "flavor" else f"/{kind}s"
        for found in self.request(service, "GET", path)[f"{kind}s"]:
            if name_or_id in (found["id"], found["name"]):
                return found
        raise NotFound(f"The cloud has no {kind} '{name_or_id}'.")

    def request(self, service, method, path, **options):
        check_permit()
        world, body = self._world, options.get("json")
        world.promises.before_request(service.replace("_", "-"), method, path, body, world.project)
        query = urlencode(options.get("params", {}), True)
        status, reply = self._send(service, method, path, query, json.dumps(body))
        if status >= 400:
            raise error_for(status, _message_in(reply), writing=method != "GET")
        return reply

    def _send(self, *request):
        return self._world.cloud.answer(*request)


class FaultyWire(Wire):
    """A worker's connection to one project."""

    def __init__(self, world, worker):
        super().__init__(world)
        self._worker, self._faults = worker, world.faults

    def _send(self, service, method, path, query, body):
        send, is_write = partial(super()._send, service, method, path, query, body), method != "GET"
        if method == "POST" and path in _MAKING:
            self._delay(send, body)
        if is_write and self._faults.occurs("stale reads"):
            self._world.cloud.lag(self._faults.random.uniform(0.3, LONGEST_LAG))
        status, reply = self._exchange(send, is_write)
        is_listing = status == 200 and path == "/servers/detail"
        if is_listing and self._faults.occurs("listing skips servers"):
            self._world.promises.allow_duplicates(query)
            reply["servers"] = reply["servers"][1:]
        return status, reply

    def _delay(self, send, body):
        """Maybe delay a create request. No fence can stop it then, so it may create a duplicate."""
        world, faults = self._world, self._faults
        if faults.occurs("pause with a request unsent"):
            world.promises.allow_duplicates(body)
            self._worker.pause()
        elif faults.occurs("timeout, lands late"):
            world.promises.allow_duplicates(body)
            world.clock.spawn(send, world.clock.after(faults.random.choice([15, 21, 24, 40, 200])))
            self._time_out(is_write=True)

    def _exchange(self, send, is_write):
        faults, worker, weight = self._faults, self._worker, 1 if is_write else READS
        match faults.first_of((*_MISHAPS, "400") if is_write else _MISHAPS, weight):
            case "400" | "429" as status:
                return _fault(int(status))
            case "5xx, not carried out":
                return _fault(503)
            case "5xx, carried out":
                send()
                return _fault(500)
            case "timeout, carried out":
                send()
                self._time_out(is_write)
            case "timeout, not carried out":
                self._time_out(is_write)
        answered = send()
        if faults.occurs("crash at a cloud call", weight):
            worker.crash()
        if faults.occurs("pause at a cloud call", weight):
            worker.pause()
        worker.sleep(faults.random.choice([0.3, 1, 0.01, 0.01]) if is_write else 0.002)
        return answered

    def _time_out(self, is_write):
        """Fail the request, either at its timeout or earlier, as with a broken connection."""
        seconds = self._world.runtime.call_timeout.total_seconds()
        self._worker.sleep(self._faults.random.choice([0.5, 2, seconds]))
        raise TemporaryError("The request timed out.", may_have_acted=is_write)


def _message_in(reply):
    message = reply.get("message") or reply.get("faultstring") or reply.get("description")
    return message or next(iter(reply.values()))["message"]


def _fault(status):
    return status, {"message": f"The cloud answered {status}."}
