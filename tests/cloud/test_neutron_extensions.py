"""What is particular to the types of Neutron's extensions."""

import pytest

from orchestrator.language.problems import TemplateError
from orchestrator.language.values import masked, reveal
from orchestrator.resources.neutron import (
    ExtraRouteSet,
    IKEPolicy,
    IPsecSiteConnection,
    QoSBandwidthLimitRule,
    RBACPolicy,
    Segment,
    Trunk,
)
from orchestrator.sandbox.dispatch import answer
from orchestrator.sandbox.neutron import service

from ..support.stories import template

POOLED = """
    pool:
      type: OS::Neutron::SubnetPool
      properties: {prefixes: [10.80.1.0/24, 10.80.0.0/24], default_prefixlen: 24}
    net: {type: OS::Neutron::Net}
    large:
      type: OS::Neutron::Subnet
      properties: {network: {get_resource: net}, subnetpool: {get_resource: pool}}
    small:
      type: OS::Neutron::Subnet
      depends_on: large
      properties: {network: {get_resource: net}, subnetpool: {get_resource: pool}, prefixlen: 26}
"""
LIMITED_PORT = """
        port:
          type: OS::Neutron::Port
          properties: {network: {get_param: network}, qos_policy: {get_resource: policy}}
"""
ON_SEGMENT = """
        subnet:
          type: OS::Neutron::Subnet
          properties:
            network: {get_resource: net}
            cidr: 10.82.0.0/24
            segment: {get_resource: it}
"""


def route(number):
    return {"destination": f"10.{number}.0.0/16", "nexthop": "10.72.0.9"}


def sub_port(port, vlan):
    return {"port": port, "segmentation_type": "vlan", "segmentation_id": vlan}


def test_subnets_take_their_blocks_from_a_pool_that_can_only_grow(world):
    stack = world.create(template(world, POOLED))
    blocks = [stack[it].attributes["cidr"] for it in ("large", "small")]
    assert blocks == ["10.80.0.0/24", "10.80.1.0/26"], stack.reason
    assert stack.plan(template(world, POOLED, pool={"prefixes": ["10.80.0.0/23"]})).changes == []

    stack.update(template(world, POOLED, pool={"prefixes": ["10.80.0.0/22"]}))
    assert stack["pool"].attributes["show"]["prefixes"] == ["10.80.0.0/22"], stack.reason
    stack.update(template(world, POOLED))

    assert "Existing prefixes must be a subset of the new prefixes" in stack.reason


@pytest.mark.needs("admin", "network:qos")
def test_a_port_has_a_policy_that_shows_its_rules(world):
    resources = QoSBandwidthLimitRule.example.rstrip() + LIMITED_PORT
    outputs = {"limit": {"get_attr": ["policy", "rules", 0, "max_kbps"]}}

    stack = world.create(template(world, resources, outputs))

    assert stack.outputs == {"limit": 1000}, stack.reason
    assert stack["port"].attributes["qos_policy_id"] == stack["policy"].physical_id


@pytest.mark.needs("admin", "network:segment")
def test_a_subnet_is_on_a_segment_of_its_network(world):
    stack = world.create(template(world, Segment.example.rstrip() + ON_SEGMENT))

    segment = stack["it"].physical_id
    assert stack["subnet"].attributes["show"]["segment_id"] == segment, stack.reason
    assert segment in [it["id"] for it in stack["net"].attributes["segments"]]


@pytest.mark.sample
def test_an_object_with_no_token_is_not_taken_from_its_owner_even_after_a_crash(world, monkeypatch):
    theirs = world.create(template(world, RBACPolicy.example), name="theirs")
    create = RBACPolicy.create
    monkeypatch.setattr(RBACPolicy, "create", lambda *it: world.kill_worker() or create(*it))

    same = {"object_id": theirs["net"].physical_id}
    stack = world.create(template(world, RBACPolicy.example, it=same))
    assert stack["it"].reason == "It exists already, and this resource did not create it."
    stack.delete()
    world.settle()

    assert world.api.network.get(f"/rbac-policies/{theirs['it'].physical_id}")


