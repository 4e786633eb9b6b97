"""What the pages of a stack and its resources are told, beyond statuses."""

import json
from datetime import timedelta

from dashboard.live import feed
from orchestrator import commands
from orchestrator.language.bundle import Source
from orchestrator.language.problems import Problem
from orchestrator.models import Resource
from tests.support.world import hot

SERVER = hot("""
    parameters:
      image: {type: string, default: cirros}
      password: {type: string, hidden: true, default: correct horse}
    resources:
      handle: {type: OS::Heat::WaitConditionHandle}
      booted:
        type: OS::Heat::WaitCondition
        properties: {handle: {get_resource: handle}, timeout: 900}
      server:
        type: OS::Nova::Server
        properties:
          flavor: m1.tiny
          image: {get_param: image}
          admin_pass: {get_param: password}
          networks: [{network: private}]
""")
ROLL = hot("""
    parameters:
      release: {type: string, default: one}
      size: {type: number, default: 5}
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 0
          max_size: 1000
          desired_capacity: {get_param: size}
          rolling_updates: {max_batch_size: 2, pause_time: 60}
          resource: {type: OS::Heat::TestResource, properties: {value: {get_param: release}}}
      grow:
        type: OS::Heat::ScalingPolicy
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
""")


def page_of(shop):
    return feed.opening(shop.id)


def facts(client, shop, resource_id):
    return client.get(f"/stacks/{shop.id}/resources/{resource_id}/facts/")


def start_with_a_misspelt_image(world, **terms):
    """Glance is down for the plan, which would refuse it."""
    world.cloud.fail("GET /image", 503, times=100)
    shop = world.start(SERVER, image="cirrus", **terms)
    world.cloud.heal()
    return shop


def test_a_wait_that_was_cut_short_is_not_taken_for_a_cause(world):
    shop = start_with_a_misspelt_image(world)
    world.settle()

    assert page_of(shop)["stack"]["cause"]["resource"] == shop["server"].id
    assert [shop[it].status for it in ("server", "booted")] == ["CREATE_FAILED"] * 2
    assert [shop[it].is_secondary_failure for it in ("server", "booted")] == [False, True]


def test_the_cause_and_its_line_outlast_the_rollback_that_deleted_the_resource(world, sign_in):
    shop, seen = start_with_a_misspelt_image(world, rollback=True), []
    for count in range(1, 20):
        world.after_commits(count, lambda: seen.append(page_of(shop)["stack"]))
    world.settle()
    world.forget_pending_actions()
    cause = page_of(shop)["stack"]["cause"]
    member, reader = (
        facts(sign_in(role, role), shop, cause["resource"]) for role in ("member", "reader")
    )

    undoing = [it for it in seen if (it["action"], it["state"]) == ("ROLLBACK", "IN_PROGRESS")]
    assert {(it["work"], it["cause"]["reason"]) for it in undoing} == {("DELETE", cause["reason"])}
    assert (shop.status, cause["path"]) == ("ROLLBACK_COMPLETE", "server")
    line = SERVER.splitlines().index("      image: {get_param: image}") + 1
    assert member.json()["origin"]["text"] == "image: {get_param: image}"
    assert {it.json()["origin"]["place"] for it in (member, reader)} == {f"main.yaml, line {line}"}
    assert member.json()["properties"]["image"] == "cirrus"
    assert "correct horse" not in member.text
    assert (reader.json()["origin"]["text"], reader.json()["properties"]) == ("", {})


def test_a_cancel_blames_no_resource(world):
    shop = world.start(SERVER)
    world.wait(10)
    shop.cancel()
    assert page_of(shop)["stack"]["work"] == "CANCEL"
    world.settle()

    assert shop["booted"].status == "CREATE_FAILED"
    assert page_of(shop)["stack"]["cause"] is None
    shop.mark("server")
    assert page_of(shop)["stack"]["cause"] is None


