"""POST {stack}/resources/{group}/actions"""

import pytest

from tests.support.web_tier import WebTier


@pytest.fixture
def shop(world):
    return WebTier.create(
        world, web={"rolling_updates": {"canary": {"approve": True}}}, follow=None
    )


@pytest.fixture
def act(world, heat, shop):
    def act(body, resource="web", status=200):
        answer = heat.ask(
            "POST", f"/stacks/shop/{shop.id}/resources/{resource}/actions", body, status
        )
        world.wait(60)
        return answer

    return act


def test_a_script_resizes_a_group_protects_a_member_and_removes_another(shop, act):
    act({"resize": {"size": 4}})
    first, second, _, fourth = shop.names
    act({"protect": {"member": first, "enabled": True}})
    act({"remove": {"member": fourth}})
    act({"resize": {"size": 2}})
    assert (first in shop.names, second in shop.names, shop.size) == (True, False, 2)


def test_a_script_approves_a_canary_but_not_before_it_has_baked(world, shop, act):
    shop.start_update(release="v2")
    act({"approve": None}, status=400)
    act({"approve": None})
    world.settle()
    assert shop.releases == ["v2", "v2"]


def test_a_wrong_action_is_refused_with_its_cause(shop, act):
    for body, resource, status, message in [
        ({}, "web", 400, "Send one of these actions"),
        ({"resize": {"size": "3"}}, "web", 400, "Expected `int`"),
        ({"resize": {"size": 99}}, "web", 400, "from 2 to 9"),
        ({"resize": {"size": 3}}, "pool", 400, "not a scaling group"),
        ({"remove": {"member": "nobody"}}, "web", 404, "nobody"),
    ]:
        assert message in act(body, resource, status)["error"]["message"]
    assert shop.size == 2
