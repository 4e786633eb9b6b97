import re

import pytest

from tests.support.world import hot


def one(type_name, properties, attribute):
    return hot(f"""
        resources:
          it: {{type: {type_name}, properties: {{{properties}}}}}
        outputs:
          it: {{value: {{get_attr: [it, {attribute}]}}}}
    """)


def port(properties):
    return one("OS::Neutron::Port", f"network: private, {properties}", "show")


def test_a_port_changes_in_place_and_what_is_no_longer_set_is_reset(world):
    stack = world.create(
        port("name: a, admin_state_up: false, fixed_ips: [{ip_address: 10.0.0.9}]")
    )
    before = stack.outputs["it"]

    stack.update(port("name: b, fixed_ips: [{ip_address: 10.0.0.8}]"))

    after = stack.outputs["it"]
    assert (before["admin_state_up"], before["fixed_ips"][0]["ip_address"]) == (False, "10.0.0.9")
    assert (after["admin_state_up"], after["fixed_ips"][0]["ip_address"]) == (True, "10.0.0.8")
    assert (after["id"], after["name"], after["description"]) == (before["id"], "b", "")


def test_a_replacement_port_gets_the_fixed_address_of_the_old_one(world):
    stack = world.create(port("fixed_ips: [{ip_address: 10.0.0.9}]"))

    stack.update(port("fixed_ips: [{ip_address: 10.0.0.9}], mac_address: 'fa:16:3e:aa:bb:cc'"))

    (made,) = world.cloud.ports
    assert (made.mac_address, made.addresses.get().ip) == ("fa:16:3e:aa:bb:cc", "10.0.0.9")


@pytest.mark.parametrize(
    ("properties", "pattern"),
    [
        ("", "[A-Za-z0-9]{32}"),
        ("length: 6, character_classes: [{class: digits}]", "[0-9]{6}"),
        ("length: 4, character_sequences: [{sequence: '%', min: 3}]", "(?=(.*%){3}).{4}"),
    ],
)
def test_a_random_string_keeps_to_its_rules(world, properties, pattern):
    stack = world.create(one("OS::Heat::RandomString", properties, "value"))

    assert re.fullmatch(pattern, stack.outputs["it"])


def test_none_takes_anything_and_gives_nothing(world):
    assert world.create(one("OS::Heat::None", "any: thing", "whatever")).outputs == {"it": None}
