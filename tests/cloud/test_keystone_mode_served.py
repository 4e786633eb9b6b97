"""With a real Keystone, a real `hearth serve` and the real `openstack`.

The entries `admin` and `other` of the same clouds.yaml are used too.
"""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack

import openstack
import pytest
import requests
import yaml

from tests.support.served import HEARTH, PATIENCE, eventually
from tests.support.world import hot

pytestmark = pytest.mark.needs("identity")

GROUP = hot(f"""
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 2
          resource:
            type: OS::Nova::Server
            properties:
              image: {os.environ.get("TEST_IMAGE", "cirros")}
              flavor: {os.environ.get("TEST_FLAVOR", "m1.tiny")}
              networks: [{{network: {os.environ.get("TEST_NETWORK", "private")}}}]
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {{get_resource: web}}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
    outputs:
      grow: {{value: {{get_attr: [grow, alarm_url]}}}}
""")
SERVER_GROUP = hot("resources: {it: {type: OS::Nova::ServerGroup}}")
WITHOUT_DATA = hot("""
    resources:
      it:
        type: OS::Aodh::GnocchiAggregationByMetricsAlarm
        properties:
          metrics: [911fce07-e0d7-4210-8c8c-4a9d811fcabc]
          aggregation_method: mean
          threshold: 80
          insufficient_data_actions: ["trust+URL"]
""")


