"""Draining, protection, removal by name, and zones."""

import pytest

from orchestrator import commands
from tests.support.web_tier import PLAIN, WebTier, member_template, policy, web_tier

NO_CANARY = {"rolling_updates": {"canary": None, "min_in_service": 0}, "drain": 60}
ON_A_PORT = {
    "port": {"type": "OS::Neutron::Port", "properties": {"network": "private"}},
    "server": {"properties": {"networks": [{"port": {"get_resource": "port"}}]}},
    "member": {"properties": {"address": {"get_attr": ["port", "fixed_ips", 0, "ip_address"]}}},
}
REBUILT = {"server": {"properties": {"user_data_update_policy": "REBUILD"}}}
INTERRUPTIONS = r"DELETE .*/servers/|/action"


@pytest.mark.parametrize("member", [{}, ON_A_PORT, REBUILT])
@pytest.mark.parametrize("step", ["scale in", "roll"])
def test_a_member_leaves_its_pool_and_is_left_alone_for_the_drain(world, member, step):
    web = NO_CANARY | {"min_size": 1, "desired_capacity": 2}
    shop = WebTier.create(world, member_template(**member), web=web, **PLAIN)
    if step == "roll":
        shop.start_update(release="v2")
    else:
        shop.resize("web", 1)

    world.wait(55)
    assert sorted(shop.weights.values()) == [0, 1]
    assert world.cloud.count(INTERRUPTIONS) == 0
    world.wait(20)
    assert world.cloud.count(INTERRUPTIONS)

    world.settle()
    assert shop.releases == (["v2", "v2"] if step == "roll" else ["v1"])
    assert set(shop.weights.values()) == {1}


def test_a_new_label_and_the_delete_of_the_stack_drain_nothing(world):
    member = member_template(server={"properties": {"user_data": None}})
    shop = WebTier.create(world, member, web=NO_CANARY, **PLAIN)
    shop.update(release="v2")
    shop.delete()
    world.settle()
    assert not any('"weight": 0' in it for it in world.cloud.bodies)


@pytest.mark.parametrize("ending", ["failure", "cancel", "cancel and roll back"])
def test_a_drained_member_serves_again_if_its_replacement_does_not_come(world, ending):
    shop = WebTier.create(world, web=NO_CANARY, **PLAIN)
    servers, entries = shop.server_ids, f"/lbaas/pools/{shop['pool'].physical_id}/members"
    for name in shop.names:  # an operator's choice, which a drain must not undo
        entry = shop[f"web/{name}/member"].physical_id
        world.api.load_balancer.put(f"{entries}/{entry}", {"member": {"weight": 3}})
        world.wait(5)
    shop.start_update(release="v2")
    world.wait(30)
    if ending == "failure":
        world.cloud.set(builds_fail=True)
    else:
        shop.cancel(rollback=ending != "cancel")
    world.settle()

    assert servers <= shop.server_ids
    assert list(shop.weights.values()) == [3, 3]


@pytest.mark.sample
def test_a_protected_member_goes_only_if_it_is_named(world):
    web = {"min_size": 0, "desired_capacity": 3}
    shop = WebTier.create(world, web=web, shrink=policy(-2), **PLAIN)
    oldest, second, _ = shop.names
    shop.protect(oldest)
    shop.protect(second)
    shop.signal("shrink")
    world.settle()
    assert shop.names == [oldest, second]

    with pytest.raises(commands.Refused, match="2 of the members are protected"):
        shop.resize("web", 1)
    shop.update(web_tier(web=web | {"desired_capacity": 0}, **PLAIN))
    assert shop.names == [oldest, second]

    shop.remove(second)
    world.settle()
    assert (shop.names, shop.size) == ([oldest], 1)


def test_no_spare_takes_a_protected_members_place(world):
    web = {"rolling_updates": {"canary": None, "min_in_service": 2}}
    shop = WebTier.create(world, web=web, **PLAIN)
    names = shop.names
    for name in names:
        shop.protect(name)
    shop.update(release="v2")
    assert (shop.names, shop.releases) == (names, ["v2", "v2"])


