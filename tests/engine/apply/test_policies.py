"""What a resource's keys and its environment say about how it may be treated."""

import pytest

from orchestrator import commands
from orchestrator.language.problems import TemplateError
from tests.support.templates import of, template
from tests.support.world import hot

PAIR = hot("""
    parameters:
      value: {type: string, default: one}
      replace: {type: boolean, default: false}
    resources:
      first:
        type: OS::Heat::TestResource
        properties: {value: {get_param: value}, update_replace: {get_param: replace}}
      second: {type: OS::Heat::TestResource, depends_on: first}
""")
SERVER = "type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}"


def entry(text):
    return f"resource_registry: {{resources: {{{text}}}}}"


def test_hooks_hold_each_action_until_they_are_cleared(world):
    hooks = "[pre-create, post-create, pre-update, post-update, pre-delete, post-delete]"
    stack = world.start(PAIR, environment=entry(f"'f*': {{hooks: {hooks}}}"))
    steps = [None, None, lambda: stack.start_update(value="two"), None, stack.delete, None]

    seen = []
    for step in steps:
        step and step()
        world.wait(5)
        seen.append((stack["first"].paused_at, stack["first"].status, stack.status))
        stack.clear_hook("first")
        world.wait(5)

    assert seen == [
        ("pre-create", "INIT_COMPLETE", "CREATE_IN_PROGRESS"),
        ("post-create", "CREATE_COMPLETE", "CREATE_IN_PROGRESS"),
        ("pre-update", "CREATE_COMPLETE", "UPDATE_IN_PROGRESS"),
        ("post-update", "UPDATE_COMPLETE", "UPDATE_IN_PROGRESS"),
        ("pre-delete", "UPDATE_COMPLETE", "DELETE_IN_PROGRESS"),
        ("post-delete", "DELETE_IN_PROGRESS", "DELETE_IN_PROGRESS"),
    ]
    assert stack.status == "DELETE_COMPLETE"
    assert [event.reason for event in stack.events(name="first")][:2] == [
        "CREATE paused until Hook pre-create is cleared",
        "Hook pre-create is cleared",
    ]


def test_a_hook_inside_a_group_outlives_its_worker_and_fires_with_no_change(world):
    stack = world.create("rolling.yaml")
    world.after_commits(1, world.kill_worker)

    stack.start_update(environment=entry("nodes: {'3': {hooks: pre-update}}"))
    world.wait(60)

    assert [it.paused_at for it in stack.members("nodes")] == ["", "", "", "pre-update"]
    stack.clear_hook("nodes/3")
    world.settle()
    assert stack.status == "UPDATE_COMPLETE"
    assert len(stack.events(reason__contains="paused until")) == 1


def test_a_hook_that_no_one_clears_ends_with_the_timeout(world):
    stack = world.create(PAIR, environment=entry("second: {hooks: pre-create}"), timeout_minutes=5)

    assert stack.reason == "second: Timed out after 5 min. No one cleared its pre-create hook."
    with pytest.raises(commands.Refused):
        commands.clear_hook(world.runtime, stack["second"], "pre-create", by="test")


@pytest.mark.parametrize(("action", "replace"), [("update", False), ("replace", True)])
def test_a_restricted_action_fails_the_update_and_leaves_the_resource(world, action, replace):
    restricted = entry(f"first: {{restricted_actions: {action}}}")
    stack = world.create(PAIR, replace=replace, environment=restricted)
    stack.update()
    assert stack.status == "UPDATE_COMPLETE"

    assert [it.code for it in stack.plan(value="two").problems] == ["restricted"]
    stack.update(value="two")

    assert stack.reason == f"first: {action} is restricted for resource."
    assert (stack["first"].status, stack["first"].attributes) == (
        "CREATE_COMPLETE",
        {"output": "one"},
    )


def test_what_is_retained_stays_in_the_cloud_and_the_plan_says_so(world):
    template = hot(f"""
        resources:
          kept: {{{SERVER}, deletion_policy: retain}}
          child: {{type: child.yaml, deletion_policy: Retain}}
          lost: {{{SERVER}}}
    """)
    stack = world.create(template, files={"child.yaml": hot(f"resources: {{in: {{{SERVER}}}}}")})
    kept = {stack[path].physical_id for path in ("kept", "child/in")}

    assert {it.path for it in stack.plan(hot("")).changes if it.retains} == {"kept", "child > in"}
    stack.update(hot(""))

    assert (set(world.cloud.objects), stack.row.health) == (kept, {})


