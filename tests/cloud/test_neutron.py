"""Networks, routers, security groups and floating IPs, as their users meet them."""

from contextlib import contextmanager

import pytest

from ..support.stories import template

# Each is written before what it needs, and nothing says depends_on.
SITE = """
    ip:
      type: OS::Neutron::FloatingIP
      properties:
        floating_network_id: {get_param: external_network}
        port_id: {get_resource: port}
    port:
      type: OS::Neutron::Port
      properties:
        network_id: {get_resource: net}
        security_groups: [{get_resource: group}]
        fixed_ips: [{ip_address: 10.81.0.9}]
    route:
      type: OS::Neutron::ExtraRoute
      properties: {router_id: {get_resource: router}, destination: 10.82.0.0/16, nexthop: 10.81.0.9}
    group: {type: OS::Neutron::SecurityGroup, properties: {rules: [{protocol: icmp}]}}
    gateway:
      type: OS::Neutron::RouterGateway
      properties: {router_id: {get_resource: router}, network_id: {get_param: external_network}}
    interface:
      type: OS::Neutron::RouterInterface
      properties: {router_id: {get_resource: router}, subnet_id: {get_resource: subnet}}
    router: {type: OS::Neutron::Router}
    subnet:
      type: OS::Neutron::Subnet
      properties: {network_id: {get_resource: net}, cidr: 10.81.0.0/24}
    net: {type: OS::Neutron::Net}
"""
SUBNET = """
    net: {type: OS::Neutron::Net}
    subnet:
      type: OS::Neutron::Subnet
      properties: {network: {get_resource: net}, cidr: 10.83.0.0/24}
"""
GROUP = """
    group: {type: OS::Neutron::SecurityGroup, properties: {description: Web}}
    ping:
      type: OS::Neutron::SecurityGroupRule
      properties: {security_group: {get_resource: group}, protocol: icmp}
"""
PORT = """
    port: {type: OS::Neutron::Port, properties: {network: {get_param: network}}}
"""
SERVER = """
    server:
      type: OS::Nova::Server
      properties:
        image: {get_param: image}
        flavor: {get_param: flavor}
        networks: [{port: {get_resource: port}}]
    ip:
      type: OS::Neutron::FloatingIP
      properties: {floating_network: {get_param: external_network}}
"""
ASSOCIATION = """
    link:
      type: OS::Nova::FloatingIPAssociation
      properties: {floating_ip: {get_resource: ip}, server_id: {get_resource: server}}
"""


def shown(world, noun, row):
    found = world.api.network.get_if_present(f"/{noun.replace('_', '-')}s/{row.physical_id}")
    return found and found[noun]


def tcp(port, **more):
    return {"protocol": "tcp", "port_range_min": port, "port_range_max": port, **more}


@pytest.mark.sample
def test_a_whole_network_comes_and_goes_in_an_order_that_nobody_wrote(world):
    stack = world.create(template(world, SITE, {"subnets": {"get_attr": ["net", "subnets"]}}))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    net, router, floating = stack["net"], stack["router"], shown(world, "floatingip", stack["ip"])
    assert (floating["fixed_ip_address"], floating["router_id"]) == (
        "10.81.0.9",
        router.physical_id,
    )
    assert shown(world, "router", router)["routes"] == [
        {"destination": "10.82.0.0/16", "nexthop": "10.81.0.9"}
    ]
    assert stack.outputs == {"subnets": [stack["subnet"].physical_id]}
    assert stack.plan().changes == []

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason
    assert (shown(world, "network", net), shown(world, "router", router)) == (None, None)
    steps = [(it.name, it.state) for it in stack.events(action="DELETE")]
    for user, used in [
        ("ip", "interface"),
        ("ip", "gateway"),
        ("route", "interface"),
        ("port", "subnet"),
    ]:
        assert steps.index((user, "COMPLETE")) < steps.index((used, "IN_PROGRESS"))


