"""Horizon's own server, with heat-dashboard, driven through its forms."""

import re
import subprocess
from contextlib import suppress
from html import unescape
from pathlib import Path

import pytest
import requests

from tests.support.programs import OTHER_CLIENTS, need, plain_environment
from tests.support.served import PASSWORD, PATIENCE, eventually, free_port

STACKS = "/project/stacks/"


class Horizon:
    def __init__(self, url):
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False

    def is_up(self):
        with suppress(requests.ConnectionError):
            return self.get("/auth/login/")

    def get(self, path):
        return self._page(self.session.get(self.url + path, timeout=PATIENCE))

    def post(self, path, page="", **fields):
        """Send these fields, and the hidden ones of `page`."""
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)
        fields = {name: unescape(it) for name, it in hidden} | fields
        fields["csrfmiddlewaretoken"] = self.session.cookies["csrftoken"]
        return self._page(self.session.post(self.url + path, fields, timeout=PATIENCE))

    @staticmethod
    def _page(response):
        response.raise_for_status()
        assert not re.findall(
            r'(?s)class="alert alert-danger alert-dismissable.{400}', response.text
        )
        return response.text


@pytest.fixture
def horizon(served, tmp_path):
    need(OTHER_CLIENTS.exists(), "Horizon: make test-clients")
    address = f"127.0.0.1:{free_port()}"
    environment = plain_environment() | {
        "PYTHONPATH": str(Path(__file__).with_name("horizon")),
        "DJANGO_SETTINGS_MODULE": "horizon_settings",
        "KEYSTONE_URL": f"{served.url}/identity/v3",
    }
    command = [OTHER_CLIENTS / "django-admin", "runserver", "--noreload", "--skip-checks", address]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            horizon = Horizon(f"http://{address}")
            eventually(lambda: server.poll() is not None or horizon.is_up())
            yield horizon
        finally:
            server.terminate()


def test_a_stack_is_launched_inspected_suspended_and_deleted(horizon, folder, cloud):
    horizon.post("/auth/login/", horizon.is_up(), username="admin", password=PASSWORD, next=STACKS)
    template = (folder / "shop/greeter.yaml").read_text()
    sources = {"template_source": "raw", "template_data": template, "environment_source": "raw"}
    form = horizon.post(f"{STACKS}select_template", **sources)
    assert "Word to say" in form

    values = {"stack_name": "launched", "timeout_mins": 10, "password": PASSWORD}
    assert "launched" in horizon.post(f"{STACKS}launch", form, **values, __param_word="hello")
    eventually(lambda: cloud.get_stack("launched").status == "CREATE_COMPLETE")

    stack_id = cloud.get_stack("launched").id
    tab = f"{STACKS}stack/{stack_id}/?tab=stack_details__"
    assert "Says a word." in horizon.get(f"{tab}overview")
    assert "OS::Nova::Server" in horizon.get(f"{tab}resources")
    assert "Stack CREATE completed successfully" in horizon.get(f"{tab}events")
    assert '"name": "server"' in horizon.get(f"{STACKS}get_d3_data/{stack_id}/")
    assert "OS::Heat::Value" in horizon.get("/project/resource_types/")
    assert "2021-04-16" in horizon.get("/project/template_versions/")

    horizon.post(STACKS, action=f"stacks__suspend__{stack_id}")
    eventually(lambda: cloud.get_stack("launched").status == "SUSPEND_COMPLETE")
    horizon.post(STACKS, action=f"stacks__delete__{stack_id}")
    eventually(lambda: cloud.get_stack("launched") is None)
