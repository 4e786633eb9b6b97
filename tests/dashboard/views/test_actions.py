"""Which actions a stack's page offers, and how it guards those that destroy."""

import pytest

from orchestrator.models import Command
from tests.support.drift import page_of
from tests.support.forms import address
from tests.support.groups import bare, scaling
from tests.support.templates import of, server, template
from tests.support.world import hot

SLOW = hot("""
    parameters:
      wait: {type: number, default: 0}
      fail: {type: boolean, default: false}
      key: {type: string, hidden: true, default: first secret}
    resources:
      it:
        type: OS::Heat::TestResource
        properties:
          fail: {get_param: fail}
          value: {get_param: wait}
          action_wait_secs: {update: {get_param: wait}}
    outputs:
      key: {value: {get_param: key}}
""")


def offered(stack):
    return [it["label"] for it in page_of(stack)["stack"]["next_steps"]]


def test_the_main_action_follows_how_an_update_ended(world):
    stack = world.create(SLOW)
    assert offered(stack) == []
    stack.update(fail=True, rollback=True)
    assert offered(stack) == ["Update", "Retry"]
    stack.update(fail=True)
    assert offered(stack) == ["Retry", "Roll back to revision 1"]

    for rollback, steps in ((False, ["Roll back to revision 1", "Retry"]), (True, [])):
        stack.start_update(fail=False, wait=60 + rollback)
        world.wait(1)
        assert offered(stack) == []
        stack.cancel(rollback=rollback)
        world.settle()
        assert offered(stack) == steps

    shown = page_of(stack)["stack"]
    assert stack.status == "ROLLBACK_COMPLETE"
    assert (shown["has_ended_badly"], shown["cause"], shown["conditions"]) == (False, None, [])


def test_drift_and_marks_are_repaired_and_a_failed_resize_is_retried(world, inject_fault):
    stack = world.create(scaling(bare()))
    stack.mark(path := f"web/{stack.members('web')[0].name}")
    assert offered(stack) == ["Repair"]
    stack.mark(path, unhealthy=False)
    world.cloud.set(max_instances=1)
    stack.resize("web", 2)
    world.settle()
    assert offered(stack) == ["Retry"]

    inject_fault(stack[path], "stop")
    stack.scan()

    assert offered(stack) == ["Retry", "Repair"]
    shown = [(it["code"], it["message"]) for it in page_of(stack)["stack"]["conditions"]]
    assert shown == [(it.code, it.message) for it in stack.row.conditions]
    assert [code for code, _ in shown] == ["failed", "short", "drifted"]


@pytest.mark.parametrize("lost", ["alone", "web/0/vm"])
def test_a_resume_that_fails_on_a_lost_server_leads_to_a_repair_and_no_further(
    world, inject_fault, lost
):
    web = of("Heat::ResourceGroup", count=2, resource_def={"type": "member.yaml"})
    child = template(vm=server(), after=of("Heat::None") | {"depends_on": "vm"})
    stack = world.create(template(alone=server(), web=web), files={"member.yaml": child})
    stack.suspend()
    world.settle()
    assert offered(stack) == ["Resume"]
    inject_fault(stack[lost], "delete")
    stack.resume()
    world.settle()
    assert (stack.status, offered(stack)) == ("RESUME_FAILED", ["Repair"])

    stack.repair()

    shown = page_of(stack)["stack"]
    assert (offered(stack), shown["cause"], shown["conditions"]) == ([], None, [])


def test_a_failed_resume_is_past_once_its_group_has_replaced_the_lost_member(world, inject_fault):
    stack = world.create(scaling(bare(), desired_capacity=2))
    stack.suspend()
    world.settle()
    inject_fault(stack.members("web")[0], "delete")
    stack.resume()
    world.settle()

    stack.resize("web", 2)
    world.settle()

    shown = page_of(stack)["stack"]
    assert (stack.status, shown["has_ended_badly"]) == ("RESUME_FAILED", False)
    assert (offered(stack), shown["cause"], shown["conditions"]) == ([], None, [])


def test_nothing_is_destroyed_without_the_stacks_name(world, member):
    stack = world.create(scaling(bare(), desired_capacity=3))
    group, one = stack["web"].id, stack.members("web")[0]
    stack.start_update(scaling(bare(user_data="new"), desired_capacity=3))
    before = Command.objects.count()

    def press(button, **fields):
        return member.post(f"/stacks/{stack.id}/{button}/", fields)

    for button, fields in {
        "delete": {},
        "cancel": {"rollback": "true"},
        "resize": {"resource": group, "size": 2},
        "signal": {"resource": stack["down"].id},
        "remove": {"resource": group, "member": one.name},
        "replace": {"resource": one.id},
        "mark": {"resource": one.id, "unhealthy": "true"},
    }.items():
        for answer in (press(button, **fields), press(button, confirm="Shop", **fields)):
            assert answer.status_code == 428
            assert "destroy" in answer.json()["question"]["text"]

    assert Command.objects.count() == before
    assert press("resize", resource=group, size=4).status_code == 200
    assert press("cancel").status_code == 200
    assert press("delete", confirm="shop").status_code == 200
    world.settle()
    assert stack.status == "DELETE_COMPLETE"


def test_a_plan_that_destroys_is_applied_only_with_the_stacks_name(world, member):
    stack = world.create(template(s=server()))
    stack.mark("s")
    plan = member.post(f"/stacks/{stack.id}/repair/", follow=True)
    fields = {"change_set": plan.context["change_set"].id}

    assert 'name="confirm" value=""' in plan.text
    assert "To confirm, give the stack" in member.post(address(plan), fields, follow=True).text
    assert stack.status == "CREATE_COMPLETE"
    member.post(address(plan), fields | {"confirm": "shop"})
    assert stack.status == "UPDATE_IN_PROGRESS"


def test_a_reader_who_presses_a_button_is_told_why_not(world, sign_in):
    answer = sign_in("reader").post(f"/stacks/{world.create(SLOW).id}/suspend/")

    assert answer.status_code == 403
    assert answer.json() == {"error": "You can read the project 'demo', but not change it."}


def test_a_secret_outputs_version_changes_only_with_its_value(world):
    def version():
        return page_of(stack)["stack"]["outputs"]["key"]["version"]

    stack = world.create(SLOW)
    first = version()
    stack.update(wait=1)
    assert version() == first
    stack.update(key="second secret")
    assert version() != first
