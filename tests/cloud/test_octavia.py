import os
from datetime import UTC, datetime

import pytest

from orchestrator.resources.nova.keys import generate
from orchestrator.resources.octavia import AvailabilityZone, Flavor
from orchestrator.resources.octavia.balancer import BALANCER_EXAMPLE
from orchestrator.sandbox.rest import change_record
from orchestrator.sandbox.tenants import open_tenant

from ..support.stories import template

pytestmark = pytest.mark.needs("load-balancer")

FRONT = """
    balancer: {type: OS::Octavia::LoadBalancer, properties: {vip_subnet: {get_param: subnet}}}
    listener:
      type: OS::Octavia::Listener
      properties: {loadbalancer: {get_resource: balancer}, protocol: HTTP, protocol_port: 80}
    pool:
      type: OS::Octavia::Pool
      properties: {listener: {get_resource: listener}, protocol: HTTP, lb_algorithm: ROUND_ROBIN}
"""
MEMBERS = """
    web:
      type: OS::Heat::ResourceGroup
      properties:
        count: 1
        resource_def:
          type: OS::Octavia::PoolMember
          properties: {pool: {get_resource: pool}, address: "192.0.2.1%index%", protocol_port: 80}
"""
MEMBER = """
    member:
      type: OS::Octavia::PoolMember
      properties: {pool: {get_resource: pool}, address: 192.0.2.99, protocol_port: 80}
"""
POLICIES = """
    third:
      type: OS::Octavia::L7Policy
      properties: {listener: {get_resource: listener}, name: c, action: REJECT, position: 3}
    second:
      type: OS::Octavia::L7Policy
      depends_on: third
      properties:
        listener: {get_resource: listener}
        name: b
        action: REDIRECT_TO_POOL
        redirect_pool: {get_resource: pool}
        position: 2
    first:
      type: OS::Neutron::LBaaS::L7Policy
      depends_on: second
      properties: {listener: {get_resource: listener}, name: a, action: REJECT, position: 1}
"""
TLS = """
    certificate: {type: OS::Barbican::Secret}
    key: {type: OS::Barbican::Secret}
    tls:
      type: OS::Barbican::CertificateContainer
      properties:
        certificate_ref: {get_resource: certificate}
        private_key_ref: {get_resource: key}
"""


def members(world, stack):
    path = f"/lbaas/pools/{stack['pool'].physical_id}/members"
    return world.api.load_balancer.get(path)["members"]


def test_ten_members_scale_together_and_all_join(world):
    outputs = {"members": {"get_attr": ["pool", "members"]}}
    stack = world.create(template(world, FRONT + MEMBERS, outputs))

    stack.update(template(world, FRONT + MEMBERS, outputs, web={"count": 11}))

    assert [it["provisioning_status"] for it in members(world, stack)] == ["ACTIVE"] * 11
    assert len(stack.outputs["members"]) == 11
    if not world.cloud.is_real:
        assert world.cloud.count("POST .*/members") == 11  # none was refused


def test_a_member_waits_for_a_change_from_outside(world):
    theirs = world.create(template(world, FRONT), name="theirs")
    path = f"/lbaas/loadbalancers/{theirs['balancer'].physical_id}"
    world.api.load_balancer.put(path, {"loadbalancer": {"description": "Busy"}})

    stack = world.create(template(world, MEMBER, member={"pool": theirs["pool"].physical_id}))

    assert (stack.status, len(members(world, theirs))) == ("CREATE_COMPLETE", 1), stack.reason
    if not world.cloud.is_real:
        assert world.cloud.count("POST .*/members") > 1


def test_parts_that_cannot_exist_twice_are_replaced_all_the_same(world):
    stack = world.create(template(world, FRONT + MEMBER))

    stack.update(template(world, FRONT + MEMBER, member={"monitor_port": 8080}))
    assert [it["monitor_port"] for it in members(world, stack)] == [8080], stack.reason
    stack.update(template(world, FRONT + MEMBER, pool={"protocol": "PROXY"}))
    assert stack.status == "UPDATE_COMPLETE", stack.reason
    stack.update(template(world, FRONT + MEMBER, listener={"protocol": "TCP"}))

    assert (stack.status, len(members(world, stack))) == ("UPDATE_COMPLETE", 1), stack.reason


def test_a_duplicate_fails_at_once_with_octavias_words(world):
    stack = world.create(template(world, FRONT + MEMBER + MEMBER.replace("member:", "twin:")))

    assert "Another member on this pool is already using ip 192.0.2.99" in stack.reason
    assert "Timed out" not in stack.reason


