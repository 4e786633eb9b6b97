"""A change passes through a group in batches."""

from collections import Counter

import pytest

from tests.support.world import example, hot

pytestmark = pytest.mark.slow

SERVER = "{image: cirros, flavor: {get_param: flavor}, config_drive: {get_param: drive}}"
PARAMETERS = """
parameters:
  flavor: {type: string, default: m1.tiny}
  drive: {type: boolean, default: false}
  size: {type: number, default: 4}
  batch: {type: number, default: 2}
  least: {type: number, default: 0}
  pause: {type: number, default: 0}
"""
POLICY = (
    "{max_batch_size: {get_param: batch}, min_in_service: {get_param: least},"
    " pause_time: {get_param: pause}}"
)
AWS_POLICY = (
    "{MaxBatchSize: {get_param: batch}, MinInstancesInService: {get_param: least},"
    " PauseTime: {str_replace: {template: PTnS, params: {n: {get_param: pause}}}}}"
)
LAUNCHED = """
resources:
  config:
    type: AWS::AutoScaling::LaunchConfiguration
    properties:
      ImageId: cirros
      InstanceType: {get_param: flavor}
      UserData: {get_param: drive}
  group:
    type: %s
    update_policy: {%s: %s}
    properties: {AvailabilityZones: [nova], LaunchConfigurationName: {get_resource: config}, %s}
"""
GROUPS = {
    "ResourceGroup": f"""
resources:
  group:
    type: OS::Heat::ResourceGroup
    update_policy: {{rolling_update: {POLICY}}}
    properties:
      count: {{get_param: size}}
      resource_def: {{type: OS::Nova::Server, properties: {SERVER}}}
""",
    "AutoScalingGroup": f"""
resources:
  group:
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 0
      max_size: 9
      desired_capacity: {{get_param: size}}
      rolling_updates: {POLICY}
      resource: {{type: OS::Nova::Server, properties: {SERVER}}}
""",
    "InstanceGroup": LAUNCHED
    % ("OS::Heat::InstanceGroup", "RollingUpdate", AWS_POLICY, "Size: {get_param: size}"),
    "AWS": LAUNCHED
    % (
        "AWS::AutoScaling::AutoScalingGroup",
        "AutoScalingRollingUpdate",
        AWS_POLICY,
        "MinSize: 0, MaxSize: 9, DesiredCapacity: {get_param: size}",
    ),
}
GROUPS = {name: hot(PARAMETERS + body) for name, body in GROUPS.items()}
every_group = pytest.mark.parametrize("template", GROUPS.values(), ids=GROUPS)
both_kinds = pytest.mark.parametrize("template", list(GROUPS.values())[:2], ids=list(GROUPS)[:2])


def member_events(stack, since=0):
    return [it for it in stack.events(number__gt=since) if it.path.startswith("group > ")]


def extremes(stack, since):
    """The most members worked on at once, and the fewest in service, after that event."""
    busy, serving, most, fewest = set(), set(), 0, 99
    for event in member_events(stack):
        is_up = event.state == "COMPLETE" and event.action != "DELETE"
        is_work = event.state == "IN_PROGRESS" and event.action != "DELETE"
        (serving.add if is_up else serving.discard)(event.resource_id)
        (busy.add if is_work else busy.discard)(event.resource_id)
        if event.number > since:
            most, fewest = max(most, len(busy)), min(fewest, len(serving))
    return most, fewest


def flavors(world):
    return Counter(server.flavor for server in world.cloud.servers)


@every_group
def test_a_roll_keeps_to_its_batch_size_its_minimum_and_its_pause(world, template):
    stack = world.create(template, least=3, pause=30)
    since = stack.events()[-1].number

    stack.update(flavor="m1.small")

    assert (stack.status, flavors(world)) == ("UPDATE_COMPLETE", {"m1.small": 4})
    assert extremes(stack, since) == (2, 3)
    work = [it for it in member_events(stack, since) if it.action != "DELETE"]
    assert (work[4].time - work[3].time).total_seconds() == pytest.approx(30, abs=1)