@pytest.mark.parametrize("then_fails", [False, True])
def test_a_replaced_port_hands_on_its_addresses_and_gets_them_back_on_rollback(world, then_fails):
    stack = world.create(template(world, SITE))
    old, ip = stack["port"], stack["ip"]
    clash = """
    clash:
      type: OS::Neutron::Port
      depends_on: ip
      properties: {network: {get_resource: net}, fixed_ips: [{ip_address: 10.81.0.9}]}
    """

    resources = SITE + (clash if then_fails else "")
    stack.update(
        template(world, resources, port={"mac_address": "fa:16:3e:81:00:09"}), rollback=True
    )

    assert stack.status == ("ROLLBACK_COMPLETE" if then_fails else "UPDATE_COMPLETE"), stack.reason
    ports = world.api.network.list("/ports", "ports", network_id=stack["net"].physical_id)
    (port,) = (it for it in ports if not it["device_owner"])
    assert [it["ip_address"] for it in port["fixed_ips"]] == ["10.81.0.9"]
    assert port["id"] == stack["port"].physical_id == shown(world, "floatingip", ip)["port_id"]
    assert (port["id"] == old.physical_id) == then_fails


@pytest.mark.long
def test_a_replacement_port_that_fails_leaves_the_old_one_its_floating_ip(world):
    stack = world.create(template(world, SITE))
    old = stack["port"]
    ports = world.api.network.list("/ports", "ports", network_id=stack["net"].physical_id)
    taken = next(it["mac_address"] for it in ports if it["id"] != old.physical_id)

    stack.update(template(world, SITE, port={"mac_address": taken}))

    floating = shown(world, "floatingip", stack["ip"])
    assert f"The mac address {taken} is in use" in stack.reason
    assert (floating["port_id"], floating["fixed_ip_address"]) == (old.physical_id, "10.81.0.9")


def test_a_port_with_a_fixed_mac_survives_a_replacement_that_cannot_work(world):
    site = world.create(template(world, SUBNET), name="site")
    stack = world.create("port.yaml", network=site["net"].physical_id)
    before = shown(world, "port", old := stack["port"])

    stack.update()

    assert "The mac address 00:b0:d0:86:bb:e7 is in use" in stack.reason
    assert (stack.status, stack["port"].id) == ("UPDATE_FAILED", old.id)
    assert shown(world, "port", old)["fixed_ips"] == before["fixed_ips"] != []

    stack.update(mac="00-B0-D0-86-BB-F1")

    assert (stack.status, shown(world, "port", old)) == ("UPDATE_COMPLETE", None)
    assert shown(world, "port", stack["port"])["mac_address"] == "00:b0:d0:86:bb:f1"


def test_a_delete_names_who_is_in_the_way_until_the_deadline_and_ends_when_they_go(world):
    stack = world.create(template(world, SUBNET + GROUP), timeout_minutes=1)
    uses = {"network_id": stack["net"].physical_id, "security_groups": [stack["group"].physical_id]}
    squatter = world.api.network.post("/ports", {"port": {"name": "squatter", **uses}})["port"]
    blocker = f"in use by the port 'squatter' ({squatter['id']})"
    try:
        stack.delete()
        world.settle()
        assert stack.status == "DELETE_FAILED"
        for row in (stack["subnet"], stack["group"]):
            assert row.reason.startswith("Timed out")
            assert blocker in row.reason

        stack.delete()
        world.wait(5)
        assert stack.status == stack["subnet"].status == "DELETE_IN_PROGRESS"
        assert blocker in stack["subnet"].reason
    finally:
        world.api.network.delete(f"/ports/{squatter['id']}")
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


@pytest.mark.long
def test_a_port_waits_for_the_server_of_another_stack_to_let_go(world):
    owner = world.create(template(world, PORT))
    borrowed = {"name": "borrower", "networks": [{"port": owner["port"].physical_id}]}
    user = world.create(template(world, SERVER, server=borrowed), name="user")

    owner.delete()
    world.wait(3)
    assert "in use by the server 'borrower'" in owner["port"].reason

    user.delete()
    world.settle()
    assert owner.status == "DELETE_COMPLETE", owner.reason


