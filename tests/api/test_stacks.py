import pytest
from django.test import Client

from orchestrator.models import Stack

from ..support.heat import SERVER, linked, story
from ..support.world import hot

ECHO = """
    parameters:
      a: {type: string, default: a0}
      b: {type: string, default: b0}
      c: {type: string, default: c0, hidden: true}
    outputs: {all: {value: [{get_param: a}, {get_param: b}, {get_param: c}]}}
"""


def names(heat, **query):
    return [it["stack_name"] for it in heat.get("/stacks", **query)["stacks"]]


def test_programs_find_the_versions_where_people_find_the_dashboard(world):
    answer = Client().get("/", headers={"Accept": "application/json"})

    assert (answer.status_code, Client().get("/v1/").json()) == (300, answer.json())
    assert answer.json()["versions"][0]["links"][0]["href"] == "http://testserver/v1/"
    assert Client().get("/", headers={"Accept": "text/html,*/*"}).status_code == 302


def test_a_name_leads_to_a_live_stack_and_an_id_also_to_a_deleted_one(world, heat):
    stack = heat.start("")
    stack_id = stack.rpartition("/")[2]
    assert heat.status(stack) == "CREATE_IN_PROGRESS"
    found = heat.send("GET", "/stacks/shop/events", limit=1)
    assert (found.status_code, found["Location"]) == (302, f"{stack}/events?limit=1")
    arn = f"arn:openstack:heat::{world.project.id}:stacks/shop/{stack_id}"
    assert heat.send("PATCH", f"/stacks/{arn}")["Location"] == stack

    heat.change("DELETE", stack, expect=204)

    assert heat.refusal("GET", "/stacks/shop", expect=404)["type"] == "EntityNotFound"
    assert heat.status(heat.send("GET", f"/stacks/{stack_id}")["Location"]) == "DELETE_COMPLETE"
    assert story(heat.events(stack))[-1] == ("shop", "DELETE_COMPLETE")
    heat.refusal("DELETE", stack, expect=404)


def test_a_name_can_be_taken_once(heat):
    heat.create("")

    body = {"stack_name": "shop", "template": hot("")}
    assert heat.refusal("POST", "/stacks", body, 409)["type"] == "StackExists"


def test_every_parameter_is_shown_as_heats_text(heat):
    given = {"list": ["x", "y"], "map": {"k": 1}, "items": [1, "2"], "on": "yes", "n": "1.5"}
    stack = heat.create(
        """
        parameters:
          list: {type: comma_delimited_list}
          map: {type: json}
          items: {type: json}
          "on": {type: boolean}
          "n": {type: number}
          key: {type: json, hidden: true, default: {a: b}}
        """,
        parameters=given,
    )

    shown = heat.show(stack)["parameters"]
    assert {name: shown.pop(name) for name in [*given, "key"]} == {
        "list": "x,y",
        "map": '{"k": 1}',
        "items": '[1, "2"]',
        "on": "True",
        "n": "1.5",
        "key": "******",
    }
    assert shown.keys() == {"OS::stack_id", "OS::stack_name", "OS::project_id"}


def test_a_listing_filters_sorts_and_pages(world, heat):
    for name, tags in {"b": "x,y", "c": "x,,", "a": None, "d": ["hidden"]}.items():
        heat.create("", name, tags=tags)
        world.wait(1)
    heat.create("resources: {r: {type: OS::Heat::TestResource, properties: {fail: true}}}", "e")

    assert names(heat) == ["e", "a", "c", "b"]
    assert names(heat, show_hidden=True, sort_keys="stack_name", sort_dir="asc") == list("abcde")
    assert (names(heat, tags="x,y"), names(heat, tags_any="x,y")) == (["b"], ["c", "b"])
    assert names(heat, not_tags="x,y") == ["e", "a", "c"]
    assert names(heat, not_tags_any="x,y", status="complete") == ["a"]
    assert (names(heat, status="CREATE_FAILED"), names(heat, name=["a", "b"])) == (
        ["e"],
        ["a", "b"],
    )
    first = heat.get("/stacks", limit=2, with_count=True, sort_key="ignored")
    heat.change("DELETE", linked(first["stacks"][-1], "self"), expect=204)
    rest = heat.get(linked(first, "next"))["stacks"]
    assert (first["count"], [it["stack_name"] for it in rest]) == (4, ["c", "b"])
    assert "a" in names(heat, show_deleted=True)


