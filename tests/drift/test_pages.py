"""The buttons, pressed when they cannot work."""

import pytest
from django.test import Client

from ..support.drift import monitor_of
from ..support.identity import add_user


@pytest.fixture
def member(world):
    browser = Client()
    browser.force_login(add_user(world.project))
    return browser


def test_the_sandbox_says_why_it_cannot_inject_a_fault_into_a_server(world, member):
    stack = world.create("rolling.yaml")

    def press(server_id, verb):
        url = f"/projects/{world.project.id}/sandbox/servers/{server_id}/"
        (message,) = member.post(url, {"fault": verb}, follow=True).context["messages"]
        return str(message)

    assert press("gone", "stop") == "That server no longer exists."
    assert press(stack["nodes/0"].physical_id, "start").endswith("while it is ACTIVE.")
    assert world.cloud.statuses == ["ACTIVE"] * 4


def test_the_switch_takes_only_true_or_false(world, member):
    stack = world.create("rolling.yaml")

    def switch(value):
        answer = member.post(f"/stacks/{stack.id}/heal/", {"heals": value})
        return answer.status_code, monitor_of(stack)["heals"]

    assert list(map(switch, ("true", "", "false"))) == [(200, True), (409, True), (200, False)]
