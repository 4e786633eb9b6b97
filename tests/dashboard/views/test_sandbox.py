import pytest

from orchestrator.autoscaling.sources import open_source
from orchestrator.resources.queries import CLOUD_SOURCE


@pytest.fixture
def path(world):
    return f"/projects/{world.project.id}/sandbox/"


def measured(world, promql):
    series = open_source(world.project.id, CLOUD_SOURCE).query(world.api, promql, world.time)
    return [it.value for it in series]


def test_a_member_turns_the_traffic_up_and_plays_a_pattern(world, member, path):
    member.post(path, {"connections": 742})
    assert measured(world, "sandbox_connections") == [742]
    for bad in ({"connections": -1}, {"connections": 0, "pattern": "wave"}):
        assert list(member.post(path, bad).context["traffic"].errors) == ["connections"]

    member.post(path, {"connections": 600, "pattern": "wave"})
    world.wait(120)
    member.post(path, member.get(path).context["form"].initial)  # the other form leaves it playing

    assert measured(world, "sandbox_connections") == [600]
    world.wait(120)
    assert "<b>90</b>" in member.get(f"{path}inventory/").text


def test_a_member_fills_a_zone_and_fails_and_mends_an_application(world, member, path):
    settings = member.get(path).context["form"].initial
    member.post(path, settings | {"full_zones": ["nova"], "app_seconds": 60})
    world.create("suspend.yaml")
    assert {it.zone for it in world.cloud.servers} == {"az1"}
    assert member.get(path).text.count("App starting") == 2
    world.wait(60)
    application = f"{path}servers/{world.cloud.servers[0].uuid}/application/"

    assert "Mend app" in member.post(application, {"application": "fail"}, follow=True).text
    assert (measured(world, "up"), world.cloud.statuses) == ([0, 1], ["ACTIVE"] * 2)
    member.post(application, {"application": "mend"})
    assert measured(world, "up") == [1, 1]
