"""What every type that lives in a cloud must do, tried on the example that it declares."""

import re

import pytest

from orchestrator.resources.base import CloudType
from orchestrator.resources.registry import installed_types

from ..support.stories import template

SERVICES = {
    "Octavia": "load-balancer",
    "Aodh": "alarming",
    "Swift": "object-store",
    "S3": "object-store",
    "Designate": "dns",
    "Trove": "database",
    "ProviderNet": "admin",
    "WebImage": "sandbox",  # its example's URL is no one's
}


def needs(kind):
    named = sum(re.findall(r"type: \w+::(\w+)::(\w+)", kind.example), ())
    return pytest.mark.needs(*filter(None, map(SERVICES.get, named)))


def marks(kind):
    is_ours = kind.__module__.startswith("orchestrator.")
    return [needs(kind)] if is_ours else [needs(kind), pytest.mark.plugin]


TYPES = [it for it in installed_types().values() if isinstance(it, CloudType)]
TYPES.remove(installed_types()["OS::Aodh::Alarm"])  # no current Aodh would make one
pytestmark = pytest.mark.parametrize(
    "kind", [pytest.param(it, id=it.name, marks=marks(it)) for it in TYPES]
)


def exists(world, kind, row):
    return kind.observe(world.target(row)) is not None


def test_it_is_made_changed_suspended_checked_and_replaced(world, kind):
    outputs = {name: {"get_attr": ["it", name]} for name in kind.attributes}
    stack = world.create(template(world, kind.example, outputs))
    first = stack["it"]
    assert (stack.reason, first.implementation) == (
        "Stack CREATE completed successfully",
        kind.name,
    )
    assert [it for it in stack.row.outputs.values() if "error" in it] == []
    assert stack.plan().changes == []

    if kind.example_change:
        stack.update(template(world, kind.example, it=kind.example_change))
        assert (stack["it"].status, stack["it"].id) == ("UPDATE_COMPLETE", first.id), stack.reason
    for action in (stack.suspend, stack.resume, stack.check):
        action()
        world.settle()
        assert stack.row.state == "COMPLETE", stack.reason

    stack.mark("it")
    stack.update()

    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert stack["it"].id != first.id
    assert exists(world, kind, stack["it"])


def test_it_is_made_once_if_its_worker_dies_before_saving_the_id_and_may_vanish_later(
    world, kind, monkeypatch
):
    made, create = [], type(kind).create

    def create_and_die(self, target):
        seen = create(self, target)
        if target.site.find(target.row_id).name != "it":
            return seen
        made.append(seen.id)
        return world.kill_worker() if len(made) == 1 else seen

    monkeypatch.setattr(type(kind), "create", create_and_die)
    stack = world.create(template(world, kind.example))
    assert (stack.status, made) == ("CREATE_COMPLETE", [stack["it"].physical_id]), stack.reason

    kind.delete(world.target(stack["it"]))
    world.eventually(lambda: not exists(world, kind, stack["it"]))
    stack.check()
    assert stack["it"].status == "CHECK_FAILED"

    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE", stack.reason
