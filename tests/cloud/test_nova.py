import pytest
from cryptography.hazmat.primitives import serialization

from orchestrator.language.values import is_secret
from orchestrator.models import Resource
from orchestrator.resources.nova import boot

from ..support.stories import PORT, SERVER, template

IMAGE, NETWORK, SUBNET = ({"get_param": it} for it in ("image", "network", "subnet"))
FAILING = dict.fromkeys(("sandbox_fail", "minicloud_fail"), "the disk is on fire")
BACK = """
    back: {type: OS::Neutron::Net}
    back_subnet:
      type: OS::Neutron::Subnet
      properties: {network: {get_resource: back}, cidr: 10.77.0.0/24}
"""
FLOATING = """
    public:
      type: OS::Neutron::FloatingIP
      properties: {floating_network: {get_param: external_network}}
"""
ON_PORT = [{"port": {"get_resource": "port"}}]
ON_BACK = {"subnet": {"get_resource": "back_subnet"}, "fixed_ip": "10.77.0.9"}
OUTPUTS = {it: {"get_attr": ["vm", it]} for it in ("addresses", "networks", "first_address")}


def server(world, others="", **properties):
    return template(world, SERVER + others, OUTPUTS, vm=properties)


def shown(world, stack):
    return world.api.compute.get(f"/servers/{stack['vm'].physical_id}")["server"]


def ports(world, **match):
    return list(world.api.network.list("/ports", "ports", **match))


def plugged(world, stack):
    """Its ports' ids, by address."""
    held = ports(world, device_id=stack["vm"].physical_id)
    return {it["fixed_ips"][0]["ip_address"]: it["id"] for it in held}


def made_for(world, row):
    return ports(world, description=f"Made for the server hearth-{row.id}")


def update(stack, text):
    stack.update(text)
    assert stack.status == "UPDATE_COMPLETE", stack.reason


def delete(world, stack):
    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE", stack.reason


@pytest.mark.sample
def test_a_replacement_is_handed_the_port_with_its_id_and_address(world):
    stack = world.create(server(world, PORT, networks=ON_PORT))
    old, before = stack["vm"].physical_id, plugged(world, stack)

    update(stack, server(world, PORT, networks=ON_PORT, user_data="#!/bin/sh"))

    assert stack["vm"].physical_id != old
    assert plugged(world, stack) == before
    assert before == {stack.outputs["first_address"]: stack["port"].physical_id}


@pytest.mark.parametrize("fault", [{"metadata": FAILING}, {"availability_zone": "nowhere"}])
@pytest.mark.long
def test_a_replacement_that_fails_hands_back_the_port_and_the_address(world, fault):
    networks = [*ON_PORT, ON_BACK]
    stack = world.create(server(world, PORT + BACK, networks=networks))
    old, before = stack["vm"].physical_id, plugged(world, stack)

    stack.update(server(world, PORT + BACK, networks=networks, config_drive=True, **fault))

    assert (stack.status, stack["vm"].physical_id) == ("UPDATE_FAILED", old)
    assert plugged(world, stack).keys() == before.keys(), stack.reason


def test_a_server_that_ends_in_error_takes_the_ports_made_for_it_along(world):
    stack = world.create(server(world, networks=[{"subnet": SUBNET}], metadata=FAILING))
    old = stack["vm"]
    assert "the disk is on fire" in stack.reason

    update(stack, server(world, networks=[{"subnet": SUBNET}]))
    healthy = stack["vm"]
    assert (made_for(world, old), len(made_for(world, healthy))) == ([], 1)

    delete(world, stack)
    assert made_for(world, healthy) == []


def test_a_boot_that_is_refused_leaves_no_port(world):
    stack = world.create(server(world, networks=[{"subnet": SUBNET}], availability_zone="nowhere"))

    assert "availability zone" in stack.reason
    assert made_for(world, stack["vm"]) == []


@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.long
def test_a_port_is_not_lost_if_the_worker_dies_before_the_boot(world, monkeypatch, is_deleted):
    def die_once(server):
        monkeypatch.setattr(boot, "_microversion", choose)
        if is_deleted:
            stack.delete()
        world.kill_worker()

    choose = boot._microversion
    monkeypatch.setattr(boot, "_microversion", die_once)
    stack = world.start(server(world, networks=[{"subnet": SUBNET}]))
    world.settle()
    row = Resource.objects.get(name="vm")

    assert stack.status == ("DELETE_COMPLETE" if is_deleted else "CREATE_COMPLETE")
    assert len(made_for(world, row)) == (0 if is_deleted else 1)


