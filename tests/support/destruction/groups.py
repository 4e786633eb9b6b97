"""Which members a group may lose, by the sizes asked for and how the others fare."""

import json
import math
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cached_property

from orchestrator.models import Resource

from .asked import APPLYING, arguments, rolls_back
from .definitions import leaves
from .tree import INDEXED_GROUP, SCALING_GROUPS, SERVERS


class _Worth(IntEnum):
    LOST = auto()
    MARKED = auto()
    STOPPED = auto()
    RUNNING = auto()


@dataclass
class Memory:
    """What must be known from earlier requests, as each delete changes the group."""

    counted: dict = field(default_factory=dict)
    """A group's size when a command first came to it, by the ids of the command and the group."""
    shed: set = field(default_factory=set)
    """The ids of the members that were found surplus."""


class Groups:
    def __init__(self, cloud, tree, asked, memory):
        self._cloud, self._tree, self._asked, self._memory = cloud, tree, asked, memory

    def is_surplus(self, member):
        """Whether its group was asked to shrink, and keeps enough members that are no worse."""
        if not (group := self._tree.group_of(member)):
            return False
        if group.implementation == INDEXED_GROUP:
            return any(_leaves_out(it, member) for it in self._asked.definitions(group))
        if self._asked.is_protected(member):
            return False
        if member.id not in self._memory.shed:
            worth = self._worth(member)
            others = (it for it in self._tree.contents[group.physical_id] if it.name != member.name)
            kept = {
                it.name for it in others if self._worth(it) >= worth or self._asked.is_protected(it)
            }
            if len(kept) < self._smallest_size(group):
                return False
            self._memory.shed.add(member.id)
        return True

    def gives_way_to_a_spare(self, row):
        """Whether its member is outdated, and a newer one with the new definition works instead."""
        for member in self._tree.lineage(row):
            group = self._tree.group_of(member)
            if (
                not group
                or group.implementation not in SCALING_GROUPS
                or self._asked.is_protected(member)
            ):
                continue
            pairs = zip(self._asked.texts, self._asked.definitions(member), strict=True)
            versions = [it and (it, text.files_of(it)) for text, it in pairs]
            ready = {
                it.name
                for it in self._tree.contents[group.physical_id]
                if it.id in self._tree.ready_at
            }
            is_outdated = any(it != versions[0] or (it and it[0].is_renewed) for it in versions)
            if is_outdated and len(ready - {member.name}) >= self._smallest_size(group):
                return True
        return False

    def is_in_dead_member(self, row):
        """Whether a health rule is on, and a server of its member has no working application."""
        member = next(filter(self._tree.group_of, reversed(self._tree.lineage(row))), None)
        if not (member and self._tree.has_health_rule):
            return False
        since = self._asked.open[0].accepted_at
        events = (it for it in self._tree.events if it.resource_id == member.id)
        begun = (it.time for it in events if it.time >= since and it.state == "IN_PROGRESS")
        if self._asked.is_protected(member, by=next(begun, None)):  # what has begun is finished
            return False
        ids = (it.physical_id for it in self._tree.parts(member) if it.implementation in SERVERS)
        return any(self._cloud.is_dead(it) for it in ids)

    @cached_property
    def _there_before(self):
        """The resources that had been begun when the running command got its turn."""
        ends = [it.ended_at for it in self._asked.accepted if it.ended_at]
        start = max([self._asked.open[0].accepted_at, *ends])
        return {it.resource_id for it in self._tree.events if it.time <= start}

    def _worth(self, member):
        parts = self._tree.parts(member)
        servers = defaultdict(list)  # a server and its replacement count as one
        for it in (*parts, *self._never_built_in(member)):
            if it.implementation in SERVERS:
                servers[it.stack_id, it.name].append(self._worth_of_server(it))
        worth = min(map(max, servers.values()), default=_Worth.RUNNING)
        if any(it.id in self._asked.marks for it in parts):
            worth = min(worth, _Worth.MARKED)
        return worth if member.id in self._tree.ready_at else _Worth.LOST

    def _never_built_in(self, member):
        """The parts of a member being deleted that were never built, and are gone already."""
        if not any(
            it.resource_id == member.id and it.action == "DELETE" for it in self._tree.events
        ):
            return []
        inside = (it for it in self._tree.rows.values() if it.stack_id == member.physical_id)
        return [it for it in inside if it.deleted_at and it.id not in self._tree.ready_at]

    def _worth_of_server(self, row):
        server = self._cloud.servers.get(row.physical_id)
        if not server or server.status == "ERROR" or row.id not in self._tree.ready_at:
            return _Worth.LOST
        if row.id not in self._there_before:  # building one is no excuse for deleting another
            return _Worth.LOST
        if (
            self._tree.has_health_rule
            and server.status == "ACTIVE"
            and self._cloud.is_dead(server.uuid)
        ):
            return _Worth.MARKED
        is_stopped = server.status in ("SHUTOFF", "SUSPENDED", "PAUSED")
        return _Worth.STOPPED if is_stopped else _Worth.RUNNING

    def _smallest_size(self, group):
        """The least that the commands since the group last reached its size have asked for."""
        size = math.inf
        for command in self._asked.recent:
            if command.kind in APPLYING:
                size = min(size, self._size_in_update(group, command))
            elif command.kind == "resize" and command.resource_id == group.id:
                size = min(size, arguments(command)["size"])
            elif command.kind == "signal" and (policy := self._policy(command, group)):
                size = min(size, self._size_after_signal(group, command, policy, size))
            else:
                continue
            # Growth beside an update leaves that update's own removals to come.
            is_alone = not json.loads(command.scaling or "{}").get("added")
            if command.outcome == "complete" and command.kind not in APPLYING and is_alone:
                size = math.inf
        return size

    def _size_in_update(self, group, command):
        """An update may remove the members that it added, and those beyond its template's size."""
        members = self._tree.contents[group.physical_id]
        earlier = {
            it.name
            for it in members
            if it.id in self._tree.ready_at and self._tree.ready_at[it.id] <= command.accepted_at
        }
        sizes = [self._memory.counted.setdefault((command.id, group.id), len(earlier))]
        for it in filter(None, self._asked.definitions(group)):
            sizes += it.number("max_size", "MaxSize"), it.number("Size")
            if not arguments(command).get("keep_sizes") or rolls_back(command):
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
        members = self._tree.contents[group.physical_id]
        working = len({it.name for it in members if self._counts_for_a_signal(it)})
        working = min(size, self._memory.counted.setdefault((command.id, group.id), working))
        if kind.startswith("percent"):
            return working - max(step, int(working * -amount / 100))
        return working + amount

    def _counts_for_a_signal(self, member):
        """A cancel may have put it back on a server in error, though the replacement runs."""
        servers = (self._cloud.servers.get(it.physical_id) for it in self._tree.parts(member))
        is_in_error = any(it and it.status == "ERROR" for it in servers)
        return self._worth(member) > _Worth.LOST and not is_in_error


def _leaves_out(group, member):
    """Whether a ResourceGroup's definition names the member for removal, or counts too few."""
    if group is None:
        return False
    policies = group.properties.get("removal_policies", [])
    count = group.number("count")
    is_named = {member.name, member.physical_id} & set(map(str, leaves(policies)))
    return bool(is_named) or int(member.name) >= (1 if count is None else count)
