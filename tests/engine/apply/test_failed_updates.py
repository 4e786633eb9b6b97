"""An update that fails keeps what works, and says so."""

from collections import Counter

import pytest

from tests.support.world import example, hot

pytestmark = pytest.mark.slow

GROUP = hot("""
    parameters:
      flavor: {type: string, default: m1.tiny}
      drive: {type: boolean, default: false}
    resources:
      group:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 2
          max_size: 3
          resource:
            type: OS::Nova::Server
            properties:
              image: cirros
              flavor: {get_param: flavor}
              config_drive: {get_param: drive}
      second:
        type: OS::Heat::RandomString
        properties: {salt: {get_attr: [group, resource.1]}}
    outputs:
      members: {value: {get_attr: [group, refs]}}
""")


def test_members_that_run_are_kept_and_listed_although_their_update_failed(world):
    stack = world.create(GROUP)
    servers, members = world.cloud.servers, stack.outputs["members"]

    world.cloud.fail("POST /compute/servers", 403, times=99)
    stack.update(flavor="m1.small")
    stack.update(drive=True)

    assert stack.status == "UPDATE_FAILED"
    assert (world.cloud.servers, stack.outputs["members"]) == (servers, members)


def test_a_failed_group_that_is_renamed_keeps_its_servers_until_the_new_one_stands(world):
    world.cloud.set(max_instances=3)
    stack = world.create("quota.yaml", size=4)

    stack.update(example("quota.yaml").replace("  servers:", "  web:"), size=2)

    assert (stack.status, world.cloud.statuses) == ("UPDATE_FAILED", ["ACTIVE"] * 3)


def test_a_failed_member_does_not_shift_the_others_in_the_plan(world):
    stack = world.create(GROUP)
    world.cloud.set(builds_fail=True)
    stack.resize("group", 3)
    world.settle()
    world.cloud.set(builds_fail=False)

    assert "second" not in [change.path for change in stack.plan().changes]
    stack.update()

    assert len(stack.events(name="second", action="CREATE", state="COMPLETE")) == 1


def test_child_templates_that_did_their_part_are_not_failed_and_a_scale_in_keeps_them(world):
    world.cloud.set(max_instances=5)
    all_at_once = "      rolling_updates: {max_batch_size: 9}\n      min_size:"
    template = example("web_tier.yaml").replace("      min_size:", all_at_once)
    files = {"web_tier/member.yaml": example("web_tier/member.yaml")}
    stack = world.create(template, files=files, size=3)
    addresses = stack.outputs["addresses"]

    stack.update(greeting="new")

    members = stack.members("web")
    assert Counter(it.status for it in members) == {"UPDATE_COMPLETE": 2, "UPDATE_FAILED": 1}
    assert stack.outputs["addresses"] == addresses

    stack.update(size=2)
    assert stack.members("web") == [it for it in members if it.state == "COMPLETE"]
    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"] * 2)


def test_a_port_keeps_its_address_if_its_server_cannot_move_to_the_replacement(world):
    template = hot("""
        parameters:
          mac: {type: string, default: "fa:16:3e:aa:00:01"}
        resources:
          port:
            type: OS::Neutron::Port
            properties: {network: private, mac_address: {get_param: mac}}
          vm:
            type: OS::Nova::Server
            properties:
              image: cirros
              flavor: m1.tiny
              networks: [port: {get_resource: port}]
              user_data: {get_param: mac}
    """)
    stack = world.create(template)
    (old,) = world.cloud.ports
    world.cloud.set(builds_fail=True)

    stack.update(mac="fa:16:3e:aa:00:02")
    assert (stack["port"].physical_id, old.addresses.get().ip) == (old.uuid, "10.0.0.2")

    world.cloud.set(builds_fail=False)
    stack.update()
    (new,) = world.cloud.ports
    assert (new.mac_address, new.addresses.count()) == ("fa:16:3e:aa:00:02", 1)
    assert (stack.status, new.server.status) == ("UPDATE_COMPLETE", "ACTIVE")


def test_a_suspend_and_resume_do_not_hide_what_was_never_applied(world):
    stack = world.create(GROUP)
    world.cloud.fail("POST .*/action", 403)
    stack.update(flavor="m1.small")

    stack.suspend()
    stack.resume()
    world.settle()

    assert stack.members("group")[0].reason == "The next update has yet to apply: flavor."