def test_a_delete_shows_that_the_server_is_locked_and_tries_until_the_deadline(world):
    stack = world.create(server(world), timeout_minutes=2)
    action = f"/servers/{stack['vm'].physical_id}/action"
    world.api.compute.post(action, {"lock": None})
    try:
        stack.delete()
        world.wait(10)
        assert (stack.status, "is locked" in stack["vm"].reason) == ("DELETE_IN_PROGRESS", True)
        world.settle()
        assert stack.status == "DELETE_FAILED"
        assert "Timed out" in stack.reason
        assert "is locked" in stack.reason
        stack.delete()
        world.wait(10)
    finally:
        world.api.compute.post(action, {"unlock": None})

    world.settle()
    assert stack.status == "DELETE_COMPLETE", stack.reason


@pytest.mark.long
def test_networks_change_in_place_and_a_port_that_someone_else_attached_stays(world):
    others, front = PORT + BACK, {"network": NETWORK}
    stack = world.create(server(world, others))
    same, first = stack["vm"].physical_id, plugged(world, stack)
    foreign = world.api.compute.post(
        f"/servers/{same}/os-interface",
        {"interfaceAttachment": {"net_id": stack["back"].physical_id}},
    )["interfaceAttachment"]["port_id"]

    update(stack, server(world, others, networks=[front, ON_BACK | {"tag": "back"}, *ON_PORT]))
    grown = plugged(world, stack)
    assert (len(grown), first.items() < grown.items()) == (4, True)
    assert "10.77.0.9" in stack.outputs["networks"][stack["back"].physical_id]

    extras = {"port_extra_properties": {"allowed_address_pairs": [{"ip_address": "10.77.0.99"}]}}
    update(stack, server(world, others, networks=[ON_BACK | extras]))
    assert set(plugged(world, stack).values()) == {grown["10.77.0.9"], foreign}
    assert made_for(world, stack["vm"])[0]["allowed_address_pairs"][0]["ip_address"] == "10.77.0.99"

    update(stack, server(world, others, networks=[{"allocate_network": "none"}]))
    assert list(plugged(world, stack).values()) == [foreign]
    assert (stack["vm"].physical_id, made_for(world, stack["vm"])) == (same, [])


@pytest.mark.long
def test_a_rollback_undoes_half_a_change_of_networks(world):
    stack = world.create(server(world, PORT + BACK))
    before = plugged(world, stack)
    networks = [{"network": NETWORK}, *ON_PORT, ON_BACK | {"fixed_ip": "192.0.2.1"}]

    stack.update(server(world, PORT + BACK, networks=networks), rollback=True)

    assert (stack.status, plugged(world, stack)) == ("ROLLBACK_COMPLETE", before)


def test_addresses_come_by_name_and_id_with_a_floating_ip_for_as_long_as_it_is_named(world):
    nic, name = {"subnet": SUBNET}, world.names["network"]
    floating = nic | {"floating_ip": {"get_resource": "public"}}
    stack = world.create(server(world, FLOATING, networks=[floating]))
    ((address, port),) = plugged(world, stack).items()
    network = world.api.find("network", name)

    fixed, public = stack.outputs["addresses"][name]
    assert (fixed["port"], fixed["network"]["name"]) == (port, name)
    assert [it["id"] for it in fixed["subnets"]] == network["subnet_ids"][:1]
    assert (public["OS-EXT-IPS:type"], stack.outputs["first_address"]) == ("floating", address)
    both = [address, public["addr"]]
    assert stack.outputs["networks"] == {name: both, network["id"]: both}

    update(stack, server(world, FLOATING, networks=[nic]))
    assert stack.outputs["networks"][name] == [address]


def test_one_update_resizes_rebuilds_and_relabels(world):
    given = {"user_data_update_policy": "REBUILD", "admin_pass": "first-password"}
    stack = world.create(server(world, **given))
    same = stack["vm"].physical_id
    given |= {"flavor": {"get_param": "other_flavor"}, "user_data": "#!/bin/sh", "name": "rebuilt"}
    given |= {"metadata": {"n": 1}, "tags": ["blue"]}
    assert stack.plan(server(world, **given)).destroys == {stack["vm"].id}

    update(stack, server(world, **given))
    update(stack, server(world, **given | {"admin_pass": "second-password"}))

    now = shown(world, stack)
    assert (now["id"], now["status"], now["name"]) == (same, "ACTIVE", "rebuilt")
    assert now["flavor"]["original_name"] == world.names["other_flavor"]
    assert (now["metadata"], "blue" in now["tags"]) == ({"n": "1"}, True)


