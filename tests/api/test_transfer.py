import json

import pytest

from orchestrator.resources.registry import installed_types
from orchestrator.sandbox.models import Record

from ..support.heat import SERVER
from ..support.stories import template
from ..support.world import hot

pytestmark = pytest.mark.slow


def adopt(heat, data, expect=201, **fields):
    body = {"stack_name": "heir", "adopt_stack_data": json.dumps(data), **fields}
    answer = heat.ask("POST", "/stacks", body, expect)
    return answer.get("error") or answer["stack"]["links"][0]["href"]


def servers(world):
    return [(it.uuid, it.status) for it in world.cloud.servers]


def abandon(world, heat, stack):
    data = heat.ask("DELETE", f"{stack}/abandon")
    world.settle()
    return data


def moved(world, heat, stack):
    """The address of the stack that has taken over from one that `world` made."""
    data = abandon(world, heat, f"/stacks/shop/{stack.id}")
    heir = adopt(heat, data)
    world.settle()
    assert heat.status(heir) == "ADOPT_COMPLETE"
    return heir


@pytest.mark.parametrize("crash_after", [None, 1, 2, 3])
def test_a_scaled_stack_is_abandoned_and_adopted_without_being_rebuilt(
    world, heat, shop, crash_after
):
    heat.change("POST", f"{shop}/resources/grow/signal", None, 200)
    before, keys, exported = servers(world), heat.outputs(shop)["keys"], heat.get(f"{shop}/export")
    assert (abandon(world, heat, shop), heat.status(shop)) == (exported, "DELETE_COMPLETE")
    if crash_after:
        world.after_commits(crash_after, world.kill_worker)

    heir = adopt(heat, exported)
    world.settle()

    world.forget_pending_actions()
    assert (heat.status(heir), servers(world)) == ("ADOPT_COMPLETE", before)
    assert heat.outputs(heir)["keys"] == keys
    changes = heat.ask("PATCH", f"{heir}/preview", {"keep_sizes": True})["resource_changes"]
    assert changes["replaced"] == changes["deleted"] == changes["added"] == []
    heat.change("DELETE", heir, expect=204)
    assert servers(world) == []


def test_a_group_is_adopted_with_the_gaps_in_its_names(world, heat):
    group = """
        resources:
          g:
            type: OS::Heat::ResourceGroup
            properties: {{count: 2, removal_policies: {}, resource_def: {{type: OS::Heat::None}}}}
    """
    stack = heat.create(group.format([{"resource_list": ["0"]}]))
    heat.change("PUT", stack, {"template": hot(group.format([]))})

    heir = adopt(heat, abandon(world, heat, stack))
    world.settle()
    heat.change("PATCH", heir, {})

    assert [it["resource_name"] for it in heat.resources(heat.nested(heir, "g"))] == ["1", "2"]


def test_a_busy_stack_cannot_be_abandoned(heat):
    stack = heat.start(f"resources: {{server: {SERVER}}}")

    assert heat.refusal("DELETE", f"{stack}/abandon", expect=409)["type"] == "ActionInProgress"


def test_data_that_lacks_a_resource_is_refused_before_anything_is_taken(world, heat):
    data = abandon(world, heat, heat.create(f"resources: {{a: {SERVER}, b: {SERVER}}}"))
    partial = {**data, "resources": {"a": data["resources"]["a"]}}

    assert "nothing for 'b'" in adopt(heat, partial, 400)["message"]
    assert "rolled back" in adopt(heat, data, 400, disable_rollback=False)["message"]
    assert heat.get("/stacks")["stacks"] == []


def test_an_adopted_container_goes_with_its_new_stack(world, heat):
    data = abandon(world, heat, heat.create("resources: {a: {type: OS::Swift::Container}}"))
    heir = adopt(heat, data)
    world.settle()
    assert len(world.api.object_store.get("")) == 1

    heat.change("DELETE", heir, expect=204)

    assert world.api.object_store.get("") == []


def test_an_object_that_could_not_be_adopted_is_never_deleted(world, heat):
    data = abandon(world, heat, heat.create(f"resources: {{a: {SERVER}}}"))
    world.cloud.servers[0].tenant.servers.update(status="ERROR", fault="Its host is down.")

    heir = adopt(heat, data)
    world.settle()

    assert heat.show(heir)["stack_status_reason"].endswith(" resources.a: Its host is down.")
    heat.change("DELETE", heir, expect=204)
    assert len(world.cloud.servers) == 1


def test_what_a_live_stack_holds_or_the_template_lacks_is_not_adopted(world, heat):
    stack = heat.create(f"resources: {{a: {SERVER}}}")
    data = heat.get(f"{stack}/export")

    assert "'shop' still holds" in adopt(heat, data, 400)["message"]
    entry = data["resources"]["a"]
    external = f"{{type: OS::Nova::Server, external_id: {entry['resource_id']}}}"
    twice = {"template": hot(f"resources: {{a: {SERVER}, b: {external}}}")}
    twice["resources"] = {"a": entry, "b": entry}
    assert "'shop' still holds" in adopt(heat, data | twice, 400)["message"]
    abandon(world, heat, stack)
    assert "makes no 'a'" in adopt(heat, {**data, "template": hot("")}, 400)["message"]