def test_a_set_of_routes_leaves_the_routers_other_routes_alone(world):
    def update(*numbers):
        stack.update(template(world, example, it={"routes": list(map(route, numbers))}))
        routes = world.api.network.get(path)["router"]["routes"]
        return sorted(int(it["destination"].split(".")[1]) for it in routes)

    stack = world.create(
        template(world, example := ExtraRouteSet.example, {"id": {"get_resource": "it"}})
    )
    path, theirs = f"/routers/{stack.outputs['id']}", {"router": {"routes": [route(99)]}}
    world.api.network.put(f"{path}/add_extraroutes", theirs)

    assert update(74, 75) == [74, 75, 99]
    assert update(74, 99) == [74, 75, 99]
    assert stack["it"].reason == "The router has a route to 10.99.0.0/16 already."
    assert update() == [99]
    world.api.network.put(f"{path}/remove_extraroutes", theirs)


@pytest.mark.needs("network:trunk")
def test_a_disabled_trunk_changes_its_own_subports_and_keeps_others(world):
    def with_child_on(vlan, **others):
        ports = [sub_port({"get_resource": "child"}, vlan)]
        wanted = {"sub_ports": ports, "admin_state_up": vlan == 7, **others}
        return template(world, Trunk.example, it=wanted)

    pod = world.create(template(world, Trunk.example.split("  it:")[0]), name="pod")["child"]
    stack = world.create(with_child_on(7))
    path = f"/trunks/{stack['it'].physical_id}"
    theirs = {"port_id": pod.physical_id, "segmentation_type": "vlan", "segmentation_id": 99}
    world.api.network.put(f"{path}/add_subports", {"sub_ports": [theirs]})

    for vlan in (8, 9):
        stack.update(with_child_on(vlan))

    trunk = world.api.network.get(path)["trunk"]
    assert sorted(it["segmentation_id"] for it in trunk["sub_ports"]) == [9, 99], stack.reason
    assert trunk["admin_state_up"] is False

    stack.update(with_child_on(9, port=pod.physical_id))  # the new trunk needs the old one's child

    assert stack["it"].attributes["port_id"] == pod.physical_id, stack.reason


@pytest.mark.needs("sandbox")
def test_a_vpn_with_a_connection_can_be_renamed_and_keeps_its_key_secret(world):
    stack = world.create(template(world, IPsecSiteConnection.example))
    stack.update(template(world, IPsecSiteConnection.example, vpn={"name": "office"}))
    row = stack["it"]
    assert stack["vpn"].attributes["name"] == "office", stack.reason

    request = (world.project.id, world.time, "GET", "/v2.0/vpn/ipsec-site-connections", "", None)
    assert reveal(row.attributes["psk"]) == "correct-horse"
    assert "correct-horse" not in str(masked([row.properties, row.attributes]))
    assert "correct-horse" not in str(answer(service, *request, may_change=False))


@pytest.mark.needs("sandbox")
def test_an_ike_policy_without_its_algorithm_gets_neutrons_default_again(world):
    stack = world.create(template(world, IKEPolicy.example))

    stack.update(template(world, IKEPolicy.example, it={"auth_algorithm": None}))

    assert stack["it"].attributes["auth_algorithm"] == "sha1", stack.reason


@pytest.mark.needs("sandbox")
def test_properties_that_do_not_go_together_are_refused_before_anything_is_made(world):
    rbac = "object_id: a, target_tenant: b, action: access_as_external"
    policy = "Octavia::L7Policy, properties: {listener: a, action"
    binary = "Barbican::Secret, properties: {payload_content_type: application/octet-stream"
    refusals = {
        "Neutron::SubnetPool, properties: {prefixes: []}": "has no prefixes",
        "Neutron::SubnetPool, properties: {prefixes: [10.0.0.0/8], min_prefixlen: 24,"
        " max_prefixlen: 16}": "'min_prefixlen' is more than 'max_prefixlen'",
        "Neutron::Segment, properties: {network: a, network_type: flat}": "physical_network",
        f"Neutron::RBACPolicy, properties: {{object_type: qos_policy, {rbac}}}": "Only a network",
        f"{policy}: REDIRECT_TO_POOL}}": "needs 'redirect_pool'",
        f"{policy}: REJECT, redirect_url: a}}": "only for REDIRECT_TO_URL",
        f"{binary}, payload: abcd}}": "needs 'payload_content_encoding'",
        f"{binary}, payload: abcde, payload_content_encoding: base64}}": "is not base64",
        "Barbican::Order, properties: {type: certificate}": "Barbican has dropped",
        "Barbican::RSAContainer, properties: {public_key_ref: a, private_key_ref: a}": "twice",
        "Aodh::CompositeAlarm, properties: {composite_rule: {operator: or, rules: []}}": "two",
    }
    for written, message in refusals.items():
        with pytest.raises(TemplateError, match=message):
            world.create(template(world, f"it: {{type: OS::{written}}}"))
