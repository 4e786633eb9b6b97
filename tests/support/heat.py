"""Calls Heat's API in process, as its clients do."""

import json

from django.contrib.auth.models import User

from .identity import add_credential, add_user, ask_for_token, client_with, token_for
from .world import hot


class Heat:
    def __init__(self, world, role="member", name="ada", project=None, **traits):
        project = project or world.project
        self._world, self.prefix = world, f"/v1/{project.id}"
        self.client = client_with(token_for(add_user(project, role, name, **traits), project))

    @classmethod
    def plan_only(cls, world):
        heat = cls(world, name="ci")
        given = add_credential(User.objects.get(username="ci"), world.project, plan_only=True)
        heat.client = client_with(ask_for_token("application_credential", given)["X-Subject-Token"])
        return heat

    def send(self, method, path, body=None, **query):
        url = path if path.startswith(("http", "/v1/")) else self.prefix + path
        data = body if isinstance(body, str | bytes) else "" if body is None else json.dumps(body)
        return self.client.generic(method, url, data, "application/json", query_params=query)

    def ask(self, method, path, body=None, expect=200, **query):
        response = self.send(method, path, body, **query)
        assert response.status_code == expect, response.content
        return response.json() if response.content else None

    def get(self, path, **query):
        return self.ask("GET", path, **query)

    def refusal(self, method, path, body=None, expect=400, **query):
        return self.ask(method, path, body, expect, **query)["error"]

    def start(self, template, name="shop", **fields):
        """Request a create, and return the stack's URL."""
        text = hot(template) if isinstance(template, str) else template
        made = self.ask("POST", "/stacks", {"stack_name": name, "template": text, **fields}, 201)
        return made["stack"]["links"][0]["href"]

    def create(self, template, name="shop", **fields):
        stack = self.start(template, name, **fields)
        self._world.settle()
        return stack

    def change(self, method, stack, body=None, expect=202):
        self.ask(method, stack, body, expect)
        self._world.settle()

    def settle(self):
        self._world.settle()

    def show(self, stack):
        return self.get(stack)["stack"]

    def status(self, stack):
        return self.show(stack)["stack_status"]

    def outputs(self, stack):
        return {it["output_key"]: it["output_value"] for it in self.show(stack)["outputs"]}

    def resources(self, stack, **query):
        return self.get(f"{stack}/resources", **query)["resources"]

    def events(self, stack, **query):
        return self.get(f"{stack}/events", sort_dir="asc", **query)["events"]

    def nested(self, stack, name):
        return linked(self.get(f"{stack}/resources/{name}")["resource"], "nested")


def linked(thing, relation):
    return next(link["href"] for link in thing["links"] if link["rel"] == relation)


def story(events):
    return [(it["resource_name"], it["resource_status"]) for it in events]


SERVER = "{type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}"
MEMBER = hot(f"""
    parameters: {{word: {{type: string, default: hello}}}}
    resources:
      server: {SERVER}
      key: {{type: OS::Heat::RandomString, properties: {{salt: {{get_param: word}}}}}}
    outputs: {{key: {{value: {{get_attr: [key, value]}}}}}}
""")
SHOP = """
    parameters:
      word: {type: string, default: hello}
      password: {type: string, hidden: true, default: open-sesame}
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 5
          desired_capacity: 2
          resource: {type: member.yaml, properties: {word: {get_param: word}}}
      grow:
        type: OS::Heat::ScalingPolicy
        metadata: {password: {get_param: password}}
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
    outputs:
      keys: {value: {get_attr: [web, outputs_list, key]}}
      size: {value: {get_attr: [web, current_size]}}
      alarm_url: {value: {get_attr: [grow, alarm_url]}}
      signal_url: {value: {get_attr: [grow, signal_url]}}
"""
