"""Runs `hearth plan` and `hearth apply` in process. Their requests go to Django's test client."""

import json
import os
from importlib import import_module
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import requests
from click.testing import CliRunner
from django.contrib.auth.models import User
from django.test import Client
from requests.adapters import BaseAdapter

from dashboard.cli import hearth

from .identity import add_credential, add_user

URL = "http://testserver"


class Terminal(BaseAdapter):
    """A user's shell in `folder`. The world's time passes while a command waits."""

    def __init__(self, world, monkeypatch, folder):
        self.world, self.meanwhile, self.loses = world, [], lambda request: False
        """What happens at each of the next waits, and which answers never arrive."""
        add_user(world.project, name="ci")
        self.full, self.plan_only = self.credential("full"), self.credential("pr", plan_only=True)
        for name in [it for it in os.environ if it.startswith(("OS_", "GIT_", "NO_COLOR"))]:
            monkeypatch.delenv(name)
        (folder / "clouds.yaml").write_text("clouds: {}")
        monkeypatch.setenv("OS_CLIENT_CONFIG_FILE", str(folder / "clouds.yaml"))
        monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(folder.parent))
        monkeypatch.chdir(folder)
        usual = requests.Session.get_adapter
        monkeypatch.setattr(
            requests.Session, "get_adapter", lambda it, url: self if URL in url else usual(it, url)
        )
        clock = SimpleNamespace(sleep=self._wait, monotonic=lambda: world.time.timestamp())
        monkeypatch.setattr(import_module("dashboard.cli.apply"), "time", clock)

    def credential(self, name, **traits):
        given = add_credential(User.objects.get(username="ci"), self.world.project, name, **traits)
        return {
            "OS_AUTH_TYPE": "v3applicationcredential",
            "OS_AUTH_URL": f"{URL}/identity/v3",
            **{f"OS_APPLICATION_CREDENTIAL_{key.upper()}": it for key, it in given.items()},
        }

    def write(self, **files):
        for name, text in files.items():
            Path(f"{name}.yaml").write_text(text)

    def run(self, line, status=0, as_=None, **options):
        """Return what the command printed."""
        done = CliRunner().invoke(hearth, line, None, as_ or self.full, False, **options)
        assert done.exit_code == status, done.output
        return done.output

    def plan(self, options="", as_=None):
        return json.loads(self.run(f"plan shop main.yaml --format json {options}", as_=as_))

    def deploy(self, options="", status=0):
        return self.run(f"apply {self.plan(options)['id']}", status)

    def send(self, request, **options):
        sent = (request.method, request.path_url, request.body or "", "application/json")
        answer = Client().generic(
            *sent, headers={"X-Auth-Token": request.headers.get("X-Auth-Token", "")}
        )
        if self.loses(request):
            raise requests.ConnectionError
        response = requests.Response()
        response.status_code, response.raw = answer.status_code, BytesIO(answer.content)
        response.request, response.url = request, request.url
        response.headers.update(answer.headers)
        return response

    def close(self):
        pass

    def _wait(self, seconds):
        if self.meanwhile:
            self.meanwhile.pop(0)()
            return
        self.world.wait(10 * seconds)
