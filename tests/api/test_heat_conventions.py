"""The parts of Heat's API that only some clients use."""

import pytest
from django.test import Client

from orchestrator.sandbox.services import SERVICES

from ..support.heat import MEMBER, SERVER, SHOP, linked
from ..support.identity import add_user
from ..support.world import hot

VALUE = """
    parameters: {word: {type: string, default: hello}}
    resources:
      it: {type: OS::Heat::TestResource, properties: {value: {get_param: word}}}
"""


def test_a_failure_names_its_resource_as_heat_does_until_the_next_update(world, heat):
    child = "resources: {oops: {type: OS::Heat::TestResource, properties: {fail: %s}}}"
    stack = heat.create("resources: {a: {type: a.yaml}}", files={"a.yaml": hot(child % "true")})

    reason = "Resource CREATE failed: ValueError: %s: Test Resource failed oops"
    assert heat.show(stack)["stack_status_reason"] == reason % "resources.a.resources.oops"
    assert heat.events(stack)[-1]["resource_status_reason"] == reason % "resources.a.resources.oops"
    assert heat.show(heat.nested(stack, "a"))["stack_status_reason"] == reason % "resources.oops"

    heat.ask("PATCH", stack, {"files": {"a.yaml": hot(child % "false")}}, 202)
    assert heat.show(stack)["stack_status_reason"] == "Stack UPDATE started"


def test_an_event_has_the_properties_of_its_time(heat):
    stack = heat.create(VALUE)
    heat.change("PATCH", stack, {"parameters": {"word": "bye"}})

    events = [it for it in heat.events(stack) if it["resource_name"] == "it"]
    shown = [heat.get(linked(it, "self"))["event"]["resource_properties"] for it in events]

    assert [it["value"] for it in shown] == ["hello", "hello", "bye", "bye"]


def test_encrypted_parameters_are_hidden_also_after_a_patch(heat):
    environment = {"encrypted_param_names": ["word"], "parameters": {"word": "open-sesame"}}
    stack = heat.create(VALUE, environment=environment)
    heat.change("PATCH", stack, {"environment": {"parameters": {"word": "new-sesame"}}})

    details = [heat.get(linked(it, "self")) for it in heat.events(stack)]
    assert heat.show(stack)["parameters"]["word"] == "******"
    assert "sesame" not in str([details, heat.get(f"{stack}/environment")])


def test_an_export_has_the_template_of_each_nested_stack(heat):
    stack = heat.create(SHOP, files={"member.yaml": MEMBER})

    group = heat.get(f"{stack}/export")["resources"]["web"]

    assert list(group["template"]["resources"]) == list(group["resources"])
    for member in group["resources"].values():
        assert list(member["template"]["resources"]) == ["server", "key"]


def test_files_come_from_a_container_unless_the_request_has_them(world, heat):
    swift, request = world.api.object_store, world.api.object_store.connect().request
    swift.exchange("PUT", "/code")
    objects = {"lib/a b.txt": "\ufeffstored", "sent.txt": "stored", "empty": ""}
    objects["env.yaml"] = "parameters: {word: from-swift}"
    for name, text in objects.items():
        request("object_store", "PUT", f"/code/{name}", data=text.encode())
    template = f"""{VALUE}
    outputs:
      all: {{value: [{{get_file: lib/a b.txt}}, {{get_file: sent.txt}}, {{get_param: word}}]}}
    """
    fields = {"files": {"sent.txt": "sent"}, "environment_files": ["env.yaml"]}

    stack = heat.create(template, files_container="code", **fields)

    stored, *rest = heat.outputs(stack)["all"]
    assert (stored.lstrip("\ufeff"), rest) == ("stored", ["sent", "from-swift"])
    refusal = heat.refusal("PATCH", stack, {"files_container": "typo"})
    assert "'typo' could not be read. It does not exist." in refusal["message"]


@pytest.mark.parametrize(
    ("provider", "message"),
    [
        ("outputs: {id: {value: 1}}", "Required property size for facade My::Disk missing"),
        ("parameters: {size: {type: string}}", "gives the parameter 'size' another type"),
        ("parameters: {size: {type: number}, x: {type: json}}", "the extra parameter 'x'"),
        ("parameters: {size: {type: number}}", "Attribute id for facade My::Disk missing"),
    ],
)
def test_a_provider_must_match_its_facade(heat, provider, message):
    facade = "parameters: {size: {type: number}}\noutputs: {id: {value: 1}}"
    registry = {"My::Disk": "facade.yaml", "resources": {"a": {"My::Disk": "provider.yaml"}}}
    body = {
        "stack_name": "shop",
        "template": hot("resources: {a: {type: My::Disk, properties: {size: 1}}}"),
        "environment": {"resource_registry": registry},
        "files": {"facade.yaml": hot(facade), "provider.yaml": hot(provider)},
    }

    assert message in heat.refusal("POST", "/stacks", body)["message"]


def test_a_type_whose_service_the_cloud_lacks_is_refused_before_anything_is_made(heat, monkeypatch):
    monkeypatch.delitem(SERVICES, "dns")
    zone = "{type: OS::Designate::Zone, properties: {name: a.example., email: a@a.example}}"
    body = {"stack_name": "shop", "template": hot(f"resources: {{a: {SERVER}, b: {zone}}}")}

    refusal = heat.refusal("POST", "/stacks", body)

    assert refusal["type"] == "ResourceTypeUnavailable"
    assert "OS::Designate::Zone is not available here. The cloud's catalog" in refusal["message"]


def test_an_output_that_reads_what_a_group_lacks_fails_alone(heat):
    stack = heat.create("""
        resources:
          b:
            type: OS::Heat::AutoScalingGroup
            properties: {min_size: 1, max_size: 1, resource: {type: OS::Heat::TestResource}}
        outputs:
          odd: {value: {get_attr: [b, nothing]}}
    """)

    assert heat.status(stack) == "CREATE_COMPLETE"
    assert "(b nothing) is incorrect" in heat.show(stack)["outputs"][0]["output_error"]


def test_a_console_url_leads_a_member_to_a_fresh_console(world, heat):
    outputs = "outputs: {vnc: {value: {get_attr: [a, console_urls, novnc]}}}"
    url = heat.outputs(heat.create(f"resources: {{a: {SERVER}}}\n{outputs}"))["vnc"]
    member, reader = Client(), Client()
    member.force_login(add_user(world.project, name="meg"))
    reader.force_login(add_user(world.project, "reader", "rob"))

    assert b"A simulated server has no console" in member.get(url).content
    console = {"remote_console": {"url": "https://vnc.example/?token=1"}}
    world.cloud.fail("POST .*/remote-consoles", lambda: (200, console))
    assert reader.get(url).status_code == 403
    assert member.get(url)["Location"] == "https://vnc.example/?token=1"


@pytest.mark.parametrize(("accept", "status"), [("*/*", 300), ("text/html,*/*;q=0.8", 302)])
def test_the_root_gives_a_program_the_versions_and_a_browser_the_sign_in(db, accept, status):
    assert Client().get("/", headers={"Accept": accept}).status_code == status