def test_a_policy_that_was_never_made_has_no_address(world):
    world.cloud.set(builds_fail=True)

    assert world.create("web_tier.yaml", size=1).outputs["scale_out_url"] is None


@pytest.mark.parametrize("changes_worker", [False, True])
def test_a_nested_stack_fails_only_once_what_it_began_to_delete_is_gone(world, changes_worker):
    def child(resource):
        return {"child.yaml": hot(f"resources: {{{resource}}}")}

    slow = "slow: {type: OS::Heat::TestResource, properties: {wait_secs: 30}}"
    broken = "broken: {type: OS::Heat::TestResource, properties: {fail: true, wait_secs: 5}}"
    stack = world.start(hot("resources: {inner: {type: child.yaml}}"), files=child(slow))
    world.wait(1)

    stack.start_update(files=child(broken))
    world.wait(1)
    if changes_worker:
        world.restart_worker()
    world.settle()

    assert [(it.name, it.status) for it in stack.events()[-3:]] == [
        ("slow", "DELETE_COMPLETE"),
        ("inner", "UPDATE_FAILED"),
        ("shop", "UPDATE_FAILED"),
    ]


def test_the_next_worker_finishes_deleting_a_nested_stack_after_a_failure(world):
    child = hot("""
        resources:
          port: {type: OS::Neutron::Port, properties: {network: private}}
          slow: {type: OS::Heat::TestResource, properties: {wait_secs: 30}, depends_on: port}
    """)
    both = hot("""
        resources:
          inner: {type: child.yaml}
          disk: {type: OS::Cinder::Volume, properties: {size: 1}}
    """)
    stack = world.create(both, files={"child.yaml": child})
    world.cloud.fail("DELETE .*/volumes/", 403)

    stack.start_update(hot("resources: {}"))
    world.wait(1)
    world.restart_worker()
    world.settle()

    assert stack.reason == "disk: The cloud answered 403."
    assert stack.events(path="inner")[-1].status == "DELETE_COMPLETE"
    assert world.cloud.ports == []


def test_a_child_that_fails_leaves_nothing_in_progress_inside_while_others_go_on(world):
    child = hot("""
        parameters: {word: {type: string}}
        resources:
          group:
            type: OS::Heat::ResourceGroup
            properties:
              resource_def: {type: OS::Heat::RandomString, properties: {salt: {get_param: word}}}
          fragile:
            type: OS::Heat::TestResource
            depends_on: group
            properties: {fail: {if: [{equals: [{get_param: word}, new]}, true, false]}}
    """)
    template = hot("""
        parameters: {word: {type: string}}
        resources:
          child: {type: child.yaml, properties: {word: {get_param: word}}}
          slow:
            type: OS::Heat::TestResource
            properties: {value: {get_param: word}, wait_secs: 60}
    """)
    stack = world.create(template, files={"child.yaml": child}, word="old")

    stack.start_update(word="new")
    world.wait(10)

    statuses = [stack[it].status for it in ("slow", "child", "child/group")]
    assert statuses == ["UPDATE_IN_PROGRESS", "UPDATE_FAILED", "UPDATE_COMPLETE"]


def test_a_server_goes_before_the_port_that_an_unfinished_update_was_giving_it(world):
    template = hot("""
        resources:
          port:
            type: OS::Neutron::Port
            properties: {network: private, replacement_policy: REPLACE_ALWAYS}
          vm:
            type: OS::Nova::Server
            properties: {image: cirros, flavor: m1.tiny, networks: [{port: {get_resource: port}}]}
    """)
    stack = world.create(template)
    world.cloud.fail("POST .*/os-interface", 503, times=99)
    stack.start_update()
    world.wait(5)

    stack.update(hot("resources: {}"))

    deleted = [it.name for it in stack.events(action="DELETE", state="COMPLETE")]
    assert (stack.status, deleted) == ("UPDATE_COMPLETE", ["vm", "port", "port"])


def test_a_retrys_plan_does_not_threaten_what_never_started(world):
    stack = world.create(
        hot("""
            resources:
              first: {type: OS::Heat::TestResource, properties: {fail: true}}
              second: {type: OS::Heat::None, depends_on: first}
        """)
    )

    changes = [(it.verb, it.path) for it in stack.plan().changes]
    assert changes == [("replace", "first"), ("add", "second")]
