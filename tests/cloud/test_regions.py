"""A child stack in another region. South has its own endpoints, objects and quota."""

import json

import pytest

from orchestrator import commands
from orchestrator.cloud.client import Cloud
from orchestrator.engine.plan.validation import validate
from orchestrator.language.problems import TemplateError
from orchestrator.models import Resource
from orchestrator.runtime.production import connector
from orchestrator.sandbox import permissive
from orchestrator.sandbox.models import Tenant

from ..support.keystone import URL, Keystone, written
from ..support.world import hot, source_of

pytestmark = pytest.mark.needs("sandbox")

SOUTH = "south-tenant"
SERVERS = hot("""
    parameters:
      name: {type: string}
      count: {type: number, default: 1}
      flavor: {type: string, default: m1.tiny, constraints: [{custom_constraint: nova.flavor}]}
    resources:
      group:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: {get_param: count}
          max_size: 9
          resource:
            type: OS::Nova::Server
            properties: {name: {get_param: name}, image: cirros, flavor: {get_param: flavor}}
""")
BOTH = hot("""
    parameters:
      region: {type: string, default: South}
      count: {type: number, default: 1}
      flavor: {type: string, default: m1.tiny}
    resources:
      near: {type: servers.yaml, properties: {name: near, count: {get_param: count}}}
      far:
        type: OS::Heat::Stack
        properties:
          context: {region_name: {get_param: region}}
          template: {get_file: child.yaml}
          parameters: {name: far, count: {get_param: count}, flavor: {get_param: flavor}}
""")
THEN_A_FAILURE = f"""{BOTH}
  last: {{type: OS::Heat::TestResource, depends_on: far, properties: {{fail: true}}}}
"""


def files(child=SERVERS):
    return {"servers.yaml": SERVERS, "child.yaml": child}


def holding(region, child="child.yaml", more=""):
    inner = f"context: {{region_name: {region}}}, template: {{get_file: {child}}}"
    return hot(f"resources:\n  far: {{type: OS::Heat::Stack, properties: {{{inner}}}}}\n{more}")


def named(name):
    return SERVERS.replace("name: {type: string}", f"name: {{type: string, default: {name}}}")


class Regions:
    def __init__(self, world, keystone):
        self.keystone, self.north = keystone, world.api
        self.south = Cloud(lambda: world.runtime.connect(SOUTH, None))

    @property
    def servers(self):
        """Their names: in North, and in South."""
        listings = (
            it.compute.list("/servers/detail", "servers") for it in (self.north, self.south)
        )
        return tuple(sorted(it["name"] for it in listing) for listing in listings)

    @property
    def keys(self):
        return [len(it.compute.get("/os-keypairs")["keypairs"]) for it in (self.north, self.south)]


@pytest.fixture
def regions(world, monkeypatch):
    keystone = Keystone(world, monkeypatch)
    keystone.tenants["South"] = SOUTH
    # An address that is given by hand is that of the entry's own region.
    entry = written(region_name="North", compute_endpoint_override=f"{URL}compute")
    world.project = keystone.connect(entry, world.project.name)
    return Regions(world, keystone)


def test_all_below_the_child_lives_in_its_region_from_create_to_delete(world, regions):
    stack = world.create(BOTH, files=files())
    assert regions.servers == (["near"], ["far"])

    world.restart_worker()
    stack.resize("far/group", 2)
    world.settle()
    stack.check()
    assert (stack.status, regions.servers) == ("CHECK_COMPLETE", (["near"], ["far", "far"]))

    stack.delete()
    world.settle()
    assert regions.servers == ([], [])


def test_each_region_has_its_own_quota_and_listing(world, regions):
    assert regions.servers == ([], [])
    Tenant.objects.filter(id=SOUTH).update(max_instances=2)

    stack = world.create(BOTH, files=files(), count=4)

    assert stack.reason.startswith("far > group")
    assert regions.servers == (["near"] * 4, ["far"] * 2)
    assert world.cloud.count("POST /compute/servers$") == 4 + 2 + 1
    listings = {it.split("?")[0] for it in regions.keystone.heard if "/detail?tags" in it}
    assert {"/regions/South/" in it for it in listings} == {True, False}


@pytest.mark.parametrize(("inner", "servers"), [("''", ([], ["vm"])), ("North", (["vm"], []))])
def test_a_grandchild_is_in_its_parents_region_unless_it_names_one(world, regions, inner, servers):
    children = {"child.yaml": holding(inner, "vm.yaml"), "vm.yaml": named("vm")}

    world.create(holding("South"), files=children)

    assert regions.servers == servers


def test_a_new_region_replaces_the_child(world, regions):
    stack = world.create(BOTH, files=files())
    change = stack.plan(region="North").changes[0]
    assert (change.path, change.verb, change.because) == ("far", "replace", "region_name differs")

    stack.update(region="North")

    assert regions.servers == (["far", "near"], [])


def test_naming_the_own_region_is_naming_none(world, regions):
    stack = world.create(BOTH, files=files(), region="North")
    assert stack["far"].properties.keys() == {"context", "template", "parameters"}  # as of old

    for region in ("", "North"):
        assert not stack.plan(region=region).destroys
        stack.update(region=region)

    assert not Resource.objects.exclude(deleted_at=None)


def test_a_rollback_returns_to_the_old_region(world, regions):
    stack = world.create(BOTH, files=files())
    before = stack["far"].id

    stack.update(THEN_A_FAILURE, region="North", rollback=True)

    assert (stack.status, stack["far"].id) == ("ROLLBACK_COMPLETE", before)
    assert regions.servers == (["near"], ["far"])


