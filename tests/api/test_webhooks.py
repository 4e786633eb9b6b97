import pytest
from django.test import Client

AODH = {"alarm_id": "1", "previous": "alarm", "current": "ok", "reason": "Transition to ok"}
ALERTS = {"version": "4", "alerts": [{"labels": {}}]}


def post(url, body=""):
    return Client(enforce_csrf_checks=True).post(url, body, "application/json").status_code


def outcomes(heat, shop):
    events = heat.events(shop, resource_name="grow")[2:]
    return [it["resource_status_reason"] for it in events]


def test_alarms_are_obeyed_and_notices_that_one_is_over_are_not(world, heat, shop):
    url = heat.outputs(shop)["alarm_url"]
    over = [{**ALERTS, "status": "resolved"}, {"ruleId": 1, "state": "ok"}]

    for body in ("", AODH, *over, {**ALERTS, "status": "firing"}):
        assert post(url, body) == 200
        world.settle()

    assert outcomes(heat, shop) == [
        *("Applied: from 2 to 3", "Applied: from 3 to 4"),
        *["Declined: the alarm is not firing"] * 2,
        "Applied: from 4 to 5",
    ]


def test_the_signal_url_needs_a_token(heat, shop):
    url = heat.outputs(shop)["signal_url"]

    heat.change("POST", url, AODH, 200)

    assert (post(url), outcomes(heat, shop)) == (401, ["Applied: from 2 to 3"])


@pytest.mark.parametrize("is_busy", [False, True])
def test_a_rotated_address_takes_the_old_ones_place(world, heat, shop, is_busy):
    old = heat.outputs(shop)["alarm_url"]
    if is_busy:
        post(old)
        world.wait(0.5)

    new = heat.ask("POST", f"{shop}/resources/grow/signal", {"rotate_webhook": True})["alarm_url"]
    world.settle()

    assert (post(old), post(new), heat.outputs(shop)["alarm_url"]) == (404, 200, new)
    assert new.rpartition("/")[2] not in str(heat.events(shop))


def test_a_signal_to_a_suspended_stack_is_refused_in_heats_words(heat, shop):
    heat.change("POST", f"{shop}/actions", {"suspend": None}, 200)

    refusal = heat.refusal("POST", f"{shop}/resources/grow/signal")

    event = heat.events(shop)[-1]
    assert "Signal resource during SUSPEND is not supported" in refusal["message"]
    assert (event["resource_status"], event["resource_status_reason"]) == (
        "SUSPEND_COMPLETE",
        "Cannot signal resource during SUSPEND",
    )


def test_outputs_follow_a_rotation_even_if_the_worker_dies_first(world, heat, shop):
    heat.ask("POST", f"{shop}/actions", {"suspend": None})
    new = heat.ask("POST", f"{shop}/resources/grow/signal", {"rotate_webhook": True})["alarm_url"]
    world.after_commits(1, world.kill_worker)

    world.settle()

    assert heat.outputs(shop)["alarm_url"] == new
