"""Rolls, rollbacks, cancels, checks, marks and hooks in a seeded order, with worker deaths."""

from contextlib import suppress
from random import Random

import pytest

from orchestrator import commands
from orchestrator.language.problems import TemplateError
from orchestrator.models import Event, Resource
from tests.support.world import hot

MAIN = hot("""
    parameters:
      drive: {type: boolean, default: false}
      word: {type: string, default: a}
      size: {type: number, default: 2}
      least: {type: number, default: 0}
      pause: {type: number, default: 0}
      fail: {type: boolean, default: false}
      extra: {type: boolean, default: false}
      gone: {type: json, default: []}
      kind: {type: string, default: child.yaml}
    conditions: {extra: {get_param: extra}}
    resources:
      handle: {type: OS::Heat::WaitConditionHandle}
      numbered:
        type: OS::Heat::ResourceGroup
        update_policy:
          rolling_update: &roll {min_in_service: {get_param: least}, pause_time: {get_param: pause}}
          batch_create: {max_batch_size: 1}
        properties:
          count: {get_param: size}
          removal_policies: [{resource_list: {get_param: gone}}]
          resource_def:
            type: {get_param: kind}
            properties: {word: {get_param: word}}
      scaled:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 0
          max_size: 4
          desired_capacity: {get_param: size}
          rolling_updates: *roll
          resource:
            type: OS::Nova::Server
            properties: {image: cirros, flavor: m1.tiny, config_drive: {get_param: drive}}
      extra: {type: child.yaml, condition: extra, properties: {word: {get_param: word}}}
      last:
        type: OS::Heat::TestResource
        depends_on: [numbered, scaled]
        properties: {value: {get_param: word}, fail: {get_param: fail}, wait_secs: 2}
    outputs:
      refs: {value: {get_attr: [numbered, refs]}}
""")
CHILD = hot("""
    parameters: {word: {type: string}}
    resources:
      thing:
        type: OS::Heat::TestResource
        properties: {value: {get_param: word}, update_replace: true, wait_secs: 2}
      inner:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 2
          rolling_updates: {min_in_service: 1}
          resource:
            type: OS::Heat::TestResource
            properties:
              value: {get_attr: [thing, output]}
              wait_secs: 1
              fail: {if: [{equals: [{get_param: word}, bad]}, true, false]}
""")
OTHER = hot("""
    parameters: {word: {type: string}}
    resources: {other: {type: OS::Heat::Value, properties: {value: {get_param: word}}}}
""")
HOOKS = [
    "{}",
    "{}",
    "{}",
    "{last: {hooks: [pre-update, post-update]}}",
    "{numbered: {'*': {hooks: [pre-create, pre-update, post-create]}}}",
    "{scaled: {'*': {restricted_actions: replace}}}",
    "{numbered: {restricted_actions: update}}",
]


def anything(world, stack, random):
    pick = random.choice
    live = list(Resource.objects.filter(deleted_at=None).order_by("position", "id"))
    values = {
        "drive": pick([True, False]),
        "word": pick(["a", "a", "b", "bad"]),
        "size": pick([1, 2, 3]),
        "least": pick([0, 3]),
        "pause": pick([0, 10]),
        "fail": pick([False, False, True]),
        "extra": pick([True, False]),
        "gone": pick([[], [], [], ["0"], ["1"]]),
        "kind": pick(["child.yaml"] * 4 + ["other.yaml"]),
        "environment": f"resource_registry: {{resources: {pick(HOOKS)}}}",
        "rollback": pick([True, False]),
    }

    def clear():
        for row in live:
            if row.paused_at:
                commands.clear_hook(row, row.paused_at, by="test")

    def resize():
        if groups := [it for it in live if it.sizing]:
            commands.resize_group(pick(groups), pick([1, 2]), by="test")

    def report():
        if stack["handle"].physical_id:
            commands.report_to_resource(stack["handle"], {}, by="test")

    def mark():
        if live and not world.has_pending_actions:  # it commits too, but in no worker
            commands.mark_resource(pick(live), by="test")

    acts = {
        "update": lambda: stack.start_update(**values),
        "cancel": stack.cancel,
        "cancel, rollback": lambda: stack.cancel(True),
        "check": lambda: commands.check_stack(stack.row, by="test"),
        "mark": mark,
        "clear": clear,
        "resize": resize,
        "report": report,
        "suspend": lambda: (stack.suspend(), world.wait(pick([0, 1, 9])), stack.resume()),
        "builds": lambda: world.cloud.set(builds_fail=random.random() < 0.4),
        "kill": lambda: world.after_commits(random.randint(1, 12), world.kill_worker),
    }
    return acts[pick([*acts, *["update"] * 4, "cancel", "cancel, rollback", "kill"])]


def assert_sound(stack):
    reasons = Event.objects.values_list("reason", flat=True)
    odd = ("could not go on", "Error: ", "Not finished, $")
    assert not [it for it in reasons if any(word in it + "$" for word in odd)]
    if stack.status in ("UPDATE_COMPLETE", "ROLLBACK_COMPLETE"):
        assert not Resource.objects.filter(deleted_at=None, action="INIT", revision__gt=0)


@pytest.mark.parametrize("seed", range(6))
def test_whatever_happened_an_update_brings_the_stack_back(world, seed):
    random = Random(seed)
    world.cloud.set(max_instances=30, max_cores=99)
    files = {"child.yaml": CHILD, "other.yaml": OTHER}
    stack = world.start(MAIN, files=files, timeout_minutes=6, rollback=random.random() < 0.3)
    world.wait(random.choice([1, 30, 30, 30]))
    for _ in range(12):
        with suppress(commands.Refused, Resource.DoesNotExist, TemplateError):
            anything(world, stack, random)()
        world.wait(random.choice([0, 0.3, 1, 3, 3, 8, 40]))
    world.settle()
    assert_sound(stack)

    world.forget_pending_actions()
    world.cloud.set(builds_fail=False)
    if random.random() < 0.2:
        return  # the fixture deletes it as it is
    with suppress(commands.Refused):
        stack.resume()
    good = {"word": "a", "fail": False, "extra": False, "pause": 0}
    stack.update(size=2, gone=[], environment="{}", **good)

    assert_sound(stack)
    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert set(stack.row.health) == {"complete"}
    assert (len(stack.members("numbered")), len(stack.outputs["refs"])) == (2, 2)
    assert world.cloud.statuses == ["ACTIVE"] * 2
    assert not Resource.objects.filter(deleted_at=None).exclude(role="current")
    assert stack.plan().changes == []
