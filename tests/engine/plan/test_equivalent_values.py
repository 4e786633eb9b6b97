"""An update compares values by what they mean, so another spelling destroys nothing."""

import json

import pytest

from orchestrator.sandbox.models import Record
from tests.support import templates as short

pytestmark = pytest.mark.slow

SERVER, PORT = "OS::Nova::Server", "OS::Neutron::Port"
BOOT = {"image": "cirros", "flavor": "m1.tiny"}


def template(kind, properties, **others):
    resources = {"it": {"type": kind, "properties": properties}, **others}
    return json.dumps({"heat_template_version": "2021-04-16", "resources": resources})


def writes(world):
    return world.cloud.count("^(POST|PUT|DELETE) (?!/identity)")


def assert_no_change(world, stack, new):
    before, physical_id = writes(world), stack["it"].physical_id
    assert stack.plan(new).changes == []
    stack.update(new)
    assert (stack.status, stack["it"].physical_id) == ("UPDATE_COMPLETE", physical_id)
    assert writes(world) == before


def naming_things(spelt):
    network = spelt("network", "private")
    boot = {"image": spelt("image", "cirros"), "flavor": spelt("flavor", "m1.tiny")}
    groups = [spelt("security_group", "default")]
    member = {"type": SERVER, "properties": boot | {"security_groups": groups}}
    return {
        SERVER: boot | {"networks": [{"network": network}], "security_groups": groups},
        PORT: {"network": network, "security_groups": groups},
        "OS::Cinder::Volume": {"size": 1, "image": boot["image"]},
        "OS::Neutron::FloatingIP": {"floating_network": spelt("network", "public")},
        "OS::Octavia::LoadBalancer": {"vip_subnet": spelt("subnet", "private-subnet")},
        "OS::Heat::AutoScalingGroup": {
            "min_size": 1,
            "max_size": 2,
            "resource": member,
            "rolling_updates": {"min_in_service": 1},
        },
    }


@pytest.mark.parametrize("kind", naming_things(lambda kind, name: name))
def test_a_name_and_its_id_are_the_same_object_in_both_directions(world, kind):
    by_name, by_id = (
        template(kind, naming_things(spelt)[kind]) for spelt in (lambda _, it: it, world.api.id_of)
    )
    stack = world.create(by_name)

    for new in (by_id, by_name):
        before = writes(world)
        assert not stack.plan(new).destroys
        stack.update(new)
        assert (stack.status, writes(world)) == ("UPDATE_COMPLETE", before)


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        (SERVER, BOOT, {"user_data": "", "security_groups": [], "personality": {}, "key_name": ""}),
        (SERVER, BOOT, {"config_drive": False, "scheduler_hints": {"group": ""}, "metadata": {}}),
        (SERVER, BOOT, {"security_groups": ["default"], "block_device_mapping_v2": []}),
        (SERVER, BOOT | {"tags": ["a", "b"]}, {"tags": ["b", "a", ""]}),
        (
            PORT,
            {"network": "private", "mac_address": "FA-16-3E-00-00-01"},
            {"mac_address": "fa:16:3e:00:00:01"},
        ),
        ("OS::Cinder::Volume", {"size": 1}, {"image": "", "availability_zone": "nova"}),
        ("OS::Heat::RandomString", {}, {"salt": "", "character_sequences": []}),
    ],
)
def test_a_default_or_another_spelling_is_no_change(world, kind, old, new):
    stack = world.create(template(kind, old))

    assert_no_change(world, stack, template(kind, old | new))


def test_a_floating_ip_whose_address_is_written_down_stays(world):
    kind, given = "OS::Neutron::FloatingIP", {"floating_network": "public"}
    stack = world.create(template(kind, given))
    address = stack["it"].attributes["floating_ip_address"]

    assert_no_change(world, stack, template(kind, given | {"floating_ip_address": address}))


def test_a_port_with_an_empty_list_of_groups_loses_the_default_one(world):
    stack = world.create(template(PORT, {"network": "private"}))

    stack.update(template(PORT, {"network": "private", "security_groups": []}))

    assert stack["it"].attributes["security_groups"] == []


