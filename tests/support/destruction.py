"""Checks the sixth promise: nothing that works is destroyed unasked.

Each destructive request is judged as it is sent, from the cloud's own records and from what the
user asked for. The engine's plans, reasons, sizes, health and drift are never read. Its rows tell
where in a stack an object belongs, and its events whether the user was ever told that it was ready.
"""

import json
import math
import re
from collections import defaultdict
from enum import IntEnum, auto
from functools import cached_property

from orchestrator.models import Command, Event, Resource, Revision
from orchestrator.resources.base import TOKEN_PREFIX
from orchestrator.sandbox.cinder import attachments
from orchestrator.sandbox.dispatch import answer
from orchestrator.sandbox.rest import unpack
from orchestrator.sandbox.services import SERVICES
from orchestrator.sandbox.tenants import open_tenant

from .definitions import Text, leaves
from .rows import select

_STARTING = ("os-start", "resume", "unpause", "unshelve", "unrescue")
_STOPPING = ("os-stop", "suspend", "pause", "shelve", "reboot")
_ACTIONS = ("forceDelete", "rebuild", "resize", *_STARTING, *_STOPPING)
_SERVERS = ("OS::Nova::Server", "AWS::EC2::Instance")
_SCALING_GROUPS = (
    *("OS::Heat::AutoScalingGroup", "OS::Heat::InstanceGroup"),
    "AWS::AutoScaling::AutoScalingGroup",
)
_INDEXED_GROUP = "OS::Heat::ResourceGroup"
_HEALTH = "Hearth::Scaling::Health"
_LABELS = {
    "OS::Nova::Server": ("name", "metadata", "tags"),
    "OS::Neutron::Port": ("name",),
    "OS::Cinder::Volume": ("name", "description", "metadata"),
}
"""Properties whose change is no reason to destroy anything."""
_HOLDING_DATA = ("volumes", "floatingips", "instances", "zones", "secrets")
"""Collections whose objects are worth keeping even in error."""
_SETTINGS = (
    "/(os-quota-sets|(lbaas/)?quotas)/[^/]+|/(projects|domains|groups)/[^/]+/(users|groups)/.+"
    "|/(flavors|types)/[^/]+/(os-extra_specs|extra_specs|encryption)/.+"
)
"""The paths whose DELETE undoes a setting, and leaves alone the objects that they name."""
_RENEWING = (("CREATE", "IN_PROGRESS"), ("CHECK", "FAILED"))
_APPLYING, _SCALING = ("create", "update", "cancel"), ("signal", "resize", "heal")


class _Worth(IntEnum):
    LOST = auto()
    MARKED = auto()
    STOPPED = auto()
    RUNNING = auto()


class DestructionCheck:
    def __init__(self, world):
        self.world = world
        self.texts, self.counted, self.shed, self.suspended = {}, {}, set(), set()

    def judge(self, service, method, path, body, project):
        """Fail unless this request of Hearth's is harmless, or was asked for."""
        if method == "DELETE" and not re.fullmatch(_SETTINGS, path):
            verb = "delete"
        elif re.fullmatch("/servers/[^/]+/action", path) and (verb := next(iter(body))) in _ACTIONS:
            path = path.removesuffix("/action")
        else:
            return
        cloud = _Cloud(project.id, self.world.time, service, path)
        owners = cloud.owners()
        cases = [_Case(self, cloud, *it) for it in owners]
        if cases and not any(it.allows(verb) for it in cases) and cloud.is_worth_keeping(verb):
            raise AssertionError(f"nobody asked to {verb} {path}, of {cases[0]}")
        if verb == "suspend":
            self.suspended.add(path)


