"""Canaries, health between batches, and growth while an update runs."""

import pytest

from tests.support.web_tier import DISK, PLAIN, WebTier, policy, web_tier

ERRORS = {"query": 'max(sandbox_error_ratio{instance=~"%canary%"})', "max": 0.01}


def tier_with(world, canary, **changes):
    web = {"rolling_updates": {"canary": canary}} | changes.pop("web", {})
    return WebTier.create(world, web=web, **changes)


@pytest.mark.sample
def test_a_good_release_bakes_on_an_extra_member_and_then_rolls(world):
    shop = tier_with(world, {"bake": 300, **ERRORS})
    names, servers = shop.names, shop.server_ids
    assert "a canary, which is deleted afterwards" in [
        it.because for it in shop.plan(release="v2").changes
    ]
    shop.start_update(release="v2")
    world.run_for(290)
    assert (shop.releases, shop["web"].reason) == (["v1", "v1", "v2"], "Baking the canary")
    assert servers < shop.server_ids

    world.run_for(300)
    assert (shop.status, shop.names, shop.releases) == ("UPDATE_COMPLETE", names, ["v2", "v2"])
    assert list(shop.weights.values()) == [1, 1]


@pytest.mark.parametrize(
    ("release", "canary", "changes", "cause"),
    [
        ("broken", {}, {}, "It had 30 s to come up"),
        ("broken", {}, {"health": None}, "It had 30 s to come up"),
        ("faulty", ERRORS, {}, "Its query gave 0.5, and the most allowed is 0.01"),
        ("v2", ERRORS | {"query": 'up{resource="none"}'}, {}, "Its query has no data"),
        ("unbuildable", {}, {}, "No valid host"),
    ],
)
def test_a_bad_canary_rolls_back_unasked_and_touches_no_member(
    world, release, canary, changes, cause
):
    shop = tier_with(world, canary, **changes)
    servers, count = shop.server_ids, len(shop.events())
    world.cloud.set(builds_fail=release == "unbuildable")
    shop.start_update(release=release)
    world.run_for(300)

    assert shop.status == "ROLLBACK_COMPLETE"
    assert cause in shop.conditions["rolled_back"]
    assert shop.server_ids == servers
    assert not servers & {it.physical_id for it in shop.events()[count:]}
    assert list(shop.weights.values()) == [1, 1]


def test_a_canary_waits_for_approval_and_is_still_judged_meanwhile(world):
    shop = tier_with(world, {"approve": True})
    shop.start_update(release="v2")
    world.run_for(300)
    assert shop.conditions == {"waiting": "web waits for approval of its canary."}
    shop.fail_application(shop.names[-1])
    world.run_for(120)
    assert (shop.status, shop.releases) == ("ROLLBACK_COMPLETE", ["v1", "v1"])

    shop.start_update(release="v3")
    world.run_for(120)
    world.restart_worker()
    shop.clear_hook("web")
    world.settle()
    assert (shop.status, shop.releases) == ("UPDATE_COMPLETE", ["v3", "v3"])


@pytest.mark.parametrize("next_step", ["update", "resize"])
def test_a_cancelled_canary_is_never_taken_for_a_member(world, next_step):
    shop = tier_with(world, {"bake": 300, **ERRORS}, follow=None, web={"min_size": 1})
    shop.start_update(release="v2")
    world.wait(60)
    shop.cancel()
    world.settle()

    if next_step == "update":
        shop.update(release="faulty")
    else:
        shop.resize("web", 2)
        world.settle()
    assert set(shop.releases) == {"v1"}
    assert len(shop.releases) == shop.size


def test_with_a_health_rule_a_rollout_stops_at_the_first_member_that_does_not_come_up(world):
    shop = tier_with(world, None, follow=None, web={"desired_capacity": 3})
    shop.update(release="broken")
    assert shop.status == "UPDATE_FAILED"
    assert "It had 30 s to come up" in shop.reason

    ends = [it.path for it in shop.events(action="UPDATE") if it.state != "IN_PROGRESS"]
    assert not [it for it in ends[ends.index("web") :] if it.startswith("web > ")]

    world.run_for(180)  # the rule then mends that member, with the stable definition
    assert shop.releases == ["v1"] * 3


