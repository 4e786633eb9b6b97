"""Rollback, cancel, and sending the earlier template again."""

import json

import pytest

from orchestrator import commands
from orchestrator.engine.state.store import Store
from tests.engine.groups.test_rolling_updates import GROUPS
from tests.support.groups import scaling
from tests.support.templates import of, template
from tests.support.world import hot

pytestmark = pytest.mark.slow

SHOP = hot("""
    parameters:
      drive: {type: boolean, default: false}
      label: {type: string, default: first}
      extra: {type: boolean, default: false}
      fail: {type: boolean, default: false}
    conditions:
      has_extra: {get_param: extra}
    resources:
      server:
        type: OS::Nova::Server
        properties:
          name: {get_param: label}
          image: cirros
          flavor: m1.tiny
          config_drive: {get_param: drive}
      extra:
        type: OS::Nova::Server
        condition: has_extra
        properties: {image: cirros, flavor: m1.tiny}
      last:
        type: OS::Heat::TestResource
        depends_on: [server, extra]
        properties: {value: {get_resource: server}, fail: {get_param: fail}}
    outputs:
      server: {value: {get_attr: [last, output]}}
""")
FAILING = "  end: {type: OS::Heat::TestResource, depends_on: %s, properties: {fail: true}}\n"
SERVER = "resources:\n  db: {type: OS::Nova::Server, properties: {image: cirros, %s}}\n"
SIGNALLED = (
    SERVER % "flavor: m1.tiny, user_data_format: RAW, user_data: {get_resource: handle}"
    + "  handle: {type: OS::Heat::UpdateWaitConditionHandle}\n"
)


def servers(world):
    return [(server.uuid, server.name, server.status) for server in world.cloud.servers]


def history(stack):
    return [event.status for event in stack.events(resource_id="")]


def test_a_failed_create_rolls_back_to_nothing_and_can_be_tried_again(world):
    stack = world.create(SHOP, fail=True, rollback=True)

    assert history(stack)[1:] == ["CREATE_FAILED", "ROLLBACK_IN_PROGRESS", "ROLLBACK_COMPLETE"]
    assert stack.reason == "Rolled back after: last: Test Resource failed last"
    assert (world.cloud.objects, stack.row.health, stack.outputs) == ({}, {}, {})
    stack.update(fail=False)
    assert stack.status == "UPDATE_COMPLETE"


@pytest.mark.parametrize("change", [{"drive": True}, {"label": "second"}, {"extra": True}])
@pytest.mark.parametrize("dies_after", [None, 4, 9])
def test_a_failed_update_rolls_back_to_the_very_same_objects(world, change, dies_after):
    stack = world.create(SHOP)
    before = servers(world), stack.outputs, stack.row.parameters

    if dies_after:
        world.after_commits(dies_after, world.kill_worker)
    stack.update(fail=True, rollback=True, **change)
    world.forget_pending_actions()

    assert history(stack)[-3:] == ["UPDATE_FAILED", "ROLLBACK_IN_PROGRESS", "ROLLBACK_COMPLETE"]
    assert (servers(world), stack.outputs, stack.row.parameters) == before
    assert stack.row.health == {"complete": 2}


def test_an_update_of_a_stack_that_never_worked_is_not_rolled_back_to_nothing(world):
    stack = world.create(SHOP, fail=True)

    stack.update(label="second", rollback=True)

    assert (stack.status, world.cloud.statuses) == ("UPDATE_FAILED", ["ACTIVE"])


@pytest.mark.parametrize("size", [2, 7])
def test_a_rollback_brings_back_a_groups_own_members_and_its_scaled_size(world, size):
    tail = "  last: {type: OS::Heat::TestResource, depends_on: web, properties: {fail: true}}\n"
    stack = world.create("web_tier.yaml")
    stack.signal("scale_out")
    world.settle()
    before, source = stack.members("web"), stack.row.latest_revision().source
    failing = source.files["main.yaml"].replace("\noutputs:", f"{tail}outputs:")

    stack.update(failing, files={**source.files, "main.yaml": failing}, size=size, rollback=True)

    assert (stack.status, stack.members("web")) == ("ROLLBACK_COMPLETE", before)
    assert stack["web"].sizing.size == len(world.cloud.servers) == 4


def test_the_original_is_reused_when_the_earlier_template_follows_a_failed_replacement(world):
    stack = world.create(SHOP)
    before = servers(world)
    world.cloud.set(builds_fail=True)
    stack.update(drive=True)
    assert stack.status == "UPDATE_FAILED"

    stack.update(drive=False)

    assert (stack.status, servers(world)) == ("UPDATE_COMPLETE", before)


