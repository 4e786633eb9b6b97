import re

import pytest

from orchestrator.models import Stack
from orchestrator.resources.registry import implementation

from ..support.drift import drift_of, server_ids
from ..support.made_by_heat import make_shop
from ..support.world import StackView
from .test_transfer import adopt

pytestmark = pytest.mark.slow


@pytest.fixture
def export(world):
    return make_shop(world)


def taken_over(world, heat, export, **parameters):
    stack = adopt(heat, export, parameters=parameters)
    world.settle()
    assert heat.status(stack) == "ADOPT_COMPLETE", heat.show(stack)["stack_status_reason"]
    return stack


def planned(heat, stack):
    changes = heat.ask("PATCH", f"{stack}/preview", {}, show_nested=True)["resource_changes"]
    assert changes["added"] == changes["replaced"] == changes["deleted"] == []
    return {it["resource_name"]: it["because"] for it in changes["updated"] if it["because"]}


def remarks(heat, stack):
    every = heat.resources(stack, nested_depth=2)
    reasons = {it["resource_name"]: it["resource_status_reason"] for it in every}
    return {name: reason for name, reason in reasons.items() if reason != "state changed"}


def id_in(export, *path):
    for name in path:
        export = export["resources"][name]
    return export["resource_id"]


def test_a_stack_that_heat_made_is_taken_over_changed_scaled_and_deleted(world, heat, export):
    cloud, before = world.api, server_ids(world)
    old, new = (id_in(export, "web", it, "server") for it in ("old", "new"))

    stack = taken_over(world, heat, export)

    outputs, shown = heat.outputs(stack), heat.show(stack)
    assert (server_ids(world), planned(heat, stack), remarks(heat, stack)) == (before, {}, {})
    assert (shown["id"], shown["tags"]) == (export["id"], ["prod"])
    assert (outputs["password"], outputs["ready"]) == ("open-sesame", '{"db": "up"}')
    assert outputs["web"] == [old, new]
    alarm = cloud.alarming.get(f"/alarms/{id_in(export, 'busy')}")
    assert alarm["alarm_actions"] == [outputs["alarm_url"]]

    heat.change("PATCH", stack, {"parameters": {"greeting": "hi", "ssh": 2222}})
    heat.change("POST", f"{stack}/resources/grow/signal", None, 200)

    assert heat.status(stack) == "UPDATE_COMPLETE"
    assert len(server_ids(world) - before) == 1
    members = [it.metadata for it in world.cloud.servers if it.metadata]
    assert members == [{"pool": export["id"], "greeting": "hi"}] * 3
    assert cloud.network.get_if_present(f"/security-group-rules/{id_in(export, 'ping')}")

    heat.change("DELETE", stack, expect=204)

    assert heat.status(stack) == "DELETE_COMPLETE"
    assert (world.cloud.servers, world.cloud.ports, world.cloud.marked) == ([], [], [])


def test_adopted_objects_are_marked_and_keep_their_own_labels(world, heat, export):
    taken_over(world, heat, export)
    view, cloud = StackView(world, export["id"], None, {}), world.api

    def ask(name, method):
        return getattr(implementation(view[name].implementation), method)(world.target(view[name]))

    assert ask("db", "observe_all").keys() == server_ids(world)
    assert list(ask("disk", "observe_all")) == [id_in(export, "disk")]
    for name in ("db", "disk", "net", "subnet", "router", "firewall", "port", "ip"):
        assert ask(name, "find") == [id_in(export, name)]
    assert "backed-up" in cloud.compute.get(f"/servers/{id_in(export, 'db')}")["server"]["tags"]
    volume = cloud.volume.get(f"/volumes/{id_in(export, 'disk')}")["volume"]
    assert volume["metadata"]["owner"] == "ada"

    cloud.compute.post(f"/servers/{id_in(export, 'db')}/action", {"os-stop": None})
    world.cloud.requests.clear()
    view.scan()

    assert drift_of(view) == {"db": "Stopped and changed", "disk": "Changed"}  # those labels
    assert world.cloud.count("/servers/detail") == 1


def test_what_differs_from_the_template_is_told_and_the_next_update_mends_what_it_safely_can(
    world, heat, export
):
    before = server_ids(world)
    others = {"flavor": "m1.small", "size": 2, "ssh": 2222, "greeting": "hi", "cidr": "10.8.0.0/24"}

    stack = taken_over(world, heat, export, **others)

    assert remarks(heat, stack) == {
        "db": "The next update has yet to apply: flavor.",
        "disk": "The next update has yet to apply: size.",
        "firewall": "The next update has yet to apply: rules.",
        "server": "The next update has yet to apply: metadata.",
        "subnet": "Not as in the template, and left so: cidr.",
    }
    assert planned(heat, stack).keys() == {"db", "disk", "firewall", "server"}
    heat.change("PATCH", stack, {})
    db = world.api.compute.get(f"/servers/{id_in(export, 'db')}")["server"]
    assert (db["flavor"]["original_name"], server_ids(world)) == ("m1.small", before)
    assert world.api.volume.get(f"/volumes/{id_in(export, 'disk')}")["volume"]["size"] == 2


def test_a_server_that_cannot_be_compared_or_tagged_is_adopted_all_the_same(world, heat, export):
    world.cloud.fail(f"PUT .*/servers/{id_in(export, 'db')}/tags", 409)
    world.after_commits(1, lambda: world.cloud.fail("GET .*/servers/detail", 403, times=99))

    stack = taken_over(world, heat, export)

    assert re.match("Not compared with its template: .* Not marked: ", remarks(heat, stack)["db"])


def test_an_export_of_a_stack_that_heat_never_finished_is_refused(world, heat, export):
    disk = export["resources"]["disk"] | {"resource_id": None}
    for name, entry in (
        ("disk", disk | {"action": "INIT"}),
        ("disk", disk | {"status": "FAILED"}),
        ("web", {}),
    ):
        data = export | {"resources": export["resources"] | {name: entry}}
        assert f"'{name}' was never made" in adopt(heat, data, 400)["message"]

    assert (Stack.objects.count(), world.cloud.marked) == (0, [])
    taken_over(world, heat, export)