@pytest.mark.parametrize(("release", "status"), [("v2", "UPDATE"), ("faulty", "ROLLBACK")])
def test_a_group_follows_its_load_during_a_bake_and_keeps_that_size(world, release, status):
    shop = tier_with(world, {"bake": 60, "approve": True})
    shop.start_update(release=release)
    world.run_for(30)
    world.cloud.set(connections=400)
    world.run_for(120)
    assert shop.releases == sorted(["v1"] * 5 + [release])

    servers = {it.uuid for it in world.cloud.servers if it.metadata["sandbox_app"] == "v1"}
    if status == "UPDATE":
        shop.clear_hook("web")
    else:
        shop.cancel(rollback=True)
    world.settle()
    assert (shop.status, shop.size) == (f"{status}_COMPLETE", 5)
    assert shop.releases == ["v2"] * 5 if status == "UPDATE" else shop.server_ids == servers


@pytest.mark.parametrize("has_room", [True, False])
def test_a_signal_grows_a_group_in_the_middle_of_its_rollout(world, has_room):
    web = {"rolling_updates": {"canary": None, "pause_time": 300}, "desired_capacity": 2}
    shop = WebTier.create(
        world, web=web | {"min_size": 1}, follow=None, grow=policy(1), shrink=policy(-1)
    )
    shop.start_update(release="v2")
    world.wait(60)
    world.cloud.set(max_instances=10 if has_room else 2)
    shop.signal("shrink")
    shop.signal("grow")
    world.wait(60)
    assert shop.signal_outcomes() == [
        "Declined: the stack is being updated",
        "Applied: from 2 to 3",
    ]
    assert shop.releases == ["v1"] * (1 + has_room) + ["v2"]

    world.cloud.set(max_instances=10)
    world.settle()
    assert (shop.status, shop.releases) == ("UPDATE_COMPLETE", ["v2"] * (2 + has_room))
    assert shop.size == 2 + has_room


@pytest.mark.parametrize("commit", range(1, 150, 13))
def test_a_worker_may_die_at_any_point_of_a_canary_a_drain_and_a_growth(world, commit):
    shop = tier_with(world, {"bake": 30})
    world.after_commits(commit, world.kill_worker)
    shop.start_update(release="v2")
    world.run_for(20)
    world.cloud.set(connections=240)
    world.run_for(400)
    world.settle()
    world.forget_pending_actions()

    assert (shop.status, shop.releases) == ("UPDATE_COMPLETE", ["v2"] * 3)
    assert list(shop.weights.values()) == [1, 1, 1]


def test_a_canary_that_passed_makes_room_for_the_rollout_at_a_full_quota(world):
    shop = WebTier.create(world, web={"rolling_updates": {"canary": {"bake": 120}}})
    world.cloud.set(max_instances=5)
    shop.start_update(release="v2")
    world.run_for(30)
    world.cloud.set(connections=320)
    world.run_for(600)
    assert shop.status == "UPDATE_COMPLETE"


def test_a_rollback_keeps_the_members_that_were_added_and_still_boot(world):
    web = {"rolling_updates": {"canary": {"bake": 600}}}
    shop = WebTier.create(world, web=web, **PLAIN)
    shop.start_update(release="v2")
    world.wait(60)
    world.cloud.set(build_seconds=100)
    shop.resize("web", 5)
    world.wait(30)
    shop.cancel(rollback=True)
    world.settle()
    assert (shop.status, shop.size) == ("ROLLBACK_COMPLETE", 5)


def test_a_canary_is_deleted_if_another_resource_fails_the_update(world):
    web = {"rolling_updates": {"canary": {"bake": 600}}}
    shop = WebTier.create(world, web=web)
    world.cloud.fail("POST .*/volumes", 400, times=float("inf"))
    wait = {"type": "OS::Heat::Delay", "properties": {"min_wait": 60}}
    disk = DISK["disk"] | {"depends_on": "wait"}
    shop.start_update(web_tier(web=web, wait=wait, disk=disk), release="faulty")
    world.run_for(1200)
    assert set(shop.releases) == {"v1"}


def test_an_update_takes_over_the_growth_beside_the_one_that_it_supersedes(world):
    shop = WebTier.create(world, web={"rolling_updates": {"canary": {"bake": 120}}}, **PLAIN)
    shop.start_update(release="v2")
    world.wait(40)
    world.cloud.set(build_seconds=60)
    shop.resize("web", 4)
    world.wait(20)
    shop.update(release="v3")
    assert (shop.status, shop.releases) == ("UPDATE_COMPLETE", ["v3"] * 4)
    assert list(shop.weights.values()) == [1] * 4
