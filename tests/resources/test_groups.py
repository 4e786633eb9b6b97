"""ResourceGroup, ResourceChain and OS::Heat::Stack, beyond the values that Heat is asked for."""

import base64

import pytest

from orchestrator.language.problems import TemplateError
from tests.support.world import example, hot

ROLLING = example("rolling.yaml")


def names(stack):
    return [member.name for member in stack.members("nodes")]


def test_a_member_is_removed_by_its_id_and_its_name_is_not_used_again(world):
    stack = world.create(ROLLING)
    doomed = stack["nodes/1"].physical_id

    stack.update(remove=doomed)
    assert (names(stack), doomed in world.cloud.objects) == (["0", "2", "3", "4"], False)

    assert (stack.plan().problems, stack.plan(remove="").destroys) == ([], set())


def test_a_removal_policy_that_names_a_stranger_is_refused_before_another_goes_instead(world):
    stack = world.create(ROLLING)

    with pytest.raises(TemplateError) as caught:
        stack.update(ROLLING.replace("count: 4", "count: 3"), remove="node-1")

    assert "'node-1', which is no member of this group. Member 3 would be" in str(caught.value)
    assert (stack.status, len(world.cloud.servers)) == ("CREATE_COMPLETE", 4)
    assert [it.code for it in stack.plan(remove="node-1").problems] == ["unknown-member"]


def test_a_rollback_forgets_a_removal(world):
    stack = world.create(ROLLING)
    before = stack.members("nodes")
    world.cloud.set(builds_fail=True)

    stack.update(remove="1", rollback=True)

    assert (stack.status, stack.members("nodes")) == ("ROLLBACK_COMPLETE", before)


def test_a_server_is_given_the_text_of_the_config_that_it_names(world):
    world.create(ROLLING)

    text = b"#cloud-config\nwrite_files:\n- content: '1.10'\n  path: /etc/release\n"
    assert sum(base64.b64encode(text).decode() in body for body in world.cloud.bodies) == 4


@pytest.mark.parametrize(("concurrent", "seconds"), [(False, 30), (True, 10)])
def test_a_chains_links_wait_for_each_other_unless_it_is_concurrent(world, concurrent, seconds):
    start = world.time

    world.create(
        hot(f"""
            resources:
              chain:
                type: OS::Heat::ResourceChain
                properties:
                  resources: [OS::Heat::Delay, OS::Heat::Delay, OS::Heat::Delay]
                  resource_properties: {{min_wait: 10}}
                  concurrent: {concurrent}
        """)
    )

    assert (world.time - start).seconds == seconds


INLINE = hot("""
    parameters:
      wait: {type: number, default: 0}
    resources:
      child:
        type: OS::Heat::Stack
        properties:
          timeout: 2
          parameters: {wait: {get_param: wait}}
          template: |
            heat_template_version: rocky
            parameters: {wait: {type: number}}
            resources:
              delay: {type: OS::Heat::Delay, properties: {min_wait: {get_param: wait}}}
              group:
                type: OS::Heat::AutoScalingGroup
                properties: {min_size: 1, max_size: 3, resource: {type: OS::Heat::None}}
            outputs: {size: {value: {get_attr: [group, current_size]}}}
    outputs:
      inner: {value: {get_attr: [child, outputs]}}
""")


def test_a_stack_written_in_place_works_like_any_child_also_for_a_new_worker(world):
    stack = world.create(INLINE)
    world.restart_worker()

    stack.resize("child/group", 3)
    world.settle()

    assert stack.outputs == {"inner": {"size": 3}}


def test_a_stack_written_in_place_has_its_own_timeout(world):
    stack = world.create(INLINE, wait=600)

    assert stack.reason.startswith("child > delay: Timed out after the 2 min that child allows.")


def test_another_region_is_refused_by_name(world):
    with pytest.raises(TemplateError, match="cannot run in the region 'far'"):
        world.start(INLINE.replace("timeout: 2", "context: {region_name: far}"))


def test_an_entry_that_matched_nothing_counts_once_its_member_exists(world):
    stack = world.create(ROLLING)
    stack.update(ROLLING.replace("count: 4", "count: 6"), remove="4")

    stack.update(ROLLING.replace("count: 4", "count: 5"))

    assert names(stack) == ["0", "1", "2", "3", "5"]


def test_a_fault_that_only_a_later_index_brings_is_found_in_the_plan(world):
    child = hot("parameters: {n: {type: number, constraints: [range: {max: 1}]}}")
    member = "{type: child.yaml, properties: {n: '%index%'}}"
    group = f"{{type: OS::Heat::ResourceGroup, properties: {{count: 3, resource_def: {member}}}}}"

    with pytest.raises(TemplateError, match="cannot be 2"):
        world.start(hot(f"resources: {{group: {group}}}"), files={"child.yaml": child})
