"""Where each resource is in its stack, and what events have told the user of it."""

from collections import defaultdict
from functools import cached_property

from orchestrator.models import Event, Resource
from tests.support.rows import select

SERVERS = ("OS::Nova::Server", "AWS::EC2::Instance")
SCALING_GROUPS = (
    *("OS::Heat::AutoScalingGroup", "OS::Heat::InstanceGroup"),
    "AWS::AutoScaling::AutoScalingGroup",
)
INDEXED_GROUP = "OS::Heat::ResourceGroup"


class Tree:
    def __init__(self, root_id):
        self._root_id = root_id

    @cached_property
    def rows(self):
        columns = "id name stack_id physical_id implementation deleted_at"
        return {it.id: it for it in select(Resource, columns, "root_id = %s", self._root_id)}

    @cached_property
    def _by_physical_id(self):
        return {it.physical_id: it for it in self.rows.values() if not it.deleted_at}

    @cached_property
    def contents(self):
        contents = defaultdict(list)
        for row in self.rows.values():
            if not row.deleted_at:
                contents[row.stack_id].append(row)
        return contents

    def lineage(self, row):
        """The row, and those of the nested stacks around it, outermost first."""
        holder = row.stack_id != self._root_id and self._by_physical_id.get(row.stack_id)
        return [*self.lineage(holder), row] if holder else [row]

    def path(self, row):
        return tuple(it.name for it in self.lineage(row))

    def parts(self, row):
        inside = self.contents[row.physical_id] if row.physical_id != self._root_id else ()
        return [row, *(part for it in inside for part in self.parts(it))]

    def group_of(self, row):
        holder = self._by_physical_id.get(row.stack_id)
        is_group = holder and holder.implementation in (*SCALING_GROUPS, INDEXED_GROUP)
        return holder if is_group else None

    @cached_property
    def events(self):
        condition = "root_id = %s AND resource_id != '' ORDER BY number"
        return select(Event, "resource_id action state time", condition, self._root_id)

    @cached_property
    def ready_at(self):
        return {
            it.resource_id: it.time
            for it in reversed(self.events)
            if it.state == "COMPLETE" and it.action in ("CREATE", "ADOPT", "UPDATE")
        }

    @cached_property
    def has_health_rule(self):
        return any(
            it.implementation == "Hearth::Scaling::Health" and not it.deleted_at
            for it in self.rows.values()
        )
