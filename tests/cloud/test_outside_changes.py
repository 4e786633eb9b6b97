"""What someone did in the cloud is neither undone nor lost by an unrelated update."""

import pytest

from orchestrator import commands
from orchestrator.models import Resource
from orchestrator.resources.magnum.cluster import Cluster
from orchestrator.sandbox.models import Record

from ..support.drift import differences_of
from ..support.stories import template
from .test_administration import TEAM, roles_of

pytestmark = pytest.mark.needs("sandbox", "admin")

PROJECT = {"get_resource": "project"}


def roles(*names):
    return {"roles": [{"role": it, "project": PROJECT} for it in names]}


def team(world, own=(), **assignments):
    """Ada with her `own` roles, and an assignment of more for each keyword."""
    kind = "{type: OS::Keystone::UserRoleAssignment, properties: {user: {get_resource: ada}}}"
    resources = TEAM + "".join(f"\n    {it}: {kind}" for it in assignments)
    changes = {name: roles(*it) for name, it in assignments.items()}
    return template(world, resources, ada=roles(*own), **changes)


def role_path(world, stack, role):
    project, ada = stack["project"].physical_id, stack["ada"].physical_id
    return f"/projects/{project}/users/{ada}/roles/{world.api.id_of('role', role)}"


def change_record(row, **fields):
    record = Record.objects.get(uuid=row.physical_id)
    record.fields |= fields
    record.save()


def test_roles_move_between_resources_and_go_with_the_last(world):
    stack = world.create(team(world, a=["member", "admin"]))
    for step, held in (
        ({"b": ["member"], "c": ["admin"]}, {"member", "admin"}),
        ({"b": ["admin"], "c": ["member"]}, {"member", "admin"}),
        ({"own": ["admin"], "c": ["member"], "d": ["member"]}, {"member", "admin"}),
        ({"d": ["member"]}, {"member"}),
        ({}, set()),
    ):
        stack.update(team(world, **step))
        assert stack.status == "UPDATE_COMPLETE", stack.reason
        assert roles_of(world, stack["ada"].physical_id) == held, step


def test_a_role_that_an_operator_revoked_stays_revoked(world):
    stack = world.create(team(world))
    world.api.identity.put(admin := role_path(world, stack, "admin"), None)
    stack.update(team(world, own=["member"], a=["admin"]))
    world.api.identity.delete(admin)
    world.api.identity.delete(role_path(world, stack, "member"))
    assert differences_of(stack).keys() == {"ada.roles", "a.roles"}
    commands.accept_difference(world.runtime, stack["ada"], "roles", True, by="eve")

    stack.update(team(world, own=["member"], a=["reader"]))
    joined = roles("member") | {"groups": [{"get_resource": "ops"}]}
    stack.update(template(world, f"{TEAM}\n    ops: {{type: OS::Keystone::Group}}", ada=joined))

    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert roles_of(world, stack["ada"].physical_id) == set()


def test_a_quota_that_an_operator_changed_is_a_difference_and_outlasts_the_resource(world):
    quota = "\n    it: {type: OS::Nova::Quota, properties: {cores: 50}}"
    stack = world.create(template(world, TEAM + quota, it={"project": PROJECT}))
    world.api.compute.delete(path := f"/os-quota-sets/{stack['project'].physical_id}")
    assert differences_of(stack) == {"it.cores": ("50", "20")}
    world.api.compute.put(path, {"quota_set": {"cores": 500}})

    stack.update(template(world, TEAM))

    assert world.api.compute.get(path)["quota_set"]["cores"] == 500


def test_an_assignment_is_missing_once_its_user_is(world):
    stack = world.create(team(world, a=["member"]))
    world.api.identity.delete(f"/users/{stack['ada'].physical_id}")

    assert differences_of(stack).keys() == {"ada.existence", "a.existence"}


def test_a_new_zone_leaves_an_aggregates_other_metadata(world):
    it = "it: {type: OS::Nova::HostAggregate, properties: {name: a, availability_zone: south}}"
    stack = world.create(template(world, it))
    path = f"/os-aggregates/{stack['it'].physical_id}"
    world.api.compute.post(f"{path}/action", {"set_metadata": {"metadata": {"ssd": "yes"}}})

    stack.update(template(world, it, it={"availability_zone": "north"}))

    metadata = world.api.compute.get(path)["aggregate"]["metadata"]
    assert metadata == {"availability_zone": "north", "ssd": "yes"}


def test_a_share_that_was_extended_is_kept_when_the_template_follows(world):
    it = "it: {type: OS::Manila::Share, properties: {share_protocol: NFS, size: 1}}"
    stack = world.create(template(world, it))
    change_record(first := stack["it"], size=2)
    assert differences_of(stack) == {"it.size": ("1", "2")}

    for size in (2, 3):
        stack.update(template(world, it, it={"size": size}))
        assert (stack.status, stack["it"].id) == ("UPDATE_COMPLETE", first.id), stack.reason
        assert differences_of(stack) == {}


def test_a_cluster_shrinks_only_by_a_plan_that_says_so(world):
    stack = world.create(template(world, Cluster.example))
    change_record(stack["it"], node_count=5)
    stack.scan()
    stack.repair()
    assert differences_of(stack) == {"it.node_count": ("1", "5")}

    plans = (stack.plan(template(world, Cluster.example, it={"node_count": n})) for n in (3, 5, 6))
    assert [bool(it.destroys) for it in plans] == [True, False, False]


def test_a_group_from_an_earlier_release_keeps_the_rules_that_it_had(world):
    stack = world.create(template(world, "it: {type: OS::Neutron::SecurityGroup}"))

    def allow(protocol):
        rule = {"security_group_id": stack["it"].physical_id, "direction": "ingress"}
        body = {"security_group_rule": rule | {"protocol": protocol}}
        world.api.network.post("/security-group-rules", body)

    allow("icmp")  # as a cloud's default rule
    stack.check()
    row = Resource.objects.get(id=stack["it"].id)
    del row.attributes["usual_rules"]
    row.save()
    assert differences_of(stack) == {}

    stack.check()
    allow("udp")
    stack.check()
    assert differences_of(stack).keys() == {"it.rules"}

    stack.repair()
    rules = world.api.network.get(f"/security-groups/{row.physical_id}")["security_group"]
    assert {it["protocol"] for it in rules["security_group_rules"]} == {None, "icmp"}
    assert differences_of(stack) == {}


def test_a_role_that_two_stacks_grant_goes_with_the_second(world):
    people = world.create(team(world))
    ada, project = people["ada"].physical_id, people["project"].physical_id
    grant = {"user": ada, "roles": [{"role": "member", "project": project}]}
    text = template(world, "it: {type: OS::Keystone::UserRoleAssignment}", it=grant)

    left = []
    for stack in [world.create(text, name=it) for it in ("first", "second")]:
        stack.delete()
        world.settle()
        left.append(roles_of(world, ada))

    assert left == [{"member"}, set()]