def test_a_server_boots_from_a_new_volume_that_goes_with_it(world):
    root = {"image": IMAGE, "volume_size": 1, "delete_on_termination": True}
    disks = [root | {"volume_type": "__DEFAULT__"}]
    stack = world.create(server(world, image=None, block_device_mapping_v2=disks))
    assert stack.status == "CREATE_COMPLETE", stack.reason
    (volume,) = shown(world, stack)["os-extended-volumes:volumes_attached"]
    path = f"/volumes/{volume['id']}"
    assert (shown(world, stack)["image"], world.api.volume.get(path)["volume"]["size"]) == ("", 1)

    delete(world, stack)
    world.eventually(lambda: world.api.volume.get_if_present(path) is None)


def test_a_replacement_boots_from_the_same_volume_in_either_form(world):
    def status():
        found = world.api.volume.get_if_present(f"/volumes/{volume}")
        return found and found["volume"]["status"]

    wanted = {"size": 1, "imageRef": world.api.id_of("image", world.names["image"])}
    volume = world.api.volume.post("/volumes", {"volume": wanted})["volume"]["id"]
    world.eventually(lambda: status() == "available")
    disks = [{"device_name": "vda", "volume_id": volume}]
    stack = world.create(server(world, image="", block_device_mapping=disks))
    assert (stack.status, status()) == ("CREATE_COMPLETE", "in-use"), stack.reason

    update(stack, server(world, image="", block_device_mapping_v2=disks))
    assert shown(world, stack)["os-extended-volumes:volumes_attached"][0]["id"] == volume

    delete(world, stack)
    world.eventually(lambda: status() == "available")
    world.api.volume.delete(f"/volumes/{volume}")


def test_a_server_gets_a_generated_key_and_files(world):
    key = """
    key:
      type: OS::Nova::KeyPair
      properties: {name: {list_join: [., [ada, get_param: "OS::stack_id"]]}, save_private_key: true}
    certificate:
      type: OS::Nova::KeyPair
      properties: {name: {get_param: "OS::stack_id"}, type: x509}
    """
    given = {"key_name": {"get_resource": "key"}, "personality": {"/etc/motd": "Hello"}}
    given["block_device_mapping_v2"] = [{"volume_id": "", "boot_index": -1}]
    outputs = {it: {"get_attr": ["key", it]} for it in ("public_key", "private_key")}
    stack = world.create(template(world, SERVER + key, outputs, vm=given))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    assert shown(world, stack)["key_name"] == f"ada.{stack.id}"
    assert is_secret(stack.row.outputs["private_key"])
    assert stack["certificate"].attributes["private_key"] == ""
    private = serialization.load_pem_private_key(stack.outputs["private_key"].encode(), None)
    in_nova = world.api.find("keypair", f"ada.{stack.id}")["public_key"]
    assert serialization.load_ssh_public_key(in_nova.encode()) == private.public_key()
    assert stack.outputs["public_key"].split() == in_nova.split()[:2]


def test_a_key_pair_whose_name_is_taken_fails_and_leaves_the_other_alone(world):
    key = "key: {type: OS::Nova::KeyPair, properties: {name: {get_param: 'OS::stack_id'}}}"
    owner = world.create(template(world, key))
    same = {"name": owner.id, "public_key": owner["key"].attributes["public_key"]}

    rival = world.create(template(world, key, key=same), name="rival")
    assert "already exists" in rival.reason
    delete(world, rival)

    assert world.api.find("keypair", owner.id)


def test_a_key_pair_that_has_taken_the_name_of_the_stacks_own_is_left_alone(world):
    key = "key: {type: OS::Nova::KeyPair, properties: {name: {get_param: 'OS::stack_id'}}}"
    stack = world.create(template(world, key, {"key": {"get_attr": ["key", "public_key"]}}))
    world.api.compute.delete(path := f"/os-keypairs/{stack.id}")
    theirs = {"name": stack.id, "public_key": stack.outputs["key"]}
    world.api.compute.post("/os-keypairs", {"keypair": theirs})

    stack.check()
    assert stack["key"].reason == "It no longer exists in the cloud."
    stack.delete()
    world.settle()

    assert (stack.status, world.api.compute.delete(path)) == ("DELETE_COMPLETE", True)


def test_a_stopped_server_is_resized_and_relabelled_and_stays_stopped(world):
    stack = world.create(server(world))
    action = f"/servers/{stack['vm'].physical_id}/action"
    world.api.compute.post(action, {"os-stop": None})
    world.eventually(lambda: shown(world, stack)["status"] == "SHUTOFF")

    flavor = world.names["other_flavor"]
    stack.start_update(server(world, flavor=flavor, metadata={"a": "b"}, tags=["c"]))
    world.eventually(lambda: stack.row.state != "IN_PROGRESS")

    after = shown(world, stack)
    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert (after["status"], after["flavor"]["original_name"]) == ("SHUTOFF", flavor)


