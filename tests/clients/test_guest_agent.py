"""The real os-collect-config, set up as a guest would set it up, against a real `hearth serve`."""

import json
import sqlite3
import subprocess
import sys
from base64 import b64decode
from contextlib import closing
from email import message_from_bytes
from pathlib import Path

import requests

from ..support.served import PASSWORD, PATIENCE, eventually

AGENT = Path(sys.executable).with_name("os-collect-config")
TEMPLATE = """
heat_template_version: 2021-04-16
resources:
  vm:
    type: OS::Nova::Server
    properties: {image: cirros, flavor: m1.tiny, user_data_format: SOFTWARE_CONFIG}
  config:
    type: OS::Heat::SoftwareConfig
    properties: {group: script, config: "echo $word", inputs: [name: word], outputs: [name: said]}
  deployment:
    type: OS::Heat::SoftwareDeployment
    properties:
      config: {get_resource: config}
      server: {get_resource: vm}
      input_values: {word: hello}
outputs:
  said: {value: {get_attr: [deployment, said]}}
"""


def create_stack(served):
    """Returns a function that shows it."""
    session, domain = requests.Session(), {"domain": {"id": "default"}}
    session.trust_env = False
    password = {"user": {"name": "admin", "password": PASSWORD, **domain}}
    auth = {
        "identity": {"methods": ["password"], "password": password},
        "scope": {"project": {"name": "demo", **domain}},
    }
    token = session.post(f"{served.url}/identity/v3/auth/tokens", json={"auth": auth})
    session.headers["X-Auth-Token"] = token.headers["X-Subject-Token"]
    stacks = f"{served.url}/v1/{token.json()['token']['project']['id']}/stacks"
    session.post(stacks, json={"stack_name": "guest", "template": TEMPLATE}).raise_for_status()
    return lambda: session.get(f"{stacks}/guest").json()["stack"]


def settings_in_user_data(served):
    """The sandbox has no metadata service, so this reads what one would serve."""
    path = Path(served.environment["HEARTH_DATA_DIR"], "sandbox.sqlite3")
    query = "select options from sandbox_server"
    with closing(sqlite3.connect(path)) as database:
        (options,) = eventually(lambda: database.execute(query).fetchone())
    parts = message_from_bytes(b64decode(json.loads(options)["user_data"])).walk()
    part = next(it for it in parts if it.get_filename() == "cfn-init-data")
    return json.loads(part.get_payload(decode=True))["os-collect-config"]


def test_the_agent_picks_up_a_deployment_and_its_signal_completes_it(served, tmp_path):
    def collect():
        # Only this collector: the agent's default ones call a metadata address.
        command = [AGENT, "--config-file", configuration, "--print", "request"]
        done = subprocess.run(command, env={}, capture_output=True, check=True, timeout=PATIENCE)
        return json.loads(done.stdout)["request"]["deployments"]

    stack = create_stack(served)
    url = settings_in_user_data(served)["request"]["metadata_url"]
    assert url.startswith(f"{served.url}/")
    configuration = tmp_path / "os-collect-config.conf"
    configuration.write_text(f"[DEFAULT]\ncollectors = request\n[request]\nmetadata_url = {url}\n")

    (deployment,) = eventually(collect)
    inputs = {it["name"]: it["value"] for it in deployment["inputs"]}
    assert (deployment["config"], stack()["stack_status"]) == ("echo $word", "CREATE_IN_PROGRESS")
    assert inputs["deploy_signal_id"].startswith(f"{served.url}/")
    with requests.Session() as guest:
        guest.trust_env = False
        report = {"deploy_status_code": 0, "said": inputs["word"]}
        guest.request(inputs["deploy_signal_verb"], inputs["deploy_signal_id"], json=report)

    eventually(lambda: stack()["stack_status"] == "CREATE_COMPLETE")
    assert stack()["outputs"][0]["output_value"] == "hello"
    assert url.rpartition("/")[2] not in served.output
