"""Walks the table of routes, so that a new one is covered without being named."""

import re

import pytest

from orchestrator.api.heat.urls import urlpatterns
from orchestrator.models import Command, Project
from tests.support.heat import MEMBER, SHOP, Heat, linked
from tests.support.identity import corruptions
from tests.support.routes import parts_of, routes
from tests.support.world import hot

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
QUERY_KEYS = (
    "limit marker sort_dir sort_keys nested_depth with_detail with_attr show_nested status tags"
    " name id type resolve_outputs server_id template_type resource_type resource_status"
)


@pytest.fixture
def paths(heat, shop):
    """One for each route, naming things that exist."""
    files = {"shop.yaml": hot(SHOP), "member.yaml": MEMBER}
    body = {"stack_name": "shop", "template_file": "shop.yaml", "files": files}
    plan = heat.ask("POST", "/plans", body, 201)["plan"]
    parts = parts_of(heat, shop) | {"plan_id": plan["id"]}
    return [route.path(parts) for route in routes(urlpatterns[1:])]


def test_another_projects_things_do_not_exist(world, heat, shop, paths):
    other = Project.objects.create(name="other")
    stranger, commands = (
        Heat(world, name="eve", project=other, is_superuser=True),
        Command.objects.count(),
    )
    ours = re.findall("[0-9a-f-]{36}", " ".join(paths))

    for path in (it.replace(world.project.id, other.id) for it in paths):
        for method in METHODS:
            answer = stranger.send(method, path, {"mark_unhealthy": True, "check": None})
            if any(name in path for name in ("shop", *ours)):
                assert answer.status_code in (404, 405), (method, path)
            else:
                assert not any(name in answer.text for name in ("shop", *ours))
    assert stranger.get("/stacks", global_tenant=True, show_nested=True)["stacks"] == []
    assert Command.objects.count() == commands


def test_a_reader_sees_no_secret(world, heat, shop, paths):
    reader, outputs = Heat(world, "reader", "rob"), heat.outputs(shop)
    member = linked(heat.resources(heat.nested(shop, "web"))[0], "nested")
    secrets = ("sesame", *outputs["keys"], outputs["alarm_url"].rpartition("/")[2])

    for path in [*paths, member, f"{member}/resources/key", f"{member}/environment"]:
        answer = reader.send("GET", path)
        assert not [it for it in secrets if it in answer.text], path
    assert reader.outputs(shop)["keys"] == ["******"] * 2
    assert heat.get(f"{shop}/resources/grow/metadata")["metadata"] == {"password": "open-sesame"}


def is_answered_well(response):
    if response.status_code < 400:
        return True
    body = response.json()
    assert body.keys() == {"code", "title", "explanation", "error"}
    return body["code"] == response.status_code < 500 and body["error"]["message"]


@pytest.mark.slow
def test_no_query_gets_a_500(heat, paths):
    for path in paths:
        for value in ("-1", "9" * 30, "(", "\0", "é,"):
            assert is_answered_well(
                heat.send("GET", path, **dict.fromkeys(QUERY_KEYS.split(), value))
            )
    for path in (it for it in paths if it.endswith(("stacks", "events", "resources", "_types"))):
        for key in QUERY_KEYS.split():
            for value in ("9" * 18, "("):
                assert is_answered_well(heat.send("GET", path, **{key: value})), (path, key)


@pytest.mark.slow
def test_no_body_gets_a_500(heat, shop, paths):
    unreadable = (b"\xff", "{", "[" * 9999, '{"a": NaN}', '{"stack_name": "\\ud800"}', "[]")
    for path in (it for it in paths if "abandon" not in it):
        for method in ("POST", "PUT", "PATCH"):
            assert all(is_answered_well(heat.send(method, path, it)) for it in unreadable), path

    template = {"heat_template_version": "rocky", "parameters": {"p": {"type": "json"}}}
    source = {"template": template, "files": {"e": "{}"}, "environment_files": ["e"]}
    source |= {"parameters": {"p": {}}, "environment": {"parameters": {}}, "template_url": ""}
    terms = {"tags": ["a"], "timeout_mins": 1, "disable_rollback": True, "clear_parameters": ["p"]}
    exported = {"template": template, "template_file": "t", "files": {}, "environment": {}}
    exported["resources"] = {"r": {"resource_id": "x", "resource_data": {}, "resources": {}}}
    for method, path, body in (
        ("POST", "/validate", source),
        ("POST", "/stacks/preview", {"stack_name": "a", "template": hot(""), **terms}),
        ("PATCH", f"{shop}/preview", {**source, **terms}),
        ("POST", "/stacks", {"stack_name": "shop", "adopt_stack_data": exported}),
        ("POST", "/software_configs", {"name": "a", "config": "", "inputs": [{"name": "a"}]}),
    ):
        for variant in corruptions(body):
            assert is_answered_well(heat.send(method, path, variant)), variant


@pytest.mark.parametrize(
    ("method", "path", "body", "words"),
    [
        ("POST", "/snapshots", {"name": "a\nb"}, "printable characters"),
        ("PUT", "", {"template_url": "file:///etc/passwd"}, "must start with http"),
        ("PUT", "", {"template_url": "http://templates.invalid/a"}, "HEARTH_FETCH_HOSTS"),
        ("PUT", "", {"files": {"member.yaml": MEMBER}}, "No template specified"),
        ("PUT", "", {"template": hot(SHOP)}, "The file 'member.yaml' is missing"),
        ("POST", "/actions", {"suspend": None, "resume": None}, "exactly one"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(heat, method, path, body, words):
    stack = heat.create("")

    assert words in heat.refusal(method, stack + path, body)["message"]
    assert heat.status(stack) == "CREATE_COMPLETE"


def test_a_request_past_the_limit_is_refused_in_heats_shape(heat):
    refusal = heat.refusal("POST", "/stacks", " " * (16 * 1024 * 1024 + 1), 413)

    assert "HEARTH_MAX_REQUEST_BYTES" in refusal["message"]
