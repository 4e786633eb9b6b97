"""A group follows its load."""

from dataclasses import replace

import pytest
import yaml

from orchestrator.commands import Refused, metric_sources
from orchestrator.language.problems import TemplateError
from orchestrator.models import Autoscaler, Command, Control, Event, Sample
from tests.support.templates import of, ref, template
from tests.support.web_tier import (
    MEMBER_FILE,
    WebTier,
    answer,
    policy,
    rule,
    web_tier,
)
from tests.support.world import example


@pytest.mark.sample
def test_a_group_grows_at_once_explains_why_and_shrinks_with_care(world):
    shop = WebTier.create(world, follow={"scale_in_after": 300})
    world.cloud.set(connections=542)
    world.run_for(30)

    assert shop.size == len(world.cloud.servers) == 7
    assert "Resizing from 2 to 7: 542 connections ÷ 80 = 7" in shop.reasons()

    world.cloud.set(connections=230)
    world.run_for(240)
    assert shop.size == 7
    world.run_until(lambda: len(world.cloud.servers) == 3, 1800)
    world.settle()
    assert list(shop.weights.values()) == [1, 1, 1]
    assert shop.conditions == {}


def test_a_resize_by_hand_deletes_no_server_that_the_target_would_build_again(world):
    shop = WebTier.create(world, follow={"scale_in_after": 3000})
    world.cloud.set(connections=542)
    world.run_for(60)
    with pytest.raises(Refused, match="needs 7 members for the present load"):
        shop.resize("web", 6)

    world.cloud.set(connections=100)
    world.run_for(30)
    shop.resize("web", 6)
    world.run_for(60)
    assert len(world.cloud.servers) == 6


@pytest.mark.sample
def test_an_evaluation_that_changes_nothing_takes_no_lease_and_writes_no_event(world):
    WebTier.create(world)
    world.cloud.set(connections=150)

    def traces():
        control = Control.objects.values_list("fence", "sequence").get()
        return control, Event.objects.count(), Command.objects.count()

    before = traces()
    world.run_for(150)

    assert traces() == before
    assert {(it.loads["follow"], it.size, it.ready) for it in Sample.objects.all()} == {(150, 2, 2)}
    assert Sample.objects.count() == 10


def test_members_that_boot_count_and_more_load_does_not_wait_for_them(world):
    shop = WebTier.create(world)
    world.cloud.set(connections=320, build_seconds=300)
    world.run_for(60)
    assert world.cloud.statuses == ["ACTIVE"] * 2 + ["BUILD"] * 2

    world.cloud.set(connections=720)
    world.run_for(30)
    assert world.cloud.statuses == ["ACTIVE"] * 2 + ["BUILD"] * 7

    world.run_for(250)
    assert shop["web"].status == "UPDATE_IN_PROGRESS"
    world.settle()
    assert (shop["web"].status, shop.size) == ("UPDATE_COMPLETE", 9)
    assert shop.zones == {"az1": 3, "az2": 3, "az3": 3}


def test_the_largest_of_several_targets_wins_and_a_mean_counts_the_ready(world):
    cpu = rule("Target", query="avg(sandbox_cpu)", average=50, scale_in_after=30)
    shop = WebTier.create(world, cpu=cpu)
    world.cloud.set(connections=200, build_seconds=100)
    world.run_for(200)

    assert shop.size == 4
    assert [it for it in shop.reasons() if "Resizing" in it] == [
        "Resizing from 2 to 4: cpu: 100 on average × 2 ÷ 50 = 4"
    ]


def test_with_no_data_the_size_is_held_and_a_condition_says_so(world):
    shop = WebTier.create(world)
    world.cloud.set(connections=400)
    world.run_for(30)
    world.cloud.set(connections=0)
    world.cloud.fail("/stats", 503, times=float("inf"))
    world.run_for(600)

    assert shop.size == 5
    assert shop.conditions == {
        "unreachable": "web: follow has no data, so the size is held."
        " Octavia answered 503 about the listener."
    }
    assert Command.objects.filter(kind="assess").count() == 1

    world.cloud.heal()
    world.run_until(lambda: not shop.conditions)
    assert shop.size == 5
    world.run_until(lambda: shop.size == 2, 1800)