def test_an_unfinished_adoption_takes_no_update_and_a_suspended_one_resumes(world, heat):
    stack = heat.create(f"resources: {{a: {SERVER}}}")
    heat.change("POST", f"{stack}/actions", {"suspend": None}, 200)
    heir = adopt(heat, abandon(world, heat, stack))

    assert "not wholly adopted" in heat.refusal("PATCH", heir, {})["message"]
    world.settle()
    heat.change("POST", f"{heir}/actions", {"resume": None}, 200)

    assert world.cloud.statuses == ["ACTIVE"]


def test_a_private_key_survives_a_move(world, heat):
    stack = heat.create("""
        resources: {key: {type: OS::Nova::KeyPair, properties: {name: k, save_private_key: true}}}
        outputs: {private: {value: {get_attr: [key, private_key]}}}
    """)
    before = heat.outputs(stack)

    heir = adopt(heat, abandon(world, heat, stack))
    world.settle()

    assert heat.outputs(heir) == before
    assert "PRIVATE KEY" in before["private"]


def test_a_stack_that_only_names_anothers_object_can_be_adopted(world, heat):
    owner = heat.create("resources: {net: {type: OS::Neutron::Net}}", "owner")
    net = heat.resources(owner)[0]["physical_resource_id"]
    user = heat.create(f"resources: {{net: {{type: OS::Neutron::Net, external_id: {net}}}}}")

    heir = adopt(heat, abandon(world, heat, user))
    world.settle()

    assert heat.status(heir) == "ADOPT_COMPLETE"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda member: member["key"].pop("resource_data"), "lacks its 'value'"),
        (lambda member: member.update(extra=member["key"]), "makes no 'extra'"),
    ],
)
def test_nothing_in_a_member_is_made_up_or_dropped(world, heat, spoil, cause):
    member = hot("resources: {key: {type: OS::Heat::RandomString}}")
    group = "{type: OS::Heat::ResourceGroup, properties: {resource_def: {type: member.yaml}}}"
    stack = heat.create(f"resources: {{g: {group}}}", files={"member.yaml": member})
    data = abandon(world, heat, stack)
    spoil(data["resources"]["g"]["resources"]["0"]["resources"])

    heir = adopt(heat, data)
    world.settle()

    assert cause in heat.show(heir)["stack_status_reason"]


def test_a_database_user_that_the_template_drops_after_a_move_loses_access(world, heat):
    db = """
        db:
          type: OS::Trove::Instance
          properties:
            flavor: {get_param: flavor}
            size: 1
            networks: [{network: {get_param: network}}]
            databases: [{name: shop}]
            users: [{name: clerk, password: first_word, databases: [shop]}]
    """
    stack = world.create(template(world, db))
    users = f"/instances/{stack['db'].physical_id}/users"
    heir = moved(world, heat, stack)

    heat.change("PUT", heir, {"template": template(world, db, db={"users": []})})

    assert (heat.status(heir), world.api.database.get(users)["users"]) == ("UPDATE_COMPLETE", [])


def test_an_images_field_that_the_template_drops_after_a_move_is_removed(world, heat):
    image = installed_types()["OS::Glance::WebImage"].example
    stack = world.create(template(world, image, it={"extra_properties": {"team": "web"}}))
    path = f"/images/{stack['it'].physical_id}"
    heir = moved(world, heat, stack)

    heat.change("PUT", heir, {"template": template(world, image)})

    assert (heat.status(heir), world.api.image.get(path).get("team")) == ("UPDATE_COMPLETE", None)


def test_an_adopted_load_balancer_that_breaks_can_still_be_deleted(world, heat):
    stack = world.create(template(world, installed_types()["OS::Octavia::PoolMember"].example))
    heir = moved(world, heat, stack)
    balancer = Record.objects.get(kind="loadbalancer")
    balancer.fields["provisioning_status"] = "ERROR"
    balancer.save()

    heat.change("DELETE", heir, expect=204)

    assert (heat.status(heir), world.cloud.marked) == ("DELETE_COMPLETE", [])


def test_value_specs_that_can_be_set_only_once_are_not_sent_again_after_a_move(world, heat):
    subnet = installed_types()["OS::Neutron::Subnet"].example
    once = {"network_id": {"get_resource": "net"}}
    heir = moved(world, heat, world.create(template(world, subnet, it={"value_specs": once})))

    more = {"value_specs": once | {"description": "Back end"}}
    heat.change("PUT", heir, {"template": template(world, subnet, it=more)})

    assert heat.status(heir) == "UPDATE_COMPLETE"
