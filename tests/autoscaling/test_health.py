"""A health rule replaces the members whose application is dead."""

import pytest

from orchestrator.models import Command
from tests.support.web_tier import DISK, MEMBER_FILE, WebTier, answer, member_template

BY_QUERY = {"pool": None, "query": "up"}


def tier_of(world, size, **changes):
    shop = WebTier.create(world, web={"desired_capacity": size}, follow=None, **changes)
    world.run_for(15)
    return shop


@pytest.mark.parametrize("health", [{}, BY_QUERY])
def test_a_dead_member_gets_a_new_server_after_its_grace_and_keeps_its_volume(world, health):
    member = member_template(**DISK)
    shop = tier_of(world, 3, member=member, health={"grace": 60, **health})
    name, servers = shop.names[1], shop.server_ids
    dead, disk = shop.server(name).uuid, shop[f"web/{name}/disk"].physical_id
    shop.fail_application(name)

    world.run_for(50)
    assert shop.server_ids == servers
    assert shop.conditions == {"unhealthy": f"web: {name} fails its health check."}

    world.run_for(90)
    assert servers - shop.server_ids == {dead}
    assert shop[f"web/{name}/disk"].physical_id == disk
    assert list(shop.weights.values()) == [1, 1, 1]
    assert f"Replacing {name}: it fails its health check" in shop.reasons()
    assert shop.conditions == {}


def test_a_member_that_recovers_or_is_slow_to_start_is_kept(world):
    shop = tier_of(world, 2, health={"grace": 60})
    shop.fail_application(shop.names[0])
    world.run_for(45)
    shop.fail_application(shop.names[0], fails=False)
    world.cloud.set(app_seconds=45)
    shop.resize("web", 6)
    world.run_for(300)

    assert not Command.objects.filter(kind="heal").exists()


def test_when_most_are_down_none_is_replaced_until_only_a_few_are(world):
    shop = tier_of(world, 5)
    names, servers = shop.names, shop.server_ids
    shop.fail_application(*names)
    world.run_for(600)
    assert shop.server_ids == servers
    assert "Most of its members are down" in shop.conditions["unhealthy"]

    shop.fail_application(*names[2:], fails=False)
    world.run_for(180)
    heals = Command.objects.filter(kind="heal")
    assert [it.arguments.members for it in heals] == [(names[0],), (names[1],)]
    assert shop.conditions == {}


def test_a_marked_member_is_replaced_and_a_protected_one_is_not(world):
    shop = tier_of(world, 3)
    marked, protected, _ = shop.names
    old = {it: shop.server(it).uuid for it in shop.names}
    shop.protect(protected)
    shop.fail_application(protected)
    shop.mark(f"web/{marked}")
    world.run_for(120)

    assert set(old.values()) - shop.server_ids == {old[marked]}
    assert shop.conditions == {
        "unhealthy": f"web: {protected} is not replaced, because it is protected."
    }


def test_a_replacement_that_failed_is_not_repeated_for_a_member_that_recovered(world):
    shop = tier_of(world, 3)
    name, servers = shop.names[0], shop.server_ids
    world.cloud.set(full_zones=["az1", "az2", "az3"])
    shop.fail_application(name)
    world.run_until(lambda: Command.objects.filter(kind="heal", outcome="failed").exists())
    assert list(shop.weights.values()) == [1, 1, 1]

    shop.fail_application(name, fails=False)
    world.cloud.set(full_zones=[])
    world.run_for(300)
    assert shop.server_ids == servers
    assert shop.conditions == {}


@pytest.mark.parametrize("death", ["application", "server"])
def test_a_dead_member_is_replaced_at_a_full_quota_and_keeps_its_volume(world, inject_fault, death):
    shop = tier_of(world, 3, member=member_template(**DISK))
    name, servers = shop.names[0], shop.server_ids
    dead, disk = shop.server(name).uuid, shop[f"web/{name}/disk"].physical_id
    world.cloud.set(max_instances=3)
    if death == "application":
        shop.fail_application(name)
    else:
        inject_fault(shop[f"web/{name}/server"], "break")
        shop.scan()
    world.run_for(300)

    assert (servers - shop.server_ids, len(shop.server_ids)) == ({dead}, 3)
    assert shop[f"web/{name}/disk"].physical_id == disk
    assert list(shop.weights.values()) == [1, 1, 1]
    assert shop.conditions == {}