def test_a_target_with_no_data_stops_a_scale_in_but_not_a_scale_out(world):
    shop = WebTier.create(world, jobs=rule("Target", query='up{resource="none"}', per_member=1))
    world.cloud.set(connections=400)
    world.run_for(30)
    world.cloud.set(connections=0)
    world.run_for(600)

    assert shop.size == 5
    assert list(shop.conditions) == ["unreachable"]


def test_an_absurd_reading_is_not_followed_and_a_high_one_stops_at_the_maximum(world):
    shop = WebTier.create(world)
    world.cloud.set(connections=2_000_000_000)
    world.run_for(30)
    assert shop.size == 2
    assert "absurd" in shop.conditions["unreachable"]

    world.cloud.set(connections=5000)
    world.run_for(30)
    assert shop.size == 9
    assert shop.conditions == {"at_maximum": "web: It needs more than its maximum of 9."}

    world.cloud.set(connections=100)
    world.run_until(lambda: not shop.conditions)


def test_at_a_full_quota_it_tries_less_and_less_often_and_recovers(world):
    shop = WebTier.create(world)
    world.cloud.set(connections=400, max_instances=3)
    world.run_for(900)

    assert {"short", "failed"} <= shop.conditions.keys()
    assert 3 <= Command.objects.filter(kind="resize").count() <= 6
    assert len(shop.members("web")) == 5

    world.cloud.set(max_instances=10)
    world.run_until(lambda: not shop.conditions, 1200)
    world.settle()
    assert world.cloud.statuses == ["ACTIVE"] * 5


def test_an_update_keeps_the_size_that_a_target_chose(world):
    shop = WebTier.create(world, web={"desired_capacity": 2})
    world.cloud.set(connections=400)
    world.run_for(30)
    servers = shop.server_ids

    assert shop.plan().changes == []
    shop.update()
    assert shop.server_ids == servers


def test_a_signal_works_beside_a_target_which_undoes_it_only_later(world):
    shop = WebTier.create(world, follow={"scale_in_after": 120}, grow=policy(2))
    world.run_for(300)
    shop.signal("grow")
    world.run_for(90)
    assert shop.size == 4
    world.run_for(60)
    assert shop.size == 2


def test_a_suspended_stack_is_left_alone_until_it_resumes(world):
    shop = WebTier.create(world)
    servers = shop.server_ids
    shop.suspend()
    world.cloud.set(connections=400)
    world.run_for(300)
    assert (shop.size, shop.conditions) == (2, {})

    shop.resume()
    world.run_for(90)
    assert shop.size == 5
    assert servers < shop.server_ids


def test_without_its_rules_a_group_is_no_longer_evaluated_and_has_no_condition(world):
    shop = WebTier.create(world)
    world.cloud.set(connections=5000)
    world.run_for(30)
    assert shop.conditions

    shop.update(web_tier(follow=None, health=None))
    world.run_for(45)

    assert (shop.size, shop.conditions) == (9, {})
    assert not Autoscaler.objects.exists()


