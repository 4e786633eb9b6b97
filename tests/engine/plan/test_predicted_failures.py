"""A failure that is certain is avoided, or the plan refuses or warns, with the way out."""

import json

import pytest

from orchestrator import commands
from orchestrator.language.problems import TemplateError
from orchestrator.sandbox.models import Record, Server
from tests.support.heat import Heat
from tests.support.templates import BOOT, failing, of, port, ref, server, template, volume
from tests.support.world import source_of

pytestmark = pytest.mark.slow


def said(plan):
    return " ".join(map(str, plan.problems))


@pytest.mark.parametrize(
    "given",
    [{"flavor": "nil"}, {"image": "nil"}, {"key_name": "nil"}, {"networks": [{"network": "nil"}]}],
    ids=lambda given: next(iter(given)),
)
def test_what_the_cloud_lacks_is_refused_at_any_depth(world, given):
    group = of("Heat::ResourceGroup", count=2, resource_def={"type": "child.yaml"})
    body = {"stack_name": "shop", "template": template(first=server(), group=group)}
    body["files"] = {"child.yaml": template(it=server(**given))}

    error = Heat(world).refusal("POST", "/stacks", body)

    assert f"child.yaml: resources.it.properties.{next(iter(given))}" in error["message"]
    assert ("'nil'" in error["message"], world.cloud.servers) == (True, [])


def test_a_name_that_the_same_update_makes_need_not_exist_yet(world):
    key = of("Nova::KeyPair", name="deploy")

    stack = world.create(template(key=key, it=server(depends_on=["key"], key_name="deploy")))

    assert stack.status == "CREATE_COMPLETE"


def test_an_object_that_stays_may_outlive_what_it_was_made_with(world):
    keys = world.create(template(key=of("Nova::KeyPair", name="deploy")), name="keys")
    stack = world.create(template(it=server(key_name="deploy")))
    keys.delete()
    world.settle()

    stack.update(template(it=server(key_name="deploy", name="renamed")))

    assert stack.status == "UPDATE_COMPLETE"
    with pytest.raises(TemplateError, match="no key pair 'deploy'"):
        stack.plan(template(it=server(key_name="deploy", user_data="new")))


NETWORK = {
    "net": of("Neutron::Net"),
    "subnet": of("Neutron::Subnet", network=ref("net"), cidr="10.8.0.0/24"),
}
ZONE = {"zone": of("Designate::Zone", name="shop.example.", email="a@shop.example")}
HOST = {"host": server(), "disk": of("Cinder::Volume", size=1)}
UNIQUE = {
    "attachment": (
        HOST,
        of("Cinder::VolumeAttachment", instance_uuid=ref("host"), volume_id=ref("disk")),
    ),
    "key pair": ({}, of("Nova::KeyPair", name="deploy")),
    "port": ({}, port("10.0.0.50")),
    "server": ({"port": port("10.0.0.50")}, server(networks=[{"port": ref("port")}])),
    "record set": (
        ZONE,
        of("Designate::RecordSet", zone=ref("zone"), name="www", type="A", records=["192.0.2.1"]),
    ),
    "interface": (
        NETWORK | {"router": of("Neutron::Router")},
        of("Neutron::RouterInterface", router=ref("router"), subnet=ref("subnet")),
    ),
}


@pytest.mark.parametrize("case", UNIQUE)
def test_what_cannot_exist_twice_is_kept_when_its_key_is_renamed_and_on_rollback(world, case):
    others, it = UNIQUE[case]
    stack = world.create(template(**others, before=it))
    original = stack["before"].physical_id

    stack.update(template(**others, after=it, last=failing("after")), rollback=True)
    assert (stack.status, stack["before"].physical_id) == ("ROLLBACK_COMPLETE", original)

    plan = stack.plan(template(**others, after=it))
    stack.update(template(**others, after=it))
    assert [it.because for it in plan.changes] == ["it is renamed from before"]
    assert (stack.status, stack["after"].physical_id) == ("UPDATE_COMPLETE", original)
    assert (plan.problems, world.cloud.count("^DELETE")) == ([], 0)


def test_a_new_port_takes_the_address_of_one_that_is_removed(world):
    stack = world.create(template(old=port("10.0.0.50")))

    stack.update(template(new=port("10.0.0.50", mac_address="fa:16:3e:00:00:07")))

    assert stack.status == "UPDATE_COMPLETE"
    assert [it.addresses.get().ip for it in world.cloud.ports] == ["10.0.0.50"]


