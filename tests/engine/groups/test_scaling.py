import pytest

from orchestrator import commands
from tests.support.world import example, hot


def group(size, policy, cooldown=0, member="{type: OS::Heat::None}"):
    return hot(f"""
        resources:
          group:
            type: OS::Heat::AutoScalingGroup
            properties:
              min_size: 1
              max_size: 20
              desired_capacity: {size}
              cooldown: {cooldown}
              resource: {member}
          policy:
            type: OS::Heat::ScalingPolicy
            properties: {{auto_scaling_group_id: {{get_resource: group}}, {policy}}}
        outputs:
          size: {{value: {{get_attr: [group, current_size]}}}}
    """)


def by(amount, measure="change_in_capacity", **more):
    properties = {"adjustment_type": measure, "scaling_adjustment": amount, **more}
    return ", ".join(f"{name}: {value}" for name, value in properties.items())


PERCENT = "percent_change_in_capacity"
SERVER = "{type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}"


@pytest.mark.parametrize(
    ("size", "policy", "after"),
    [
        (4, by(2), 6),
        (4, by(-9), 1),
        (4, by(99), 20),
        (4, by(7, "exact_capacity"), 7),
        (4, by(10, PERCENT), 5),
        (4, by(-10, PERCENT), 3),
        (10, by(29, PERCENT), 12),
        (10, by(-29, PERCENT), 8),
        (10, by(10, PERCENT, min_adjustment_step=3), 13),
        (10, by(-10, PERCENT, min_adjustment_step=3), 7),
    ],
)
def test_a_signal_resizes_the_group_and_its_outputs_follow(world, size, policy, after):
    stack = world.create(group(size, policy))

    stack.signal("policy")
    world.settle()

    assert stack.signal_outcomes() == [f"Applied: from {size} to {after}"]
    assert len(stack.members("group")) == stack.outputs["size"] == after
    assert stack.status == "CREATE_COMPLETE"


def test_a_signal_at_the_bound_changes_nothing_and_says_so(world):
    stack = world.create(group(20, by(1)))

    stack.signal("policy")
    world.settle()

    assert stack.signal_outcomes() == ["Declined: the group is at its maximum of 20"]
    assert stack["group"].status == "CREATE_COMPLETE"


def test_a_cooldown_declines_signals_but_not_a_person(world):
    stack = world.create(group(2, by(1, cooldown=60)))

    for seconds in (0, 30, 31):
        world.wait(seconds)
        stack.signal("policy")
        world.settle()
    stack.resize("group", 9)
    world.settle()

    assert stack.signal_outcomes() == [
        "Applied: from 2 to 3",
        "Declined: cooling down until 2030-01-01 00:01:00 UTC",
        "Applied: from 3 to 4",
    ]
    assert stack.outputs["size"] == 9


def test_the_groups_own_cooldown_starts_when_it_is_created(world):
    stack = world.create(group(2, by(1), cooldown=60))

    stack.signal("policy")
    world.settle()

    assert stack.signal_outcomes()[0].startswith("Declined: cooling down")


def test_while_a_group_scales_a_signal_is_declined_and_a_resize_waits(world):
    stack = world.create(group(1, by(1), member=SERVER))

    stack.signal("policy")
    stack.signal("policy")
    stack.resize("group", 4)
    world.settle()

    outcomes = ["Applied: from 1 to 2", "Declined: the group is already scaling"]
    assert (stack.signal_outcomes(), world.cloud.statuses) == (outcomes, ["ACTIVE"] * 4)


def test_during_an_update_a_scale_out_is_applied_and_a_scale_in_declined(world):
    for name, step in (("grown", 1), ("kept", -1)):
        stack = world.create(group(2, by(step), member=SERVER), name=name)
        stack.start_update(group(3, by(step), member=SERVER))
        world.wait(1)
        stack.signal("policy")
        world.settle()

        outcome = "Applied: from 3 to 4" if step > 0 else "Declined: the stack is being updated"
        assert stack.signal_outcomes() == [outcome]
        assert len(stack.members("group")) == 3 + (step > 0)


def test_scaling_in_removes_the_failed_first_and_then_the_oldest(world):
    stack = world.create(group(3, by(1), member=SERVER))
    _, *younger = stack.members("group")
    world.cloud.set(builds_fail=True)
    stack.signal("policy")
    world.settle()
    assert (stack.status, stack["group"].status) == ("CREATE_COMPLETE", "UPDATE_FAILED")

    stack.resize("group", 2)
    world.settle()

    assert stack.members("group") == younger
    assert (stack["group"].status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"] * 2)


def test_any_resize_replaces_the_members_that_failed(world):
    world.cloud.set(builds_fail=True)
    stack = world.create(group(2, by(1), member=SERVER))
    world.cloud.set(builds_fail=False)

    stack.resize("group", 3)
    world.settle()

    assert world.cloud.statuses == ["ACTIVE"] * 3


@pytest.mark.parametrize("size", [0, 21])
def test_a_resize_past_the_bounds_is_refused(world, size):
    stack = world.create(group(2, by(1)))

    with pytest.raises(commands.Refused, match="from 1 to 20"):
        stack.resize("group", size)


def test_a_policy_that_was_never_created_declines(world):
    world.cloud.set(builds_fail=True)
    stack = world.create(group(1, by(1), member=SERVER))

    stack.signal("policy")
    world.settle()

    assert stack.signal_outcomes() == ["Declined: the policy has not been created"]


def test_a_resize_past_the_limit_on_resources_is_declined(world):
    stack = world.create(group(2, by(1)).replace("max_size: 20", "max_size: 99999"))

    stack.resize("group", 60_000)
    world.settle()

    assert "limit of 50,000 resources" in stack.signal_outcomes()[0]
    assert stack["group"].sizing.size == 2


def test_a_member_still_being_built_stays_out_of_outputs_that_another_group_refreshes(world):
    other = "  other: {type: OS::Heat::AutoScalingGroup, properties: %s}\noutputs:"
    other %= "{min_size: 1, max_size: 2, resource: {type: OS::Heat::None}}"
    template = example("web_tier.yaml").replace("outputs:", other)
    member = {"web_tier/member.yaml": example("web_tier/member.yaml")}
    stack = world.create(template, files=member, size=1)

    stack.resize("web", 2)
    stack.resize("other", 2)
    world.wait(1)

    assert stack.outputs["addresses"] == "10.0.0.2"


def test_a_signal_that_changes_nothing_starts_no_cooldown_and_none_delays_an_update(world):
    stack = world.create("web_tier.yaml", size=1)
    stack.signal("scale_in")
    world.settle()
    assert stack["web"].cooldown_until is None

    stack.signal("scale_out")
    world.settle()
    cools_until = stack["web"].cooldown_until
    stack.update(size=3)

    assert stack.signal_outcomes()[1] == "Applied: from 1 to 2"
    assert (len(stack.members("web")), world.time < cools_until) == (3, True)