def test_each_evaluation_is_made_once_even_if_its_worker_stalls(world):
    shop = WebTier.create(world)
    world.cloud.set(connections=400)
    claims = []
    for _ in range(2):
        world.evaluator.sweep(lambda work, claim, lane: claims.append(claim))
    assert len(claims) == 1

    world.run_for(90)  # another worker takes over
    world.evaluator.run(claims[0])

    assert shop.size == 5
    assert Command.objects.filter(kind="resize").count() == 1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"follow": {"listener": None}}, "has no metric"),
        ({"follow": {"query": "up"}}, "Both 'listener' and 'query'"),
        ({"follow": {"average": 5}}, "one of 'per_member' and 'average'"),
        ({"follow": {"per_member": 0}}, "Give more than 0"),
        ({"follow": {"listener": "nonesuch"}}, "no listener 'nonesuch'"),
        ({"x": rule("Target", query="up", per_member=1, source="http://a")}, "not an address"),
        ({"x": rule("Target", query="up", per_member=1, source="main")}, "no metric source 'main'"),
        ({"x": rule("Schedule", cron="0 0 30 2 *", duration=1, min_size=1)}, "never comes"),
        ({"x": rule("Schedule", cron="R * * * *", duration=1, min_size=1)}, "no cron expression"),
        ({"x": rule("Schedule", cron="* * * * *", duration=1)}, "changes nothing"),
        (
            {
                "x": rule(
                    "Schedule", cron="* * * * *", duration=1, min_size=1, timezone="Europe/Olso"
                )
            },
            "Europe/Oslo",
        ),
        (
            {"web": {"resource": {"properties": {"zone": "az1", "pool": "a"}}}},
            "would have no effect",
        ),
        ({"web": {"rolling_updates": {"canary": {"query": "up"}}}}, "both 'query' and 'max'"),
    ],
)
def test_a_rule_that_could_not_work_is_refused(world, changes, message):
    with pytest.raises(TemplateError, match=message):
        WebTier.create(world, **changes)


def test_a_rule_for_something_that_is_no_scaling_group_fails(world):
    shop = WebTier.create(world)
    shop.update(web_tier(follow={"group": {"get_resource": "pool"}}))
    assert "'group' is no scaling group" in shop.reason


def test_a_mean_above_its_target_never_shrinks_the_group(world, monkeypatch):
    answer(monkeypatch, world, lambda _: [({}, cpu[0])])
    cpu = [50]
    target = rule("Target", query="avg(cpu)", average=50, scale_in_after=30)
    shop = WebTier.create(world, web={"desired_capacity": 6}, follow=None, cpu=target)
    world.run_for(60)
    assert shop.size == 6
    cpu[0] = 70
    shop.fail_application(*shop.names[:4])
    world.run_for(120)
    assert not [it for it in shop.reasons() if "from 6 to 3" in it]


def test_a_mean_counts_the_members_that_a_health_query_does_not_cover(world, monkeypatch):
    covered = []
    answer(
        monkeypatch,
        world,
        lambda q: [({"id": it}, 1) for it in covered] if q == "up" else [({}, 50)],
    )
    target = rule("Target", query="avg(cpu)", average=50, scale_in_after=30)
    health = {"pool": None, "query": "up"}
    shop = WebTier.create(
        world, web={"desired_capacity": 6}, follow=None, cpu=target, health=health
    )
    covered += list(shop.server_ids)[:3]
    world.run_for(120)
    assert shop.size == 6


def test_a_scale_out_past_the_quota_puts_what_fits_in_the_pool(world):
    shop = WebTier.create(world)
    world.cloud.set(max_instances=5, connections=700)
    world.run_for(25)
    early = len(shop.weights)
    world.run_for(600)
    assert (early, len(world.cloud.servers), len(shop.weights)) == (5, 5, 5)


def test_a_member_that_cannot_be_deleted_does_not_hold_back_growth(world):
    shop = WebTier.create(world, health=None)
    world.cloud.set(connections=240)
    world.run_for(30)
    world.cloud.fail("DELETE .*/servers/", 403, times=float("inf"))
    world.cloud.set(connections=0)
    world.run_for(1200)
    world.cloud.set(connections=640)
    world.run_for(120)
    assert shop.size == 8


def test_a_metric_that_stays_negative_is_reported_once(world, monkeypatch):
    answer(monkeypatch, world, lambda _: [({}, -(world.time.timestamp() % 1000) - 1)])
    shop = WebTier.create(world, follow={"listener": None, "query": "deriv(jobs[5m])"})
    world.run_for(600)
    assert Command.objects.filter(kind="assess").count() <= 2, shop.conditions