def test_a_value_that_passes_between_siblings_is_foreseen_unless_they_are_in_order(world):
    stack = world.create(template(a=port("10.0.0.50"), b=port("10.0.0.51")))
    swapped = template(a=port("10.0.0.51"), b=port("10.0.0.50"))
    in_order = template(a=port("10.0.0.52"), b=port("10.0.0.50", depends_on=["a"]))

    assert "Take the address from 'a' in one update" in said(stack.plan(swapped))
    assert "'a' keeps the same address" in said(
        stack.plan(template(a=port("10.0.0.50"), b=port("10.0.0.50")))
    )
    assert stack.plan(in_order).problems == []
    stack.update(in_order)
    assert stack.status == "UPDATE_COMPLETE"


def test_a_replacement_that_needs_what_the_old_object_holds_is_foreseen(world):
    def balancer(**more):
        given = {"vip_subnet": "private-subnet", "vip_address": "10.0.0.60"}
        return template(it=of("Octavia::LoadBalancer", **given, **more))

    ports, balanced = world.create("port.yaml", name="ports"), world.create(balancer())

    assert "the old one still has the MAC address" in said(ports.plan())
    assert balanced.plan(balancer(provider="ovn")).problems == []  # the old one goes first


def test_an_object_that_has_vanished_holds_nothing_that_its_replacement_needs(world):
    mac = "fa:16:3e:00:00:99"
    stack = world.create(template(a=of("Neutron::Port", network="private", mac_address=mac)))
    world.api.network.delete(f"/ports/{stack['a'].physical_id}")
    stack.check()

    plan = stack.plan()
    assert ([it.verb for it in plan.changes], plan.problems) == (["replace"], [])
    stack.update()
    assert stack.status == "UPDATE_COMPLETE"


def test_a_volume_whose_create_has_no_answer_yet_can_be_planned_away(world):
    world.cloud.fail("POST .*/volumes", world.cloud.time_out)
    stack = world.start(template(disk=of("Cinder::Volume", size=1)))
    world.wait(1)

    assert stack.plan(template()).problems == []
    assert world.cloud.count("GET .*/volumes/$") == 0


def test_a_subnet_with_ports_is_not_widened_but_an_empty_one_is(world):
    wider = NETWORK | {"subnet": of("Neutron::Subnet", network=ref("net"), cidr="10.8.0.0/23")}
    moved = NETWORK | {"subnet": of("Neutron::Subnet", network=ref("net"), cidr="10.9.0.0/24")}
    user = of("Neutron::Port", ["subnet"], network=ref("net"), name="door")
    stack = world.create(template(**NETWORK, port=user))

    with pytest.raises(TemplateError, match=r"in use by the port 'door'.* in an earlier update"):
        stack.plan(template(**wider, port=user))
    assert "'subnet' cannot be deleted" in said(stack.plan(template(**moved, port=user)))
    assert stack.plan(template()).problems == []

    stack.update(template(**NETWORK))
    stack.update(template(**wider))
    assert stack.status == "UPDATE_COMPLETE"


def disk_and_app(size, **more):
    app = of("Heat::TestResource", ["disk"], value=str(size), **more)
    return template(disk=of("Cinder::Volume", size=size), app=app)


@pytest.mark.parametrize("way", ["roll back", "go back"])
def test_the_way_back_keeps_a_volume_that_grew_and_restores_the_rest(world, way):
    stack = world.create(disk_and_app(1))
    volume = stack["disk"].physical_id

    stack.update(disk_and_app(2, fail=way == "roll back"), rollback=True)
    if way == "go back":
        assert "'size' stays 2" in said(stack.plan(disk_and_app(1)))
        stack.update(disk_and_app(1))

    assert stack.status.endswith("COMPLETE")
    assert stack.reason.endswith("disk: 'size' stays 2, since it cannot be lowered.")
    assert (stack["disk"].physical_id, stack["app"].attributes["output"]) == (volume, "1")
    assert stack.plan(disk_and_app(1)).changes == []
    stack.update(disk_and_app(3))
    assert Record.objects.get(uuid=volume).fields["size"] == 3


