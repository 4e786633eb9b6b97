"""Commands, faults and deaths in a seeded order. The five promises are the assertions."""

from contextlib import suppress
from random import Random

import pytest

from orchestrator import commands
from orchestrator.models import Resource

WRITES = ["POST /compute/servers$", "POST /network", "PUT /", "DELETE /", "POST .*action", "GET /"]


def anything(world, stack, random):
    cloud, pick = world.cloud, random.choice
    values = {"greeting": pick("ab"), "flavor": pick(["m1.tiny", "m1.small"])}
    answer = pick([400, 429, 503, cloud.time_out, world.kill_worker])
    return pick(
        [
            lambda: stack.start_update(size=pick([1, 2, 3]), keep_sizes=pick([0, 1]), **values),
            lambda: stack.start_update(**values),
            lambda: stack.signal(pick(["scale_out", "scale_in"])),
            lambda: stack.resize("web", pick([1, 2, 4])),
            stack.suspend,
            stack.resume,
            lambda: cloud.set(builds_fail=random.random() < 0.4, max_instances=pick([3, 10])),
            lambda: cloud.fail(
                pick(WRITES), answer, lands=answer not in (400, 429) and pick([0, 1])
            ),
            lambda: world.after_commits(random.randint(1, 8), world.kill_worker),
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_whatever_happened_an_update_brings_the_stack_back(world, seed):
    random = Random(seed)
    stack = world.start("web_tier.yaml", size=2)
    for _ in range(14):
        world.wait(random.choice([0, 0.3, 1, 3, 40]))
        with suppress(commands.Refused, Resource.DoesNotExist):
            anything(world, stack, random)()
    world.settle()

    world.cloud.heal()
    world.forget_pending_actions()
    world.cloud.set(builds_fail=False, max_instances=10)
    with suppress(commands.Refused):
        stack.resume()
    stack.update(size=2)

    assert (stack.status, stack.row.health) == ("UPDATE_COMPLETE", {"complete": 7})
    assert [server.ports.get().addresses.count() for server in world.cloud.servers] == [1, 1]
    assert world.cloud.statuses == ["ACTIVE"] * 2