def test_a_retained_group_still_deletes_the_members_that_it_sheds(world):
    template = hot(f"""
        resources:
          group:
            type: OS::Heat::AutoScalingGroup
            deletion_policy: Retain
            properties: {{min_size: 0, max_size: 2, desired_capacity: 2, resource: {{{SERVER}}}}}
    """)
    stack = world.create(template)

    stack.resize("group", 1)
    world.settle()

    assert len(world.cloud.servers) == 1


def external(server_id):
    return hot(f"""
        resources: {{server: {{type: OS::Nova::Server, external_id: {server_id}}}}}
        outputs: {{name: {{value: {{get_attr: [server, name]}}}}}}
    """)


def test_an_external_server_is_read_but_never_touched(world):
    owner = world.create(hot(f"resources: {{server: {{{SERVER}}}}}"), name="owner")
    writes = world.cloud.count("POST|PUT|DELETE")

    guest = world.create(external(owner["server"].physical_id))
    assert guest.outputs == {"name": world.cloud.servers[0].name}
    for act in (guest.check, guest.suspend, guest.resume, guest.update, guest.delete):
        act()
        world.settle()

    assert (guest.status, world.cloud.count("POST|PUT|DELETE")) == ("DELETE_COMPLETE", writes)


def test_a_server_can_be_let_go_and_taken_back(world):
    own = hot(f"resources: {{server: {{{SERVER}}}}}")
    stack = world.create(own)
    server_id = stack["server"].physical_id

    stack.update(external(server_id))
    assert stack["server"].external
    stack.update(own)

    assert (list(world.cloud.objects), stack["server"].external) == ([server_id], False)


def test_an_external_id_that_names_nothing_fails(world):
    stack = world.create(external("nothing"))

    assert stack.reason == "server: The cloud has no such object as the external nothing."


def test_metadata_follows_a_resize_without_an_update(world):
    stack = world.create(
        hot("""
            resources:
              group:
                type: OS::Heat::AutoScalingGroup
                properties: {min_size: 1, max_size: 5, resource: {type: OS::Heat::None}}
              watcher:
                type: OS::Heat::None
                metadata: {members: {get_attr: [group, current_size]}}
        """)
    )

    stack.resize("group", 3)
    world.settle()

    assert (stack["watcher"].metadata, stack.plan().changes) == ({"members": 3}, [])


def test_a_snapshot_policy_is_refused_by_name(world):
    with pytest.raises(TemplateError, match="does not support the deletion policy 'Snapshot'"):
        world.start(hot(f"resources: {{server: {{{SERVER}, deletion_policy: Snapshot}}}}"))


def test_a_condition_that_only_an_attribute_settles_is_planned_as_possible(world):
    child = hot(f"""
        parameters: {{word: {{type: string}}}}
        resources: {{server: {{{SERVER}, condition: {{equals: [{{get_param: word}}, one]}}}}}}
    """)
    user = "  child: {type: child.yaml, properties: {word: {get_attr: [first, output]}}}\n"
    stack = world.create(PAIR + user, files={"child.yaml": child})
    assert len(world.cloud.servers) == 1

    doomed = [(it.path, it.certain) for it in stack.plan(value="two").changes if it.destroys]
    stack.update(value="two")

    assert (doomed, world.cloud.servers) == ([("child > server", False)], [])


@pytest.mark.parametrize("name", ["server", "renamed"])
def test_a_server_that_an_external_id_names_is_not_deleted_with_its_old_row(world, name):
    stack = world.create(hot(f"resources: {{server: {{{SERVER}}}}}"))
    server_id = stack["server"].physical_id
    stack.mark("server")

    stack.update(external(server_id).replace("server", name))

    assert (stack.status, list(world.cloud.objects)) == ("UPDATE_COMPLETE", [server_id])


def test_a_retained_port_keeps_its_address_when_it_is_replaced(world):
    port = "type: OS::Neutron::Port, deletion_policy: Retain, properties: {network: private}"
    stack = world.create(hot(f"resources: {{port: {{{port}}}}}"))
    stack.mark("port")

    stack.update()

    assert [port.addresses.count() for port in world.cloud.ports] == [1, 1]


def test_a_delete_whose_hook_times_out_ends_the_create_that_it_interrupted(world):
    hooks = "resource_registry: {resources: {slow: {hooks: pre-delete}}}"
    slow = of("Heat::TestResource", wait_secs=30)
    stack = world.start(template(slow=slow), environment=hooks, timeout_minutes=1)
    world.wait(2)

    stack.delete()
    world.wait(600)

    assert (stack.status, stack["slow"].status) == ("DELETE_FAILED", "CREATE_FAILED")
    assert stack.reason.endswith("No one cleared its pre-delete hook.")
    stack.delete()
    world.wait(1)
    stack.clear_hook("slow")
    world.settle()
    assert stack.status == "DELETE_COMPLETE"