def test_a_volume_cannot_be_asked_to_shrink(world):
    stack = world.create(disk_and_app(2))

    with pytest.raises(TemplateError, match=r"'size' cannot be lowered from 2. Write 2 or more"):
        stack.plan(disk_and_app(1))


@pytest.mark.parametrize(("policy", "rebuilds"), [("REBUILD", 2), ("IGNORE", 0)])
def test_a_rollback_keeps_a_server_that_the_update_changed_in_place(world, policy, rebuilds):
    stack = world.create(template(it=server(user_data="old")))
    original = stack["it"].physical_id

    changed = server(user_data="new", user_data_update_policy=policy)
    stack.update(template(it=changed, last=failing("it")), rollback=True)

    assert (stack.status, stack["it"].physical_id) == ("ROLLBACK_COMPLETE", original)
    assert sum("rebuild" in it for it in world.cloud.bodies) == rebuilds


@pytest.mark.parametrize("rollback", [False, True])
def test_the_old_server_gets_its_port_back_when_its_replacement_times_out(world, rollback):
    def stack_with(text):
        it = server(networks=[{"port": ref("port")}], user_data=text)
        return template(port=port("10.0.0.50"), it=it)

    stack = world.create(stack_with("old"), timeout_minutes=1)
    original = stack["it"].physical_id
    world.cloud.set(build_seconds=200)

    stack.update(stack_with("new"), rollback=rollback)

    assert stack.status == ("ROLLBACK_COMPLETE" if rollback else "UPDATE_FAILED")
    assert [(it.uuid, it.ports.count()) for it in Server.objects.all()] == [(original, 1)]


def test_what_reads_a_servers_address_follows_when_its_port_changes_in_place(world):
    def stack_with(address):
        reader = of(
            "Heat::TestResource", update_replace_value={"get_attr": ["it", "first_address"]}
        )
        return template(
            port=port(address), it=server(networks=[{"port": ref("port")}]), reader=reader
        )

    stack = world.create(stack_with("10.0.0.50"))

    stack.update(stack_with("10.0.0.51"))

    assert stack["reader"].properties["update_replace_value"] == "10.0.0.51"
    assert stack.plan().changes == []


def test_a_path_that_finds_nothing_draws_a_warning(world):
    member = {
        "type": "OS::Heat::Value",
        "properties": {"value": {"get_param": ["names", "%index%"]}},
    }
    whole = json.loads(template(it=of("Heat::ResourceGroup", resource_def=member)))
    whole["parameters"] = {"names": {"type": "comma_delimited_list", "default": "a,b"}}

    answer = Heat(world).ask("POST", "/stacks/preview", {"stack_name": "shop", "template": whole})

    (problem,) = answer["problems"]
    assert (problem["severity"], "fills in its index" in problem["advice"]) == ("warning", True)


def test_a_nested_stacks_second_delete_reads_in_progress_once_it_is_accepted(world):
    heat = Heat(world)
    files = {"child.yaml": template(disk=of("Cinder::Volume", size=1))}
    root = heat.create(json.loads(template(child={"type": "child.yaml"})), files=files)
    nested = heat.nested(root, "child")
    world.cloud.fail("DELETE /block-storage", 403)
    heat.change("DELETE", nested, expect=204)
    assert heat.status(nested) == "DELETE_FAILED"

    heat.ask("DELETE", nested, expect=204)

    assert heat.status(nested) == "DELETE_IN_PROGRESS"
    world.settle()
    assert heat.status(nested) == "DELETE_COMPLETE"


def test_a_volume_that_is_gone_may_come_back_smaller(world):
    stack = world.create(template(it=volume(size=2)))
    world.api.volume.delete(f"/volumes/{stack['it'].physical_id}")
    world.wait(10)
    stack.scan()

    stack.update(template(it=volume(size=1)))

    assert (stack.status, stack["it"].attributes["size"]) == ("UPDATE_COMPLETE", "1")


def test_a_volume_that_grew_under_the_first_release_does_not_block_going_back(world):
    stack = world.create(template(it=volume(size=2)))
    world.forget_provenance()

    assert "'size' stays 2" in said(stack.plan(template(it=volume(size=1))))


