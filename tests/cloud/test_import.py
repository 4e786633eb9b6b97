"""Live servers become a stack, which builds nothing and then takes them over unharmed."""

import re

import pytest
import yaml

from orchestrator import commands
from orchestrator.commands.importing import import_servers, list_servers
from orchestrator.engine.plan.explanations import Explanation
from orchestrator.language.problems import TemplateError
from tests.support.world import hot

LIVE = hot("""
    parameters:
      image: {type: string}
      flavor: {type: string}
      network: {type: string}
      external_network: {type: string}
    resources:
      port: {type: OS::Neutron::Port, properties: {network: {get_param: network}, name: "a: b"}}
      door:
        type: OS::Neutron::FloatingIP
        properties:
          floating_network: {get_param: external_network}
          port_id: {get_resource: port}
      web:
        type: OS::Nova::Server
        properties:
          name: Web 1
          image: {get_param: image}
          flavor: {get_param: flavor}
          networks: [{port: {get_resource: port}}, {network: {get_param: network}}]
          metadata: {role: "no", owner: "# ops"}
          tags: [old]
      data: {type: OS::Cinder::Volume, properties: {size: 1, name: data}}
      link:
        type: OS::Cinder::VolumeAttachment
        properties: {instance_uuid: {get_resource: web}, volume_id: {get_resource: data}}
      root: {type: OS::Cinder::Volume, properties: {size: 1, image: {get_param: image}}}
      db:
        type: OS::Nova::Server
        properties:
          name: db
          flavor: {get_param: flavor}
          networks: [{network: {get_param: network}}]
          block_device_mapping_v2: [{volume_id: {get_resource: root}}]
""")


def managed(template):
    return re.sub(r"(?m)^ +external_id: .*\n", "", template)


def abandon(world, stack):
    commands.abandon_stack(world.runtime, stack.row, lambda graph: None, by="test")
    world.settle()


@pytest.mark.sample
@pytest.mark.needs("compute", "network", "block-storage")
def test_imported_servers_plan_no_change_and_are_taken_over_as_they_are(world):
    names = {it: world.names[it] for it in ("image", "flavor", "network", "external_network")}
    old = world.create(LIVE, name="old", **names)
    assert old.status == "CREATE_COMPLETE", old.reason
    ids = [old[it].physical_id for it in ("web", "db")]
    template = import_servers(world.runtime, world.project, ids)
    resources = yaml.safe_load(template)["resources"]
    assert list(resources) == [
        *("web_1", "web_1_port", "web_1_floating_ip", "web_1_port_2"),
        *("web_1_volume", "web_1_attachment", "db", "db_port", "db_root"),
    ]
    assert resources["web_1"]["properties"]["metadata"] == {"role": "no", "owner": "# ops"}
    assert resources["web_1_port"]["properties"]["network"] == names["network"]
    assert "hearth-" not in template

    shop = world.create(template)
    assert shop.status == "CREATE_COMPLETE", shop.reason
    assert [shop[it].physical_id for it in ("web_1", "db")] == ids
    assert shop.plan().changes == []
    with pytest.raises(TemplateError, match="The stack 'old' still holds"):
        shop.plan(managed(template))

    abandon(world, old)
    plan = shop.plan(managed(template))
    assert {it.because for it in plan.changes} == {"the stack takes it over; nothing in it changes"}
    assert (plan.destroys, plan.problems) == (set(), [])
    shop.update(managed(template))
    assert shop.status == "UPDATE_COMPLETE", shop.reason
    assert import_servers(world.runtime, world.project, ids) == template
    assert shop.plan().changes == []
    shop.scan()
    assert shop.row.conditions == []


@pytest.mark.needs("sandbox")
def test_a_takeover_shows_real_values_and_erases_only_for_a_difference_that_it_saw(world):
    server = "{type: OS::Nova::Server, properties: {name: vm, image: cirros, flavor: m1.tiny}}"
    abandon(world, world.create(hot(f"resources: {{vm: {server}}}"), name="old"))
    assert [it["name"] for it in list_servers(world.runtime, world.project)] == ["vm"]
    shop = world.create(template := import_servers(world.runtime, world.project, ["vm"]))
    assert list_servers(world.runtime, world.project) == []

    plan = shop.plan(managed(template).replace("image: cirros", "image: debian"))
    (change,) = (it for it in plan.changes if it.destroys)
    (shown,) = Explanation(plan, world.runtime.limits).differences(change.planned)
    assert (change.erases, shown.name, shown.old, shown.new) == (True, "image", "cirros", "debian")

    guessed = "user_data: echo\n      availability_zone: az2"
    edited = re.sub("availability_zone: .*", guessed, managed(template)).replace(
        "name: vm", "name: new"
    )
    warnings = " ".join(it.what for it in shop.plan(edited).problems)
    assert "'availability_zone' is really \"nova\"" in warnings
    assert "'user_data' is not applied" in warnings
    world.cloud.fail("GET /compute/servers/", 503, times=float("inf"))
    with pytest.raises(TemplateError, match="without reading it"):
        shop.plan(edited)
    world.cloud.heal()
    shop.update(edited)
    assert [it.name for it in world.cloud.servers] == ["new"]
    assert world.cloud.count("POST .*action") == 0

    with pytest.raises(commands.Refused, match="has no server 'nothing'"):
        import_servers(world.runtime, world.project, ["nothing"])


@pytest.mark.needs("sandbox")
def test_no_takeover_gives_an_object_a_second_owner(world):
    def disks(**lines):
        volume = "  {}:\n    type: OS::Cinder::Volume\n    properties: {{size: 1}}\n{}"
        return hot("resources:\n" + "".join(volume.format(*it) for it in lines.items()))

    shop = world.create(disks(data=""))
    external = f"    external_id: {shop['data'].physical_id}\n"
    shop.update(disks(data="", twin=external))
    for template in (disks(data="", twin=""), disks(twin="")):
        with pytest.raises(TemplateError, match="'data' manages that object"):
            shop.plan(template)

    shop.update(disks(data=external, twin=external))
    with pytest.raises(TemplateError, match="manages that object"):
        shop.plan(disks(data="", twin=""))
    stored = shop.propose(shop.plan(disks(twin="")))
    world.create(disks(data=external), name="other").update(disks(data=""))
    with pytest.raises(commands.PlanChanged, match="The stack 'other' still holds"):
        shop.apply(stored)
