"""What a scaling group's page is told: its decisions, rules, chart and replays."""

import math
from datetime import datetime, timedelta

import pytest
import yaml
from django.contrib.auth.models import Permission, User

from dashboard.presenters.scaling import replay
from orchestrator.models import Autoscaler, Command, Sample
from tests.support.web_tier import MEMBER_FILE, WebTier, rule, web_tier
from tests.support.world import example


def page_of(shop):
    return f"/stacks/{shop.id}/resources/{shop['web'].id}/"


def told(client, shop, part, **query):
    return client.get(f"{page_of(shop)}{part}/", query).json()


def replayed(client, shop, **settings):
    return client.get(f"{page_of(shop)}replay/", {"range": "Week", **settings})


def press(client, shop, button, **fields):
    fields |= {"resource": shop["web"].id, "confirm": shop.row.name}
    return client.post(f"/stacks/{shop.id}/{button}/", fields)


def record(world, shop, load_at, ages, size=9):
    """Replace the group's samples with one for each age, in seconds."""
    Sample.objects.all().delete()
    group = shop["web"].physical_id
    Sample.objects.bulk_create(
        Sample(
            group_id=group,
            time=world.time - timedelta(seconds=age),
            loads={} if load_at(age) is None else {"follow": load_at(age)},
            size=size,
            ready=size,
            keep_until=world.time,
        )
        for age in ages
    )


A_WEEK = [*range(604_800, 86_400, -300), *range(86_400, 3600, -60), *range(3600, 0, -15)]
"""The ages of the samples that retention keeps."""


def test_each_decision_is_explained_and_the_autoscaler_does_not_bury_people(world, member):
    shop = WebTier.create(world)
    world.cloud.set(connections=300)
    world.run_for(60)
    kept, dead, removed, *_ = shop.names
    press(member, shop, "protect", member=kept, enabled="true")
    shop.fail_application(dead)
    world.run_for(150)
    now, chart = told(member, shop, "scaling"), told(member, shop, "chart")
    press(member, shop, "remove", member=removed)
    world.settle()

    assert now["explanation"] == "300 connections ÷ 80 = 4"
    assert (len(chart["replacements"]), min(chart["series"]["ready"][5:])) == (1, 3)
    assert [
        (it["what"], it["why"], it["by"]) for it in told(member, shop, "scaling")["decisions"]
    ] == [
        (f"Remove {removed}", "", "ada"),
        (f"Replace {dead}", "It fails its health check", "autoscaler"),
        (f"Protect {kept}", "", "ada"),
        ("Grow from 2 to 4", "300 connections ÷ 80 = 4", "autoscaler"),
    ]
    activity = f"/stacks/{shop.id}/activity/"
    assert [it.row.author for it in member.get(activity).context["entries"]] == [
        "ada",
        "ada",
        "test",
    ]
    automatic = member.get(activity, {"by": "autoscaler"}).text
    assert "300 connections ÷ 80 = 4" in automatic
    assert f"{dead} fails its health check." in automatic


def test_a_scale_in_that_waits_for_an_update_is_explained(world, member):
    shop = WebTier.create(
        world, web={"desired_capacity": 3, "rolling_updates": {"canary": {"bake": 300}}}
    )
    world.cloud.set(connections=100)
    shop.start_update(release="v2")
    world.run_for(90)

    assert shop.size == 3
    assert told(member, shop, "scaling")["explanation"] == (
        "100 connections ÷ 80 = 2, but it shrinks only after the running work"
    )


def test_a_member_that_is_gone_or_an_unclear_request_is_refused(world, member):
    shop = WebTier.create(world)

    assert "no member 'x'" in press(member, shop, "remove", member="x").json()["error"]
    assert "true or false" in press(member, shop, "protect", member=shop.names[0]).json()["error"]
    assert "15 min, Hour" in told(member, shop, "chart", range="Year")["error"]
    assert member.get(f"/stacks/{shop.id}/resources/{shop['pool'].id}/chart/").status_code == 404


def test_rules_show_their_readings_but_no_hidden_value_and_a_reader_gets_no_query_or_button(
    world, member, sign_in
):
    template = yaml.safe_load(
        web_tier(
            follow={"per_member": {"get_param": "share"}},
            cpu=rule("Target", query="avg(sandbox_cpu)", average=50),
            jobs=rule("Target", query={"get_param": "query"}, per_member=5),
            always=rule("Schedule", cron="0 * * * *", duration=7200, min_size=2),
        )
    )
    template["parameters"] |= {
        "query": {"type": "string", "hidden": True, "default": 'sum(up{resource="Zq7"})'},
        "share": {"type": "number", "hidden": True, "default": 7319},
    }
    shop = world.create(yaml.safe_dump(template), files={MEMBER_FILE: example(MEMBER_FILE)})
    world.cloud.set(connections=60)
    world.run_for(30)
    reader = sign_in("reader", "rob")

    rules = {it["name"]: it for it in told(member, shop, "scaling")["rules"]}
    assert {name: it["status"] for name, it in rules.items()} == {
        "follow": "60 connections",
        "cpu": "30 on average",
        "jobs": "No data",
        "always": "In force",
        "health": "",
    }
    assert rules["always"]["moment"]["label"] == "next run"
    assert rules["always"]["effect"] == "Keeps at least 2 for 2 h. Starts every hour (UTC)."
    assert rules["cpu"]["query"] == "avg(sandbox_cpu)"
    shown = str(rules) + member.get(f"{page_of(shop)}replay/").text
    assert "Zq7" not in shown
    assert "7319" not in shown.replace(",", "")
    assert "target" not in told(member, shop, "chart", target="follow")["series"]
    assert told(member, shop, "chart", target="cpu")["series"]["target"][-1] == 100
    assert {it["query"] for it in told(reader, shop, "scaling")["rules"]} == {""}
    buttons = [f'data-command="{it}"' for it in ("protect", "remove", "replace", "approve")]
    for client, has_them in ((member, True), (reader, False)):
        page = client.get(page_of(shop)).text
        assert {it in page for it in (*buttons, "Set traffic")} == {has_them}