def test_a_resize_past_the_limit_of_resources_is_asked_less_and_less_often(world):
    WebTier.create(world)
    world.runtime.limits = replace(world.runtime.limits, resources=16)
    world.cloud.set(connections=700)
    world.run_for(600)
    assert Command.objects.filter(kind="resize").count() < 10


CLOUDLESS = {
    "web": of("Heat::AutoScalingGroup", min_size=1, max_size=9, resource={"type": "OS::Heat::None"})
}
AWS = {
    "web": {
        "type": "AWS::AutoScaling::AutoScalingGroup",
        "properties": {"AvailabilityZones": ["nova"], "MinSize": 1, "MaxSize": 9}
        | {"LaunchConfigurationName": ref("launch")},
    },
    "launch": {
        "type": "AWS::AutoScaling::LaunchConfiguration",
        "properties": {"ImageId": "cirros", "InstanceType": "m1.tiny"},
    },
}


@pytest.mark.parametrize("kind", ["cloudless", "aws"])
def test_other_kinds_of_group_follow_load_and_come_to_rest(world, kind):
    text = template(
        **(AWS if kind == "aws" else CLOUDLESS),
        follow=rule("Target", query="sandbox_connections", per_member=80, scale_in_after=30),
        health=rule("Health", **({"query": "up", "grace": 30} if kind == "aws" else {})),
    )
    shop = WebTier(world, world.create(text).id, text, {})
    world.cloud.set(connections=320)
    world.run_for(120)
    assert shop.size == 4
    if kind == "aws":
        dead = world.cloud.servers[1]
        dead.app_fails = True
        dead.save()
        world.run_for(150)
        assert dead.uuid not in shop.server_ids
    world.cloud.set(connections=0)
    world.run_for(300)
    assert (shop.size, shop.conditions) == (1, {})
    assert Command.objects.filter(kind="resize").count() == 2


def test_hidden_values_reach_no_event(world):
    jobs = rule("Target", query="up", source={"get_param": "source"}, per_member=1)
    written = yaml.safe_load(web_tier(follow={"per_member": {"get_param": "share"}}, jobs=jobs))
    written["parameters"]["share"] = {"type": "number", "hidden": True, "default": 73}
    written["parameters"]["source"] = {"type": "string", "hidden": True, "default": "s3cretname"}
    source, _ = metric_sources.store(world.project, "s3cretname", "https://prometheus.example")
    world.cloud.set(connections=300)
    shop = world.create(yaml.safe_dump(written), files={MEMBER_FILE: example(MEMBER_FILE)})
    source.delete()
    world.run_for(30)

    told = " ".join(it.reason for it in shop.events(path="web"))
    assert "from 2 to 5: its rules have hidden values" in told
    assert not [it for it in ("s3cretname", " 73") if it in told]

    written["parameters"]["zones"]["hidden"] = True
    with pytest.raises(TemplateError, match="A zone"):
        shop.plan(yaml.safe_dump(written))


@pytest.mark.parametrize("gap", ["suspension", "downtime"])
def test_after_a_gap_the_load_must_stay_low_for_the_whole_wait(world, gap):
    shop = WebTier.create(world, follow={"scale_in_after": 60}, health=None)
    world.cloud.set(connections=320)
    world.run_for(90)
    if gap == "suspension":
        shop.suspend()
        world.run_for(75)
        shop.resume()
        world.settle()
    else:
        world.wait(75)
    world.cloud.set(connections=0)
    world.run_for(45)
    assert shop.size == 4


def test_a_mean_keeps_one_member(world):
    cpu = rule("Target", query="avg(sandbox_cpu)", average=50, scale_in_after=30)
    shop = WebTier.create(world, web={"min_size": 0, "desired_capacity": 2}, follow=None, cpu=cpu)
    world.run_for(120)
    assert (shop.size, shop.conditions) == (1, {})
