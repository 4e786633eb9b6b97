import logging
import re

import pytest
from django.contrib.auth.models import User
from django.test import Client

from orchestrator.engine.apply.inbox import Inbox
from orchestrator.models import Command, CommandCount, Resource
from orchestrator.ops.tracing import Stamp
from orchestrator.resources.heat.random_string import RandomString
from tests.support.identity import add_credential, ask_for_token, client_with

REQUEST_ID = "X-Openstack-Request-Id"
KEY = "resources: {key: {type: OS::Heat::RandomString}}"
HANDLE = """
    resources: {handle: {type: OS::Heat::WaitConditionHandle}}
    outputs:
      url: {value: {get_attr: [handle, endpoint]}}
      token: {value: {get_attr: [handle, token]}}
"""


@pytest.fixture
def log(caplog):
    """Gives the messages that carry a request's id."""
    caplog.handler.addFilter(stamp := Stamp())
    yield lambda request_id: [it.getMessage() for it in caplog.records if request_id in it.ids]
    caplog.handler.removeFilter(stamp)


def test_every_way_in_is_on_record_and_on_the_projects_page(world, heat, shop, sign_in, caplog):
    caplog.set_level(logging.DEBUG, "dashboard")
    grace = sign_in("member", "<b>grace</b>")
    root = sign_in(None, "root", is_staff=True, is_superuser=True)
    secret = add_credential(User.objects.get(username="ada"), world.project, "nightly")
    robot = client_with(ask_for_token("application_credential", secret)["X-Subject-Token"])
    guest, alarm_url = heat.outputs(heat.create(HANDLE, "door")), heat.outputs(shop)["alarm_url"]
    group = Resource.objects.get(name="web")
    check = {"action": "run_check", "_selected_action": group.root_id}
    requests = [
        lambda: grace.post(
            f"/stacks/{group.root_id}/resize/",
            {"resource": group.id, "size": 1, "confirm": group.root.name},
        ),
        lambda: Client().post(alarm_url, "", "application/json"),
        lambda: client_with(guest["token"]).post(guest["url"], "", "application/json"),
        lambda: root.post("/admin/orchestrator/stack/", check),
        lambda: robot.delete(f"{shop}/abandon"),
    ]
    ids = []
    for send in requests:
        ids.append(send()[REQUEST_ID])
        world.settle()

    commands = Command.objects.filter(request_id__in=ids).order_by("id")
    assert list(commands.values_list("summary", "author", "via", "credential", "outcome")) == [
        ("resize web to 1", "<b>grace</b>", "page", "", "complete"),
        ("signal grow", "webhook", "webhook", "", "complete"),
        ("report to handle", "webhook", "guest", "", "delivered"),
        ("", "root", "admin", "", "complete"),
        ("abandon", "ada", "api", "nightly", "complete"),
    ]
    reader, outsider = sign_in("reader", "rita"), sign_in(None, "otto")
    whole, one = f"/projects/{world.project.id}/activity/", f"/stacks/{group.root_id}/activity/"
    assert re.findall(r"req-[\w-]+", reader.get(whole).text)[:5] == ids[::-1]
    shown = reader.get(one).text
    assert "&lt;b&gt;grace" in shown
    assert ids[2] not in shown
    assert [outsider.get(it).status_code for it in (whole, one)] == [404, 404]
    (found,) = root.get("/admin/orchestrator/command/", {"q": ids[4]}).context["cl"].result_list
    assert "nightly" in root.get(f"/admin/orchestrator/command/{found.id}/change/").text
    assert "<key>: 200" in caplog.text
    assert alarm_url.rpartition("/")[2] not in caplog.text


@pytest.mark.parametrize("broken", [(RandomString, "create"), (Inbox, "dispatch")])
def test_a_failure_in_the_worker_is_logged_under_the_request_that_led_to_it(
    world, heat, log, monkeypatch, broken
):
    heat.start(KEY)
    command = Command.objects.get()
    with monkeypatch.context() as patch:
        patch.setattr(*broken, lambda *_: 1 / 0)
        world.settle()

    accepted, *errors, ended = log(command.request_id)
    assert accepted == f"Command {command.id} (create) accepted from 'ada' via api"
    assert re.fullmatch(rf"Command {command.id} \(create\) ended after [\d.]+ s: failed", ended)
    assert ["ZeroDivisionError" in it for it in errors] == [True] * (broken[0] is RandomString)
    assert list(CommandCount.objects.values_list("kind", "result", "count")) == [
        ("create", "failed", 1)
    ]