class _Cloud:
    """The cloud's own records, at the time of one request."""

    def __init__(self, project_id, now, service, path):
        self._project_id, self._now = project_id, now
        self._service, self.path = SERVICES[service], path

    @cached_property
    def _tenant(self):
        with open_tenant(self._project_id, self._now) as tenant:
            return tenant

    @cached_property
    def servers(self):
        return {it.uuid: it for it in self._tenant.servers.exclude(task="deleting")}

    def owners(self):
        """The resources that the request is about. An orphan has none."""
        segments = self.path.strip("/").split("/")
        ids = {segments[-1], *(it for it in segments if len(it) == 36)}
        found = [
            (row.root_id, row.id)
            for each in sorted(ids)
            for row in select(
                Resource, "id root_id physical_id", "physical_id LIKE %s", f"%{each}%"
            )
            if row.physical_id.rpartition("/")[2] in ids or ids == set(row.physical_id.split(":"))
        ]
        if found or segments[0] != "ports":
            return found
        # A server's port has no resource of its own. It is an orphan unless it is plugged in.
        for port in self._tenant.ports.filter(uuid=segments[-1]).exclude(server=None):
            if TOKEN_PREFIX in port.options.get("description", ""):
                return select(Resource, "root_id id", "physical_id = %s", port.server.uuid)
        return []

    def is_dead(self, uuid):
        """Whether a server's application does not answer."""
        server = self.servers.get(uuid)
        fails = server and (server.app_fails or server.metadata.get("sandbox_app") == "broken")
        return not server or fails or server.status != "ACTIVE"

    def is_worth_keeping(self, verb):
        """Whether the object exists, and either works or holds data."""
        collection, *ids = self.path.strip("/").split("/")
        if collection == "servers":
            if not (server := self.servers.get(ids[0])):
                return False
            disks = attachments.held(server)[server.uuid]
            return server.status != "ERROR" or any(it["delete_on_termination"] for it in disks)
        path = self._service.prefix + self.path
        status, reply = answer(self._service, self._project_id, self._now, "GET", path, "", None)
        is_broken = re.search('status": "(ERROR|DEGRADED)"', json.dumps(unpack(reply).body))
        return status < 400 and (collection in _HOLDING_DATA or not is_broken)


