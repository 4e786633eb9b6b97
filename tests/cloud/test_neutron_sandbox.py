"""What only the sandbox's Neutron can show: its refusals, and what a rehearsal assumes."""

import pytest
from django.db import transaction

from orchestrator.language.problems import TemplateError
from orchestrator.sandbox import neutron
from orchestrator.sandbox.dispatch import answer

from ..support.identity import corruptions
from ..support.stories import template

pytestmark = pytest.mark.needs("sandbox")

AN_ID = "0b5c1f0e-8a55-4c0b-9d57-2f1f3c1d7e4{}"
ELSEWHERE = """
    port:
      type: OS::Neutron::Port
      properties:
        network: office
        fixed_ips: [{subnet: desks, ip_address: 192.168.7.1}, {ip_address: "fd07::7"}]
        security_groups: [staff]
        qos_policy: gold
        dns_name: desk
    ip:
      type: OS::Neutron::FloatingIP
      properties: {floating_network: outside, port_id: {get_resource: port}}
    net: {type: OS::Neutron::Net, properties: {shared: true, dhcp_agent_ids: [one]}}
    subnet:
      type: OS::Neutron::Subnet
      properties: {network: {get_resource: net}, subnetpool: pool, prefixlen: 28, segment: rack}
    router:
      type: OS::Neutron::Router
      properties: {l3_agent_id: two, external_gateway_info: {network: outside, enable_snat: false}}
    interface:
      type: OS::Neutron::RouterInterface
      properties: {router: edge, subnet: {get_resource: subnet}}
    link:
      type: OS::Neutron::FloatingIPAssociation
      properties: {floatingip_id: 198.51.100.7, port_id: printer}
"""


def test_what_is_stubbed_is_then_found_by_name_or_id(world):
    world.cloud.set(is_permissive=True)
    for number, kind in enumerate([*neutron.STUBS, "address_scope"]):
        uuid = AN_ID.format(number)

        assert world.api.id_of(kind, "theirs") != world.api.id_of(kind, uuid) == uuid


def test_a_template_written_for_another_cloud_runs_on_stubs(world):
    world.cloud.set(is_permissive=True)

    stack = world.create(template(world, ELSEWHERE, {"port": {"get_attr": ["port", "show"]}}))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    port, get = stack.outputs["port"], world.api.network.get
    assert [it["ip_address"] for it in port["fixed_ips"]] == ["192.168.7.1", "fd07::7"]
    assert (port["dns_name"], port["qos_policy_id"]) == (
        "desk",
        world.api.id_of("qos_policy", "gold"),
    )
    assert get(f"/networks/{stack['net'].physical_id}/dhcp-agents") == {"agents": [{"id": "one"}]}
    assert get(f"/routers/{stack['router'].physical_id}/l3-agents") == {"agents": [{"id": "two"}]}


@pytest.mark.parametrize(
    ("settings", "kind", "properties", "cause"),
    [
        ({}, "Net", "shared: true", "create_network:shared) is disallowed by policy"),
        ({}, "Net", "dns_domain: example.org.", "Unrecognized attribute(s) 'dns_domain'"),
        ({"max_routers": 1}, "Router", "", "Quota exceeded for resources: ['router']."),
        (
            {"is_permissive": True},
            "Port",
            "network: {get_resource: net}, fixed_ips: [{ip_address: 10.9.9.9}]",
            "is not a valid IP for any of the subnets",
        ),
    ],
)
def test_the_sandbox_refuses_what_a_real_cloud_would(world, settings, kind, properties, cause):
    world.cloud.set(**settings)
    it = f"it: {{type: OS::Neutron::{kind}, properties: {{{properties}}}}}"

    assert cause in world.create(template(world, "net: {type: OS::Neutron::Net}\n" + it)).reason


def test_faults_that_need_no_cloud_are_found_before_anything_is_made(world):
    faults = {
        "Subnet, properties: {network: a}": "needs 'cidr' or 'subnetpool'",
        "Subnet, properties: {network: a, cidr: 10.0.0.0}": "'cidr' cannot be",
        "Subnet, properties: {network: a, cidr: 10.0.0.0/8, ipv6_ra_mode: slaac}": "is for IPv6",
        "Net, properties: {value_specs: {shared: true}}": "cannot set 'shared'",
        "ProviderNet, properties: {network_type: flat, segmentation_id: 7}": "flat network has no",
        "Router, properties: {ha: true, distributed: true}": "contradict each other",
        "SecurityGroup, properties: {rules: [{protocol: tpc}]}": "'protocol' cannot be",
        "SecurityGroup, properties: {name: default}": "can be named 'default'",
        "FloatingIP, properties: {floating_network: a, fixed_ip_address: 10.0.0.9}": "without",
    }
    resources = "\n".join(f"r{n}: {{type: OS::Neutron::{it}}}" for n, it in enumerate(faults))

    with pytest.raises(TemplateError) as refusal:
        world.create(template(world, resources))

    assert [it for it in faults.values() if it not in str(refusal.value.problems)] == []


def test_no_wrong_part_of_a_body_is_a_server_error(world):
    def send(method, path, body):
        return answer(
            neutron.service, world.project.id, world.time, method, f"/v2.0{path}", "", body
        )

    def tried(method, path, good):
        for body in corruptions(good):
            with transaction.atomic("sandbox"):
                assert send(method, path, body)[0] < 500
                transaction.set_rollback(True, "sandbox")
        status, made = send(method, path, good)
        assert status < 300, made
        return made

    def make(noun, **fields):
        return tried("POST", f"/{noun.replace('_', '-')}s", {noun: fields})[noun]["id"]

    public, routes = (
        world.api.id_of("network", "public"),
        [{"destination": "::/0", "nexthop": "10.1.0.9"}],
    )
    net, pools = make("network", mtu=1400), [{"start": "10.1.0.2", "end": "10.1.0.9"}]
    layout = {"cidr": "10.1.0.0/24", "gateway_ip": "10.1.0.1", "allocation_pools": pools}
    subnet = make("subnet", network_id=net, ip_version=4, **layout)
    router = f"/routers/{make('router', external_gateway_info={'network_id': public})}"
    tried("PUT", f"{router}/add_router_interface", {"subnet_id": subnet})
    tried("PUT", f"{router}/add_extraroutes", {"router": {"routes": routes}})
    port = world.api.network.post("/ports", {"port": {"network_id": net}})["port"]["id"]
    make("floatingip", floating_network_id=public, port_id=port, fixed_ip_address="10.1.0.2")
    rule = {"protocol": "icmp", "port_range_min": 8, "remote_ip_prefix": "10.0.0.0/8"}
    make("security_group_rule", security_group_id=make("security_group", name="web"), **rule)