def test_a_port_loses_its_groups_with_its_filter_and_gets_both_back(world):
    def filtering():
        found = shown(world, "port", stack["port"])
        return found["port_security_enabled"], found["security_groups"]

    stack = world.create(template(world, PORT))
    before = filtering()

    stack.update(template(world, PORT, port={"port_security_enabled": False}))
    assert filtering() == (False, [])

    stack.update(template(world, PORT))
    assert filtering() == before == (True, [world.api.id_of("security_group", "default")])


def test_rules_change_in_place_and_those_that_stay_are_not_touched(world):
    def rules():
        found = shown(world, "security_group", group)["security_group_rules"]
        return {(it["direction"], it["protocol"], it["port_range_min"]): it["id"] for it in found}

    # Neutron keeps the second in another form than it is written in.
    stay = [tcp(22, remote_ip_prefix="0.0.0.0/0"), tcp(1, port_range_max=65535, protocol="udp")]
    outputs = {"description": {"get_attr": ["group", "show", "description"]}}
    stack = world.create(template(world, GROUP, outputs, group={"rules": [*stay, tcp(80)]}))
    group = stack["group"]
    before = rules()

    changed = [*stay, tcp(443, remote_mode="remote_group_id"), tcp(53, direction="egress")]
    stack.update(template(world, GROUP, outputs, group={"rules": changed}))

    after = rules()
    kept = {("ingress", "tcp", 22), ("ingress", "udp", None), ("ingress", "icmp", None)}
    assert (stack["group"].id, stack.outputs) == (group.id, {"description": "Web"})
    assert {key for key, _ in before.items() & after.items()} == kept
    assert after.keys() - kept == {("ingress", "tcp", 443), ("egress", "tcp", 53)}

    stack.update(template(world, GROUP))
    assert rules().keys() == {("ingress", "icmp", None), ("egress", None, None)}


def test_a_subnet_changes_in_place_and_what_is_no_longer_set_is_reset(world):
    def subnet():
        assert stack.row.state == "COMPLETE", stack.reason
        found = shown(world, "subnet", stack["subnet"])
        pools = [(it["start"], it["end"]) for it in found["allocation_pools"]]
        return found["gateway_ip"], pools, found["host_routes"], found["tags"]

    route = {"destination": "10.84.0.0/16", "nexthop": "10.83.0.3"}
    stack = world.create(template(world, SUBNET, subnet={"gateway_ip": None, "tags": ["a"]}))
    first = stack["subnet"]
    assert subnet() == (None, [("10.83.0.1", "10.83.0.254")], [], ["a"])

    pool = {"start": "10.83.0.10", "end": "10.83.0.20"}
    changes = {"gateway_ip": "10.83.0.5", "allocation_pools": [pool], "host_routes": [route]}
    stack.update(template(world, SUBNET, subnet=changes))
    assert subnet() == ("10.83.0.5", [("10.83.0.10", "10.83.0.20")], [route], [])

    stack.update(template(world, SUBNET))
    assert subnet() == ("10.83.0.1", [("10.83.0.2", "10.83.0.254")], [], [])
    assert stack["subnet"].id == first.id


def test_value_specs_reach_neutron_and_a_description_among_them_is_kept(world):
    def with_specs(**specs):
        outputs = {it: {"get_attr": ["net", "show", it]} for it in ("mtu", "description")}
        return template(world, "net: {type: OS::Neutron::Net}", outputs, net={"value_specs": specs})

    stack = world.create(with_specs(mtu=1400, description="Back end"))
    assert stack.outputs == {"mtu": 1400, "description": "Back end"}

    stack.update(with_specs(mtu=1300, description="Back end"))
    assert stack.outputs == {"mtu": 1300, "description": "Back end"}

    stack.update(with_specs())
    usual = world.api.find("network", world.names["network"])["mtu"]
    assert stack.outputs == {"mtu": usual, "description": ""}, stack.reason


