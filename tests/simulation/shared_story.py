"""Three users at once, in two projects. Their stacks share listings, quota and workers."""

from random import Random

from orchestrator.drift.schedule import LONGEST_SCAN
from orchestrator.models import Resource
from orchestrator.sandbox.nova.server_faults import server_faults

from .designs import OneServerDesign
from .story import Story
from .world import PROJECTS


class Neighbour(Story):
    design_class = OneServerDesign


class SharedStory:
    def __init__(self, world, seed):
        self._world, self._random = world, Random(f"story {seed}")
        homes = {"shop": PROJECTS[0], "blog": PROJECTS[0], "wiki": PROJECTS[1]}
        self._users = [
            Neighbour(world.within(project), f"{name} {seed}", name)
            for name, project in homes.items()
        ]
        self._users[1]._design.first_address += 50  # it shares a subnet with the first

    def tell(self):
        world, users = self._world, self._users
        for user in users:
            user._begin()
        world.cloud.set(build_seconds=self._random.choice([2, 15]))
        for _ in range(self._random.randint(2, 6)):
            world.wait(self._random.choice([0, 0, 0.02, 0.3, 1.2, 3, 10]))
            if (user := self._random.choice(users))._stack.action != "DELETE":
                user._act()
        for user in users:
            user._clear_hooks()
        world.settle()
        if not (user := self._random.choice(users))._stack.deleted_at:
            user._recover()
        self._lose_a_server()
        for user in users:
            user._delete()
        world.settle()
        world.promises.at_the_end()

    def _lose_a_server(self):
        """The periodic scans find that one server is gone, and take no other for gone."""
        world, live = self._world, Resource.objects.filter(deleted_at=None)
        self._scan_for_a_minute()
        world.faults.end()
        world.wait(LONGEST_SCAN.total_seconds())  # a worker may have died in that scan
        self._scan_for_a_minute()
        rows = live.filter(implementation="OS::Nova::Server", state="COMPLETE", stage="created")
        if not (rows := list(rows.order_by("id"))):
            return
        row = self._random.choice(rows)
        server = (
            world.within(row.root.project_id).cloud.catch_up().servers.get(uuid=row.physical_id)
        )
        world.note(
            f"The server of {row.root.name} {server_faults(server)['delete'](server, world.time)}"
        )
        world.promises.changed_outside.add(server.uuid)

        self._scan_for_a_minute()

        missing = {it.id for it in live if it.drift and it.drift.summary == "Missing"}
        assert missing & {it.id for it in rows} == {row.id}, f"the scans miss {missing}"

    def _scan_for_a_minute(self):
        """A project's pass comes first, and then the scans that it has found to be needed."""
        self._world.wait(60)
        for _ in range(3):
            self._world.scan_for_drift()