@pytest.mark.parametrize("rollback", [False, True])
@pytest.mark.parametrize("commits", [1, 2, 4, 6])
def test_a_cancel_before_a_replacement_exists_keeps_the_old_one(world, commits, rollback):
    stack = world.create(SHOP)
    before, original = servers(world), stack["server"]
    world.cloud.set(build_seconds=600)

    world.after_commits(commits, lambda: stack.cancel(rollback))
    stack.update(drive=True)

    assert stack.status == ("ROLLBACK_COMPLETE" if rollback else "UPDATE_FAILED")
    assert "Stack UPDATE cancelled" in stack.reason
    if rollback or commits == 1:
        assert (stack["server"], servers(world)) == (original, before)
    else:  # the create was in flight, and is left to finish
        assert set(before) < set(servers(world))
    world.cloud.set(build_seconds=2)
    stack.update()
    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])
    assert stack["server"] != original


def test_a_cancel_lets_quick_work_finish_and_starts_no_more(world):
    stack = world.start(SHOP)
    world.wait(1)

    stack.cancel()
    world.settle()

    assert (stack.status, stack["server"].status) == ("CREATE_FAILED", "CREATE_COMPLETE")
    assert stack["last"].reason == "Not started, because the create was cancelled."


def test_a_cancel_lets_slow_work_finish_after_the_stack_has_failed(world):
    slow = "  slow: {type: OS::Heat::TestResource, properties: {wait_secs: 300}}\noutputs:"
    stack = world.start(SHOP.replace("outputs:", slow))
    world.wait(1)

    stack.cancel()
    world.wait(31)
    assert (stack.status, stack["slow"].status) == ("CREATE_FAILED", "CREATE_IN_PROGRESS")
    world.restart_worker()
    world.settle()

    assert (stack.status, stack["slow"].status) == ("CREATE_FAILED", "CREATE_COMPLETE")
    assert len(stack.events(resource_id="", state="FAILED")) == 1
    assert stack.row.commands.get(kind="cancel").outcome == "complete"


def test_a_cancel_lets_a_replacement_finish_and_deletes_nothing(world):
    stack = world.create(hot(SERVER % "flavor: m1.tiny"))
    stack.start_update(hot(SERVER % "flavor: m1.small, flavor_update_policy: REPLACE"))
    world.wait(1)

    stack.cancel()
    world.settle()

    assert (stack.status, world.cloud.statuses) == ("UPDATE_FAILED", ["ACTIVE"] * 2)
    assert not stack.events(action="DELETE")


def test_a_cancel_gives_up_on_what_is_stuck(world):
    world.cloud.set(build_seconds=9999)
    delay = "  delay: {type: OS::Heat::Delay, properties: {min_wait: 999}}\noutputs:"
    stack, start = world.start(SHOP.replace("outputs:", delay)), world.time
    world.wait(1)

    stack.cancel()
    world.settle()

    assert (world.time - start).seconds < 11 * 60
    assert stack["delay"].reason == "Cancelled. Last seen: Waiting 999 s"
    assert stack["server"].reason.startswith("Cancelled. Last seen: Build")


def test_only_running_work_can_be_cancelled(world):
    stack = world.create(SHOP)

    with pytest.raises(commands.Refused, match="when stack is CREATE_COMPLETE"):
        stack.cancel()


def test_an_update_does_not_wait_for_a_stuck_server_that_it_replaces_anyway(world):
    world.cloud.set(build_seconds=9999)
    stack, start = world.start(SHOP), world.time
    world.wait(5)
    world.cloud.set(build_seconds=2)

    stack.update(drive=True)

    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])
    assert (world.time - start).seconds < 30


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (SERVER % "flavor: m1.tiny", SERVER % "flavor: m1.small, flavor_update_policy: REPLACE"),
        (SIGNALLED, SIGNALLED),
    ],
    ids=["could be changed back", "renewed by every update"],
)
def test_a_rollback_returns_to_the_original_even_if_its_replacement_would_do(world, good, bad):
    stack = world.create(hot(good))
    before = servers(world)

    stack.update(hot(bad + FAILING % "db"), rollback=True)

    assert (stack.status, servers(world)) == ("ROLLBACK_COMPLETE", before)


