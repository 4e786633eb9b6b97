"""What is particular to the types that take an administrator."""

import secrets

import pytest

from orchestrator.models import Event, Project, Resource, Stack
from orchestrator.sandbox.models import Tenant
from orchestrator.sandbox.permissive import assumptions, descriptions

from ..support.identity import add_user, client_with, token_for
from ..support.stories import SERVER, template

pytestmark = pytest.mark.needs("admin")

TEAM = """
    project: {type: OS::Keystone::Project}
    ada: {type: OS::Keystone::User, properties: {password: open sesame 7}}
"""


def roles_of(world, user):
    listed = world.api.identity.list("/role_assignments", "role_assignments", **{"user.id": user})
    return {world.api.find("role", it["role"]["id"])["name"] for it in listed}


def test_a_server_follows_its_stacks_flavor_when_that_is_replaced(world):
    resources = f"""{SERVER}
    size:
      type: OS::Nova::Flavor
      properties: {{name: {{get_param: "OS::stack_id"}}, ram: 128, vcpus: 1, disk: 1}}
    """
    own = {"flavor": {"get_resource": "size"}}
    stack = world.create(template(world, resources, vm=own))
    first = stack["vm"]

    stack.update(template(world, resources, vm=own, size={"ram": 256}))

    assert (stack.status, stack["vm"].id) == ("UPDATE_COMPLETE", first.id), stack.reason
    flavor = world.api.compute.get(f"/servers/{first.physical_id}")["server"]["flavor"]
    assert (flavor["original_name"], flavor["ram"]) == (stack.id, 256)


def test_settings_are_undone_after_a_crash_and_earlier_ones_stay(world):
    team = world.create(template(world, TEAM), name="team")
    project, ada = team["project"].physical_id, team["ada"].physical_id
    reader, quotas = world.api.id_of("role", "reader"), f"/os-quota-sets/{project}"
    world.api.identity.put(f"/projects/{project}/users/{ada}/roles/{reader}", None)
    world.api.compute.put(quotas, {"quota_set": {"cores": 33, "ram": 4444}})
    if not world.cloud.is_real:
        world.cloud.fail("PUT .*/roles/", world.kill_worker, lands=True)
        world.cloud.fail("PUT .*/os-quota-sets/", world.kill_worker, lands=True)

    def limits():
        shown = world.api.compute.get(quotas)["quota_set"]
        return shown["cores"], shown["ram"], shown["instances"]

    settings = f"""
        quota: {{type: OS::Nova::Quota, properties: {{project: {project}, cores: 5, instances: 2}}}}
        grant:
          type: OS::Keystone::UserRoleAssignment
          properties:
            user: "{world.api.find("user", ada)["name"]}{{Default}}"
            roles: [{{role: reader, project: {project}}}, {{role: member, project: {project}}}]
    """
    stack = world.create(template(world, settings))
    stack.update(template(world, settings.replace("grant:", "renamed:")))
    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert (roles_of(world, ada), limits()) == ({"reader", "member"}, (5, 4444, 2))

    stack.delete()
    world.settle()

    assert (roles_of(world, ada), limits()) == ({"reader"}, (33, 4444, 10))


def test_an_aggregate_of_the_same_name_is_neither_taken_over_nor_deleted(world):
    compute, name = world.api.compute, secrets.token_hex(8)
    theirs = compute.post("/os-aggregates", {"aggregate": {"name": name}})["aggregate"]["id"]
    resources = f"it: {{type: OS::Nova::HostAggregate, properties: {{name: '{name}'}}}}"

    stack = world.create(template(world, resources))
    assert (stack.status, "already exists" in stack.reason) == ("CREATE_FAILED", True)
    stack.delete()
    world.settle()

    assert compute.delete(f"/os-aggregates/{theirs}")


@pytest.mark.needs("sandbox")
def test_a_password_is_secret_and_a_project_counts_as_data(world):
    stack = world.create(template(world, TEAM))

    stored = [list(it.objects.values()) for it in (Event, Resource, Stack)]
    assert "sesame" not in str([stored, *descriptions(Tenant.objects.get())])
    plan = stack.plan(template(world, TEAM, project={"parent": world.project.id}))
    assert [(it.verb, it.planned.desired.type.holds_data) for it in plan.changes] == [
        ("replace", "project")
    ]


@pytest.mark.needs("sandbox")
def test_in_the_sandbox_users_and_quotas_are_only_records(world, client):
    own = {"get_param": "OS::project_id"}
    resources = """
        eve: {type: OS::Keystone::User, properties: {name: eve, password: open sesame 7}}
        quota: {type: OS::Nova::Quota, properties: {instances: 999}}
    """
    changes = {"eve": {"roles": [{"role": "admin", "project": own}]}, "quota": {"project": own}}
    stack = world.create(template(world, resources, **changes))
    assert stack.status == "CREATE_COMPLETE", stack.reason

    user = {"name": "eve", "password": "open sesame 7", "domain": {"id": "default"}}
    auth = {"identity": {"methods": ["password"], "password": {"user": user}}}
    signed_in = client.post("/identity/v3/auth/tokens", {"auth": auth}, "application/json")
    assert (signed_in.status_code, Tenant.objects.get().max_instances) == (401, 10)

    other = Project.objects.create(id="f" * 32, name="other")
    outsider = client_with(token_for(add_user(other, "member", "bob"), other))
    assert outsider.get("/sandbox/identity/v3/users").json() == {"users": []}
    refused = outsider.post("/sandbox/identity/v3/users", {"user": user}, "application/json")
    assert refused.status_code == 403


@pytest.mark.needs("sandbox")
def test_a_rehearsal_assumes_what_such_templates_name(world):
    resources = """
        grant:
          type: OS::Keystone::GroupRoleAssignment
          properties: {group: "ops{corp}", roles: [{role: auditor, project: "web{corp}"}]}
        limit:
          type: OS::Cinder::QoSAssociation
          properties: {qos_specs: slow, volume_types: [bronze, ssd]}
        tiny: {type: OS::Nova::Flavor, properties: {name: m1.tiny, flavorid: 2, ram: 64, vcpus: 1}}
        shared: {type: OS::Cinder::VolumeType, properties: {name: shared}}
        member: {type: OS::Keystone::Role, properties: {name: member}}
        region: {type: OS::Keystone::Region, properties: {id: RegionOne}}
        files:
          type: OS::Manila::Share
          properties:
            share_protocol: GlusterFS
            size: 1
            share_network: back
            share_type: gold
            snapshot: old
        k8s: {type: OS::Magnum::Cluster, properties: {cluster_template: v1.30, keypair: mine}}
        bay: {type: OS::Magnum::Bay, properties: {baymodel: gone}}
    """
    stack = world.create(template(world, resources))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    assert {"the project 'web{corp}'", "the share type 'gold'", "the cluster template 'v1.30'"} < {
        *assumptions(Tenant.objects.get())
    }
    stack.scan()
    assert [it.name for it in Resource.objects.all() if it.drift] == []
