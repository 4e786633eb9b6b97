"""Clouds differ in their policies, their extensions, and how they delete."""

import json
from contextlib import ExitStack

import openstack
import pytest

from ..support.stories import PORT, SERVER, template

ROUTED = """
    net: {type: OS::Neutron::Net}
    subnet:
      type: OS::Neutron::Subnet
      properties: {network: {get_resource: net}, cidr: 10.7.0.0/24}
"""
ON_PORT = {"networks": [{"port": {"get_resource": "port"}}]}
ANSWERED = {"X-Openstack-Request-Id": "req-1"}


@pytest.fixture
def their_subnet(request, world):
    """On a network that another project shares with this one."""
    block = {"cidr": "10.88.0.0/24", "ip_version": 4}
    if not world.cloud.is_real:
        world.cloud.set(is_permissive=True)
        network = {"tenant_id": "other", "shared": True}
        made = world.api.network.post("/networks", {"network": network})["network"]
        subnet = world.api.network.post("/subnets", {"subnet": block | {"network_id": made["id"]}})
        world.cloud.set(is_permissive=False)
        yield subnet["subnet"]
        return
    project_id = openstack.connect(cloud=request.config.getoption("--cloud")).current_project_id
    with ExitStack() as undo:
        neutron = undo.enter_context(openstack.connect(cloud="other")).network
        undo.callback(neutron.delete_network, network := neutron.create_network())
        sharing = {"object_type": "network", "action": "access_as_shared"}
        neutron.create_rbac_policy(object_id=network.id, target_project_id=project_id, **sharing)
        yield neutron.create_subnet(network_id=network.id, **block)


def addresses(world, stack):
    held = world.api.network.list("/ports", "ports", device_id=stack["vm"].physical_id)
    return [it["fixed_ips"][0]["ip_address"] for it in held]


def test_a_member_puts_servers_and_ports_on_another_projects_network(world, their_subnet):
    stack = world.create(template(world, SERVER))
    first, there = addresses(world, stack), {"subnet": their_subnet["id"]}

    owners_only = {
        "port_extra_properties": {"allowed_address_pairs": [{"ip_address": "10.88.0.9"}]}
    }
    stack.update(template(world, SERVER, vm={"networks": [there | owners_only]}))
    assert ("disallowed by policy" in stack.reason, addresses(world, stack)) == (True, first)

    stack.update(template(world, SERVER, vm={"networks": [there]}))
    assert [it[:8] for it in addresses(world, stack)] == ["10.88.0."], stack.reason

    port = {"network": their_subnet["network_id"], "allowed_address_pairs": []}
    stack.update(template(world, SERVER + PORT, vm=ON_PORT, port=port))
    stack.mark("port")
    stack.update()
    assert (stack.status, len(addresses(world, stack))) == ("UPDATE_COMPLETE", 1), stack.reason
    stack.delete()
    world.settle()


@pytest.mark.needs("sandbox")
def test_an_administrator_gets_the_projects_own_default_group(world, proxy):
    def add_anothers(body):
        theirs = {"id": "0c5e8f5c-8d0e-4c0b-b7a4-3f6f1f2a9d11", "project_id": "b", "tenant_id": "b"}
        body["security_groups"][:0] = [it | theirs for it in body["security_groups"]]

    own = world.api.id_of("security_group", "default")
    proxy.rewrite("GET /network/security-groups[?]", add_anothers)

    stack = world.create(template(world, PORT, port={"security_groups": ["default"]}))

    assert stack["port"].attributes["security_groups"] == [own], stack.reason


@pytest.mark.needs("sandbox")
def test_a_neutron_without_extensions_serves_a_template_that_asks_for_none(world, proxy):
    core = {"name", "description", "network_id", "cidr", "ip_version", "fixed_ips"}

    def refuse_others(request, forward):
        (fields,) = json.loads(request.body).values()
        if unknown := fields.keys() - core:
            return 400, {"NeutronError": {"message": f"Unrecognized attribute(s) {unknown}"}}
        return None

    absent = {
        "NeutronError": {"type": "HTTPNotFound", "message": "The resource could not be found."}
    }
    proxy.answer("POST /network/", refuse_others)
    proxy.answer("/network/(floatingips|routers|security-group)", (404, absent))
    proxy.answer("GET /network/extensions", (200, {"extensions": []}))
    stack = world.create(template(world, SERVER + PORT + ROUTED, vm=ON_PORT))

    stack.mark("port")
    stack.update()

    assert (stack.status, len(addresses(world, stack))) == ("UPDATE_COMPLETE", 1), stack.reason


def keep_deleted_servers(proxy, status):
    """Nova accepts a delete, and from then on shows the server with this status."""
    kept = set()

    def accept(request, forward):
        kept.add(request.url.rpartition("/")[2])
        return 204, "", ANSWERED

    def show(body):
        for server in body.get("servers", [body.get("server")]):
            server |= {"status": status} if server["id"] in kept else {}

    proxy.answer("DELETE /compute/servers/[^/]+$", accept)
    proxy.rewrite("GET /compute/servers/[^/]+$", show)


@pytest.mark.needs("sandbox")
def test_a_server_that_nova_only_soft_deletes_is_forced_out(world, proxy):
    stack = world.create(template(world, SERVER + PORT, vm=ON_PORT))
    keep_deleted_servers(proxy, "SOFT_DELETED")

    world.api.compute.delete(f"/servers/{stack['vm'].physical_id}")
    stack.mark("vm")
    stack.update()
    assert (stack.status, len(addresses(world, stack))) == ("UPDATE_COMPLETE", 1), stack.reason
    stack.delete()
    world.settle()

    assert (stack.status, world.cloud.objects) == ("DELETE_COMPLETE", {}), stack.reason


@pytest.mark.needs("sandbox")
def test_a_delete_lasts_for_as_long_as_the_server_can_be_read(world, proxy):
    stack = world.create(template(world, SERVER))
    path = f"/servers/{stack['vm'].physical_id}"
    keep_deleted_servers(proxy, "DELETED")

    stack.delete()
    world.wait(30)
    assert stack.status == "DELETE_IN_PROGRESS"
    proxy.heal()
    world.api.compute.delete(path)
    world.settle()

    assert stack.status == "DELETE_COMPLETE"
