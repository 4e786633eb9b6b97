"""Makes data directories of commit 26e6b18: `data.tar.xz`, killed in the middle of an update, and
`troubles.tar.xz`, whose stacks have each failed, drifted or stopped in another way.

    git archive 26e6b18 | tar -x -C OLD
    python -m tests.serve.format1.make OLD data|troubles

`facts.json` in each has what the test expects to find again. Its key and passwords guard nothing.
"""

# ruff: noqa: E402

import json
import os
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import django
import yaml

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
django.setup()  # the helpers below import models

from tests.support.identity import downloads
from tests.support.remote import SERVERS, Remote
from tests.support.served import Served, User, eventually, is_running

HERE = Path(__file__).parent
DATABASES = ("hearth.sqlite3", "sandbox.sqlite3")
HIDDEN = {"password": "format-one-password", "key_name": "format-one-key"}
LONE_SERVER = """
heat_template_version: 2021-04-16
resources:
  it: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
"""
VOLUME = """
heat_template_version: 2021-04-16
resources:
  it: {type: OS::Cinder::Volume, properties: {size: 1}}
"""
FAILING = """
heat_template_version: 2021-04-16
parameters:
  fail: {type: boolean, default: %s}
resources:
  it: {type: OS::Heat::TestResource, properties: {fail: {get_param: fail}}}
"""
TROUBLED = {
    "never_built": FAILING % "true",
    "rolled_back": FAILING % "false",
    "checked": VOLUME,
    "marked": VOLUME,
    "suspended": SERVERS.replace("default: 1", "default: 6"),
    "short": SERVERS,
}


def fill(server):
    api, user = Remote(server.url), User(server)
    body = {
        "stack_name": "shop",
        "template": (HERE / "shop.yaml").read_text(),
        "files": {"database.yaml": (HERE / "database.yaml").read_text()},
        "parameters": HIDDEN | {"release": "one"},
    }
    shop = f"{api.stacks}/shop/{api.ask('POST', api.stacks, body)['stack']['id']}"
    drifted = api.start("drifted", LONE_SERVER)
    assert set(api.settled().values()) == {"CREATE_COMPLETE"}

    stopped = api.ask("GET", f"{drifted}/resources/it")["resource"]["physical_resource_id"]
    api.ask("POST", f"/sandbox/compute/v2.1/servers/{stopped}/action", {"os-stop": None})
    eventually(lambda: api.show(drifted)["health"].get("drifted"))

    (offer, _) = downloads(user.post(f"{user.project}api/", name="laptop"))
    (cloud,) = yaml.safe_load(offer)["clouds"].values()
    facts = {
        "shop": shop,
        "drifted": drifted,
        "stopped": stopped,
        "outputs": {it["output_key"]: it["output_value"] for it in api.show(shop)["outputs"]},
        "objects": {
            it["resource_name"]: it["physical_resource_id"]
            for it in api.ask("GET", f"{shop}/resources?nested_depth=2")["resources"]
            if it.get("parent_resource") != "web"
        },
        "draft": user.post(f"{user.project}examples/port/plan/").url.removeprefix(server.url),
        "session": user.session.cookies["sessionid"],
        "credential": {
            it: cloud["auth"][f"application_credential_{it}"] for it in ("id", "secret")
        },
    }

    first = set(api.servers())
    api.ask("PATCH", shop, {"parameters": {"release": "two"}})

    def second_batch_is_building():
        now = api.servers()
        return first - set(now) and "BUILD" in now.values()

    eventually(second_batch_is_building)
    (worker,) = server.children
    worker.kill()
    server.process.kill()
    eventually(lambda: not is_running(worker))
    return facts | {"first_servers": sorted(first), "killed_at": datetime.now(UTC).isoformat()}


def fill_with_troubles(server):
    api = Remote(server.url)

    def act(stack, action):
        api.ask("POST", f"{stack}/actions", {action: None})
        api.settled()

    stacks = {name: api.start(name, template) for name, template in TROUBLED.items()}
    api.settled()
    act(stacks["never_built"], "check")
    act(stacks["suspended"], "suspend")
    api.send("POST", f"{stacks['suspended']}/resources/grow/signal")
    api.ask(
        "PATCH", stacks["rolled_back"], {"parameters": {"fail": True}, "disable_rollback": False}
    )

    data = Path(server.environment["HEARTH_DATA_DIR"])
    with closing(sqlite3.connect(data / DATABASES[1])) as sandbox, sandbox:
        in_error = "json_set(fields, '$.status', 'error')"
        sandbox.execute(f"UPDATE sandbox_record SET fields = {in_error} WHERE kind = 'volume'")
    act(stacks["checked"], "check")
    api.ask("PATCH", f"{stacks['marked']}/resources/it", {"mark_unhealthy": True})

    api.resize(stacks["short"], 4)
    api.settled()
    api.ask("POST", f"{stacks['short']}/resources/grow/signal")  # the quota allows 10 servers
    eventually(lambda: api.show(stacks["short"])["health"].get("failed"))
    api.settled()
    volumes = {
        name: api.ask("GET", f"{stacks[name]}/resources/it")["resource"]["physical_resource_id"]
        for name in ("checked", "marked")
    }
    facts = {"stacks": stacks, "statuses": api.settled(), "volumes": volumes}
    server.stop()
    return facts | {"killed_at": datetime.now(UTC).isoformat()}


def pack(data, facts, archive_name):
    for name in DATABASES:
        with closing(sqlite3.connect(data / name, isolation_level=None)) as database:
            if name == DATABASES[0]:
                database.execute("UPDATE orchestrator_worker SET host = 'old'")
            database.execute("VACUUM")
    (data / "facts.json").write_text(json.dumps(facts, indent=1))

    with tarfile.open(HERE / f"{archive_name}.tar.xz", "w:xz") as archive:
        for name in (*DATABASES, "secret_key", "facts.json"):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = (data / name).stat().st_size, 0o600
            with (data / name).open("rb") as file:
                archive.addfile(entry, file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        old = Served(Path(folder))
        old.environment |= {"PYTHONPATH": sys.argv[1], "HEARTH_LOOK_SECONDS": "2"}
        old.start()
        try:
            facts = {"data": fill, "troubles": fill_with_troubles}[sys.argv[2]](old)
            pack(Path(old.environment["HEARTH_DATA_DIR"]), facts, sys.argv[2])
        finally:
            old.stop()