@every_group
def test_each_batch_frees_its_quota_before_the_next(world, template):
    world.cloud.set(max_instances=6)
    stack = world.create(template)
    before = {server.uuid for server in world.cloud.servers}

    stack.update(drive=True)

    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"] * 4)
    assert before.isdisjoint(server.uuid for server in world.cloud.servers)


@both_kinds
def test_a_bad_batch_stops_the_roll_and_a_retry_finishes_it(world, template):
    stack = world.create(template, batch=1)
    before = {server.uuid for server in world.cloud.servers}
    world.cloud.set(builds_fail=True)

    stack.update(drive=True)

    assert (stack.status, world.cloud.statuses) == ("UPDATE_FAILED", ["ACTIVE"] * 4 + ["ERROR"])
    assert before < {server.uuid for server in world.cloud.servers}
    world.cloud.set(builds_fail=False)
    stack.update()
    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"] * 4)


@both_kinds
def test_a_member_that_had_already_failed_is_replaced_and_the_group_ends_full(world, template):
    stack = world.create(template, size=3, least=3, batch=1)
    world.cloud.set(builds_fail=True)
    stack.update(size=4)
    world.cloud.set(builds_fail=False)
    assert stack.row.health == {"complete": 3, "failed": 1}
    since = stack.events()[-1].number

    stack.update(flavor="m1.small")

    assert (stack.row.health, flavors(world)) == ({"complete": 4}, {"m1.small": 4})
    assert extremes(stack, since) == (1, 3)


@both_kinds
@pytest.mark.parametrize("commits", [2, 9, 15, 21])
def test_a_roll_goes_on_where_a_dead_worker_left_it(world, template, commits):
    stack = world.create(template, least=4)
    since, boots = stack.events()[-1].number, world.cloud.count("POST /compute/servers$")

    world.after_commits(commits, world.kill_worker)
    stack.update(flavor="m1.small")

    assert not world.has_pending_actions
    assert (stack.status, flavors(world)) == ("UPDATE_COMPLETE", {"m1.small": 4})
    assert extremes(stack, since) == (2, 4)
    assert world.cloud.count("POST /compute/servers$") - boots == 2


def test_spares_of_a_numbered_group_go_again_and_those_of_a_scaling_group_stay(world):
    world.cloud.set(max_instances=20, max_cores=99)
    numbered = world.create(GROUPS["ResourceGroup"], name="numbered", least=4)
    scaling = world.create(GROUPS["AutoScalingGroup"], name="scaling", least=4)
    before = scaling.members("group")

    numbered.update(flavor="m1.small")
    assert any(change.destroys for change in scaling.plan(flavor="m1.small").changes)
    scaling.update(flavor="m1.small")

    assert [it.name for it in numbered.members("group")] == ["0", "1", "2", "3"]
    assert scaling.members("group")[:2] == before[2:]


def test_pauses_that_outlast_the_timeout_fail_before_any_member_is_touched(world):
    stack = world.create(GROUPS["ResourceGroup"], pause=3600)

    stack.update(flavor="m1.small")

    assert "will result in stack update timeout" in stack.reason
    assert flavors(world) == {"m1.tiny": 4}


def test_an_update_that_changes_no_member_does_not_pause(world):
    stack = world.create("web_tier.yaml")
    files = {"web_tier/member.yaml": example("web_tier/member.yaml")}
    policy = "      rolling_updates: {pause_time: 600, min_in_service: 3}\n      min_size:"
    before, start = stack.members("web"), world.time

    stack.update(example("web_tier.yaml").replace("      min_size:", policy), files=files)

    assert (stack.members("web"), (world.time - start).seconds) == (before, 0)


def test_a_group_is_first_made_in_batches_if_it_asks_to(world):
    stack = world.create(example("rolling.yaml").replace("nodes", "group"))

    assert extremes(stack, since=0)[0] == 2
    assert sorted(it.name for it in world.cloud.servers) == [f"node-{n}" for n in range(4)]