class _Case:
    """What the user has asked of one resource."""

    def __init__(self, check, cloud, root_id, row_id):
        self._check, self._cloud, self._root_id, self._row_id = check, cloud, root_id, row_id
        columns = "id kind revision resource_id progress outcome summary arguments accepted_at"
        commands = select(
            Command, f"{columns} ended_at scaling", "root_id = %s ORDER BY id", root_id
        )
        self._commands = [it for it in commands if it.outcome != "declined"]
        self._open = [it for it in self._commands if it.progress != "done"]

    def __str__(self):
        return f"{' > '.join(self._path(self._row))}, during {[it.kind for it in self._open]}"

    def allows(self, verb):
        kinds = {it.kind for it in self._open}
        if verb in (*_STOPPING, *_STARTING):
            if ("suspend" if verb in _STOPPING else "resume") in kinds:
                return True
            if verb == "resume" and self._cloud.path in self._check.suspended:
                return bool(kinds)  # an update or a delete ends a suspension
        if "delete" in kinds or not self._has_served():
            return True
        around = {it.id for it in self._lineage(self._row)}
        if any(it.kind == "prune" and it.resource_id in around for it in self._commands):
            return True
        is_applying = not kinds.isdisjoint(_APPLYING)
        if not (is_applying or kinds.intersection(_SCALING)):
            return False
        if is_applying and (
            (verb in ("resize", *_STARTING) and self._is_repairing())
            or (verb == "resize" and self._is_as_adopted())
            or self._is_undoing_its_create()
            or (verb == "delete" and self._is_left_by_a_delete())
        ):
            return True
        if self._is_removed_by_name() or ("heal" in kinds and self._is_dead()):
            return True
        # Ask this first, while the member is whole: the answer is kept for its other parts.
        if verb == "delete" and any(map(self._is_surplus, self._lineage(self._row))):
            return True
        is_updating = is_applying or self._is_replaced()  # scaling may finish an update's clean-up
        return (
            (is_updating and self._is_redefined())
            or self._is_named(self._path(self._row))
            or self._uses_something_new(within=() if is_updating else self._member_path())
            or (is_updating and verb == "delete" and self._gives_way_to_a_spare())
        )

    # Where it is in its stack

    @cached_property
    def _rows(self):
        columns = "id name stack_id physical_id implementation deleted_at"
        return {it.id: it for it in select(Resource, columns, "root_id = %s", self._root_id)}

    @property
    def _row(self):
        return self._rows[self._row_id]

    @cached_property
    def _holders(self):
        return {it.physical_id: it for it in self._rows.values() if not it.deleted_at}

    @cached_property
    def _contents(self):
        contents = defaultdict(list)
        for row in self._rows.values():
            if not row.deleted_at:
                contents[row.stack_id].append(row)
        return contents

    def _lineage(self, row):
        """The row, and those of the nested stacks around it, outermost first."""
        holder = row.stack_id != self._root_id and self._holders.get(row.stack_id)
        return [*self._lineage(holder), row] if holder else [row]

    def _path(self, row):
        return tuple(it.name for it in self._lineage(row))

    def _parts(self, row):
        inside = self._contents[row.physical_id] if row.physical_id != self._root_id else ()
        return [row, *(part for it in inside for part in self._parts(it))]

    def _group_of(self, row):
        holder = self._holders.get(row.stack_id)
        is_group = holder and holder.implementation in (*_SCALING_GROUPS, _INDEXED_GROUP)
        return holder if is_group else None

    def _member_path(self):
        """The path of the outermost group member that holds it, or else its own."""
        return self._path(next(filter(self._group_of, self._lineage(self._row)), self._row))

    # What the user was told

    @cached_property
    def _events(self):
        condition = "root_id = %s AND resource_id != '' ORDER BY number"
        return select(Event, "resource_id action state time", condition, self._root_id)

    @cached_property
    def _ready_at(self):
        return {
            it.resource_id: it.time
            for it in reversed(self._events)
            if it.state == "COMPLETE" and it.action in ("CREATE", "ADOPT", "UPDATE")
        }

    @cached_property
    def _there_before(self):
        """The resources that had been begun when the running command got its turn."""
        ends = [it.ended_at for it in self._commands if it.ended_at]
        start = max([self._open[0].accepted_at, *ends])
        return {it.resource_id for it in self._events if it.time <= start}

    def _has_served(self):
        members = [it for it in self._lineage(self._row) if self._group_of(it)]
        return all(it.id in self._ready_at for it in (self._row, *members))

    def _is_replaced(self):
        """Whether another resource has taken its name, or that of a stack around it."""
        return any(
            other.name == row.name and other != row and other.id in self._ready_at
            for row in self._lineage(self._row)
            for other in self._contents[row.stack_id]
        )

    # What the user asked for

    @cached_property
    def _settled(self):
        """The last create or update that was carried out in full."""
        done = (it for it in reversed(self._commands) if it.outcome == "complete")
        return next((it for it in done if it.kind in ("create", "update")), None)

    @cached_property
    def _recent(self):
        return [it for it in self._commands if not self._settled or it.id > self._settled.id]

    @cached_property
    def _texts(self):
        """The last revision that was applied in full, and all that came after it."""
        first, known = self._settled.revision if self._settled else 0, self._check.texts
        condition = "root_id = %s AND number >= %s ORDER BY number"
        ids = [it.id for it in select(Revision, "id", condition, self._root_id, first)]
        for each in set(ids) - known.keys():
            known[each] = Text(Revision.objects.get(id=each).source)
        return [known[it] for it in ids]

    def _definitions(self, row):
        return [it.definition(self._path(row)) for it in self._texts]

    def _is_removed_by_name(self):
        return any(_arguments(it).get("removes") in self._path(self._row) for it in self._commands)

    def _gives_way_to_a_spare(self):
        """Whether its member is outdated, and a newer one with the new definition works instead."""
        for member in self._lineage(self._row):
            group = self._group_of(member)
            if (
                not group
                or group.implementation not in _SCALING_GROUPS
                or self._is_protected(member)
            ):
                continue
            pairs = zip(self._texts, self._definitions(member), strict=True)
            versions = [it and (it, text.files_of(it)) for text, it in pairs]
            ready = {it.name for it in self._contents[group.physical_id] if it.id in self._ready_at}
            is_outdated = any(it != versions[0] or (it and it[0].is_renewed) for it in versions)
            if is_outdated and len(ready - {member.name}) >= self._smallest_size(group):
                return True
        return False

    def _is_protected(self, member):
        rows = {it.id for it in self._rows.values() if it.name == member.name}
        told = [it for it in self._commands if it.kind == "protect" and it.resource_id in rows]
        return bool(told) and _arguments(told[-1])["enabled"]

    @cached_property
    def _has_health_rule(self):
        return any(it.implementation == _HEALTH and not it.deleted_at for it in self._rows.values())

    def _is_dead(self):
        """Whether a health rule is on, and a server of its member has no working application."""
        member = next(filter(self._group_of, reversed(self._lineage(self._row))), None)
        if not (member and self._has_health_rule) or self._is_protected(member):
            return False
        ids = (it.physical_id for it in self._parts(member) if it.implementation in _SERVERS)
        return any(self._cloud.is_dead(it) for it in ids)

    def _is_undoing_its_create(self):
        """A cancel lets the deletes finish that the rollback before it had begun."""
        is_cancel = self._open[0].kind == "cancel"
        commands = self._recent if is_cancel else self._open
        return not self._settled and any(map(_rolls_back, commands))

    def _is_left_by_a_delete(self):
        """Whether its stack's delete failed, and an update has since built another in its place."""
        return any(it.kind == "delete" for it in self._recent) and self._is_replaced()

    def _is_repairing(self):
        return any(_arguments(it).get("repair") for it in self._recent)

    def _is_as_adopted(self):
        """Whether it may differ from its template, as no update has followed its adoption."""
        is_adopted = any(it.action == "ADOPT" for it in self._events)
        return is_adopted and not (self._settled and self._settled.kind == "update")

    def _is_redefined(self):
        definitions = self._definitions(self._row)
        if None in definitions or any(it.is_renewed for it in definitions):
            return True
        # A scaling group keeps a rollout's spares, and deletes outdated members in their place.
        if not any(it.implementation in _SCALING_GROUPS for it in self._lineage(self._row)):
            definitions = [it.without(_LABELS.get(it.type, ())) for it in definitions]
        return any(it != definitions[0] for it in definitions)

    @cached_property
    def _marks(self):
        latest = {it.resource_id: it for it in self._commands if it.kind == "mark"}
        return {key for key, it in latest.items() if not it.summary.endswith(" healthy")}

    def _is_named(self, path):
        """Whether a mark or a restore covers this path. A rollback may delete the replacement."""
        if any(" > ".join(path) in _arguments(it).get("backups", ()) for it in self._recent):
            return True
        standing = (it for it in map(self._rows.get, self._marks) if it and not it.deleted_at)
        return any(path[: len(named)] == named for named in map(self._path, standing))

    def _uses_something_new(self, within):
        """Whether something that it refers to was made anew, or is to be, or has new values."""
        used = {path for it in self._definitions(self._row) if it for path in it.uses}
        used = {it for it in used if it[: len(within)] == within}
        since = self._settled and self._settled.ended_at
        events = self._events
        events = events[[it.resource_id for it in events].index(self._row_id) :]
        news = {
            it.resource_id
            for it in events
            if (not since or it.time >= since)
            and (it.action in ("DELETE", "SIGNAL") or (it.action, it.state) in _RENEWING)
        }
        paths = [self._path(self._rows[it]) for it in news & self._rows.keys()]
        return any(map(self._is_named, used)) or any(
            path[: len(it)] == it for it in used for path in paths
        )

    # Groups

    def _is_surplus(self, member):
        """Whether its group was asked to shrink, and keeps enough members that are no worse."""
        if not (group := self._group_of(member)):
            return False
        if group.implementation == _INDEXED_GROUP:
            return any(_leaves_out(it, member) for it in self._definitions(group))
        if self._is_protected(member):
            return False
        if member.id not in self._check.shed:
            worth = self._worth(member)
            others = (it for it in self._contents[group.physical_id] if it.name != member.name)
            kept = {it.name for it in others if self._worth(it) >= worth or self._is_protected(it)}
            if len(kept) < self._smallest_size(group):
                return False
            self._check.shed.add(member.id)
        return True

    def _worth(self, member):
        parts = self._parts(member)
        servers = defaultdict(list)  # a server and its replacement count as one
        for it in (*parts, *self._never_built_in(member)):
            if it.implementation in _SERVERS:
                servers[it.stack_id, it.name].append(self._worth_of_server(it))
        worth = min(map(max, servers.values()), default=_Worth.RUNNING)
        if any(it.id in self._marks for it in parts):
            worth = min(worth, _Worth.MARKED)
        return worth if member.id in self._ready_at else _Worth.LOST

    def _never_built_in(self, member):
        """The parts of a member being deleted that were never built, and are gone already."""
        if not any(it.resource_id == member.id and it.action == "DELETE" for it in self._events):
            return []
        inside = (it for it in self._rows.values() if it.stack_id == member.physical_id)
        return [it for it in inside if it.deleted_at and it.id not in self._ready_at]

    def _worth_of_server(self, row):
        server = self._cloud.servers.get(row.physical_id)
        if not server or server.status == "ERROR" or row.id not in self._ready_at:
            return _Worth.LOST
        if row.id not in self._there_before:  # building one is no excuse for deleting another
            return _Worth.LOST
        if self._has_health_rule and server.status == "ACTIVE" and self._cloud.is_dead(server.uuid):
            return _Worth.MARKED
        is_stopped = server.status in ("SHUTOFF", "SUSPENDED", "PAUSED")
        return _Worth.STOPPED if is_stopped else _Worth.RUNNING

    def _smallest_size(self, group):
        """The least that the commands since the group last reached its size have asked for."""
        size = math.inf
        for command in self._recent:
            if command.kind in _APPLYING:
                size = min(size, self._size_in_update(group, command))
            elif command.kind == "resize" and command.resource_id == group.id:
                size = min(size, _arguments(command)["size"])
            elif command.kind == "signal" and (policy := self._policy(command, group)):
                size = min(size, self._size_after_signal(group, command, policy, size))
            else:
                continue
            # Growth beside an update leaves that update's own removals to come.
            is_alone = not json.loads(command.scaling or "{}").get("added")
            if command.outcome == "complete" and command.kind not in _APPLYING and is_alone:
                size = math.inf
        return size

    def _size_in_update(self, group, command):
        """An update may remove the members that it added, and those beyond its template's size."""
        members = self._contents[group.physical_id]
        earlier = {
            it.name
            for it in members
            if it.id in self._ready_at and self._ready_at[it.id] <= command.accepted_at
        }
        sizes = [self._check.counted.setdefault((command.id, group.id), len(earlier))]
        for it in filter(None, self._definitions(group)):
            sizes += it.number("max_size", "MaxSize"), it.number("Size")
            if not _arguments(command).get("keep_sizes") or _rolls_back(command):
                sizes.append(it.number("desired_capacity", "DesiredCapacity"))
        return min(it for it in sizes if it is not None)

    def _policy(self, command, group):
        """The signalled policy's type of adjustment and amount, if it is this group's."""
        given = Resource.objects.only("properties").get(id=command.resource_id).properties
        given = {name.replace("_", "").lower(): it for name, it in given.items()}
        if group.physical_id not in map(str, given.values()):
            return None
        kind = given["adjustmenttype"].lower()
        return kind, float(given["scalingadjustment"]), given.get("minadjustmentstep") or 1

    def _size_after_signal(self, group, command, policy, size):
        kind, amount, step = policy
        if kind.startswith("exact"):
            return amount
        if amount >= 0:
            return math.inf
        members = self._contents[group.physical_id]
        working = len({it.name for it in members if self._worth(it) > _Worth.LOST})
        working = min(size, self._check.counted.setdefault((command.id, group.id), working))
        if kind.startswith("percent"):
            return working - max(step, int(working * -amount / 100))
        return working + amount


def _arguments(command):
    return json.loads(command.arguments or "{}")


def _rolls_back(command):
    return _arguments(command).get("rollback")


def _leaves_out(group, member):
    """Whether a ResourceGroup's definition names the member for removal, or counts too few."""
    if group is None:
        return False
    policies = group.properties.get("removal_policies", [])
    count = group.number("count")
    is_named = {member.name, member.physical_id} & set(map(str, leaves(policies)))
    return bool(is_named) or int(member.name) >= (1 if count is None else count)
