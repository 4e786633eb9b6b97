from orchestrator.models import Snapshot
from tests.support.forms import address, apply, submit, update
from tests.support.templates import template, volume


def test_a_plan_that_destroys_a_volume_offers_to_back_it_up(member, world):
    stack = world.create(template(disk=volume()))
    offered = submit(update(member.get("/"), stack.row, text=template()))
    assert 'name="back_up">Back up each volume first' in offered.text

    chosen = member.get(address(offered), {"back_up": "on"})
    stored = member.get(chosen.context["change_set"].get_absolute_url())
    apply(world, chosen)

    assert "Each volume that this plan destroys is backed up first" in stored.text
    assert world.cloud.backups[0]["id"] in member.get(f"/stacks/{stack.id}/snapshots/").text


def test_a_snapshot_is_deleted_only_with_the_stacks_name(member, world):
    stack = world.create(template(disk=volume()))
    delete = {"action": "delete", "snapshot": stack.snapshot().id}
    world.settle()

    def send(**fields):
        page = member.post(f"/stacks/{stack.id}/snapshots/", delete | fields, follow=True)
        world.settle()
        return page.text

    assert "To confirm, give the stack" in send(confirm="shed")
    assert Snapshot.objects.exists()
    assert "Being deleted" in send(confirm="shop")
    assert "That snapshot has been deleted" in send(action="restore")
