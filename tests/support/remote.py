"""A client for the Heat API of a running Hearth server."""

import requests

from .identity import TOKENS, auth_body
from .served import PASSWORD, PATIENCE, eventually

GROUP = """
heat_template_version: 2021-04-16
parameters:
  size: {type: number, default: 1}
resources:
  group:
    type: OS::Heat::AutoScalingGroup
    properties: {min_size: 0, max_size: 50000, desired_capacity: {get_param: size}, resource: %s}
  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: group}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1
outputs:
  size: {value: {get_attr: [group, current_size]}}
  alarm_url: {value: {get_attr: [grow, alarm_url]}}
"""
SERVERS = GROUP % "{type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}"
STRINGS = GROUP % "{type: OS::Heat::RandomString}"


class Remote:
    """A thread-safe API client. Set `url` to switch to another web process."""

    def __init__(self, url, project="demo", *, verify=True):
        self._verify = verify
        self.url, self.token, domain = url, "", {"id": "default"}
        user = {"user": {"name": "admin", "domain": domain, "password": PASSWORD}}
        self.sign_in = auth_body("password", user, {"name": project, "domain": domain})
        answer = self.send("POST", TOKENS, self.sign_in)
        self.token = answer.headers["X-Subject-Token"]
        self.stacks = f"/v1/{answer.json()['token']['project']['id']}/stacks"

    def send(self, method, path, body=None):
        with requests.Session() as session:
            session.trust_env, session.headers["X-Auth-Token"] = False, self.token
            return session.request(
                method, self.url + path, json=body, timeout=PATIENCE, verify=self._verify
            )

    def ask(self, method, path, body=None):
        answer = self.send(method, path, body)
        assert answer.ok, answer.text
        return answer.json() if answer.content else None

    def start(self, name, template, **parameters):
        """Request a create, and return the stack's path."""
        body = {"stack_name": name, "template": template, "parameters": parameters}
        return f"{self.stacks}/{name}/{self.ask('POST', self.stacks, body)['stack']['id']}"

    def resize(self, stack, size):
        self.ask("PATCH", stack, {"parameters": {"size": size}})

    def show(self, stack):
        return self.ask("GET", stack)["stack"]

    def output(self, stack, key):
        return self.ask("GET", f"{stack}/outputs/{key}")["output"]["output_value"]

    def settled(self):
        """Wait until nothing is in progress, and return each live stack's status by name."""

        def at_rest():
            stacks = self.ask("GET", self.stacks)["stacks"]
            is_busy = any(
                "PROGRESS" in it["stack_status"] or it["health"].get("in_progress") for it in stacks
            )
            return not is_busy and {it["stack_name"]: it["stack_status"] for it in stacks}

        return eventually(at_rest)

    def servers(self):
        """The status of each sandbox server, by id."""
        found = self.ask("GET", "/sandbox/compute/v2.1/servers/detail")["servers"]
        return {it["id"]: it["status"] for it in found}
