from django.db import connection
from django.test.utils import CaptureQueriesContext

from ..support.heat import MEMBER, SHOP, linked, story
from ..support.world import hot

TEST = "resources: {{r: {{type: OS::Heat::TestResource, properties: {}}}}}"


def test_a_deep_listing_agrees_with_the_cloud_and_never_asks_it(world, heat, shop):
    calls = len(world.cloud.requests)

    servers = heat.resources(shop, nested_depth=5, type="Nova", with_detail=True)

    assert {it["physical_resource_id"] for it in servers} == {it.uuid for it in world.cloud.servers}
    assert [it["attributes"]["status"] for it in servers] == ["ACTIVE"] * 2
    assert [len(heat.resources(shop, nested_depth=n)) for n in range(4)] == [2, 4, 8, 8]
    assert {it["resource_name"]: it["required_by"] for it in heat.resources(shop)} == {
        "web": ["grow"],
        "grow": [],
    }
    assert len(world.cloud.requests) == calls


def test_listings_take_as_few_queries_for_many_resources_as_for_one(heat):
    def queries(size):
        member = {"type": "OS::Heat::ResourceGroup", "properties": {"count": 0}}
        member["properties"]["resource_def"] = {"type": "OS::Heat::None"}
        group = {"type": member["type"], "properties": {"count": size, "resource_def": member}}
        stack = heat.create(f"resources: {{g: {group}}}", f"of-{size}")
        with CaptureQueriesContext(connection) as seen:
            assert len(heat.resources(stack, nested_depth=3)) == size + 1
            assert len(heat.events(stack, nested_depth=3)) > 2 * size
            assert heat.get("/stacks", show_nested=True)["stacks"]
        return len(seen)

    assert queries(30) == queries(1)


def test_an_alarm_heals_a_member_as_aodh_does(world, heat, shop):
    broken = world.cloud.servers[0].uuid
    (server,) = heat.resources(shop, nested_depth=3, physical_resource_id=broken)
    member = f"{heat.nested(shop, 'web')}/resources/{server['parent_resource']}"

    heat.ask("PATCH", member, {"mark_unhealthy": True, "resource_status_reason": "No pulse"})

    marked = heat.get(member)["resource"]
    assert (marked["resource_status"], marked["resource_status_reason"]) == (
        "CHECK_FAILED",
        "No pulse",
    )
    heat.ask("PATCH", shop, {}, 202)
    assert (
        heat.refusal("PATCH", member, {"mark_unhealthy": True}, 409)["type"] == "ActionInProgress"
    )
    world.settle()
    assert len({it.uuid for it in world.cloud.servers} - {broken}) == len(world.cloud.servers) == 2


def test_a_failed_replacement_is_what_a_listing_shows(heat):
    stack = heat.create(TEST.format({}))

    change = TEST.format({"update_replace_value": "new", "fail": True})
    heat.change("PUT", stack, {"template": hot(change)})

    assert story(heat.resources(stack)) == story(heat.resources(stack, status="FAILED"))
    assert story(heat.resources(stack)) == [("r", "CREATE_FAILED")]


def test_a_check_of_what_was_never_made_fails_and_an_update_still_makes_it(heat):
    stack = heat.create(TEST.format({"fail": True}))

    heat.change("POST", f"{stack}/actions", {"check": ""}, 200)

    (checked,) = heat.resources(stack)
    assert checked["resource_status"] == "CHECK_FAILED"
    assert checked["resource_status_reason"] == "Test Resource failed r"
    heat.change("PUT", stack, {"template": hot(TEST.format({}))})
    assert story(heat.resources(stack)) == [("r", "CREATE_COMPLETE")]


def test_a_hook_is_cleared_by_a_signal(world, heat):
    hooks = {"resource_registry": {"resources": {"r": {"hooks": "pre-create"}}}}
    stack = heat.start(TEST.format({}), environment=hooks)
    world.wait(1)
    signal = f"{stack}/resources/r/signal"
    assert "not defined" in heat.refusal("POST", signal, {"unset_hook": "pre-update"})["message"]

    heat.change("POST", signal, {"unset_hook": "pre-create"}, 200)

    assert [it["resource_status_reason"] for it in heat.events(stack)] == [
        "Stack CREATE started",
        "CREATE paused until Hook pre-create is cleared",
        "Hook pre-create is cleared",
        *["state changed"] * 2,
        "Stack CREATE completed successfully",
    ]
    assert "does not take signals" in heat.refusal("POST", signal)["message"]


def test_a_poller_that_follows_markers_sees_each_event_once(world, heat):
    stack, seen = heat.start(SHOP, files={"member.yaml": MEMBER}), []

    while not seen or story(seen)[-1] != ("shop", "CREATE_COMPLETE"):
        marker = {"marker": seen[-1]["id"]} if seen else {}
        seen += heat.events(stack, nested_depth=5, limit=3, **marker)
        world.wait(0.5)

    assert seen == heat.events(stack, nested_depth=5, marker="unknown")
    assert {linked(it, "root_stack") for it in seen} == {stack}
    newest = heat.get(f"{stack}/events", limit=1)["events"]
    assert [it["id"] for it in newest] == [seen[-1]["id"]]
    assert heat.get(f"{stack}/events", marker=seen[0]["id"])["events"] == []


def test_every_events_links_lead_somewhere(heat, shop):
    group = heat.nested(shop, "web")
    events = heat.events(group, nested_depth=1)

    types = [heat.get(linked(it, "self"))["event"]["resource_type"] for it in events]

    assert set(types) == {"OS::Heat::Stack", "member.yaml", "OS::Nova::Server"} | {
        "OS::Heat::RandomString"
    }
    assert (types[0], events[0]["resource_status_reason"]) == (
        "OS::Heat::Stack",
        "Stack CREATE started",
    )
    wanted = {"resource_type": "OS::Nova::Server", "resource_status": "COMPLETE"}
    assert story(heat.events(shop, nested_depth=2, **wanted)) == [("server", "CREATE_COMPLETE")] * 2


def test_a_filter_finds_events_that_many_others_separate_in_either_direction(heat):
    values = {f"r{n}": {"type": "OS::Heat::None"} for n in range(30)}
    stack = heat.create({"heat_template_version": "2021-04-16", "resources": values})
    ends = [it["id"] for it in heat.events(stack) if it["resource_name"] == "shop"]

    for direction, expected in (("asc", ends), ("desc", ends[::-1])):
        found = heat.get(f"{stack}/events", resource_name="shop", limit=5, sort_dir=direction)
        assert [it["id"] for it in found["events"]] == expected
    assert len(ends) == 2
