"""Accepting a difference and ignoring a property, in place of a repair."""

import pytest
from django.test import Client

from orchestrator import commands
from orchestrator.models import Command
from orchestrator.sandbox.models import Server

from ..support.drift import differences_of, drift_of, page_of
from ..support.heat import Heat
from ..support.identity import add_user
from ..support.templates import of, server, template


def named(name="web", **others):
    return template(it=server(name=name, **others))


def accept(stack, path, what, enabled=True):
    commands.accept_difference(stack.world.runtime, stack[path], what, enabled, by="meg")


def ignore(stack, path, what, enabled=True):
    commands.ignore_property(stack.world.runtime, stack[path], what, enabled, by="meg")


def state(world):
    return [(it.name, it.status, it.metadata) for it in world.cloud.servers]


@pytest.mark.sample
def test_an_accepted_difference_is_left_alone_until_either_value_changes(world, inject_fault):
    stack = world.create(named())
    Server.objects.update(name="mine", metadata={"by": "hand"})
    inject_fault(stack["it"], "stop")
    stack.scan()

    accept(stack, "it", "name")
    accept(stack, "it", "status")
    assert stack.events()[-1].reason == "meg accepted the difference in status"
    stack.repair()
    stack.update(named(tags=["new"]))
    Heat(world).change("PATCH", f"/stacks/shop/{stack.id}", {"converge": True})

    assert (state(world), differences_of(stack)) == ([("mine", "SHUTOFF", {})], {})
    assert stack.row.conditions == []
    Server.objects.update(name="theirs")
    assert differences_of(stack) == {"it.name": ("web", "theirs")}
    accept(stack, "it", "name")
    accept(stack, "it", "status", enabled=False)
    stack.update(named("shop"))
    assert (state(world)[0][0], differences_of(stack).keys()) == ("shop", {"it.status"})
    assert stack["it"].observed.accepted == ()


def test_an_ignored_property_outlasts_its_object_and_an_accepted_value_does_not(world):
    stack = world.create(named())
    Server.objects.update(name="mine", metadata={"by": "hand"})
    stack.suspend()
    world.settle()
    stack.scan()
    ignore(stack, "it", "metadata")
    accept(stack, "it", "name")
    stack.resume()
    world.settle()
    assert differences_of(stack) == {}

    stack.mark("it")
    stack.update()
    Server.objects.update(name="mine", metadata={"by": "another hand"})

    assert differences_of(stack).keys() == {"it.name"}
    ignore(stack, "it", "metadata", enabled=False)
    assert differences_of(stack).keys() == {"it.name", "it.metadata"}


def test_a_group_is_short_though_the_stop_of_its_member_is_accepted(world, inject_fault):
    group = of("Heat::AutoScalingGroup", min_size=2, max_size=2, resource=server())
    stack = world.create(template(web=group))
    inject_fault(member := stack.members("web")[0], "stop")
    stack.scan()

    accept(stack, f"web/{member.name}", "status")

    assert [it.message for it in stack.row.conditions] == ["web has 1 of 2 members working."]


def test_what_a_group_ignores_counts_for_its_later_members_too(world):
    group = of("Heat::AutoScalingGroup", min_size=1, max_size=2, resource=server())
    stack = world.create(template(web=group))
    with pytest.raises(commands.Refused, match="Did you mean 'metadata'"):
        ignore(stack, "web", "meta_data")

    ignore(stack, "web", "metadata")
    stack.resize("web", 2)
    world.settle()
    Server.objects.update(metadata={"by": "hand"})

    assert differences_of(stack) == {}


def test_a_type_that_writes_all_its_properties_leaves_those_that_are_waived(world):
    def written(description):
        alarm = of("Aodh::EventAlarm", severity="low", description=description)
        metadata = {"X-Container-Meta": {"about": description}}
        return template(alarm=alarm, box=of("Swift::Container", name="box", **metadata))

    stack = world.create(written("first"))
    alarm = world.api.alarming.get(path := f"/alarms/{stack['alarm'].physical_id}")
    world.api.alarming.put(path, alarm | {"severity": "critical", "enabled": False})
    headers = {"X-Container-Read": ".r:*", "X-Container-Meta-About": "mine"}
    world.api.object_store.exchange("POST", "/box", headers)
    assert differences_of(stack)["box.X-Container-Read"] == ("none", ".r:*")
    accept(stack, "alarm", "severity")
    ignore(stack, "box", "X-Container-Meta")

    stack.repair()

    alarm, box = world.api.alarming.get(path), world.api.object_store.exchange("HEAD", "/box")
    assert (alarm["severity"], alarm["enabled"]) == ("critical", True)
    assert (box.headers["x-container-meta-about"], differences_of(stack)) == ("mine", {})


def test_a_repair_that_was_planned_before_an_acceptance_respects_it(world):
    stack = world.create(named())
    Server.objects.update(name="mine")
    stack.scan()
    planned = stack.propose(stack.plan(repair=True))

    accept(stack, "it", "name")
    stack.apply(planned)
    world.settle()

    assert (stack.status, state(world)[0][0]) == ("UPDATE_COMPLETE", "mine")


def test_the_api_shows_drift_and_takes_a_members_decision_about_it(world):
    heat, stack = Heat(world), world.create(named())
    url, actions = f"/stacks/shop/{stack.id}", f"/stacks/shop/{stack.id}/resources/it/actions"
    Server.objects.update(name="mine")
    heat.change("POST", f"{url}/drift", None, 200)
    world.wait(5)
    world.scan_due_stacks()

    (shown,) = heat.get(f"{url}/drift")["drift"]["resources"]
    difference = {"name": "name", "expected": "web", "actual": "mine", "is_repairable": True}
    assert (shown["resource_name"], shown["differences"]) == ("it", [difference])
    for body, refusal in (
        ({"accept": {"difference": "flavor"}}, "It differs in: name."),
        ({"accept": {"difference": "name", "actual": "older"}}, "has changed again"),
        ({"ignore": {"property": "existence"}}, "no property 'existence'"),
    ):
        assert refusal in heat.refusal("POST", actions, body)["message"]
    heat.change("POST", actions, {"accept": {"difference": "name"}}, 200)
    heat.change("POST", actions, {"ignore": {"property": "tags"}}, 200)

    (shown,) = heat.get(f"{url}/drift")["drift"]["resources"]
    waived = [it["name"] for it in (*shown["accepted"], *shown["ignored"])]
    assert (shown["differences"], waived) == ([], ["name", "tags"])
    last = Command.objects.last()
    assert (last.summary, last.author) == ("ignore tags of it", shown["ignored"][0]["by"])


def test_a_reader_cannot_waive_anything_and_no_one_can_accept_a_loss(world, inject_fault):
    stack = world.create(named())
    inject_fault(stack["it"], "delete")
    stack.scan()

    def press(user, button, what):
        (browser := Client()).force_login(user)
        fields = {"resource": stack["it"].id, "what": what, "enabled": "true"}
        return browser.post(f"/stacks/{stack.id}/{button}/", fields).status_code

    reader, member = add_user(world.project, "reader", "rita"), add_user(world.project)
    assert (press(reader, "accept", "existence"), press(reader, "ignore", "name")) == (403, 403)
    assert (press(member, "accept", "existence"), press(member, "ignore", "name")) == (409, 200)
    assert drift_of(stack) == {"it": "Missing"}
    assert [it["what"] for it in page_of(stack)["resources"][0]["ignored"]] == ["name"]