@pytest.mark.sample
def test_a_scale_in_takes_the_dead_member(world):
    shop = tier_of(world, 3, health={"grace": 600})
    *others, dead = shop.names
    shop.fail_application(dead)
    world.run_for(30)
    shop.resize("web", 2)
    world.settle()
    assert shop.names == others


def test_a_pool_with_no_monitor_is_a_condition(world):
    shop = tier_of(world, 2, monitor=None)
    assert shop.conditions["unreachable"].endswith("The pool has no health monitor.")


def test_members_that_are_still_starting_do_not_hide_an_outage(world):
    shop = WebTier.create(world, web={"desired_capacity": 3}, follow=None, health={"grace": 120})
    world.run_for(30)
    servers = shop.server_ids
    shop.fail_application(*shop.names)
    world.run_for(300)
    assert "Most of its" in shop.conditions["unhealthy"]
    world.cloud.set(build_seconds=60, app_seconds=100000)
    shop.resize("web", 6)
    world.run_for(400)
    assert servers <= shop.server_ids


def test_a_member_that_cannot_be_replaced_holds_up_no_other(world):
    shop = WebTier.create(world, member_template(**DISK), web={"desired_capacity": 5}, follow=None)
    world.run_for(15)
    first, second = shop.names[:2]
    dead = shop.server(second).uuid
    world.cloud.set(full_zones=[shop.server(first).zone])
    shop.fail_application(first, second)
    world.run_for(1500)
    assert dead not in shop.server_ids


def test_a_name_that_all_servers_share_blames_no_canary(world, monkeypatch):
    def up(_):
        mine = [({"job": "web", "id": it.uuid}, 1) for it in world.cloud.servers]
        return [*mine, ({"job": "web", "id": "long gone"}, 0)]

    answer(monkeypatch, world, up)
    member = member_template(server={"properties": {"name": "web"}})
    shop = WebTier.create(world, member, follow=None, health={"pool": None, "query": "up"})
    shop.update(release="v2")
    assert shop.status == "UPDATE_COMPLETE", shop.reason


def test_a_name_that_all_servers_share_blames_no_lone_member(world, monkeypatch):
    def up(_):
        mine = [({"job": "web", "id": it.uuid}, 1) for it in world.cloud.servers]
        return [*mine, ({"job": "web", "id": "long gone"}, 0)]

    answer(monkeypatch, world, up)
    member = member_template(server={"properties": {"name": "web"}})
    health = {"pool": None, "query": "up"}
    shop = WebTier.create(world, member, web={"min_size": 1}, follow=None, health=health)
    servers = shop.server_ids
    world.run_for(600)
    assert shop.server_ids == servers


def test_a_scale_in_takes_the_members_that_are_still_starting(world):
    shop = WebTier.create(world, follow=None, health={"grace": 300})
    world.run_for(15)
    servers = shop.server_ids
    world.cloud.set(app_seconds=200)
    shop.resize("web", 4)
    world.run_for(60)
    shop.resize("web", 2)
    world.run_for(45)
    assert shop.server_ids == servers


def test_a_server_that_a_failed_resume_left_suspended_is_not_dead(world):
    shop = WebTier.create(world, web={"desired_capacity": 3}, follow=None)
    world.run_for(15)
    servers = shop.server_ids
    shop.suspend()
    world.settle()
    world.cloud.fail(f"POST .*/servers/{shop.server(shop.names[0]).uuid}/action", 403)
    shop.resume()
    world.settle()
    world.run_for(300)
    assert shop.server_ids == servers


def test_a_member_is_not_replaced_by_one_that_would_lack_its_volume(world):
    web = {"rolling_updates": {"canary": None, "pause_time": 300, "min_in_service": 0}}
    shop = WebTier.create(world, web=web | {"desired_capacity": 3}, follow=None)
    shop.start_update(files={MEMBER_FILE: member_template(**DISK)})
    world.run_for(100)
    shop.cancel()
    world.settle()
    servers = shop.server_ids
    shop.fail_application(shop.names[0])
    world.run_for(120)

    assert shop.server_ids == servers
    assert "because that could lose data" in shop.conditions["unhealthy"]
