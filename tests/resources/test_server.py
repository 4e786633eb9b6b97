import json

import pytest

from orchestrator.sandbox.glance import IMAGES
from orchestrator.sandbox.models import Address
from tests.support.world import hot


def server(**properties):
    properties = {"image": "cirros", "flavor": "m1.tiny", **properties}
    return hot(f"""
        resources:
          vm: {{type: OS::Nova::Server, properties: {json.dumps(properties)}}}
        outputs:
          vm: {{value: {{get_attr: [vm]}}}}
    """)


def test_its_properties_reach_the_cloud_and_its_attributes_come_back(world):
    nic = {"network": "private", "fixed_ip": "10.0.0.77"}

    stack = world.create(server(name="db", networks=[nic], tags=["blue"], metadata={"n": 1}))

    (made,), shown = world.cloud.servers, stack.outputs["vm"]
    assert (made.name, made.metadata) == ("db", {"n": "1"})
    assert (shown["networks"], shown["first_address"]) == ({"private": ["10.0.0.77"]}, "10.0.0.77")
    assert shown["tags"] == ["blue"]  # and not Hearth's tokens


def test_flavor_image_name_metadata_and_tags_change_in_place_all_at_once(world):
    stack = world.create(server(metadata={"old": "x"}))
    (before,) = world.cloud.servers

    stack.update(
        server(flavor="m1.small", image="debian", name="db", metadata={"a": "b"}, tags=["t"])
    )

    (after,) = world.cloud.servers
    assert (after.uuid, after.status, after.flavor) == (before.uuid, "ACTIVE", "m1.small")
    assert (IMAGES[after.image]["name"], after.name, after.metadata) == ("debian", "db", {"a": "b"})
    assert stack.outputs["vm"]["tags"] == ["t"]


@pytest.mark.parametrize(
    ("change", "is_replaced"),
    [
        ({"flavor": "m1.small", "flavor_update_policy": "REPLACE"}, True),
        ({"image": "debian", "image_update_policy": "REPLACE"}, True),
        ({"user_data": "x", "user_data_format": "RAW"}, True),
        ({"user_data": "x", "user_data_update_policy": "IGNORE"}, False),
    ],
)
def test_update_policies_decide_on_replacement(world, change, is_replaced):
    stack = world.create(server(user_data_format="RAW"))
    before = stack["vm"].physical_id

    stack.update(server(**{"user_data_format": "RAW", **change}))

    assert stack.status == "UPDATE_COMPLETE"
    assert (stack["vm"].physical_id != before) is is_replaced
    assert len(world.cloud.servers) == 1


def test_a_replacement_takes_over_the_port_and_so_the_address(world):
    stack = world.create("web_tier.yaml", size=1)
    (old,), (port,), address = world.cloud.servers, world.cloud.ports, stack.outputs["addresses"]

    stack.update(greeting="new")

    (new,) = world.cloud.servers
    assert new != old
    assert (new.ports.get(), stack.outputs["addresses"]) == (port, address)


def test_a_replacement_that_fails_gives_the_port_back(world):
    stack = world.create("web_tier.yaml", size=1)
    (old,) = world.cloud.servers
    world.cloud.set(builds_fail=True)

    stack.update(greeting="new")

    assert stack.status == "UPDATE_FAILED"
    assert world.cloud.ports[0].server == old


def test_a_resize_that_the_quota_refuses_is_tried_again_by_the_next_update(world):
    stack = world.create(server())
    world.cloud.set(max_cores=2)
    stack.update(server(flavor="m1.large"))
    assert "Quota exceeded for cores" in stack.reason

    world.cloud.set(max_cores=4)
    stack.update()

    assert (stack.status, world.cloud.servers[0].flavor) == ("UPDATE_COMPLETE", "m1.large")


def test_members_join_their_server_group(world):
    world.create("quota.yaml", size=2)

    assert [server.group.policy for server in world.cloud.servers] == ["affinity"] * 2


def test_an_aws_group_passes_its_tags_on_and_follows_its_launch_configuration(world):
    template = hot("""
        parameters:
          flavor: {type: string, default: m1.tiny}
        resources:
          launch:
            type: AWS::AutoScaling::LaunchConfiguration
            properties: {ImageId: cirros, InstanceType: {get_param: flavor}}
          group:
            type: AWS::AutoScaling::AutoScalingGroup
            properties:
              AvailabilityZones: [nova]
              LaunchConfigurationName: {get_resource: launch}
              MinSize: 2
              MaxSize: 2
              Tags: [{Key: role, Value: web}]
        outputs:
          addresses: {value: {get_attr: [group, InstanceList]}}
    """)
    stack = world.create(template)

    stack.update(flavor="m1.small")

    assert [(it.flavor, it.metadata["role"]) for it in world.cloud.servers] == [
        ("m1.small", "web")
    ] * 2
    assert sorted(stack.outputs["addresses"].split(",")) == ["10.0.0.2", "10.0.0.3"]


def test_a_rebuild_counts_as_destroying_and_a_resize_does_not(world):
    stack = world.create(server())

    assert stack.plan(server(image="debian")).destroys == {stack["vm"].id}
    assert stack.plan(server(flavor="m1.small")).destroys == set()


def test_a_fixed_address_goes_to_the_replacement_and_comes_back_if_that_fails(world):
    def holder():
        return Address.objects.get(ip="10.0.0.77").port.server.uuid

    fixed = {"networks": [{"network": "private", "fixed_ip": "10.0.0.77"}]}
    stack = world.create(server(**fixed))
    first = holder()
    world.cloud.set(builds_fail=True)
    stack.update(server(config_drive=True, **fixed))
    assert (stack.status, holder()) == ("UPDATE_FAILED", first)

    world.cloud.set(builds_fail=False)
    stack.update()

    assert holder() == stack["vm"].physical_id != first