class Site:
    """An operator's machine: a clouds.yaml that grows, and a Hearth that was never started."""

    def __init__(self, served, cloud, directory, undo):
        self.served, self.cloud, self.undo, self._directory = served, cloud, undo, directory
        self.admin = openstack.connect(cloud="admin").identity
        self.entries = openstack.config.OpenStackConfig().cloud_config["clouds"]
        self._file = directory / "clouds.yaml"
        served.environment |= {
            "OS_CLIENT_CONFIG_FILE": str(self._file),
            "HEARTH_CALL_TIMEOUT": "20",
        }
        self.project = self.make(self.admin.create_project, self.admin.delete_project)
        self.trustee = self.add_user("hearth", "service")

    def make(self, create, delete, **traits):
        made = create(name=f"hearth-test-{secrets.token_hex(4)}", **traits)
        self.undo.callback(delete, made)
        return made

    def add_user(self, entry, role):
        password = secrets.token_hex()
        user = self.make(self.admin.create_user, self.admin.delete_user, password=password)
        self.admin.assign_project_role_to_user(self.project, user, self.admin.find_role(role))
        self._add(entry, "password", user_id=user.id, password=password, project_id=self.project.id)
        return user

    def add_credential(self, entry, owner):
        own = self.connect(owner)
        made = own.identity.create_application_credential(own.current_user_id, name=entry)
        auth = {"application_credential_id": made.id, "application_credential_secret": made.secret}
        self._add(entry, "v3applicationcredential", **auth)
        return lambda: own.identity.delete_application_credential(own.current_user_id, made)

    def _add(self, entry, auth_type, **auth):
        like = self.entries[self.cloud]
        auth["auth_url"] = like["auth"]["auth_url"]
        self.entries[entry] = like | {"auth_type": auth_type, "auth": auth}
        self._file.write_text(yaml.safe_dump({"clouds": self.entries}))

    def connect(self, entry):
        return openstack.connect(load_yaml_config=False, load_envvars=False, **self.entries[entry])

    def run(self, program, *arguments):
        command, environment = [HEARTH.with_name(program), *arguments], self.served.environment
        done = subprocess.run(
            command, env=environment, cwd=self._directory, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def heat(self, entry):
        return Heat(self.connect(entry), self.served.url)


class Heat:
    def __init__(self, connection, url):
        self.token = connection.auth_token
        self._url = f"{url}/v1/{connection.current_project_id}/stacks"

    def call(self, method, path="", **body):
        headers = {"X-Auth-Token": self.token}
        return requests.request(
            method, self._url + path, json=body or None, headers=headers, timeout=PATIENCE
        )

    def create(self, name, template):
        made = self.call("POST", stack_name=name, template=template)
        assert made.ok, made.text
        return f"/{name}/{made.json()['stack']['id']}"

    def settled(self, path):
        def at_rest():
            stack = self.call("GET", path).json()["stack"]
            return not stack["stack_status"].endswith("IN_PROGRESS") and stack

        return eventually(at_rest)

    def delete(self, path):
        self.call("DELETE", path)
        return self.settled(path)


@pytest.fixture
def site(request, new_server, tmp_path):
    with ExitStack() as undo:
        yield Site(new_server, request.config.getoption("--cloud"), tmp_path, undo)
    assert "Traceback" not in new_server.output


def test_openstack_finds_hearth_in_the_catalog_and_a_webhook_outlasts_the_token(site, tmp_path):
    def unregister():
        for service in site.admin.services(type="orchestration"):
            endpoints = list(site.admin.endpoints(service_id=service.id))
            if endpoints and all(it.url.startswith(f"{site.served.url}/") for it in endpoints):
                site.admin.delete_service(service)

    def stack(cloud, *arguments):
        return site.run("openstack", "--os-cloud", cloud, "stack", *arguments)

    site.undo.callback(unregister)
    site.run("hearth", "cloud", "serve", "hearth", "--register", "admin", "--url", site.served.url)
    site.served.start()
    (tmp_path / "group.yaml").write_text(GROUP)
    name = f"group-{secrets.token_hex(4)}"
    site.undo.callback(lambda: site.heat(site.cloud).delete(path))

    created = stack(site.cloud, "create", "--wait", "-t", "group.yaml", name, "-f", "json")

    path = f"/{name}/{json.loads(created[created.index('{') :])['id']}"
    heat = site.heat(site.cloud)
    # `openstack` keeps its token to itself, so let the trust come from one that can be revoked.
    (trust,) = site.admin.trusts(trustee_user_id=site.trustee.id)
    site.admin.delete_trust(trust)
    assert heat.call("PATCH", path, parameters={}).ok
    (output,) = heat.settled(path)["outputs"]
    site.admin.delete("/auth/tokens", headers={"X-Subject-Token": heat.token}, raise_exc=True)
    requests.post(output["output_value"], timeout=PATIENCE).raise_for_status()

    def servers():
        rows = heat.call("GET", f"{path}/resources?nested_depth=1&type=OS::Nova::Server").json()
        ids = filter(None, (it["physical_resource_id"] for it in rows["resources"]))
        return [compute.get_server(it).status for it in ids]

    revoked, heat, compute = heat, site.heat(site.cloud), site.connect(site.cloud).compute
    eventually(lambda: servers() == ["ACTIVE"] * 2)
    assert stack("other", "list", "-f", "value").strip() == ""
    assert site.heat("other").call("GET", path).status_code == 404
    eventually(lambda: revoked.call("GET", path).status_code == 401)


def test_a_stack_outlives_expired_credentials_and_the_user_who_made_it(site):
    ada, _ = site.add_user("ada", "member"), site.add_user("bob", "member")
    revoke, _ = site.add_credential("ci", "bob"), site.add_credential("laptop", "bob")
    site.run("hearth", "cloud", "serve", "hearth")
    site.served.start()

    robot = site.heat("ci")
    assert "cloud add" in robot.call("POST", stack_name="it", template=SERVER_GROUP).text
    site.run("hearth", "cloud", "add", "ci", "--project", site.project.id)
    first = robot.create("first", SERVER_GROUP)
    assert robot.settled(first)["stack_status"] == "CREATE_COMPLETE"
    heat = site.heat("ada")
    second = heat.create("second", SERVER_GROUP)
    assert heat.settled(second)["stack_status"] == "CREATE_COMPLETE"

    revoke()
    site.admin.update_user(ada, is_enabled=False)
    site.served.stop()  # so that it holds no token which Nova still remembers
    site.served.start()

    failed = site.heat("laptop").delete(first)
    assert failed["stack_status"] == "DELETE_FAILED"
    assert "it: The cloud refused this project's credentials" in failed["stack_status_reason"]
    heat = site.heat("bob")
    assert [heat.delete(it)["stack_status"] for it in (first, second)] == ["DELETE_COMPLETE"] * 2
    assert list(site.connect("bob").compute.server_groups()) == []


@pytest.mark.needs("alarming")
def test_aodh_signals_another_stacks_policy_with_a_trust_that_it_takes_from_hearths(site):
    site.add_user("ada", "member")
    site.served.environment["HEARTH_PUBLIC_URL"] = site.served.url
    site.run("hearth", "cloud", "serve", "hearth")
    site.served.start()
    heat, group = site.heat("ada"), yaml.safe_load(GROUP)
    group["heat_template_version"] = "2021-04-16"
    group["resources"]["web"]["properties"]["resource"] = {"type": "OS::Heat::None"}
    group["outputs"] = {"url": {"value": {"get_attr": ["grow", "signal_url"]}}}
    (url,) = heat.settled(web := heat.create("web", group))["outputs"]

    path = heat.create("watch", WITHOUT_DATA.replace("URL", url["output_value"]))
    site.undo.callback(heat.delete, path)

    assert (made := heat.settled(path))["stack_status"] == "CREATE_COMPLETE", made
    size = f"{web}/resources/web"
    eventually(lambda: heat.call("GET", size).json()["resource"]["attributes"]["current_size"] == 2)
    assert heat.delete(path)["stack_status"] == "DELETE_COMPLETE"


def test_a_clouds_user_signs_in_to_the_dashboard(site):
    user = site.add_user("rita", "reader")
    site.run("hearth", "cloud", "serve", "hearth")
    site.served.start()
    browser, url = requests.Session(), f"{site.served.url}/accounts/login/"
    browser.get(url)
    fields = {"username": user.name, "password": site.entries["rita"]["auth"]["password"]}
    fields |= {"domain": "Default", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}

    home = browser.post(url, fields)

    assert f"/projects/{site.project.id}/" in home.text
    assert browser.get(f"{home.url}projects/{site.project.id}/new/").status_code == 403
