import re
import signal
import sys
from pathlib import Path

import pytest
import requests

from tests.support.served import PATIENCE, User, eventually, is_running

MANAGE = Path(__file__).parents[2] / "manage.py"


def test_the_first_start_prints_a_password_and_a_link_that_works_once(new_server):
    del new_server.environment["HEARTH_ADMIN_PASSWORD"]
    new_server.start()

    assert requests.get(f"{new_server.url}/healthz").json() == {"status": "ok"}
    assert "No stacks yet" in requests.get(new_server.link).text
    assert "That link has been used" in requests.get(new_server.link).text
    password = re.search(r"has the password (\S+)", new_server.output)[1]
    assert User(new_server, password).project.startswith("/projects/")


def test_ctrl_c_stops_everything_and_the_next_start_carries_on(served, user):
    page = user.run_example("suspend")
    eventually(user.servers)
    children = served.children

    served.process.send_signal(signal.SIGINT)

    assert served.process.wait(PATIENCE) == 0
    assert [is_running(child) for child in children] == [False]
    served.start()
    assert user.settled(page)["stack"]["health"] == {"complete": 3}


@pytest.mark.parametrize("victims", ["web", "worker", "web and worker"])
def test_kill_9_in_the_middle_of_a_scale_out_leaves_no_extra_server(served, user, victims):
    page = user.run_example("suspend")
    user.settled(page)
    (worker,) = served.children
    user.post(f"{page}resize/", resource=user.resource(page, "servers")["id"], size=5)
    eventually(lambda: "BUILD" in user.servers())

    if "worker" in victims:
        worker.kill()
    if "web" in victims:
        served.process.kill()
        served.process.wait()
        eventually(lambda: not is_running(worker))
        served.start()

    assert user.settled(page)["stack"]["health"] == {"complete": 6}  # the policy is the sixth
    assert user.resource(page, "servers")["state"] == "COMPLETE"
    assert user.servers() == ["ACTIVE"] * 5


def test_an_alarm_url_works_as_printed_and_stays_out_of_the_log(served, user):
    page = user.run_example("web_tier")
    user.settled(page)
    alarm_url = user.post(f"{page}reveal/", output="scale_out_url").json()["value"]

    assert requests.post(alarm_url[:-1]).status_code == 404
    assert requests.post(alarm_url).status_code == 200

    eventually(lambda: user.servers() == ["ACTIVE"] * 4)
    assert alarm_url[-20:-1] not in served.output


def test_runserver_has_a_worker_too(unstarted):
    unstarted.start(sys.executable, MANAGE, "runserver", str(unstarted.port), "--noreload")
    user = User(unstarted)

    assert user.settled(user.run_example("capacity"))["stack"]["state"] == "COMPLETE"


def test_no_python_file_of_the_current_directory_is_run(unstarted, tmp_path, monkeypatch):
    for name in ("h2", "priority", "celeryconfig", "eventlet", "gevent", "openstack", "yaql"):
        (tmp_path / f"{name}.py").write_text(f"open('{name}.ran', 'w')")
    monkeypatch.chdir(tmp_path)
    unstarted.start()
    user = User(unstarted)

    assert user.settled(user.run_example("port"))["stack"]["state"] == "COMPLETE"
    assert list(tmp_path.glob("*.ran")) == []