def test_a_rollback_undoes_in_place_what_a_laxer_policy_changed_in_place(world):
    template = hot("""
        parameters:
          data: {type: string, default: old}
          policy: {type: string, default: REPLACE}
          fail: {type: boolean, default: false}
        resources:
          server:
            type: OS::Nova::Server
            properties:
              image: cirros
              flavor: m1.tiny
              user_data: {get_param: data}
              user_data_update_policy: {get_param: policy}
          last:
            type: OS::Heat::TestResource
            depends_on: server
            properties: {fail: {get_param: fail}}
    """)
    stack = world.create(template)
    before = world.cloud.servers

    stack.update(data="new", policy="IGNORE", fail=True, rollback=True)

    assert (stack.status, world.cloud.servers) == ("ROLLBACK_COMPLETE", before)
    assert stack["server"].properties["user_data"] == "old"


def test_a_rollback_past_an_earlier_failure_brings_back_the_members_that_it_shed(world):
    stack = world.create(GROUPS["AutoScalingGroup"], size=4)
    before = servers(world)
    stack.update(GROUPS["AutoScalingGroup"] + FAILING % "group", size=1)

    stack.update(rollback=True)

    assert (stack.status, servers(world)) == ("ROLLBACK_COMPLETE", before)


def test_the_plan_lists_what_a_rollback_would_take_of_an_earlier_failure(world):
    stack = world.create(SHOP)
    stack.update(extra=True, fail=True)
    extra = stack["extra"]

    assert extra.id in stack.plan(rollback=True).destroys - stack.plan().destroys
    stack.update(rollback=True)

    assert extra.physical_id not in world.cloud.objects


def test_the_plan_lists_the_members_whose_place_a_rollbacks_spare_may_take(world):
    last = """
  last:
    type: OS::Heat::TestResource
    depends_on: group
    properties: {fail: {if: [{equals: [{get_param: least}, 0]}, true, false]}}
"""
    stack = world.create(GROUPS["AutoScalingGroup"] + last, size=1, least=1)
    (member,) = stack.members("group")
    change = {"least": 0, "flavor": "m1.small"}

    assert not stack.plan(**change).destroys
    assert stack.plan(rollback=True, **change).destroys == {member.id}
    stack.update(rollback=True, **change)

    assert stack.status == "ROLLBACK_COMPLETE"
    assert member.physical_id not in world.cloud.objects


def test_a_rollback_passes_the_hooks_and_restrictions_that_the_update_lifted(world):
    rules = (
        "resource_registry: {resources: {server: {restricted_actions: update, hooks: pre-update}}}"
    )
    stack = world.create(SHOP, environment=rules)

    stack.update(environment="{}", label="second", fail=True, rollback=True)

    assert (stack.status, world.cloud.servers[0].name) == ("ROLLBACK_COMPLETE", "first")


def test_a_cancel_that_lands_as_the_update_takes_effect_does_not_roll_back(world, monkeypatch):
    stack, commit = world.create(SHOP), Store.commit

    def cancel_first(store, batch, *changing):
        if getattr(batch.stacks.get(stack.id), "good_revision", 0) > stack.row.good_revision:
            stack.cancel(rollback=True)
        commit(store, batch, *changing)

    monkeypatch.setattr(Store, "commit", cancel_first)
    stack.update(drive=True)

    assert stack.reason == "Stack UPDATE cancelled, too late to roll back"
    assert world.cloud.count("POST /compute/servers$") == 2


def test_an_update_can_be_cancelled_with_a_check_queued_behind_it(world):
    stack = world.create(SHOP)
    stack.start_update(drive=True)
    world.wait(1)
    commands.check_stack(world.runtime, stack.row, by="test")

    stack.cancel()
    world.settle()

    assert (stack.status, stack.reason) == ("UPDATE_FAILED", "Stack UPDATE cancelled")


def test_a_rollout_begun_by_the_first_release_rolls_back_servers_that_boot_from_volumes(world):
    def version(text, **more):
        boot = {"image": "cirros", "volume_size": 1, "boot_index": 0, "delete_on_termination": True}
        vm = of("Nova::Server", flavor="m1.tiny", user_data=text, block_device_mapping_v2=[boot])
        vm = {key: vm[key] for key in ("type", "properties")}
        group = scaling(vm, desired_capacity=2, rolling_updates={"max_batch_size": 1})
        return template(**json.loads(group)["resources"], **more)

    stack = world.create(version("old"))
    stack.start_update(version("new", slow=of("Heat::TestResource", ["web"], wait_secs=900)))
    world.wait(300)
    world.forget_provenance()

    stack.cancel(rollback=True)
    world.settle()

    assert stack.status == "ROLLBACK_COMPLETE", stack.reason
    assert [it.properties["user_data"] for it in stack.members("web")] == ["old"] * 2
