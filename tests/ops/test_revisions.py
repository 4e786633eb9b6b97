"""What a stack stores over many updates, and which of its revisions are pruned."""

from datetime import timedelta

import pytest

from dashboard.processes import housekeeping
from orchestrator.models import Revision, StoredFile
from orchestrator.ops import old_revisions
from tests.support.world import hot

SCRIPT, OTHER = "echo hunter2\n" * 200, "echo changed\n" * 200
SHOP = hot("""
    parameters: {label: {type: string, default: ""}, fail: {type: boolean, default: false}}
    resources:
      label: {type: OS::Heat::Value, properties: {value: {get_param: label}}}
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 5
          resource:
            type: OS::Heat::TestResource
            properties: {value: {get_file: boot.sh}, fail: {get_param: fail}}
""")


@pytest.fixture
def kept_after(world, monkeypatch):
    """The revisions that are left after so many days."""

    def kept_after(days):
        world.time += timedelta(days=days)
        housekeeping.delete_expired_rows(world.runtime)
        return list(Revision.objects.order_by("number").values_list("number", flat=True))

    monkeypatch.setattr(old_revisions, "REVISIONS_ALWAYS_KEPT", 2)
    return kept_after


def scripts():
    return sorted(it.text for it in StoredFile.objects.all() if it.text != SHOP)


def test_a_file_is_stored_once_for_each_stack_and_its_digest_tells_nothing(world):
    stack = world.create(SHOP, files={"boot.sh": SCRIPT, "copy.sh": SCRIPT})
    for text in (SCRIPT, OTHER, SCRIPT):
        stack.update(files={"boot.sh": text}, label="new")

    assert scripts() == [OTHER, SCRIPT]
    texts = [it.source.files["boot.sh"] for it in Revision.objects.order_by("number")]
    assert texts == [SCRIPT, SCRIPT, OTHER, SCRIPT]

    world.create(SHOP, name="twin", files={"boot.sh": SCRIPT})
    assert len({it.digest for it in StoredFile.objects.all() if it.text == SCRIPT}) == 2


def test_old_revisions_go_with_their_files_and_the_stack_can_still_go_back(
    world, sign_in, kept_after
):
    stack = world.create(SHOP, files={"boot.sh": SCRIPT})
    stack.update(files={"boot.sh": OTHER})
    stack.update(files={"boot.sh": SCRIPT + "third"})
    stack.snapshot()
    world.settle()
    for label in "4567":
        stack.update(files={"boot.sh": SCRIPT}, label=label)
    assert kept_after(364) == [1, 2, 3, 4, 5, 6, 7]

    assert kept_after(2) == [1, 3, 4, 6, 7]  # the snapshot's is 3, and the member's is 4

    assert scripts() == [SCRIPT, SCRIPT + "third"]
    page = sign_in("member").get(f"/stacks/{stack.id}/revisions/?to=6").text
    assert "From revision 4 to 6" in page
    assert "2 old revisions are no longer kept" in page
    stack.restore(stack.row.snapshots.get())
    world.settle()
    assert stack.status == "RESTORE_COMPLETE"
    assert stack.members("web")[0].properties["value"] == SCRIPT + "third"


def test_failed_updates_never_push_out_what_a_scale_out_or_a_rollback_needs(world, kept_after):
    stack = world.create(SHOP, files={"boot.sh": SCRIPT})
    stack.update(files={"boot.sh": OTHER})
    for label in "345":
        stack.update(files={"boot.sh": SCRIPT}, label=label, fail=True)

    assert kept_after(400) == [1, 2, 3, 4, 5]

    world.restart_worker()
    stack.resize("web", 2)
    world.settle()
    assert stack.members("web")[-1].properties["value"] == OTHER
    stack.update(rollback=True, label="6")
    assert stack.status == "ROLLBACK_COMPLETE"
    assert stack.row.effective_revision().source.files["boot.sh"] == OTHER