def test_a_router_can_join_a_subnet_through_a_port_which_goes_with_the_interface(world):
    through_port = """
    router: {type: OS::Neutron::Router}
    port: {type: OS::Neutron::Port, properties: {network: {get_resource: net}}}
    interface:
      type: OS::Neutron::RouterInterface
      properties: {router: {get_resource: router}, port: {get_resource: port}}
    """
    outputs = {"device": {"get_attr": ["port", "device_id"]}}

    stack = world.create(template(world, SUBNET + through_port, outputs))

    assert stack.outputs == {"device": stack["router"].physical_id}


def test_a_floating_ip_shows_where_an_association_has_pointed_it(world):
    outputs = {"port": {"get_attr": ["ip", "port_id"]}}
    stack = world.create(template(world, PORT + SERVER + ASSOCIATION, outputs))
    assert stack.outputs == {"port": stack["port"].physical_id}

    stack.update(template(world, PORT + SERVER, outputs))

    assert stack.outputs == {"port": None}
    assert shown(world, "floatingip", stack["ip"])["port_id"] is None


def test_a_floating_ip_with_no_route_fails_with_the_cause(world):
    unrouted = SITE[: SITE.index("    route:")] + SUBNET.replace("10.83", "10.81")

    stack = world.create(template(world, unrouted, port={"security_groups": []}))

    assert stack.status == "CREATE_FAILED"
    assert "is not reachable from subnet" in stack["ip"].reason


def test_a_stacks_own_network_may_have_the_name_of_the_external_one(world):
    namesake = """
        net: {type: OS::Neutron::Net, properties: {name: {get_param: external_network}}}
        router:
          type: OS::Neutron::Router
          depends_on: net
          properties: {external_gateway_info: {network: {get_param: external_network}}}
    """
    external = world.api.id_of("network", world.names["external_network"])

    stack = world.create(template(world, namesake))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    gateway = shown(world, "router", stack["router"])["external_gateway_info"]
    assert gateway["network_id"] == external


def test_a_port_whose_network_comes_out_empty_says_so(world):
    stack = world.create(template(world, PORT, port={"network": ""}))

    assert stack["port"].reason == "No network is named: the value is empty."


@pytest.mark.long
def test_a_floating_ip_shows_last_among_its_servers_addresses(world):
    outputs = {"networks": {"get_attr": ["server", "networks"]}}

    stack = world.create(template(world, PORT + SERVER[1:] + ASSOCIATION[1:], outputs))

    floating = shown(world, "floatingip", stack["ip"])
    addresses = stack.outputs["networks"][world.names["network"]]
    assert addresses == [floating["fixed_ip_address"], floating["floating_ip_address"]]


@contextmanager
def port_made_since_the_plan(world, stack):
    made = world.api.network.post("/ports", {"port": {"network_id": stack["net"].physical_id}})
    yield
    world.api.network.delete(f"/ports/{made['port']['id']}")


@pytest.mark.parametrize("rollback", [False, True])
@pytest.mark.long
def test_a_subnet_that_could_not_make_way_for_a_wider_one_is_kept(world, rollback):
    stack = world.create(template(world, SUBNET), timeout_minutes=1)
    old, wider = stack["subnet"].physical_id, {"cidr": "10.83.0.0/23"}
    (change,) = stack.plan(template(world, SUBNET, subnet=wider)).changes
    assert change.because == "cidr differs; the old one is deleted first"

    stack.start_update(template(world, SUBNET, subnet=wider), rollback=rollback)
    with port_made_since_the_plan(world, stack):
        world.settle()
    assert stack.status == ("ROLLBACK_COMPLETE" if rollback else "UPDATE_FAILED"), stack.reason
    stack.update(template(world, SUBNET))

    assert (stack.status, stack["subnet"].physical_id) == ("UPDATE_COMPLETE", old), stack.reason


