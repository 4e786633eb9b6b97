"""What is protected is not deleted, removed or replaced, by any route."""

import pytest

from orchestrator import commands
from orchestrator.models import Command
from tests.support.heat import Heat
from tests.support.web_tier import DISK, PLAIN, WebTier, member_template
from tests.support.world import hot

STORE = hot("""
    resources:
      disk: {type: OS::Cinder::Volume, properties: {size: 1}}
      note: {type: OS::Heat::None, depends_on: disk}
""")
FILES = {"store.yaml": STORE}
SHOP = """
    parameters:
      key: {type: string, default: a}
      image: {type: string, default: cirros}
    resources:
      store: {type: store.yaml}
      salt: {type: OS::Heat::RandomString, properties: {salt: {get_param: key}}}
      vm:
        type: OS::Nova::Server
        properties: {image: {get_param: image}, flavor: m1.tiny, name: {get_param: key}}
"""
NOTHING = hot("resources: {}")


def restricting(**entries):
    return {"resource_registry": {"resources": entries}}


@pytest.fixture
def heat(world):
    return Heat(world)


def refused(heat, method, path, body=None):
    error = heat.refusal(method, path, body, expect=409)
    assert error["type"] == "Protected"
    return error["message"]


def test_a_protected_stack_is_updated_but_not_deleted_until_that_is_lifted(world, heat):
    shop = heat.create(SHOP, files=FILES)
    heat.ask("POST", f"{shop}/actions", {"protect": {"enabled": True}})
    for path in (shop, f"{shop}/abandon", heat.nested(shop, "store")):
        assert "The stack 'shop' is protected" in refused(heat, "DELETE", path)
    heat.change("PATCH", shop, {"parameters": {"key": "b"}})
    assert (heat.status(shop), heat.show(shop)["protected"]) == ("UPDATE_COMPLETE", True)
    assert "not valid" in heat.refusal("POST", f"{shop}/actions", {"protect": {}})["message"]

    heat.ask("POST", f"{shop}/actions", {"protect": {"enabled": False}})
    heat.change("DELETE", shop, expect=204)
    assert world.cloud.servers == []
    recorded = (
        Command.objects.filter(kind="configure").order_by("id").values_list("summary", "author")
    )
    assert list(recorded) == [("protect the stack", "ada"), ("unprotect the stack", "ada")]


@pytest.mark.parametrize("way", ["environment", "later environment", "by hand"])
def test_a_protected_resource_survives_every_route(world, heat, way):
    rule = {"restricted_actions": "delete"}
    environment = restricting(store={"disk": rule}, salt=rule, vm=rule)
    shop = heat.create(SHOP, files=FILES, environment=environment if way == "environment" else {})
    store = heat.nested(shop, "store")
    protected = [f"{store}/resources/disk", f"{shop}/resources/salt", f"{shop}/resources/vm"]
    if way == "later environment":
        heat.change("PATCH", shop, {"environment": environment})
    for path in protected if way == "by hand" else ():
        heat.ask("POST", f"{path}/actions", {"protect": {"enabled": True}})
    objects = world.cloud.objects

    for path in (shop, f"{shop}/abandon", store):
        assert "is protected" in refused(heat, "DELETE", path)
    assert "is protected" in refused(heat, "PUT", shop, {"template": NOTHING})
    assert "replace 'salt'" in refused(heat, "PATCH", shop, {"parameters": {"key": "b"}})
    assert "erase 'vm'" in refused(heat, "PATCH", shop, {"parameters": {"image": "debian"}})
    heat.ask("PATCH", protected[0], {"mark_unhealthy": True})
    assert "'store > disk' is protected" in refused(heat, "PATCH", shop, {})
    heat.ask("PATCH", protected[0], {"mark_unhealthy": False})
    world.settle()
    assert world.cloud.objects == objects

    for path in protected if way == "by hand" else ():
        heat.ask("POST", f"{path}/actions", {"protect": {"enabled": False}})
    heat.change("PUT", shop, {"template": hot(SHOP), "files": FILES})
    heat.change("DELETE", shop, expect=204)
    assert not world.cloud.objects


def test_a_replacement_that_shows_only_as_the_update_runs_fails_it_and_touches_nothing(world):
    template = hot("""
        parameters: {salt: {type: string, default: a}}
        resources:
          word: {type: OS::Heat::RandomString, properties: {salt: {get_param: salt}}}
          key: {type: OS::Heat::RandomString, properties: {salt: {get_attr: [word, value]}}}
    """)
    shop = world.create(template)
    commands.protect_resource(world.runtime, key := shop["key"], True, by="test")
    assert "will stop if it has to replace 'key'" in str(shop.plan(salt="b").problems)
    shop.update(salt="b", rollback=True)
    assert (shop.status, shop["key"].id) == ("ROLLBACK_COMPLETE", key.id)
    assert "'key' is protected" in shop.reason