def test_a_server_that_is_to_be_retained_is_not_rebuilt_under_another_name(world):
    on_port = {"networks": [{"port": ref("port")}], "user_data_update_policy": "REBUILD"}
    blue = server(**on_port) | {"deletion_policy": "Retain"}
    stack = world.create(template(port=port("10.0.0.50"), blue=blue))

    plan = stack.plan(template(port=port("10.0.0.50"), green=server(user_data="x", **on_port)))

    assert {(it.verb, it.path) for it in plan.changes} == {("add", "green"), ("delete", "blue")}
    assert "'blue' still has the port" in said(plan)
    stack.update(template(port=port("10.0.0.50"), blue=server(**on_port)))  # so that it can go


def test_what_any_member_of_a_large_group_will_make_can_be_named(world):
    pair = {"type": "OS::Nova::KeyPair", "properties": {"name": "k%index%"}}
    pairs = of("Heat::ResourceGroup", count=22, resource_def=pair)

    plan = commands.preview_create(
        world.runtime,
        world.project,
        "shop",
        source_of(template(g=pairs, it=server(depends_on="g", key_name="k1"))),
    )

    assert plan.problems == []


def test_a_refusal_does_not_name_a_port_by_its_hidden_name(world):
    def subnet_of(cidr):
        resources = {
            "net": of("Neutron::Net"),
            "sub": of("Neutron::Subnet", network=ref("net"), cidr=cidr),
            "it": of("Neutron::Port", ["sub"], network=ref("net"), name={"get_param": "word"}),
        }
        hidden = {"word": {"type": "string", "hidden": True}}
        return json.dumps(json.loads(template(**resources)) | {"parameters": hidden})

    stack = world.create(subnet_of("10.8.0.0/24"), word="correct-horse")

    with pytest.raises(TemplateError, match=r"in use by the port '\*{6}'"):
        stack.plan(subnet_of("10.8.0.0/16"))


def test_a_missing_key_pair_is_refused_though_its_server_has_the_same_name(world):
    with pytest.raises(TemplateError, match="no key pair 'web'"):
        world.create(template(it=server(name="web", key_name="web")))


def test_a_floating_ip_follows_its_port_to_a_new_address(world):
    def at(address):
        floating = of("Neutron::FloatingIP", floating_network="public", port_id=ref("port"))
        return template(port=port(address), ip=floating)

    stack = world.create(at("10.0.0.11"))

    stack.update(at("10.0.0.12"))

    shown = world.api.network.get(f"/floatingips/{stack['ip'].physical_id}")["floatingip"]
    assert (stack.status, shown["fixed_ip_address"]) == ("UPDATE_COMPLETE", "10.0.0.12")


def test_what_reads_an_instances_address_follows_its_port(world):
    def at(address):
        given = {"ImageId": "cirros", "InstanceType": "m1.tiny", "NetworkInterfaces": [ref("port")]}
        instance = {"type": "AWS::EC2::Instance", "properties": given}
        reader = of("Heat::Value", value={"get_attr": ["it", "PrivateIp"]})
        return template(port=port(address), it=instance, reader=reader)

    stack = world.create(at("10.0.0.11"))

    stack.update(at("10.0.0.12"))

    assert stack["reader"].properties["value"] == "10.0.0.12"


def test_what_reads_a_servers_addresses_after_an_association_follows_that(world):
    def joined_to(name):
        floating = of("Neutron::FloatingIP", floating_network="public")
        return template(
            vm=server(networks=[{"network": "private"}]),
            old=floating,
            new=floating,
            link=of("Nova::FloatingIPAssociation", floating_ip=ref(name), server_id=ref("vm")),
            reader=of("Heat::Value", ["link"], value={"get_attr": ["vm", "networks", "private"]}),
        )

    stack = world.create(joined_to("old"))

    stack.update(joined_to("new"))

    assert stack["reader"].properties["value"][1] == stack["new"].attributes["floating_ip_address"]
    assert stack.plan().changes == []


def test_an_empty_group_warns_of_an_image_that_its_first_member_would_lack(world):
    member = {"type": "OS::Nova::Server", "properties": BOOT | {"image": "nil"}}
    group = of("Heat::AutoScalingGroup", min_size=0, max_size=1, resource=member)

    stack = world.create(template(web=group))

    assert stack.status == "CREATE_COMPLETE"
    assert "The cloud has no image 'nil'" in said(stack.plan())