def test_a_member_that_is_removed_at_the_minimum_is_made_up_for_even_if_an_update_intervenes(world):
    shop = WebTier.create(world, **PLAIN)
    first, second = shop.names
    shop.remove(second)
    world.wait(1)
    shop.update()

    assert shop.status == "UPDATE_COMPLETE", shop.reason
    assert len(shop.names) == 2
    assert (first in shop.names, second in shop.names) == (True, False)


def test_members_spread_over_the_zones_and_leave_the_fullest(world):
    shop = WebTier.create(world, web={"desired_capacity": 5}, **PLAIN)
    assert shop.zones == {"az1": 2, "az2": 2, "az3": 1}
    shop.remove(shop.names[0])
    shop.resize("web", 3)
    world.settle()
    assert shop.zones == {"az1": 1, "az2": 1, "az3": 1}


def test_only_the_members_of_a_zone_that_is_dropped_move(world):
    shop = WebTier.create(world, web=NO_CANARY | {"desired_capacity": 3}, **PLAIN)
    servers = shop.server_ids
    shop.update(zones="az1,az2")
    assert shop.zones == {"az1": 2, "az2": 1}
    assert len(servers & shop.server_ids) == 2


def test_a_group_goes_round_a_full_zone_and_fails_only_if_all_are(world):
    world.cloud.set(full_zones=["az1"])
    shop = WebTier.create(world, web={"desired_capacity": 4}, **PLAIN)
    assert (shop.zones, shop["web"].status) == ({"az2": 2, "az3": 2}, "CREATE_COMPLETE")
    assert "The zone az1 could not build a server, so another is tried" in shop.reasons()

    world.cloud.set(full_zones=["az1", "az2"])
    shop.resize("web", 6)
    world.settle()
    assert (shop.zones, shop.conditions) == ({"az2": 2, "az3": 4}, {})

    world.cloud.set(full_zones=["az1", "az2", "az3"])
    shop.resize("web", 7)
    world.settle()
    assert "No valid host" in shop.conditions["failed"]

    world.cloud.set(full_zones=[])
    world.wait(600)
    shop.resize("web", 8)
    world.settle()
    assert world.cloud.statuses == ["ACTIVE"] * 8
    assert shop.zones["az1"]


def test_a_member_that_could_not_rejoin_its_pool_does_so_later(world):
    member = member_template(server={"properties": {"user_data_update_policy": "REBUILD"}})
    shop = WebTier.create(world, member, web=NO_CANARY | {"drain": 60})
    shop.start_update(release="v2")
    world.wait(30)
    world.cloud.fail("PUT .*/members/", 403, times=float("inf"))
    world.settle()
    world.cloud.heal()
    world.run_for(300)
    assert list(shop.weights.values()) == [1, 1]


def test_a_queued_removal_survives_an_update_that_supersedes_it(world):
    shop = WebTier.create(world, web={"min_size": 1, "desired_capacity": None})
    world.cloud.set(connections=240)
    world.run_for(30)
    shop.start_update(release="v2")
    world.wait(10)
    name = shop.names[0]
    shop.remove(name)
    world.wait(5)
    shop.update(release="v3")
    assert name not in shop.names


@pytest.mark.parametrize(("member", "step"), [({}, "scale in"), ({}, "roll"), (REBUILT, "roll")])
@pytest.mark.parametrize("is_answered", [True, False])
def test_a_member_whose_joining_failed_after_it_took_effect_is_drained_too(
    world, member, step, is_answered
):
    web = NO_CANARY | {"min_size": 0, "desired_capacity": None}
    shop = WebTier.create(world, member_template(**member), web=web, **PLAIN)
    if not is_answered:
        world.cloud.fail("POST .*/members", world.cloud.time_out, lands=True)
    world.cloud.fail("GET .*/members" + "/" * is_answered, 403, times=float("inf"))
    shop.resize("web", 1)
    world.settle()
    world.cloud.heal()
    assert shop[f"web/{shop.names[0]}/member"].state == "FAILED"
    assert list(shop.weights.values()) == [1]

    if step == "roll":
        shop.start_update(release="v2")
    else:
        shop.resize("web", 0)
    world.wait(55)
    assert 0 in shop.weights.values()
    assert world.cloud.count(INTERRUPTIONS) == 0

    world.settle()
    assert shop.releases == ["v2"] * (step == "roll")
    assert list(shop.weights.values()) == [1] * (step == "roll")
