"""A data directory that commit 26e6b18 left in the middle of a rolling update."""

import json
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import requests

from orchestrator.language.values import MASK
from tests.serve.format1.make import DATABASES, HERE, HIDDEN
from tests.support.identity import TOKENS, auth_body
from tests.support.remote import Remote
from tests.support.served import HEARTH, PATIENCE, User, eventually


def unpack(data, name="data"):
    """As if it had been killed just now. The update's deadline would else be long past."""
    data.mkdir()
    with tarfile.open(HERE / f"{name}.tar.xz") as archive:
        for entry in archive:
            (data / entry.name).write_bytes(archive.extractfile(entry).read())
    facts = json.loads((data / "facts.json").read_text())
    age = datetime.now(UTC) - datetime.fromisoformat(facts["killed_at"])
    times = """SELECT it.name, field.name FROM sqlite_master it, pragma_table_info(it.name) field
               WHERE it.type = 'table' AND field.type = 'datetime'"""
    for file in DATABASES:
        with closing(sqlite3.connect(data / file)) as database, database:
            for table, column in database.execute(times).fetchall():
                later = f"""datetime("{column}", '{age.total_seconds():+.0f} seconds')"""
                database.execute(f'UPDATE "{table}" SET "{column}" = {later}')
    return facts


def state_of(api, shop):
    rows = api.ask("GET", f"{shop}/resources?nested_depth=2")["resources"]
    outputs = {it["output_key"]: it["output_value"] for it in api.show(shop)["outputs"]}
    return {it["resource_name"]: it["physical_resource_id"] for it in rows}, essence(outputs)


def essence(outputs):
    """The server has another port each time."""
    return outputs | {"alarm_url": urlsplit(outputs["alarm_url"]).path}


def signs_in(api, credential):
    return api.send("POST", TOKENS, auth_body("application_credential", credential)).ok


def test_it_opens_and_carries_on(new_server):
    data = Path(new_server.environment["HEARTH_DATA_DIR"])
    facts = unpack(data)
    new_server.start()
    api, shop = Remote(new_server.url), facts["shop"]

    assert api.settled() == {"shop": "UPDATE_COMPLETE", "drifted": "CREATE_COMPLETE"}
    objects, outputs = rolled = state_of(api, shop)
    servers = api.servers()
    assert (facts["objects"] | {"key": MASK}).items() <= objects.items()
    assert HIDDEN["key_name"] not in api.send("GET", f"{shop}/events?nested_depth=2").text
    assert outputs == essence(facts["outputs"])
    assert outputs["password"] == HIDDEN["password"]
    assert set(servers) & set(facts["first_servers"]) == {objects["server"], facts["stopped"]}
    assert sorted(servers.values()) == ["ACTIVE"] * 4 + ["SHUTOFF"]
    assert api.show(facts["drifted"])["health"] == {"drifted": 1}
    assert signs_in(api, facts["credential"])
    with requests.Session() as browser:
        browser.trust_env, browser.cookies["sessionid"] = False, facts["session"]
        draft = browser.get(new_server.url + facts["draft"], allow_redirects=False)
    assert draft.status_code == 200
    assert "OS::Neutron::Port" in draft.text
    stopped = api.ask("GET", f"/sandbox/compute/v2.1/servers/{facts['stopped']}")["server"]
    assert "drifted &gt; " in User(new_server).get(f"/search/?q={stopped['name']}").text

    for stack in (shop, facts["drifted"]):
        api.ask("PATCH", stack, {"tags": "upgraded"})
    assert set(api.settled().values()) == {"UPDATE_COMPLETE"}
    assert (state_of(api, shop), api.servers()) == (rolled, servers)
    assert "Traceback" not in new_server.output

    new_server.stop()
    old_key = (data / "secret_key").read_text()
    subprocess.run([HEARTH, "rotate-key"], env=new_server.environment, check=True, timeout=PATIENCE)
    assert (data / "secret_key").read_text() != old_key
    for secret in HIDDEN.values():
        assert secret.encode() not in (data / "hearth.sqlite3").read_bytes()
    new_server.start()
    assert api.send("GET", shop).status_code == 401
    api = Remote(new_server.url)
    assert state_of(api, shop) == rolled
    assert signs_in(api, facts["credential"])
    assert "OS::Neutron::Port" in User(new_server).get(facts["draft"]).text
    assert api.send("POST", outputs["alarm_url"]).ok
    eventually(lambda: len(api.servers()) == 6)

    for stack in (shop, facts["drifted"]):
        api.ask("DELETE", stack)
    eventually(lambda: not api.ask("GET", api.stacks)["stacks"])
    assert api.servers() == {}
    assert api.ask("GET", "/sandbox/compute/v2.1/os-keypairs") == {"keypairs": []}
    assert api.ask("GET", "/sandbox/block-storage/v3/volumes/detail")["volumes"] == []
    assert "Traceback" not in new_server.output


def test_stacks_in_trouble_keep_their_state_and_can_be_put_right(new_server):
    facts = unpack(Path(new_server.environment["HEARTH_DATA_DIR"]), "troubles")
    new_server.start()
    api, stacks, user = Remote(new_server.url), facts["stacks"], User(new_server)

    def codes():
        listed = api.ask("GET", api.stacks)["stacks"]
        return {it["stack_name"]: [each["code"] for each in it["conditions"]] for it in listed}

    def object_of(name):
        return api.ask("GET", f"{stacks[name]}/resources/it")["resource"]["physical_resource_id"]

    assert api.settled() == facts["statuses"]
    expected = {"rolled_back": ["rolled_back"], "short": ["failed", "short"], "suspended": []}
    eventually(lambda: expected.items() <= codes().items() and codes()["never_built"])
    for path in stacks.values():
        for page in ("", "activity/", "revisions/"):
            assert user.get(f"/stacks/{path.rpartition('/')[2]}/{page}").ok

    servers, never_built = set(api.servers()), object_of("never_built")
    api.ask("POST", f"{stacks['suspended']}/actions", {"resume": None})
    api.ask("PATCH", stacks["never_built"], {"parameters": {"fail": False}})
    api.resize(stacks["short"], 4)
    for name in ("rolled_back", "checked", "marked"):
        api.ask("PATCH", stacks[name], {"tags": "upgraded"})

    assert set(api.settled().values()) == {"UPDATE_COMPLETE", "RESUME_COMPLETE"}
    assert api.servers() == dict.fromkeys(servers, "ACTIVE")
    assert object_of("never_built") != never_built
    # The first release marked what a check found broken, which would now cost the volume.
    assert object_of("checked") == facts["volumes"]["checked"]
    assert object_of("marked") != facts["volumes"]["marked"]
    assert "Traceback" not in new_server.output