def test_a_wait_has_its_start_and_its_own_deadline(world):
    shop = world.start(SERVER)
    world.wait(10)

    wait = shop["booted"].wait
    assert (wait.until - wait.since, wait.retry_at) == (timedelta(seconds=900), None)


def test_batches_keep_their_numbers_across_a_change_of_worker(world):
    def batches():
        return sorted(member.batch for member in shop.members("web"))

    shop = world.create(ROLL)
    shop.start_update(release="two")
    world.wait(30)
    assert batches() == [1, 1, 2, 2, 3]
    world.restart_worker()
    world.wait(60)
    assert (shop["web"].reason, batches()) == ("Pausing before batch 3", [1, 1, 2, 2, 3])

    world.settle()
    shop.signal("grow")
    world.settle()
    assert batches() == [0] * 6


def test_a_groups_history_has_the_signals_that_were_refused_at_the_door(world, member):
    shop = world.create(ROLL)
    world.wait(1)
    shop.signal("grow")
    world.settle()
    shop.suspend()
    world.wait(5)
    member.post(f"/stacks/{shop.id}/signal/", {"resource": shop["grow"].id})

    page = f"/stacks/{shop.id}/resources/{shop['web'].id}/"
    assert member.get(f"{page}chart/").json()["series"]["members"] == [5, 6, 6]
    decisions = member.get(f"{page}scaling/").json()["decisions"]
    assert [(it["what"], it["outcome"], it["cause"]) for it in decisions] == [
        ("Signal grow", "Declined", "The stack is suspended. Resume it first."),
        ("Grow from 5 to 6", "Complete", ""),
    ]


def test_what_is_in_no_scaling_group_is_neither_replaced_nor_left_marked(world, member):
    shop = world.create(ROLL)

    answer = member.post(
        f"/stacks/{shop.id}/replace/", {"resource": shop["grow"].id, "confirm": "shop"}
    )

    assert "is in no scaling group" in answer.json()["error"]
    assert not shop["grow"].tainted


def test_a_large_stacks_page_arrives_with_its_top_level_and_its_failures(world, monkeypatch):
    shop = world.create(ROLL, size=feed.RESOURCES_EMBEDDED + 50)
    last = Resource.objects.latest("position")
    shop.mark(f"web/{last.name}")

    part = page_of(shop)

    assert (part["is_partial"], len(part["resources"])) == (True, feed.RESOURCES_EMBEDDED)
    assert {"web", "grow", last.name} <= {it["name"] for it in part["resources"]}
    monkeypatch.setattr(feed, "RESOURCES_EMBEDDED", 1)
    assert [it["id"] for it in feed.opening(shop.id, last.id)["resources"]] == [last.id]


def test_a_stack_from_the_cli_has_short_file_names_and_no_lines_that_nobody_wrote(world, member):
    def sent(**resources):
        return json.dumps({"heat_template_version": "2021-04-16", "resources": resources})

    child, script = "file:///home/ada/my%20shop/lib/web.yaml", "file:///home/ada/my%20shop/boot.sh"
    files = {
        "(template)": sent(web={"type": child}),
        child: sent(inner={"type": "OS::Heat::TestResource", "properties": {"fail": True}}),
        script: "true",
    }
    stack = commands.create_stack(
        world.runtime, world.project, "shop", Source("(template)", files), by="ada"
    )
    world.settle()

    web, inner = sorted(page_of(stack)["resources"], key=lambda it: it["position"])
    assert web["type_name"] == "lib/web.yaml"
    assert [facts(member, stack, it["id"]).json()["origin"] for it in (web, inner)] == [
        {"place": "The main template, at resources.web", "text": ""},
        {"place": "lib/web.yaml, at resources.inner", "text": ""},
    ]
    assert "file:///" not in member.get(f"/stacks/{stack.id}/resources/{web['id']}/").text
    problem = Problem("bad-value", "No.", file=child, line=1, heat_path="resources.inner")
    assert str(problem) == "web.yaml, at resources.inner: No."
