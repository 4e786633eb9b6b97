from uuid import uuid4

import pytest

from orchestrator.cloud.errors import NotFound
from orchestrator.language.problems import TemplateError
from orchestrator.sandbox.permissive import set_permissive

from ..support.stories import template
from ..support.world import hot

pytestmark = pytest.mark.needs("dns")

ZONE = """
    zone: {type: OS::Designate::Zone, properties: {name: shop.example., email: dns@shop.example}}
"""
WWW = """
    www:
      type: OS::Designate::RecordSet
      properties: {zone: {get_resource: zone}, name: www, type: A, records: [192.0.2.1]}
"""
IN_THEIR_ZONE = hot("""
    parameters:
      zone: {type: string, constraints: [{custom_constraint: designate.zone}]}
    resources:
      www:
        type: OS::Designate::RecordSet
        properties: {zone: {get_param: zone}, name: www, type: A, records: [192.0.2.1]}
""")


def records(world, stack):
    listed = world.api.dns.get(f"/zones/{stack['zone'].physical_id}/recordsets")["recordsets"]
    ours = (it for it in listed if it["type"] not in ("SOA", "NS"))
    return [(it["name"], it["type"], sorted(it["records"]), it["ttl"]) for it in ours]


@pytest.mark.sample
def test_records_change_in_place_and_give_way_to_an_alias_of_their_name(world):
    outputs = {"www": {"get_attr": ["www", "show", "description"]}}
    stack = world.create(
        template(world, ZONE + WWW, outputs, www={"ttl": 60, "description": "Web"})
    )
    first = stack["www"].physical_id
    assert stack.outputs == {"www": "Web"}

    stack.update(template(world, ZONE + WWW, www={"records": ["192.0.2.3", "192.0.2.2"]}))
    assert records(world, stack) == [("www.shop.example.", "A", ["192.0.2.2", "192.0.2.3"], None)]
    assert stack["www"].physical_id == first
    alias = {"name": "www.shop.example.", "type": "CNAME", "records": ["cdn.example."]}
    stack.update(template(world, ZONE + WWW, www=alias))

    assert records(world, stack) == [("www.shop.example.", "CNAME", ["cdn.example."], None)]


def test_a_zone_that_is_replaced_gets_its_records_again(world):
    stack = world.create(template(world, ZONE + WWW))

    stack.mark("zone")
    stack.update()

    assert (stack.status, len(records(world, stack))) == ("UPDATE_COMPLETE", 1), stack.reason


def test_a_zone_waits_for_the_one_below_it_to_go(world):
    stack = world.create(
        template(world, ZONE + ZONE.replace("zone:", "eu:"), eu={"name": "eu.shop.example."})
    )

    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


def test_a_record_in_a_zone_that_has_gone_can_be_deleted(world):
    with pytest.raises(TemplateError, match="names no designate zone"):
        world.create(IN_THEIR_ZONE, zone="shop.example.")
    theirs = world.create(template(world, ZONE), name="theirs")
    stack = world.create(IN_THEIR_ZONE, zone="shop.example.")
    assert len(records(world, theirs)) == 1

    for each in (theirs, stack):
        each.delete()
        world.settle()

    assert stack.status == "DELETE_COMPLETE", stack.reason


@pytest.mark.needs("sandbox")
def test_a_secondary_zone_follows_its_primaries(world):
    secondary = {"type": "SECONDARY", "ttl": 60}
    with pytest.raises(TemplateError, match="needs 'primaries'"):
        world.create(template(world, ZONE, zone=secondary))
    stack = world.create(template(world, ZONE, zone=secondary | {"masters": ["192.0.2.1"]}))

    stack.update(template(world, ZONE, zone=secondary | {"primaries": ["192.0.2.2:53"]}))

    assert world.api.dns.get(f"/zones/{stack['zone'].physical_id}")["masters"] == ["192.0.2.2"]


@pytest.mark.needs("sandbox")
@pytest.mark.parametrize("zone", ["corp.example.", "0c5e8f5c-8d0e-4c0b-b7a4-3f6f1f2a9d11"])
def test_a_permissive_sandbox_makes_up_the_zone(world, zone):
    set_permissive(world.project.id, world.time, True)

    stack = world.create(IN_THEIR_ZONE, zone=zone)

    assert stack.status == "CREATE_COMPLETE", stack.reason


def test_a_zone_that_was_made_with_a_ttl_loses_it_when_that_is_removed(world):
    stack = world.create(template(world, ZONE, zone={"ttl": 60}))

    stack.update(template(world, ZONE))

    assert world.api.dns.get(f"/zones/{stack['zone'].physical_id}")["ttl"] == 3600


@pytest.mark.parametrize("noun", ["zone", "recordset"])
def test_a_404_has_the_type_of_what_is_missing(world, noun):
    zone, nothing = world.create(template(world, ZONE))["zone"].physical_id, uuid4()
    path = f"/zones/{nothing}" if noun == "zone" else f"/zones/{zone}/recordsets/{nothing}"

    with pytest.raises(NotFound) as refusal:
        world.api.dns.get(path)

    answer = refusal.value.__context__.response
    assert (answer.status_code, answer.json()["type"]) == (404, f"{noun}_not_found")