@pytest.mark.long
def test_a_field_that_a_servers_port_no_longer_sets_is_undone(world):
    def with_extras(**extras):
        return server(world, networks=[{"subnet": SUBNET, "port_extra_properties": extras}])

    def port():
        (found,) = ports(world, device_id=stack["vm"].physical_id)
        filtering = found["port_security_enabled"], len(found["security_groups"])
        return found["id"], found["allowed_address_pairs"], filtering

    stack = world.create(with_extras())
    before = port()

    for extras in (
        {"allowed_address_pairs": [{"ip_address": "192.0.2.7"}]},
        {"port_security_enabled": False, "value_specs": {"description": "Front"}},
    ):
        stack.update(with_extras(**extras))
        assert port() != before, stack.reason
        stack.update(with_extras())
        assert port() == before, stack.reason


@pytest.mark.long
def test_a_server_and_its_port_each_show_what_the_other_did_to_it(world):
    def on(address):
        outputs = OUTPUTS | {"device": {"get_attr": ["port", "device_id"]}}
        port = {"network": {"get_resource": "back"}, "fixed_ips": [{"ip_address": address}]}
        return template(world, SERVER + PORT + BACK, outputs, vm={"networks": ON_PORT}, port=port)

    stack = world.create(on("10.77.0.9"))
    assert stack.outputs["device"] == stack["vm"].physical_id

    update(stack, on("10.77.0.10"))
    assert stack.outputs["first_address"] == "10.77.0.10"


@pytest.mark.long
def test_a_server_shows_its_address_after_it_and_its_port_were_to_be_replaced(world):
    stack = world.create(server(world, PORT, networks=ON_PORT))
    vm = {"networks": ON_PORT, "availability_zone": "nowhere"}
    port = {"replacement_policy": "REPLACE_ALWAYS"}

    stack.update(template(world, SERVER + PORT, OUTPUTS, vm=vm, port=port))

    assert stack.status == "UPDATE_FAILED"
    assert [stack.outputs["first_address"]] == list(plugged(world, stack))


@pytest.mark.needs("sandbox")
def test_a_resize_that_nova_drops_in_silence_fails_the_update_and_can_be_tried_again(world):
    stack, larger = world.create(server(world)), server(world, flavor=world.names["other_flavor"])
    world.cloud.fail("POST .*/action", lambda: (202, None))

    stack.update(larger)

    assert "Resizing had no effect" in stack.reason
    update(stack, larger)


@pytest.mark.long
def test_a_rollback_never_reads_a_server_whose_port_has_given_up_its_address(world):
    others = """
    link:
      type: OS::Neutron::FloatingIPAssociation
      properties: {floatingip_id: {get_resource: public}, port_id: {get_resource: port}}
    reader: {type: OS::Heat::TestResource, properties: {value: {get_attr: [vm, first_address]}}}
    """
    resources = SERVER + PORT + FLOATING + others
    stack = world.create(template(world, resources, vm={"networks": ON_PORT}))
    vm = {"networks": ON_PORT, "config_drive": True, "metadata": FAILING}
    port = {"replacement_policy": "REPLACE_ALWAYS"}

    stack.update(template(world, resources, vm=vm, port=port), rollback=True)

    assert (stack.status, stack["reader"].status) == ("ROLLBACK_COMPLETE", "CREATE_COMPLETE")


def test_a_volume_shows_that_a_server_was_booted_with_it(world):
    volume = "    data: {type: OS::Cinder::Volume, properties: {size: 1}}"
    vm = {"block_device_mapping_v2": [{"volume_id": {"get_resource": "data"}, "boot_index": -1}]}
    outputs = {"status": {"get_attr": ["data", "status"]}}

    stack = world.create(template(world, SERVER + volume, outputs, vm=vm))

    assert stack.outputs == {"status": "in-use"}


@pytest.mark.long
def test_a_server_that_is_still_suspended_hands_its_port_to_its_replacement(world):
    stack = world.create(server(world, PORT, networks=ON_PORT))
    stack.suspend()
    world.settle()

    stack.resume()  # the update overtakes it
    update(stack, server(world, PORT, networks=ON_PORT, config_drive=True))

    assert list(plugged(world, stack).values()) == [stack["port"].physical_id]


def test_a_server_group_whose_name_is_left_empty_is_named_after_its_resource(world):
    group = "apart: {type: OS::Nova::ServerGroup, properties: {name: ''}}"

    stack = world.create(template(world, group, {"name": {"get_attr": ["apart", "show", "name"]}}))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    assert stack.outputs["name"].startswith("shop-apart-")
