import pytest
from openstack.exceptions import SDKException

from tests.support.world import hot


def outputs(stack):
    return {it["output_key"]: it["output_value"] for it in stack.outputs}


def test_a_script_creates_updates_and_deletes_a_stack_and_waits_for_each(cloud, folder):
    files = {
        "template_file": str(folder / "shop/shop.yaml"),
        "environment_files": [str(folder / "shop/env/base.yaml")],
    }

    made = cloud.create_stack("scripted", tags=["sdk"], wait=True, tills=2, **files)

    assert (made.status, made.tags) == ("CREATE_COMPLETE", ["sdk"])
    assert outputs(made) == {"sign": "Hello from the café of Ada", "currencies": ["GBP", "GBP"]}

    updated = cloud.update_stack("scripted", wait=True, owner="Grace", **files)

    assert (updated.id, updated.status) == (made.id, "UPDATE_COMPLETE")
    assert outputs(updated) == {"sign": "Hello from the café of Grace", "currencies": ["GBP"]}

    assert cloud.delete_stack("scripted", wait=True)

    assert cloud.get_stack("scripted") is None
    assert not cloud.delete_stack("scripted")


def test_the_wait_for_a_create_that_fails_ends_although_it_is_rolled_back(cloud, folder):
    template = folder / "doomed.yaml"
    template.write_text(
        hot("resources: {bad: {type: OS::Heat::TestResource, properties: {fail: true}}}")
    )

    made = cloud.create_stack("doomed", template_file=str(template), wait=True)

    assert cloud.orchestration.wait_for_status(made, "ROLLBACK_COMPLETE", interval=0.2, wait=60)
    reasons = [it.resource_status_reason for it in cloud.orchestration.stack_events(made)]
    assert any("Test Resource failed bad" in it for it in reasons)


def test_a_script_is_told_which_parameter_it_left_out(cloud, folder):
    template = folder / "needy.yaml"
    template.write_text(hot("parameters: {owner: {type: string}}"))

    with pytest.raises(SDKException, match="owner") as refusal:
        cloud.create_stack("needy", template_file=str(template), wait=True)

    assert refusal.value.status_code == 400
    assert cloud.get_stack("needy") is None


def test_a_script_fills_and_empties_a_container_that_a_stack_made(cloud, folder):
    template = folder / "store.yaml"
    template.write_text(hot("resources: {it: {type: OS::Swift::Container, properties: {name: a}}}"))
    cloud.create_stack("store", template_file=str(template), wait=True)
    swift = cloud.object_store

    swift.set_container_metadata("a", read_ACL=".r:*")
    swift.put("/a/photos/cat", data=b"\xff not JSON")

    assert [it.name for it in swift.containers()] == ["a"]
    assert [(it.name, it.content_length) for it in swift.objects("a")] == [("photos/cat", 10)]
    assert swift.get_container_metadata("a").read_ACL == ".r:*"
    assert swift.delete("/a/photos/cat").ok
    assert cloud.delete_stack("store", wait=True)
