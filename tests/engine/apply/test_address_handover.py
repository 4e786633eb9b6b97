"""A port's address goes to its replacement and back, whatever comes between."""

import pytest

from tests.support.templates import server, template
from tests.support.world import hot

PORT = hot("""
    parameters:
      mac: {type: string, default: "fa:16:3e:aa:00:01"}
    resources:
      port:
        type: OS::Neutron::Port
        properties:
          network: private
          mac_address: {get_param: mac}
          fixed_ips: [ip_address: 10.0.0.77]
""")
OTHER_MAC, THIRD_MAC = "fa:16:3e:aa:00:02", "fa:16:3e:aa:00:03"


def addresses(world):
    return [(it.mac_address, [each.ip for each in it.addresses.all()]) for it in world.cloud.ports]


def test_a_replacement_that_was_made_unheard_gives_the_address_to_the_next(world):
    stack = world.create(PORT, timeout_minutes=1)

    def fall_silent():
        world.cloud.fail("GET /network/ports", 503, times=float("inf"))
        world.cloud.time_out()

    world.cloud.fail("POST /network/ports", fall_silent, lands=True)
    stack.update(mac=OTHER_MAC)
    assert stack.status == "UPDATE_FAILED"
    world.cloud.heal()

    stack.update(mac=THIRD_MAC)

    assert (stack.status, addresses(world)) == ("UPDATE_COMPLETE", [(THIRD_MAC, ["10.0.0.77"])])


def test_a_replacement_that_was_made_unheard_and_failed_gives_the_address_back(world):
    stack = world.create(PORT)
    before = addresses(world)

    def refuse_the_lookup():
        world.cloud.fail("GET /network/ports", 400)
        world.cloud.time_out()

    world.cloud.fail("POST /network/ports", refuse_the_lookup, lands=True)
    stack.update(mac=OTHER_MAC)

    assert stack.status == "UPDATE_FAILED"
    assert addresses(world) == [*before, (OTHER_MAC, [])]


@pytest.mark.slow
def test_a_cancel_gives_the_address_back_wherever_its_worker_dies(world):
    stack = world.create(PORT)
    before = addresses(world)

    def cancel_an_update(kill_after=None):
        world.cloud.fail("POST /network/ports", 503, times=float("inf"))
        stack.start_update(mac=OTHER_MAC)
        world.wait(3)
        assert addresses(world) != before

        stack.cancel()
        first = world.commits
        if kill_after:
            world.after_commits(kill_after, world.kill_worker)
        world.settle()
        world.forget_pending_actions()

        assert addresses(world) == before
        return world.commits - first

    last = cancel_an_update()
    assert last > 12
    for commits in (*range(1, 5), *range(last - 8, last + 1)):  # those between are all retries
        cancel_an_update(kill_after=commits)


def test_a_server_that_is_deleted_for_its_address_while_it_builds_records_why(world):
    def version(text):
        networks = [{"network": "private", "fixed_ip": "10.0.0.77"}]
        return template(vm=server(networks=networks, user_data=text))

    stack = world.create(version("old"), timeout_minutes=1)
    world.cloud.set(build_seconds=3000)

    stack.update(version("new"))

    (event,) = stack.events(action="DELETE", state="IN_PROGRESS")
    assert (stack.status, event.detail.permit) == ("UPDATE_FAILED", "never_served")
    assert [it.uuid for it in world.cloud.servers] == [stack["vm"].physical_id]