def test_a_name_means_the_object_that_had_it_then(world):
    def volume(source):
        return template("OS::Cinder::Volume", {"source_volid": source})

    def make_master():
        made = world.api.volume.post("/volumes", {"volume": {"size": 1, "name": "master"}})
        world.wait(10)
        return made["volume"]["id"]

    first = make_master()
    stack = world.create(volume("master"))
    Record.objects.filter(uuid=first).update(name="retired")
    second = make_master()

    assert stack.plan(volume("master")).changes == stack.plan(volume(first)).changes == []
    assert [it.verb for it in stack.plan(volume(second)).changes] == ["replace"]


def test_a_spelling_that_the_plan_could_not_look_up_is_looked_up_by_the_update(world):
    stack = world.create(template(PORT, {"network": world.api.id_of("network", "private")}))
    port = stack["it"].physical_id
    world.cloud.fail("GET /network/networks", 503, times=99)

    stack.start_update(template(PORT, {"network": "private"}))
    world.cloud.heal()
    world.settle()

    assert (stack.status, stack["it"].physical_id) == ("UPDATE_COMPLETE", port)


def test_a_rollback_of_another_spelling_destroys_nothing_either(world):
    stack = world.create(template(PORT, {"network": "private"}))
    port, by_id = stack["it"].physical_id, {"network": world.api.id_of("network", "private")}
    last = {"type": "OS::Heat::TestResource", "depends_on": "it", "properties": {"fail": True}}

    stack.update(template(PORT, by_id, last=last), rollback=True)

    assert (stack.status, stack["it"].physical_id) == ("ROLLBACK_COMPLETE", port)


@pytest.mark.parametrize(
    ("kind", "given", "chosen", "shown_as"),
    [
        ("OS::Cinder::Volume", {"size": 1}, "availability_zone", "availability_zone"),
        (SERVER, BOOT, "availability_zone", "OS-EXT-AZ:availability_zone"),
        ("OS::Neutron::FloatingIP", {"floating_network": "public"}, *["floating_ip_address"] * 2),
    ],
)
def test_a_value_that_was_only_written_down_can_go_again(world, kind, given, chosen, shown_as):
    stack = world.create(plain := template(kind, given))
    before, written = stack["it"].physical_id, {chosen: stack["it"].attributes["show"][shown_as]}

    stack.update(template(kind, given | written, last=short.failing("it")), rollback=True)
    assert (stack.status, stack["it"].physical_id) == ("ROLLBACK_COMPLETE", before)

    assert_no_change(world, stack, template(kind, given | written))
    assert_no_change(world, stack, plain)


def test_a_row_of_the_first_release_knows_what_its_names_meant(world):
    network = world.api.id_of("network", "private")
    stack = world.create(template(PORT, {"network": "private"}))
    world.forget_provenance()

    world.api.network.put(f"/networks/{network}", {"network": {"name": "former"}})
    namesake = world.api.network.post("/networks", {"network": {"name": "private"}})["network"]

    assert stack.plan(template(PORT, {"network": namesake["id"]})).destroys
    assert_no_change(world, stack, template(PORT, {"network": network}))


def test_the_default_group_beside_others_is_a_change_for_an_ec2_instance(world):
    given = {"ImageId": "cirros", "InstanceType": "m1.tiny", "SecurityGroupIds": [short.ref("g")]}
    kind, group = "AWS::EC2::Instance", short.of("Neutron::SecurityGroup")
    stack = world.create(template(kind, given, g=group))

    assert stack.plan(template(kind, given | {"SecurityGroups": ["default"]}, g=group)).changes


def test_a_ports_new_name_does_not_reach_what_reads_its_servers_addresses(world):
    def named(name):
        addresses = {"list_join": [" ", {"get_attr": ["it", "networks", "private"]}]}
        return short.template(
            port=short.of("Neutron::Port", network="private", name=name),
            it=short.server(networks=[{"port": short.ref("port")}]),
            reader=short.server(user_data=addresses),
        )

    stack = world.create(named("old"))
    reader, public = stack["reader"].physical_id, world.api.id_of("network", "public")
    by_hand = {"floating_network_id": public, "port_id": stack["port"].physical_id}
    world.api.network.post("/floatingips", {"floatingip": by_hand})

    assert not stack.plan(named("new")).destroys
    stack.update(named("new"))

    assert stack["reader"].physical_id == reader
