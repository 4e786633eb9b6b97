"""A real `hearth serve` on loopback, and a signed-in user of its pages."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import requests
from websockets.sync.client import connect

PASSWORD = "a password for tests"
HEARTH = Path(sys.executable).with_name("hearth")
PATIENCE = 120


def eventually(check):
    """Poll `check` until it returns a true value, and return that."""
    give_up = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Served:
    def __init__(self, directory):
        self.port, self._log, self.process = free_port(), directory / "output.log", None
        self.url = f"http://127.0.0.1:{self.port}"
        foreign = ("HEARTH_", "DJANGO_")
        self.environment = {
            **{name: it for name, it in os.environ.items() if not name.startswith(foreign)},
            "HEARTH_DATA_DIR": str(directory / "data"),
            "HEARTH_ADMIN_PASSWORD": PASSWORD,
            "HEARTH_CALL_TIMEOUT": "5",  # so that a dead worker's lease is soon over
        }

    def start(self, *command):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command or [HEARTH, "serve", "--port", str(self.port)],
                env=self.environment,
                stdout=log,
                stderr=log,
                # A shell's background job ignores Ctrl-C, and its children would inherit that.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        eventually(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output

    @property
    def output(self):
        return self._log.read_text()

    @property
    def link(self):
        return re.search(r"http\S+/accounts/link/\S+", self.output)[0]

    @property
    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def stop(self):
        if self.process and self.process.poll() is None:
            children = self.children
            self.process.terminate()
            self.process.wait(PATIENCE)
            eventually(lambda: not any(map(is_running, children)))


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class User:
    """Sends what the pages' forms and buttons send."""

    def __init__(self, served, password=PASSWORD, *, verify=True):
        self.url, self.session = served.url, requests.Session()
        self.session.trust_env, self.session.verify = False, verify
        self.session.headers["Origin"] = self.url
        self.get("/accounts/login/")
        home = self.post("/accounts/login/", username="admin", password=password)
        self.project = re.search(r'href="(/projects/\w+/)"', home.text)[1]

    def get(self, path):
        response = self.session.get(self.url + path, timeout=PATIENCE)
        response.raise_for_status()
        return response

    def post(self, path, **fields):
        fields["csrfmiddlewaretoken"] = self.session.cookies["csrftoken"]
        response = self.session.post(self.url + path, fields, timeout=PATIENCE)
        response.raise_for_status()
        return response

    def watch(self, page, **options):
        """Open the websocket that keeps a page current."""
        cookies = {"Cookie": "; ".join(f"{it.name}={it.value}" for it in self.session.cookies)}
        url = f"{self.url.replace('http', 'ws')}/live{page}"
        return connect(url, origin=self.url, additional_headers=cookies, proxy=None, **options)

    def run_example(self, name):
        """Run an example, and return the path of the new stack's page."""
        plan = self.post(f"{self.project}examples/{name}/plan/").url.removeprefix(self.url)
        return self.post(plan).url.removeprefix(self.url)

    def snapshot(self, page):
        return json.loads(re.search(r'id="snapshot"[^>]*>(.*?)</script>', self.get(page).text)[1])

    def resource(self, page, name):
        return next(it for it in self.snapshot(page)["resources"] if it["name"] == name)

    def settled(self, page):
        def snapshot_at_rest():
            now = self.snapshot(page)
            return (
                all(it["state"] != "IN_PROGRESS" for it in [now["stack"], *now["resources"]])
                and now
            )

        return eventually(snapshot_at_rest)

    def servers(self):
        """The status of each server on the sandbox's page."""
        table = re.search(r'(?s)id="servers".*?</table>', self.get(f"{self.project}sandbox/").text)
        return re.findall(r"</svg>(\w+)", table[0])
