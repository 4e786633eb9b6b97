"""Extra invariants that hold in the simulation, where only the stacks touch the cloud."""

import json
import re

from orchestrator.datatypes.change_sets import Verb
from orchestrator.models import Command, Event, Resource
from orchestrator.resources.base import TOKEN_PREFIX
from orchestrator.sandbox.models import Port, Record, Server
from tests.support.promises import SERVER_STATUSES, Broken, Promises
from tests.support.rows import select

_TOKEN = re.compile(f"{TOKEN_PREFIX}([0-9a-f-]{{36}})")
_SERVERS = ("OS::Nova::Server", "AWS::EC2::Instance")
_MADE = (*_SERVERS, "OS::Neutron::Port", "OS::Cinder::Volume")
_SHOWN = {ours: [nova] for ours, nova in SERVER_STATUSES.items()} | {"DELETE_COMPLETE": []}
_CAUSES = re.compile(
    "The cloud answered 400|No valid host was found|Quota exceeded|Test Resource failed"
    "|Marked unhealthy|is restricted for resource|No one cleared its|will result in stack update"
    "|Timed out after 2 min|[Cc]ancelled|stopped: the stack is being|Declined: "
    "|(Not started|Not finished|Stopped waiting), because|It has not been created"
    "|Its stack was deleted|It is suspended in the cloud|It is wanted again"
    "|The canary failed|s to come up|is protected"
)
"""Every failure reason that a story can legitimately cause."""
_REMARKS = re.compile('"(hook_|signal_refused|drift_|assessed|protected|zone_full|grown)')
"""The codes of events that only repeat their resource's previous status."""
_ORPHAN_CONFLICT = re.compile("is still in use|already attached|already allocated|rule:delete_port")