CHILD = """
    resources:
      text: {type: OS::Heat::TestResource, properties: {value: {get_file: %s}, wait_secs: 5}}
      inner:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 2
          resource: {type: leaf.yaml}
"""
LEAF = "resources: {text: {type: OS::Heat::Value, properties: {value: {get_file: %s}}}}"
PARENT = """
    resources:
      group:
        type: OS::Heat::ResourceGroup
        update_policy: {rolling_update: {pause_time: 100}}
        properties: {count: 2, resource_def: {type: %s}}
"""


def files_named(age):
    note = f"{age}.txt"
    return {f"{age}.yaml": hot(CHILD % note), "leaf.yaml": hot(LEAF % note), note: age}


def test_members_that_still_wait_keep_their_own_files_when_a_child_is_renamed(world):
    stack = world.create(hot(PARENT % "old.yaml"), files=files_named("old"))

    stack.start_update(hot(PARENT % "new.yaml"), files=files_named("new"))
    world.wait(30)
    texts = [stack[f"group/{n}/text"].attributes["output"] for n in (0, 1)]
    assert (texts, stack["group"].reason) == (["old", "new"], "Pausing before batch 2")

    stack.cancel()
    world.settle()
    stack.resize("group/0/inner", 2)
    world.settle()
    newest = stack.members("group/0/inner")[-1].name
    assert stack[f"group/0/inner/{newest}/text"].properties == {"value": "old"}

    stack.update()
    assert stack.status == "UPDATE_COMPLETE"
    assert stack[f"group/0/inner/{newest}/text"].properties == {"value": "new"}


@both_kinds
@pytest.mark.parametrize("stop", ["failure", "cancel"])
def test_a_roll_that_stops_at_its_spare_keeps_every_original_in_use(world, template, stop):
    outputs = "outputs: {refs: {value: {get_attr: [group, refs]}}}"
    stack = world.create(template + outputs, size=2, least=2, batch=1)
    before = stack.outputs["refs"]
    world.cloud.set(builds_fail=stop == "failure", build_seconds=2 if stop == "failure" else 999)
    stack.start_update(drive=True)
    world.wait(1)
    if stop == "cancel":
        stack.cancel()
    world.settle()
    assert stack.outputs["refs"] == before

    stack.update(drive=False)

    assert sorted(world.cloud.objects) == sorted(before)


def test_a_resize_does_not_go_on_with_a_roll_that_failed(world):
    stack = world.create(GROUPS["AutoScalingGroup"], size=2, batch=1)
    before = set(world.cloud.objects)
    world.cloud.set(builds_fail=True)
    stack.update(drive=True)
    world.cloud.set(builds_fail=False)

    stack.resize("group", 3)
    world.settle()

    assert (before < set(world.cloud.objects), world.cloud.statuses) == (True, ["ACTIVE"] * 3)


def test_a_new_worker_sees_a_failing_spare_to_its_end(world):
    member = hot("""
        parameters: {is_new: {type: boolean}}
        resources:
          slow: {type: OS::Heat::TestResource, properties: {wait_secs: 60}}
          fragile: {type: OS::Heat::TestResource, properties: {fail: {get_param: is_new}}}
    """)
    template = hot("""
        parameters: {is_new: {type: boolean}}
        resources:
          group:
            type: OS::Heat::ResourceGroup
            update_policy: {rolling_update: {min_in_service: 1}}
            properties:
              resource_def: {type: member.yaml, properties: {is_new: {get_param: is_new}}}
    """)
    stack = world.create(template, files={"member.yaml": member}, is_new=False)
    stack.start_update(is_new=True)
    world.wait(10)

    world.restart_worker()
    world.settle()

    ends = [(it.path, it.state) for it in stack.events() if it.state != "IN_PROGRESS"]
    assert ends[-4:-1] == [
        ("group > 1 > slow", "COMPLETE"),
        ("group > 1", "FAILED"),
        ("group", "FAILED"),
    ]
