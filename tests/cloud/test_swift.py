from urllib.parse import quote
from uuid import uuid4

import pytest

from orchestrator.cloud.errors import Conflict, NotFound
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import masked

from ..support.stories import template

pytestmark = pytest.mark.needs("object-store")

CONTAINER = "it: {type: OS::Swift::Container}"
BUCKET = "it: {type: AWS::S3::Bucket}"


def headers(world, name):
    return world.api.object_store.exchange("HEAD", f"/{quote(name)}").headers


def upload(world, container, *names):
    for name in names:
        world.api.object_store.exchange("PUT", "/" + quote(f"{container}/{name}", safe=""))


def deleted(world, stack):
    stack.delete()
    world.settle()
    return stack.status == "DELETE_COMPLETE"


@pytest.mark.sample
def test_a_container_changes_in_place_and_keeps_what_others_put_there(world):
    first = {
        "name": (name := f"café 100% {uuid4()}"),
        "PurgeOnDelete": True,
        "X-Container-Read": ".r:*",
        "X-Container-Meta": {"Title": "東京\n", "Old": 1, "Temp-URL-Key": "hush"},
        "X-Account-Meta": {"Team": "web"},
    }
    outputs = {it: {"get_attr": ["it", it]} for it in ("HeadContainer", "RootURL", "WebsiteURL")}
    stack = world.create(template(world, CONTAINER, outputs, it=first))
    shown = stack.outputs["HeadContainer"]
    assert (shown["x-container-read"], shown["x-container-meta-title"]) == (".r:*", "東京")
    assert "hearth-" not in str(shown)
    assert "hush" not in str(masked(stack.row.outputs))
    assert stack.outputs["WebsiteURL"] == f"{stack.outputs['RootURL']}/{name}"
    assert headers(world, "")["x-account-meta-team"] == "web"
    upload(world, name, "photo")
    world.api.object_store.exchange("POST", f"/{quote(name)}", {"X-Container-Meta-Mine": "yes"})

    second = first | {"X-Container-Read": None, "X-Container-Meta": {"New": 2}}
    stack.update(template(world, CONTAINER, it=second))

    now = headers(world, name)
    assert (now["x-container-meta-new"], now["x-container-meta-mine"]) == ("2", "yes")
    assert now["x-container-object-count"] == "1"
    assert not {"x-container-read", "x-container-meta-old"} & now.keys()
    world.api.object_store.exchange("POST", "", {"X-Remove-Account-Meta-Team": "x"})


def test_a_container_that_holds_objects_is_deleted_only_with_purge_on_delete(world, monkeypatch):
    monkeypatch.setattr("orchestrator.resources.swift.base.OBJECTS_PER_STEP", 2)
    kept, purged = (world.create(template(world, CONTAINER), name=it) for it in ("kept", "purged"))
    upload(world, full := kept["it"].physical_id, "photo")
    upload(world, name := purged["it"].physical_id, "a", "dir/", "b c?", "..", f"../{full}/photo")
    with pytest.raises(Conflict):
        world.api.object_store.delete(f"/{name}")

    purged.update(template(world, CONTAINER, it={"PurgeOnDelete": True}))
    assert deleted(world, purged)
    with pytest.raises(NotFound):
        headers(world, name)

    assert not deleted(world, kept)
    assert f"Delete the objects in '{full}' first." in kept.reason
    world.api.object_store.delete(f"/{full}/photo")
    assert deleted(world, kept)


def test_a_named_container_keeps_its_objects_until_its_last_holder_goes(world):
    named = template(world, CONTAINER, it={"name": (name := str(uuid4())), "PurgeOnDelete": True})
    first, second = world.create(named, name="first"), world.create(named, name="second")
    upload(world, name, "photo")

    assert deleted(world, first)
    second.mark("it")
    second.update()
    assert (second.status, headers(world, name)["x-container-object-count"]) == (
        "UPDATE_COMPLETE",
        "1",
    )

    assert deleted(world, second)
    with pytest.raises(NotFound):
        headers(world, name)


def test_a_container_that_was_retained_outlives_a_stack_that_joins_it(world):
    named = {"name": (name := str(uuid4())), "PurgeOnDelete": True}
    retained = "it: {type: OS::Swift::Container, deletion_policy: Retain}"

    for number, resources in enumerate((retained, CONTAINER)):
        assert deleted(world, world.create(template(world, resources, it=named), name=f"s{number}"))

    assert world.api.object_store.delete(f"/{name}")


def test_a_bucket_is_a_container_that_can_be_a_public_site(world):
    site = {
        "AccessControl": "PublicRead",
        "WebsiteConfiguration": {"IndexDocument": "index.html"},
        "Tags": [{"Key": "Cost Centre", "Value": "7"}],
    }
    stack = world.create(template(world, BUCKET, it=site))
    now = headers(world, name := stack["it"].physical_id)
    assert (now["x-container-read"], now["x-container-meta-web-index"]) == (".r:*", "index.html")
    assert now["x-container-meta-s3-tag-cost%20centre"] == "7"

    stack.update(template(world, BUCKET, it={"AccessControl": "Private"}))
    assert not {"x-container-read", "x-container-meta-web-index"} & headers(world, name).keys()
    with pytest.raises(TemplateError, match="no one write anonymously"):
        stack.plan(template(world, BUCKET, it={"AccessControl": "PublicReadWrite"}))


@pytest.mark.parametrize(
    ("properties", "cause"),
    [
        ({"X-Container-Write": ".r:*"}, "Referrers not allowed in write ACL"),
        ({"X-Container-Meta": {"Essay": "a" * 257}}, "Metadata value longer than 256"),
    ],
)
def test_swift_says_what_is_wrong_with_a_header(world, properties, cause):
    stack = world.create(template(world, CONTAINER, it=properties))

    assert stack.status == "CREATE_FAILED"
    assert cause in stack.reason


def test_a_container_that_someone_else_made_outlives_the_stack_that_joins_it(world):
    world.api.object_store.exchange("PUT", f"/{(name := str(uuid4()))}")
    upload(world, name, "photo")
    stack = world.create(template(world, CONTAINER, it={"name": name, "PurgeOnDelete": True}))

    assert deleted(world, stack)

    assert "hearth-" not in str(headers(world, name))
    assert world.api.object_store.delete(f"/{name}/photo")
    world.api.object_store.delete(f"/{name}")


def test_a_container_that_has_taken_the_name_of_the_stacks_own_is_left_alone(world):
    stack = world.create(template(world, CONTAINER, it={"PurgeOnDelete": True}))
    world.api.object_store.delete(f"/{(name := stack['it'].physical_id)}")
    world.api.object_store.exchange("PUT", f"/{name}")
    upload(world, name, "photo")

    assert deleted(world, stack)

    assert world.api.object_store.delete(f"/{name}/photo")
    world.api.object_store.delete(f"/{name}")
