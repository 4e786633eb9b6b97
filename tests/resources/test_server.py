import json
import subprocess
from base64 import b64decode
from email import message_from_bytes

import pytest

from orchestrator.language.problems import TemplateError
from orchestrator.language.values import is_secret
from orchestrator.sandbox.glance import IMAGES
from orchestrator.sandbox.models import Address
from tests.support.world import hot

pytestmark = pytest.mark.slow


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
    assert (shown["networks"]["private"], shown["first_address"]) == (["10.0.0.77"], "10.0.0.77")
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


def user_data(world):
    return b64decode(world.cloud.servers[0].options["user_data"])


def parts(world):
    found = message_from_bytes(user_data(world)).get_payload()
    return {it.get_filename(): it.get_payload(decode=True).decode() for it in found}


def test_by_default_a_script_is_saved_where_heat_saves_it_and_run(world, tmp_path):
    script = "#!/bin/sh\necho grüß dich"
    world.create(server(user_data=script))
    (tmp_path / "log").mkdir()
    guest = {name: text.replace("/var/", f"{tmp_path}/") for name, text in parts(world).items()}

    exec(guest["part-handler.py"], handler := {})
    handler["handle_part"](None, *handler["list_types"](), "cfn-userdata", guest["cfn-userdata"])
    subprocess.run(["sh", "-c", guest["run-cfn-userdata"]], check=True)

    assert (tmp_path / "lib/heat-cfntools/cfn-userdata").read_text() == script
    assert (tmp_path / "log/heat-provision.log").read_text() == "grüß dich\n"


def test_new_user_data_can_rebuild_the_server(world):
    given = {"user_data_format": "RAW", "user_data_update_policy": "REBUILD"}
    stack = world.create(server(user_data="old", **given))

    stack.update(server(user_data="new", **given))

    assert (user_data(world), world.cloud.count("POST .*/action")) == (b"new", 1)


def test_user_data_that_is_too_long_fails_without_being_quoted(world):
    stack = world.create(server(user_data="x" * 50_000, user_data_format="RAW"))

    assert stack["vm"].reason.endswith("Nova takes up to 65,535.")


def test_only_the_key_in_its_user_data_opens_a_guests_document(world, client):
    stack = world.create(server(user_data_format="SOFTWARE_CONFIG", user_data="#cloud-config"))
    settings = json.loads(parts(world)["cfn-init-data"])["os-collect-config"]
    url = settings["request"]["metadata_url"]

    assert parts(world)["user-data"] == "#cloud-config"
    assert client.get(url).json() == {"os-collect-config": settings, "deployments": []}
    assert stack.outputs["vm"]["os_collect_config"] == settings
    assert is_secret(stack.row.outputs["vm"])
    assert (client.get(url[:-1]).status_code, client.post(url).status_code) == (404, 405)

    stack.delete()
    world.settle()
    assert client.get(url).status_code == 404


def test_ignition_gets_the_agents_settings_as_a_file(world):
    ignition = json.dumps({"ignition": {"version": "3.0.0"}})
    world.create(server(user_data_format="SOFTWARE_CONFIG", user_data=ignition))

    file = json.loads(user_data(world))["storage"]["files"][0]
    assert file["path"] == "/var/lib/heat-cfntools/cfn-init-data"
    assert "metadata_url" in file["contents"]["source"]


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ({"image": None}, "nothing to boot from"),
        ({"block_device_mapping_v2": [{"volume_id": "v"}]}, "more than one thing to boot from"),
        ({"block_device_mapping_v2": [{"volume_size": 1}]}, "exactly one source"),
        ({"networks": [{"port": "p", "fixed_ip": "10.0.0.9"}]}, "its own address"),
        ({"networks": [{"tag": "t"}]}, "names no network"),
    ],
)
def test_properties_that_do_not_go_together_are_refused(world, properties, words):
    with pytest.raises(TemplateError, match=words):
        world.start(server(**properties))


def test_a_server_in_error_gives_up_its_address_by_going_first(world):
    stack = world.create(server(networks=[{"subnet": "private-subnet", "fixed_ip": "10.0.0.77"}]))
    type(world.cloud.servers[0]).objects.update(status="ERROR")
    stack.mark("vm")

    stack.update()

    assert (stack.status, world.cloud.statuses) == ("UPDATE_COMPLETE", ["ACTIVE"])
    assert stack.outputs["vm"]["first_address"] == "10.0.0.77"


@pytest.mark.parametrize("text", ["made-up", "0b6f6c7e-52a5-4c0b-9d0e-3c1f6f1f0a11"])
def test_a_server_boots_from_what_the_sandbox_stubs(world, text):
    world.cloud.set(is_permissive=True)
    world.api.compute.delete(f"/servers/{world.api.id_of('server', text)}")

    stack = world.create(server(image=text, flavor=text, key_name=text, availability_zone="north"))

    assert stack.status == "CREATE_COMPLETE", stack.reason