def put_in_error(world, balancer):
    """On a real cloud, `TEST_BALANCER_FAULT` is a description that makes Octavia's driver fail."""
    if world.cloud.is_real:
        change = {"loadbalancer": {"description": os.environ["TEST_BALANCER_FAULT"]}}
        world.api.load_balancer.put(f"/lbaas/loadbalancers/{balancer.physical_id}", change)
        return
    with open_tenant(world.project.id, world.time) as tenant:
        change_record(tenant.records.get(kind="loadbalancer"), {"provisioning_status": "ERROR"})


@pytest.mark.needs("balancer-faults")
def test_a_balancer_in_error_takes_no_member_but_can_be_deleted(world):
    stack = world.create(template(world, FRONT + MEMBERS))
    put_in_error(world, stack["balancer"])

    stack.update(template(world, FRONT + MEMBERS + MEMBER))
    assert stack.reason.endswith("is in ERROR, and takes no changes.")
    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


@pytest.mark.needs("sandbox")
def test_what_a_rehearsal_stubs_can_be_found_and_used(world):
    pool = "0c5e8f5c-8d0e-4c0b-b7a4-3f6f1f2a9d11"
    world.cloud.set(is_permissive=True)
    named = {"balancer": {"flavor": "big"}, "pool": {"listener": "www"}, "member": {"pool": pool}}

    stack = world.create(template(world, FRONT + MEMBER, **named))

    assert stack.status == "CREATE_COMPLETE", stack.reason


def test_a_balancer_is_replaced_at_the_same_address_and_gets_its_parts_again(world):
    outputs = {"address": {"get_attr": ["balancer", "vip_address"]}}
    fixed = {"vip_address": "10.0.0.200"}
    stack = world.create(template(world, FRONT + MEMBER, outputs, balancer=fixed))
    first = stack["balancer"].physical_id

    stack.mark("balancer")
    stack.update()

    assert (stack.status, stack.outputs) == ("UPDATE_COMPLETE", {"address": "10.0.0.200"})
    assert (stack["balancer"].physical_id != first, len(members(world, stack))) == (True, 1)


def test_a_balancer_waits_for_another_stacks_listener_to_go(world):
    balancer, _, parts = FRONT.partition("\n    listener:")
    stack = world.create(template(world, balancer))
    theirs = {"loadbalancer": stack["balancer"].physical_id}
    other = world.create(template(world, f"    listener:{parts}", listener=theirs), name="theirs")

    stack.delete()
    world.eventually(lambda: other["listener"].physical_id in stack["balancer"].reason)
    other.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


def test_a_member_that_octavia_fails_to_delete_is_reported_or_goes_with_its_pool(world, proxy):
    stack = world.create(template(world, FRONT + MEMBER))
    proxy.answer("DELETE .*/members/", (204, "", {"X-Openstack-Request-Id": "req-1"}))
    proxy.rewrite("GET .*/members/", lambda it: it["member"].update(provisioning_status="ERROR"))

    stack.update(template(world, FRONT))
    assert "Octavia accepted its delete 3 times, and it is still there." in stack.reason
    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


def test_l7_policies_end_in_order_whichever_is_made_first(world):
    def order():
        listed = world.api.load_balancer.list("/lbaas/l7policies", "l7policies", **of_listener)
        return "".join(it["name"] for it in sorted(listed, key=lambda it: it["position"]))

    stack = world.create(template(world, FRONT + POLICIES))
    of_listener = {"listener_id": stack["listener"].physical_id}
    assert order() == "abc", stack.reason

    stack.update(template(world, FRONT + POLICIES, first={"position": None}))

    assert order() == "bca", stack.reason


@pytest.mark.needs("key-manager")
def test_a_listener_takes_its_certificate_from_a_container_of_the_stack(world):
    certificate, key = generate("x509", datetime.now(UTC))
    https = {"protocol": "TERMINATED_HTTPS", "default_tls_container_ref": {"get_resource": "tls"}}
    payloads = {"certificate": {"payload": certificate}, "key": {"payload": key}}

    stack = world.create(template(world, FRONT + TLS, listener=https, **payloads))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    shown = stack["listener"].attributes["show"]
    assert shown["default_tls_container_ref"] == stack["tls"].physical_id


@pytest.mark.needs("admin")
def test_a_balancer_has_the_flavor_and_the_zone_of_its_stack(world):
    offers = Flavor.example.replace("profile}", "settings}").replace(" profile:", " settings:")
    resources = offers.replace(" it:", " flavor:").rstrip() + AvailabilityZone.example.rstrip()
    chosen = {"flavor": {"get_resource": "flavor"}, "availability_zone": {"get_resource": "it"}}

    stack = world.create(template(world, resources + BALANCER_EXAMPLE, balancer=chosen))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    shown = stack["balancer"].attributes["show"]
    assert shown["flavor_id"] == stack["flavor"].physical_id
    assert shown["availability_zone"] == stack["it"].physical_id