def test_a_put_says_all_and_a_patch_amends(heat):
    environment = {"parameters": {"b": "b1", "c": "c1"}}
    stack = heat.create(ECHO, parameters={"a": "a1"}, environment=environment, tags="t")

    def after(method, **body):
        heat.change(method, stack, body)
        return heat.outputs(stack)["all"], heat.show(stack)["tags"]

    assert after("PATCH", template=None, parameters={"b": "b2"}) == (["a1", "b2", "c1"], ["t"])
    assert after("PATCH", environment="parameters: {a: a3}")[0] == ["a3", "b2", "c1"]
    assert after("PATCH", clear_parameters=["a", "b"])[0] == ["a0", "b0", "c1"]
    assert heat.get(f"{stack}/environment")["parameters"] == {"c": "******"}
    without_c = hot("outputs: {all: {value: none}}")
    assert after("PATCH", template=without_c, tags="u") == ("none", ["u"])
    assert after("PUT", template=hot(ECHO)) == (["a0", "b0", "c0"], [])


def test_a_patch_keeps_the_paths_of_a_stack_that_was_uploaded(world, heat):
    child = hot("parameters: {p: {type: string}}\noutputs: {p: {value: {get_param: p}}}")
    stack = world.create(
        hot("resources: {it: {type: My::It}}\noutputs: {p: {value: {get_attr: [it, p]}}}"),
        files={"lib/it.yaml": child},
        environment="{resource_registry: {My::It: ./lib/it.yaml}, parameter_defaults: {p: old}}",
    )

    body = {"environment": {"parameter_defaults": {"p": "new"}}}
    heat.change("PATCH", f"/stacks/shop/{stack.id}", body)

    assert stack.outputs == {"p": "new"}


def test_environment_files_merge_in_order_and_a_parameter_wins(heat):
    files = {
        "file:///one": "parameters: {a: one, b: one}",
        "file:///two": '{"parameters": {"b": 2}}',
    }
    stack = heat.create(
        ECHO,
        files=files,
        environment_files=list(files),
        environment={"parameters": {"c": "ignored"}},
        parameters={"a": "given"},
    )

    assert heat.outputs(stack)["all"] == ["given", "2", "c0"]
    assert heat.get(f"{stack}/files") == files


def test_rollback_and_timeout_stay_until_a_request_names_them(heat):
    broken = hot("resources: {r: {type: OS::Heat::TestResource, properties: {fail: true}}}")
    stack = heat.create("", disable_rollback="False", timeout_mins="7")

    heat.change("PUT", stack, {"template": broken})

    shown = heat.show(stack)
    assert (shown["timeout_mins"], shown["disable_rollback"]) == (7, False)
    assert [status for name, status in story(heat.events(stack)) if name == "shop"][-3:] == [
        *("UPDATE_FAILED", "ROLLBACK_IN_PROGRESS", "ROLLBACK_COMPLETE")
    ]


def test_whoever_waits_for_a_superseded_action_sees_it_end(world, heat):
    stack = heat.start(f"resources: {{server: {SERVER}}}")
    world.wait(1)
    heat.ask("PATCH", stack, {}, 202)
    world.wait(0.2)

    heat.change("PATCH", stack, {})

    ends = [it for _, it in story(heat.events(stack, resource_name="shop")) if "PROG" not in it]
    assert ends == ["CREATE_FAILED", "UPDATE_COMPLETE"]


