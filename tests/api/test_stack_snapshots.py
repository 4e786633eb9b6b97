import json

import pytest

from orchestrator import commands
from orchestrator.commands import snapshots
from orchestrator.datatypes.change_sets import Approval
from orchestrator.models import ChangeSet
from tests.support.heat import Heat
from tests.support.templates import template, volume

SHOP = """
    parameters: {password: {type: string, hidden: true}}
    resources:
      child: {type: child.yaml, metadata: {password: {get_param: password}}}
"""


@pytest.fixture
def shop(heat):
    files = {"child.yaml": template(disk=volume())}
    return heat.create(SHOP, files=files, parameters={"password": "open-sesame"})


@pytest.fixture
def snapshot(heat, shop, world):
    made = heat.ask("POST", f"{shop}/snapshots", {"name": "monday"})
    assert (made["name"], made["action"], made["status"]) == ("monday", "CREATE", "IN_PROGRESS")
    world.settle()
    return f"{shop}/snapshots/{made['id']}"


def test_a_snapshot_has_heats_document_and_a_reader_sees_no_secret(heat, shop, snapshot, world):
    shown = heat.get(snapshot)["snapshot"]
    reader = Heat(world, "reader", "rob")

    assert heat.get(f"{shop}/snapshots") == {"snapshots": [shown]}
    assert shown["status_reason"] == "Stack SNAPSHOT completed successfully"
    disk = shown["data"]["resources"]["child"]["resources"]["disk"]
    assert disk["resource_data"] == {"backup_id": world.cloud.backups[0]["id"]}
    assert shown["data"]["environment"]["parameters"] == {"password": "******"}
    seen = [reader.get(snapshot), reader.get(f"{shop}/snapshots")]
    assert "open-sesame" not in json.dumps(seen)
    assert seen[0]["snapshot"]["data"]["resources"] == shown["data"]["resources"]


def test_refusals_are_heats(heat, shop, snapshot, monkeypatch):
    def refusal(method, path, status):
        return heat.refusal(method, path, {}, status)["type"]

    assert refusal("GET", f"{shop}/snapshots/monday", 404) == "EntityNotFound"
    assert refusal("POST", f"{heat.nested(shop, 'child')}/snapshots", 400) == "NotSupported"
    other = heat.create("", name="other")
    assert refusal("DELETE", snapshot.replace(shop, other), 404) == "EntityNotFound"
    monkeypatch.setattr(snapshots, "MOST_SNAPSHOTS", 2)
    second = heat.ask("POST", f"{shop}/snapshots", {})["id"]
    assert refusal("POST", f"{shop}/snapshots", 409) == "ActionInProgress"
    assert refusal("POST", f"{snapshot}/restore", 409) == "ActionInProgress"
    assert refusal("POST", f"{shop}/snapshots/{second}/restore", 400) == "NotSupported"
    heat.settle()
    assert refusal("POST", f"{shop}/snapshots", 400) == "RequestLimitExceeded"


def test_a_restore_and_a_delete_wait_for_approval(heat, shop, snapshot, world):
    def approved(method, path):
        held = heat.refusal(method, path, expect=409)
        assert (held["type"], len(world.cloud.backups)) == ("ApprovalRequired", 1)
        plan = ChangeSet.objects.get(id=held["plan"]["id"])
        commands.approve(world.runtime, plan, by="grace")
        return plan

    commands.require_in_project(world.project, Approval.DESTRUCTIVE)
    assert approved("POST", f"{snapshot}/restore").summary == "restore the snapshot monday of shop"
    heat.change("POST", f"{snapshot}/restore")
    assert heat.status(shop) == "RESTORE_COMPLETE"
    outdated = approved("POST", f"{snapshot}/restore")

    commands.apply_change_set(world.runtime, approved("DELETE", snapshot), by="grace")
    world.settle()

    assert (heat.get(f"{shop}/snapshots"), world.cloud.backups) == ({"snapshots": []}, [])
    with pytest.raises(commands.PlanChanged, match="snapshot has been deleted"):
        commands.apply_change_set(world.runtime, outdated, by="grace")


def test_an_update_and_a_restore_take_back_up(heat, shop, snapshot, world):
    heat.change("POST", f"{snapshot}/restore", {"back_up": True})
    heat.change("PUT", shop, {"template": template(), "back_up": True})
    heat.change("DELETE", shop, expect=204)

    assert (len(world.cloud.backups), world.cloud.volumes) == (2, {})
