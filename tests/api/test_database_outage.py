from django.db import OperationalError, connections
from django.test import Client

from orchestrator.sandbox.services import SERVICES

from ..support.identity import TOKENS, add_user

AWAY = "database is not answering"


def losing(alias):
    def refuse(*_):
        raise OperationalError("the connection is lost")

    return connections[alias].execute_wrapper(refuse)


def test_each_interface_answers_503_in_its_own_shape(world, heat, caplog):
    browser = Client()
    browser.force_login(add_user(world.project, name="bob"))
    stack = heat.create("resources: {handle: {type: OS::Heat::WaitConditionHandle}}")
    webhook = heat.get(f"{stack}/resources/handle")["resource"]["attributes"]["endpoint"]

    with losing("default"):
        answers = [
            api := heat.send("GET", "/stacks"),
            signal := Client().post(webhook),
            keystone := heat.client.get(TOKENS),
            nova := heat.client.get("/sandbox/compute/v2.1/servers"),
            page := browser.get("/", headers={"Accept": "text/html"}),
            button := browser.post(f"/stacks/{stack.rpartition('/')[2]}/reveal/"),
        ]
    with losing("sandbox"):
        answers += [heat.client.get(f"/sandbox/{name}/things") for name in SERVICES]

    assert {(it.status_code, AWAY in it.text) for it in answers} == {(503, True)}
    assert api.json()["error"]["type"] == signal.json()["error"]["type"] == "ServiceUnavailable"
    assert keystone.json()["error"]["code"] == nova.json()["serviceUnavailable"]["code"] == 503
    assert "<h1>The database is unavailable</h1>" in page.text
    assert AWAY in button.json()["error"]
    assert "Traceback" not in caplog.text
    assert webhook[-20:] not in caplog.text