@pytest.mark.long
def test_a_port_that_is_restored_draws_another_address_if_its_own_was_taken(world):
    stack = world.create(template(world, SITE, port={"fixed_ips": []}))
    old, ip = stack["port"], stack["ip"]
    (address,) = shown(world, "port", old)["fixed_ips"]
    fails = "    last: {type: OS::Heat::TestResource, depends_on: ip, properties: {fail: true}}"
    other = {"mac_address": "fa:16:3e:81:00:0a", "fixed_ips": [{"ip_address": "10.81.0.200"}]}
    stack.update(template(world, SITE + fails, port=other))
    taker = {"network": stack["net"].physical_id, "fixed_ips": [address]}
    theirs = world.create(template(world, PORT, port=taker), name="theirs")

    stack.update(template(world, SITE, port={"fixed_ips": []}))

    assert (stack.status, stack["port"].id) == ("UPDATE_COMPLETE", old.id), stack.reason
    assert shown(world, "floatingip", ip)["port_id"] == old.physical_id
    theirs.delete()


@pytest.mark.long
def test_a_floating_ip_that_leads_to_a_server_follows_it_to_a_new_port(world):
    stack = world.create(template(world, PORT + SERVER + ASSOCIATION))
    assert stack.plan().changes == []

    renewed = {"replacement_policy": "REPLACE_ALWAYS"}
    plan = stack.plan(after := template(world, PORT + SERVER + ASSOCIATION, port=renewed))
    stack.update(after)

    assert ("change", "link") in [(it.verb, it.path) for it in plan.changes]
    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert shown(world, "floatingip", stack["ip"])["port_id"] == stack["port"].physical_id


@pytest.mark.parametrize("then_fails", [False, True])
@pytest.mark.long
def test_a_link_that_the_template_renames_stays(world, then_fails):
    gateway = """
    router: {type: OS::Neutron::Router}
    link:
      type: OS::Neutron::RouterGateway
      properties: {router_id: {get_resource: router}, network: {get_param: external_network}}
    last: {type: OS::Heat::TestResource, depends_on: link}
    """
    stack = world.create(template(world, gateway))

    renamed = gateway.replace("link", "uplink")
    stack.update(template(world, renamed, last={"fail": then_fails}), rollback=True)

    assert stack.status == ("ROLLBACK_COMPLETE" if then_fails else "UPDATE_COMPLETE"), stack.reason
    assert shown(world, "router", stack["router"])["external_gateway_info"]


def test_a_rollback_to_replace_always_keeps_the_port_that_the_plan_kept(world):
    stack = world.create(template(world, PORT, port={"replacement_policy": "REPLACE_ALWAYS"}))
    old = stack["port"].physical_id
    fails = "    last: {type: OS::Heat::TestResource, depends_on: port, properties: {fail: true}}"

    stack.update(template(world, PORT + fails), rollback=True)

    assert (stack.status, stack["port"].physical_id) == ("ROLLBACK_COMPLETE", old)


@pytest.mark.parametrize("is_cancelled", [False, True])
@pytest.mark.long
def test_a_subnet_stops_making_way_once_it_is_wanted_again(world, is_cancelled):
    stack = world.create(template(world, SUBNET), timeout_minutes=2)
    old = stack["subnet"].physical_id
    stack.start_update(template(world, SUBNET, subnet={"cidr": "10.83.0.0/23"}))

    with port_made_since_the_plan(world, stack):
        world.wait(5)
        if is_cancelled:
            stack.cancel(rollback=True)
        else:
            stack.start_update(template(world, SUBNET))
        world.wait(10)

    assert (stack.row.state, stack["subnet"].physical_id) == ("COMPLETE", old), stack.reason