def test_a_failed_create_rolls_back_what_it_had_just_restricted(world):
    template = (
        STORE + "  bad: {type: OS::Heat::TestResource, properties: {fail: true}, depends_on: disk}"
    )
    environment = "resource_registry: {resources: {disk: {restricted_actions: delete}}}"
    shop = world.create(template, environment=environment, rollback=True)
    assert shop.status == "ROLLBACK_COMPLETE"
    assert not world.cloud.objects


def test_a_rollback_keeps_what_an_earlier_failed_update_made_and_restricted(world):
    template = (
        STORE + "  bad: {type: OS::Heat::TestResource, properties: {fail: true}, depends_on: disk}"
    )
    environment = "resource_registry: {resources: {disk: {restricted_actions: delete}}}"
    shop = world.create(NOTHING)
    shop.update(template, environment=environment)
    (volume,) = world.cloud.volumes

    shop.update(template, environment=environment, rollback=True)
    assert (shop.status, list(world.cloud.volumes)) == ("ROLLBACK_FAILED", [volume])
    assert "'disk' is protected" in shop.reason
    shop.update(STORE, environment=environment)
    assert (shop.status, list(world.cloud.volumes)) == ("UPDATE_COMPLETE", [volume])


def test_a_server_that_would_take_a_protected_volume_along_is_rebuilt_but_not_deleted(world):
    vm = """\
  vm:
    type: OS::Nova::Server
    properties:
      image: cirros
      flavor: m1.tiny
      block_device_mapping_v2:
        - {volume_id: {get_resource: disk}, boot_index: -1, delete_on_termination: true}
"""
    shop = world.create(STORE + vm)
    commands.protect_resource(world.runtime, shop["disk"], True, by="test")

    with pytest.raises(commands.Protected, match="delete 'vm', but 'disk' is protected"):
        shop.update(STORE)
    shop.update(STORE + vm.replace("cirros", "debian"))
    assert (shop.status, len(world.cloud.volumes)) == ("UPDATE_COMPLETE", 1)


def test_another_stacks_server_does_not_take_a_protected_volume_along(world):
    store = world.create(STORE, name="store")
    disk = (
        f"{{volume_id: {store['disk'].physical_id}, boot_index: -1, delete_on_termination: true}}"
    )
    properties = f"{{image: cirros, flavor: m1.tiny, block_device_mapping_v2: [{disk}]}}"
    shop = world.create(
        hot(f"resources: {{vm: {{type: OS::Nova::Server, properties: {properties}}}}}")
    )
    commands.protect_resource(world.runtime, store["disk"], True, by="test")

    shop.delete()
    world.settle()

    assert (shop.status, len(world.cloud.volumes)) == ("DELETE_FAILED", 1)
    assert "in the stack 'store', 'disk' is protected" in shop.reason


def test_a_lost_object_is_made_again_and_stays_protected(world, inject_fault):
    shop = world.create(hot(SHOP), files=FILES)
    commands.protect_resource(world.runtime, shop["vm"], True, by="test")
    inject_fault(shop["vm"], "delete")
    shop.scan()
    shop.repair()
    assert world.cloud.statuses == ["ACTIVE"]
    with pytest.raises(commands.Protected):
        shop.delete()


def test_a_group_sheds_other_members_than_the_one_with_a_protected_volume(world):
    web = {"desired_capacity": 3, "min_size": 0, "drain": 0}
    shop = WebTier.create(world, member_template(**DISK), web=web, **PLAIN)
    oldest = shop.names[0]
    for path in ("web", f"web/{oldest}/disk"):
        commands.protect_resource(world.runtime, shop[path], True, by="test")
    with pytest.raises(commands.Protected):
        shop.remove(oldest)
    with pytest.raises(commands.Protected):
        commands.replace_member(world.runtime, shop[f"web/{oldest}"], by="test")
    with pytest.raises(commands.Protected):
        shop.resize("web", 0)

    shop.resize("web", 1)
    world.settle()
    assert (shop.names, shop.conditions) == ([oldest], {})


@pytest.mark.parametrize("action", ["cancel_update", "cancel_without_rollback"])
def test_a_delete_that_a_hook_holds_is_cancelled_and_an_update_keeps_what_was_held(
    world, heat, action
):
    environment = restricting(store={"disk": {"hooks": "pre-delete"}})
    shop = heat.create(SHOP, files=FILES, environment=environment)
    disk = heat.get(f"{heat.nested(shop, 'store')}/resources/disk")["resource"]
    heat.ask("DELETE", shop, expect=204)
    world.wait(60)
    assert (heat.status(shop), world.cloud.servers) == ("DELETE_IN_PROGRESS", [])

    heat.change("POST", f"{shop}/actions", {action: None}, expect=200)
    assert heat.status(shop) == "DELETE_FAILED"
    assert "cancelled" in heat.show(shop)["stack_status_reason"]

    heat.change("PUT", shop, {"template": hot(SHOP), "files": FILES})
    kept = heat.get(f"{heat.nested(shop, 'store')}/resources/disk")["resource"]
    assert kept["physical_resource_id"] == disk["physical_resource_id"]
    assert (heat.status(shop), heat.show(shop)["conditions"]) == ("UPDATE_COMPLETE", [])
    assert len(heat.resources(shop, nested_depth=1)) == 5