def test_actions_reach_every_server(world, heat, shop):
    def after(action):
        heat.change("POST", f"{shop}/actions", {action: None}, 200)
        return heat.status(shop), world.cloud.statuses

    assert after("suspend") == ("SUSPEND_COMPLETE", ["SUSPENDED"] * 2)
    assert after("resume") == ("RESUME_COMPLETE", ["ACTIVE"] * 2)
    assert after("check")[0] == "CHECK_COMPLETE"
    heat.ask("PATCH", shop, {"parameters": {"word": "bye"}}, 202)
    assert after("cancel_update")[0] == "ROLLBACK_COMPLETE"


def test_a_group_and_its_members_are_stacks_too(heat, shop):
    group = heat.nested(shop, "web")
    member = linked(heat.resources(group)[0], "nested")

    assert heat.show(member)["parent"] == heat.show(group)["id"]
    assert heat.outputs(member)["key"] == heat.outputs(shop)["keys"][0]
    assert heat.get(f"{member}/template")["resources"].keys() == {"server", "key"}
    assert [it["type"] for it in heat.get(f"{group}/template")["resources"].values()] == [
        "member.yaml"
    ] * 2
    assert len(names(heat, show_nested=True)) == 4
    assert "Update 'shop'" in heat.refusal("PATCH", group, {})["message"]


def test_a_nested_stack_that_is_deleted_is_made_again_by_the_next_update(world, heat, shop):
    group = heat.nested(shop, "web")
    member = linked(heat.resources(group)[0], "nested")

    heat.change("DELETE", member, expect=204)

    assert (heat.status(member), heat.status(shop)) == ("DELETE_COMPLETE", "CREATE_COMPLETE")
    assert story(heat.events(member))[-1] == (heat.show(member)["stack_name"], "DELETE_COMPLETE")
    assert (len(world.cloud.servers), heat.outputs(shop)["size"]) == (1, 1)
    heat.change("PATCH", shop, {})
    assert (len(world.cloud.servers), heat.outputs(shop)["size"]) == (2, 2)


@pytest.mark.parametrize("commits", range(1, 5))
def test_deleting_a_nested_stack_outlives_its_worker(world, heat, shop, commits):
    world.after_commits(commits, world.kill_worker)

    heat.change("DELETE", heat.nested(shop, "web"), expect=204)

    world.forget_pending_actions()
    assert (world.cloud.servers, Stack.objects.filter(deleted_at=None).count()) == ([], 1)


def test_a_template_comes_back_as_it_was_sent(heat):
    template = {"heat_template_version": "2021-04-16", "outputs": {"é": {"value": [1e3, "on"]}}}

    assert heat.get(heat.create(template) + "/template") == template
    assert heat.get(heat.create(template, "b") + "/outputs/é")["output"] == {
        "output_key": "é",
        "output_value": [1000, "on"],
        "description": "No description given",
    }


def test_after_a_rollback_a_patch_amends_the_template_that_stands(world, heat):
    stack = heat.create(f"resources: {{db: {SERVER}}}", disable_rollback=False)
    broken = hot("resources: {r: {type: OS::Heat::TestResource, properties: {fail: true}}}")
    heat.change("PUT", stack, {"template": broken})
    heat.change("POST", f"{stack}/actions", {"check": None}, 200)
    assert heat.get(f"{stack}/template") == heat.get(f"{stack}/export")["template"]
    assert list(heat.get(f"{stack}/template")["resources"]) == ["db"]

    heat.change("PATCH", stack, {})

    assert (heat.status(stack), world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])


def test_a_patch_reads_an_environment_file_that_is_sent_again(heat):
    stack = heat.create(ECHO, files={"e": "parameters: {a: one, b: one}"}, environment_files=["e"])

    body = {"files": {"e": "parameters: {a: two, b: two}"}, "clear_parameters": ["b"]}
    heat.change("PATCH", stack, body)

    assert heat.outputs(stack)["all"] == ["two", "b0", "c0"]


def test_a_delete_of_a_nested_stack_that_an_update_overtakes_ends_with_an_event(heat, shop):
    group = heat.nested(shop, "web")
    heat.ask("DELETE", group, expect=204)

    heat.change("PATCH", shop, {})

    assert "DELETE_FAILED" in [status for _, status in story(heat.events(group))]
    assert heat.status(group) == "UPDATE_COMPLETE"