class StrictPromises(Promises):
    attention = 0.05

    def __init__(self, world):
        super().__init__(world)
        self._may_be_duplicated, self._ended, self._gone, self._last_event = set(), set(), set(), 0
        self._certain, self.changed_outside = {}, set()
        self.protected = {}
        """The physical id of each row that the story has protected, by the row's id."""

    def allow_duplicates(self, request):
        """Allow the rows whose tokens are in this request a duplicate, until orphans
        are deleted.
        """
        self._may_be_duplicated.update(_TOKEN.findall(request))

    @property
    def expects_orphans(self):
        return bool(self._may_be_duplicated)

    def approved(self, root_id, plan, *, was_idle=False):
        super().approved(root_id, plan)
        if was_idle:
            going = (it for it in plan.changes if it.verb in (Verb.REPLACE, Verb.DELETE))
            self._certain[max(self._may_destroy)] = {it.resource_id for it in going if it.certain}

    def before_request(self, service, method, path, body, project):
        super().before_request(service, method, path, body, project)
        is_interruption = method == "DELETE" or "rebuild" in (body or ())
        *_, collection, uuid = path.removesuffix("/action").split("/")
        is_detach = collection in ("os-interface", "os-volume_attachments")
        if is_interruption and not is_detach and uuid in self.protected.values():
            raise Broken(f"{method} {path} destroys a protected object")
        if is_interruption and (server := re.fullmatch("/servers/([^/]+)(/action)?", path)):
            try:
                self._it_has_left_its_pools(server[1])
            except AssertionError as error:
                raise Broken(f"at {method} {path}") from error

    def _it_has_left_its_pools(self, uuid):
        entries = select(Record, "fields", "kind = 'member'")
        if not entries or select(Command, "id", "kind = 'delete'"):
            return
        serving = {
            it["address"] for it in (json.loads(it.fields) for it in entries) if it["weight"]
        }
        ports = Port.objects.filter(server__uuid=uuid, server__status="ACTIVE")
        addresses = {it.ip for port in ports for it in port.addresses.all()}
        is_known = select(Event, "id", "physical_id = %s AND state = 'COMPLETE'", uuid)
        assert not (is_known and serving & addresses), f"the server {uuid} is still in its pool"

    def _the_commit_is_true(self, root_id):
        columns = "id resource_id path action state reason detail"
        events = select(Event, columns, "id > %s ORDER BY id", self._last_event)
        for event in events:
            self._world.note(f"{event.path or '/'} {event.action}_{event.state} {event.reason}")
            self._last_event = event.id
        super()._the_commit_is_true(root_id)
        columns = "id name stack_id physical_id implementation action state command deleted_at"
        rows = {row.id: row for row in select(Resource, columns)}
        commands = select(Command, "id progress outcome")
        if self._ended == set(commands):
            late = [it for it in events if not _REMARKS.search(it.detail or "")]
            assert not late, f"work went on after its command had ended: {late}"
        self._nothing_is_undone(rows, commands)
        for row in map(rows.get, self.protected):
            assert row.action != "DELETE", f"{row.name} is protected, and is being deleted"
        self._nothing_ends_before_its_parts(rows, commands)
        for event in events:
            self._the_event_is_true(event, rows.get(event.resource_id))

    def _nothing_is_undone(self, rows, commands):
        ended = {it for it in commands if it.progress == "done"}
        assert self._ended <= ended, f"a command ended twice: {self._ended - ended}"
        gone = {row.id for row in rows.values() if row.deleted_at}
        assert self._gone <= gone, "a deleted resource is back"
        self._ended, self._gone = ended, gone

    def _nothing_ends_before_its_parts(self, rows, commands):
        holders = {row.physical_id: row for row in rows.values()}
        is_idle = all(it.progress == "done" for it in commands)
        for row in rows.values():
            if row.state == "IN_PROGRESS" and not row.deleted_at:
                assert not is_idle, f"{row.name} is in progress, and no command is"
                if (holder := holders.get(row.stack_id)) and holder.command == row.command:
                    assert holder.state == "IN_PROGRESS", f"{holder.name} ended before {row.name}"

    def _the_event_is_true(self, event, row):
        status = f"{event.action}_{event.state}"
        if _REMARKS.search(event.detail or ""):
            return
        if row and row.physical_id in self.changed_outside:
            return
        if event.state == "FAILED" and not self.changed_outside:
            is_blocked = self._may_be_duplicated and _ORPHAN_CONFLICT.search(event.reason)
            assert is_blocked or _CAUSES.search(event.reason), (
                f"failed for no cause: {event.reason}"
            )
        is_latest = row and status == f"{row.action}_{row.state}"
        if is_latest and row.implementation in _SERVERS and status in _SHOWN:
            for cloud in self._world.clouds:
                cloud.catch_up()
            shown = [it.status for it in select(Server, "status", "uuid = %s", row.physical_id)]
            assert shown == _SHOWN[status], f"{event.path} is {status}, but Nova has {shown}"

    def at_rest(self):
        super().at_rest()
        for command in Command.objects.filter(id__in=self._certain, outcome="complete"):
            # A resize that is accepted meanwhile has the last word on its group's size.
            later = Command.objects.filter(root_id=command.root_id, id__gt=command.id)
            if later.filter(kind__in=("resize", "signal"), accepted_at__lt=command.ended_at):
                continue
            assert self._certain[command.id] <= self._gone, "what the plan was sure of is not done"
        self._certain.clear()

    def _the_record_is_true(self):
        objects, rows = self._cloud_as_it_is(), list(Resource.objects.filter(deleted_at=None))
        known = {row.physical_id for row in rows}
        awaited = self._may_be_duplicated | {row.id for row in rows if row.sent_at}
        servers = {row.id for row in rows if row.implementation in _SERVERS}
        for uuid, it in objects.items():
            tokens = set(_TOKEN.findall(str(vars(it))))
            # a server's port has no row of its own
            is_a_servers = isinstance(it, Port) and tokens & servers
            assert uuid in known or is_a_servers or tokens & awaited, f"{it} is not on record"
        for row in rows:
            if not self.changed_outside.isdisjoint(row.physical_id.split(":")):
                continue
            if row.implementation in _MADE:
                self._the_object_agrees(row, objects.get(row.physical_id))
            elif row.implementation.endswith("Attachment") and row.state == "COMPLETE":
                server, _, volume = row.physical_id.partition(":")
                holders = objects[volume].fields["holders"] if volume in objects else ()
                assert not server or server in str(holders), f"{row.name} is not attached"
            elif row.sizing and row.status in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
                members = [it for it in rows if it.stack_id == row.physical_id]
                size = sum(it.role == "current" for it in members)
                assert size == row.sizing.size, f"{row.name} has {size} members: {row.sizing}"

    def _the_object_agrees(self, row, found):
        if row.state != "COMPLETE" or row.action == "INIT":
            was_cut_short = row.reason.startswith(("Timed out", "Cancelled"))
            if row.status == "CREATE_FAILED" and isinstance(found, Server) and not was_cut_short:
                assert found.status != "ACTIVE", f"a working server has failed: {row.reason}"
            return
        assert found, f"{row.name} is {row.status}, but not in the cloud"
        facts = {"name": found.name}
        if isinstance(found, Server):
            status = SERVER_STATUSES.get(row.status, found.status)
            assert found.status == status, f"{row.name} is {row.status}, but {found.status}"
            facts = {"flavor": found.flavor, "InstanceType": found.flavor}
            facts["metadata"] = found.metadata
        elif isinstance(found, Port):
            assert row.stage == "released" or found.addresses.exists(), f"{row.name} has no address"
        for key in sorted(facts.keys() & row.properties.keys() - set(row.unapplied)):
            assert facts[key] == row.properties[key], f"{row.name} has {key} {facts[key]}"

    def _cloud_as_it_is(self):
        for cloud in self._world.clouds:
            cloud.catch_up()
        ports = Port.objects.filter(made_by_nova=False, router=None)
        everything = (
            *Server.objects.all(),
            *ports.exclude(name__startswith="octavia-lb-"),
            *Record.objects.filter(kind="volume"),
        )
        return {it.uuid: it for it in everything}

    def _clear_cloud_faults(self):
        for cloud in self._world.clouds:
            cloud.heal()
            cloud.set(build_seconds=2)
        if self.expects_orphans:  # an orphan may hold a port until it is deleted
            self._world.wait_for_orphan_cleanup()

    def _nothing_is_left_in_the_cloud(self):
        assert not (left := self._cloud_as_it_is()), f"these have leaked: {list(left.values())}"