def test_after_a_failed_move_each_child_is_deleted_where_it_is(world, regions):
    stack = world.create(BOTH, files=files())
    stack.update(THEN_A_FAILURE, region="North")
    assert (stack.status, regions.servers) == ("UPDATE_FAILED", (["far", "near"], ["far"]))

    world.restart_worker()
    stack.delete()
    world.settle()

    assert regions.servers == ([], [])


def test_a_request_that_lands_after_the_delete_is_swept_from_its_region(world, regions):
    world.cloud.fail("POST /compute/servers$", world.cloud.time_out)
    stack = world.create(holding("South"), files=files(named("vm")))
    lost = next(it for it in world.cloud.bodies if '"server"' in it)
    stack.delete()
    world.settle()

    regions.south.compute.post("/servers", json.loads(lost))
    for _ in range(3):
        world.wait(3600)

    assert regions.servers == ([], [])


def test_a_key_is_deleted_though_its_namesake_in_another_region_is_external(world, regions):
    key = "{type: OS::Nova::KeyPair, properties: {name: key}}"
    world.create(hot(f"resources: {{key: {key}}}"), name="keys")
    outer = holding("South", more="  key: {type: OS::Nova::KeyPair, external_id: key}")
    stack = world.create(outer, files=files(hot(f"resources: {{key: {key}}}")))
    assert regions.keys == [1, 1]

    stack.delete()
    world.settle()

    assert regions.keys == [1, 0]


def test_an_adoption_finds_the_objects_in_their_region(world, regions):
    group = "{type: OS::Nova::ServerGroup}"
    body = {"server_group": {"name": "old", "policy": "affinity"}}
    made = regions.south.compute.post("/os-server-groups", body)["server_group"]["id"]
    source = source_of(holding("South"), files(hot(f"resources: {{it: {group}}}")))
    export = {"far": {"resources": {"it": {"resource_id": made}}}}

    stack = commands.create_stack(
        world.runtime, world.project, "heir", source, by="test", adopt=export
    )
    world.settle()

    stack.refresh_from_db()
    assert stack.status == "ADOPT_COMPLETE"


def test_the_plan_looks_names_up_in_the_childs_region(world, regions):
    permissive.set_permissive(SOUTH, world.time, True)
    regions.south.find("flavor", "southern")

    assert world.create(BOTH, files=files(), flavor="southern").status == "CREATE_COMPLETE"
    with pytest.raises(TemplateError, match="'southern', which names no nova flavor"):
        world.start(BOTH, name="other", files=files(), flavor="southern", region="North")


def test_the_zones_are_those_of_the_childs_region(world, regions):
    zones = "outputs: {zones: {value: {'Fn::GetAZs': ''}}}"
    outer = holding("South", more="outputs: {far: {value: {get_attr: [far, outputs, zones]}}}")
    answer = {"availabilityZoneInfo": [{"zoneName": "pole"}]}
    world.cloud.fail("os-availability-zone", lambda: (200, answer))

    stack = world.create(outer, files=files(hot(zones, "2013-05-23")))

    assert stack.outputs == {"far": ["pole"]}
    (asked,) = (it for it in regions.keystone.heard if "os-availability-zone" in it)
    assert asked.startswith("GET /regions/South/")


def test_a_region_is_refused_until_the_catalog_has_it(world, regions):
    with pytest.raises(TemplateError) as refusal:
        world.start(BOTH, files=files(), region="West")
    (problem,) = refusal.value.problems
    assert problem.code == "other-region"
    assert problem.advice == "The cloud's regions are: North, South."

    regions.keystone.tenants["West"] = SOUTH

    assert world.create(BOTH, files=files(), region="West").status == "CREATE_COMPLETE"


@pytest.mark.parametrize(
    ("region", "reason", "made"),
    [
        ("South", "Stack CREATE completed successfully", ["vm"]),
        ("West", "far: The cloud has no region 'West'. It has: North, South.", []),
    ],
)
def test_a_region_that_the_plan_cannot_know_is_checked_later(world, regions, region, reason, made):
    late = f"{{str_replace: {{template: {region}, params: {{$: {{get_resource: noise}}}}}}}}"
    outer = holding(late, more="  noise: {type: OS::Heat::None}")

    stack = world.create(outer, files=files(named("vm")))

    assert (stack.reason, regions.servers) == (reason, ([], made))


def test_a_catalog_that_cannot_be_read_does_not_stop_the_plan(world, regions):
    regions.keystone.is_down = True
    world.runtime.connect = connector(world.runtime.now)  # it has yet to sign in
    stack = world.start(BOTH, files=files())
    world.wait(10)

    regions.keystone.is_down = False
    world.settle()

    assert (stack.status, regions.servers) == ("CREATE_COMPLETE", (["near"], ["far"]))


def test_with_no_cloud_any_region_passes(world):
    assert validate(source_of(BOTH, files(), region="Mars"), world.runtime.limits) == []


def test_a_permissive_sandbox_answers_for_any_region_and_remembers_it(world):
    tenant = permissive.set_permissive(world.project.id, world.time, True)
    stack = world.create(BOTH, files=files())
    permissive.set_permissive(world.project.id, world.time, False)

    stack.update(count=2)

    assert (stack.status, len(world.cloud.servers)) == ("UPDATE_COMPLETE", 4)
    assert permissive.assumptions(tenant) == ["the region 'South'"]