def test_a_week_is_thinned_but_keeps_its_peak_and_its_gaps_and_gains_none(world, member):
    shop = WebTier.create(world)
    ages = [it for it in A_WEEK if not 200_000 < it < 210_000]
    record(world, shop, lambda age: {300_000: 999, 600: None}.get(age, 100), ages)

    week, quarter = (told(member, shop, "chart", range=it)["series"] for it in ("Week", "15 min"))

    assert len(week["time"]) < 650
    assert week["time"] == sorted(set(week["time"]))
    assert 999 in week["load"]
    assert (week["members"].count(None), week["load"].count(None)) == (1, 2)
    assert (len(quarter["time"]), quarter["load"].count(None)) == (60, 1)


def test_only_an_update_that_changes_the_members_is_marked_as_a_rollout(world, member):
    shop = WebTier.create(world)
    shop.update(web_tier(follow={"per_member": 70}))
    assert told(member, shop, "chart")["rollouts"] == []

    shop.start_update(release="broken")
    world.run_for(120)
    assert [it["outcome"] for it in told(member, shop, "chart")["rollouts"]] == ["rolled back"]


def test_a_replay_shows_the_price_of_other_settings_leaves_out_gaps_and_stores_nothing(
    world, member
):
    shop = WebTier.create(world)
    ages = [*range(10_800, 7199, -60), *range(3600, -1, -15)]
    record(world, shop, lambda age: 400, ages, size=5)
    before = Command.objects.count(), list(Autoscaler.objects.values()), Sample.objects.count()

    same = replayed(member, shop).context["result"]
    lean = replayed(member, shop, goal_0=100, scale_in_after_0=0).context["result"]

    for score in (same.real, same.replayed, lean.real):
        assert (score.member_hours, score.percent_lost) == (pytest.approx(10), 0)
    assert lean.replayed.member_hours == pytest.approx(8)
    assert lean.replayed.percent_lost == pytest.approx(20)
    assert [size for _, size in lean.sizes] == [4, None, 4, None]
    after = Command.objects.count(), list(Autoscaler.objects.values()), Sample.objects.count()
    assert after == before


def test_a_replay_says_what_is_wrong_with_its_settings_or_its_history(world, member):
    shop = WebTier.create(world)
    record(world, shop, lambda age: 400, [0])

    for settings, error in [
        ({"goal_0": 0}, "Give more than 0."),
        ({"goal_0": "nan"}, "Enter a number."),
        ({"min": 10}, "Give at least the minimum, 10."),
        ({"boot_seconds": -1}, "greater than or equal to 0"),
        ({"range": "Year"}, "Choose a time range"),
        ({}, "too few readings"),
    ]:
        assert error in replayed(member, shop, **settings).text


def test_a_long_replay_makes_a_bounded_number_of_evaluations(world, member, monkeypatch):
    monkeypatch.setattr(replay, "WORK_ALLOWED", 1000)
    shop = WebTier.create(world, days=rule("Schedule", cron="0 8 * * *", duration=60, min_size=3))
    record(world, shop, lambda age: 300 + 200 * math.sin(age / 9000), A_WEEK)

    result = replayed(member, shop).context["result"]

    assert result.seconds / result.interval == pytest.approx(250)
    assert result.replayed.member_hours < result.real.member_hours


@pytest.mark.parametrize(("back", "is_followed"), [("/types/", True), ("//example.org/", False)])
def test_setting_the_traffic_leads_back_only_to_hearths_own_pages(world, member, back, is_followed):
    sandbox = f"/projects/{world.project.id}/sandbox/"

    answer = member.post(sandbox, {"connections": 5, "next": back})

    assert answer["Location"] == (back if is_followed else sandbox)


def test_admin_shows_autoscalers_and_samples_to_their_project_and_lets_no_one_edit(world, sign_in):
    WebTier.create(world)
    world.run_for(15)
    insider, outsider = sign_in("member", is_staff=True), sign_in(None, "out", is_staff=True)
    for user in User.objects.all():
        user.user_permissions.set(Permission.objects.all())

    for model in ("autoscaler", "sample"):
        page = f"/admin/orchestrator/{model}/"
        (row,) = insider.get(page).context["cl"].result_list
        assert insider.get(f"{page}{row.pk}/change/").status_code == 200
        assert insider.post(f"{page}{row.pk}/change/").status_code == 403
        assert not outsider.get(page).context["cl"].result_list


def test_a_scale_out_that_failed_says_when_it_is_tried_again(world, member):
    shop = WebTier.create(world)
    world.cloud.set(connections=300, max_instances=2)

    retry_at = world.run_until(lambda: told(member, shop, "scaling")["retry_at"])

    world.run_for((datetime.fromisoformat(retry_at) - world.time).total_seconds() - 1)
    assert Command.objects.filter(kind="resize").count() == 1
    world.run_for(20)
    assert Command.objects.filter(kind="resize").count() == 2
