"""Few clouds let Glance download from a test's own machine, so these need the sandbox."""

import pytest

from orchestrator.language.problems import TemplateError
from orchestrator.sandbox.models import Record

from ..support.stories import template

pytestmark = pytest.mark.needs("sandbox")

IMAGE = """
    image:
      type: OS::Glance::WebImage
      properties:
        {location: "https://images.invalid/os.img", disk_format: raw, container_format: bare}
"""
SERVER = """
    server:
      type: OS::Nova::Server
      properties:
        image: {get_resource: image}
        flavor: {get_param: flavor}
        networks: [{network: {get_param: network}}]
"""


def shown(world, stack, part=""):
    return world.api.image.get(f"/images/{stack['image'].physical_id}{part}")


@pytest.mark.sample
def test_a_server_boots_from_the_image_once_it_is_downloaded(world):
    outputs = {"image": {"get_attr": ["image", "show"]}}
    stack = world.create(template(world, IMAGE + SERVER, outputs, image={"tags": ["base"]}))

    assert stack.status == "CREATE_COMPLETE", stack.reason
    assert (stack.outputs["image"]["status"], stack.outputs["image"]["tags"]) == (
        "active",
        ["base"],
    )


def test_what_the_template_drops_is_removed_and_what_others_added_stays(world):
    before = {"os_distro": "debian", "extra_properties": {"a/b": 1, "hw_rng": True}}
    shared = {"visibility": "shared", "members": ["ada", "bob"]}
    stack = world.create(template(world, IMAGE, image=before | shared | {"active": False}))
    first = shown(world, stack)
    assert (first["status"], first["a/b"], first["hw_rng"]) == ("deactivated", "1", "true")
    world.api.image.patch(f"/images/{first['id']}", [{"op": "add", "path": "/by", "value": "ops"}])

    after = {"extra_properties": {"hw_rng": False}, **shared, "members": ["bob", "eve"]}
    stack.update(template(world, IMAGE, image=after))

    image = shown(world, stack)
    assert (image["id"], image["status"], image["hw_rng"]) == (first["id"], "active", "false")
    assert image.keys() & {"os_distro", "a/b", "by"} == {"by"}
    assert [it["member_id"] for it in shown(world, stack, "/members")["members"]] == ["bob", "eve"]


def test_a_download_that_fails_says_so_and_the_next_update_starts_over(world, monkeypatch):
    schedule = Record.schedule
    with monkeypatch.context() as patch:
        patch.setattr(Record, "schedule", lambda *given: schedule(*given[:3], {"status": "queued"}))
        stack = world.create(template(world, IMAGE))
    assert stack.reason.endswith("Glance could not import its location.")

    stack.update()

    assert (stack.status, shown(world, stack)["status"]) == ("UPDATE_COMPLETE", "active")


def test_an_image_whose_download_was_refused_does_not_pass_for_a_whole_one(world):
    world.cloud.fail("POST .*/import", 400)
    stack = world.create(template(world, IMAGE))
    assert "Glance will not download the image." in stack.reason

    stack.update()

    assert (stack.status, shown(world, stack)["status"]) == ("UPDATE_COMPLETE", "active")


def test_a_protected_image_stays_until_its_protection_is_lifted(world):
    stack = world.create(template(world, IMAGE, image={"protected": True}))
    stack.delete()
    world.settle()
    assert "is protected and cannot be deleted" in stack.reason

    lift = [{"op": "replace", "path": "/protected", "value": False}]
    world.api.image.patch(f"/images/{stack['image'].physical_id}", lift)
    stack.delete()
    world.settle()

    assert stack.status == "DELETE_COMPLETE"


def test_properties_that_do_not_go_together_are_refused(world):
    for wrong, said in [
        ({"members": ["ada"]}, "Only a shared image"),
        ({"container_format": "ami"}, "holds only"),
    ]:
        with pytest.raises(TemplateError, match=said):
            world.create(template(world, IMAGE, image=wrong))
