"""What every type that lives in a cloud must do, tried on the example that it declares."""

import re

import pytest
import yaml

from orchestrator.cloud.extensions import extension_for
from orchestrator.language.values import reveal
from orchestrator.resources.base import CloudType
from orchestrator.resources.contract.protocols import Suspendable
from orchestrator.resources.registry import installed_types
from orchestrator.resources.settings import Setting

from ..support.stories import template
from .drift_checks import assert_drift_is_found_and_repaired, assert_no_drift
from .optional_properties import NOT_TRIED, ON_A_PERMISSIVE_SANDBOX, ON_ANY_CLOUD, samples

VOLATILE = (
    "updated|created_at|timestamp|revision_number|^(serial|version|id|date|last-modified)$|-id$"
    "|^(state|state_reason|status|operating_status)$"  # a real service changes these by itself
)


def needs_of(kind):
    """What a real cloud must have to make an object of this type."""
    service = getattr(kind, "service", "")
    if service not in ("", "identity"):  # every cloud has Keystone
        yield service.replace("_", "-")
    if service == "network" and (alias := extension_for(getattr(kind, "path", ""))):
        yield f"network:{alias}"
    if kind.is_admin_only:
        yield "admin"


def needs(kind):
    resources = yaml.safe_load(kind.example) or {}
    used = filter(None, (installed_types().get(it["type"]) for it in resources.values()))
    return pytest.mark.needs(*{need for it in used for need in needs_of(it)}, *kind.example_needs)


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


def die_after_the_first_create(world, kind, monkeypatch):
    """Kill the worker before it can save the id of `it`. Returns a list of the ids made for it."""
    made, create = [], type(kind).create

    def create_and_die(self, target):
        seen = create(self, target)
        if target.site.find(target.row_id).name != "it":
            return seen
        made.append(seen.id)
        return world.kill_worker() if len(made) == 1 else seen

    monkeypatch.setattr(type(kind), "create", create_and_die)
    return made


def test_it_is_made_once_despite_a_crash_then_changed_replaced_and_lost(world, kind, monkeypatch):
    made = die_after_the_first_create(world, kind, monkeypatch)
    outputs = {name: {"get_attr": ["it", name]} for name in kind.attributes}
    stack = world.create(template(world, kind.example, outputs))
    first = stack["it"]
    assert (stack.reason, first.implementation) == (
        "Stack CREATE completed successfully",
        kind.name,
    )
    assert made == [first.physical_id]
    assert [it for it in stack.row.outputs.values() if "error" in it] == []
    assert stack.plan().changes == []
    assert_no_drift(stack)

    if kind.example_change:
        stack.update(template(world, kind.example, it=kind.example_change))
        assert (stack["it"].status, stack["it"].id) == ("UPDATE_COMPLETE", first.id), stack.reason
        assert_drift_is_found_and_repaired(stack, kind, first.properties)
    for action in (stack.suspend, stack.resume, stack.check):
        action()
        world.settle()
        assert stack.row.state == "COMPLETE", stack.reason
        if action == stack.suspend and isinstance(kind, Suspendable):
            assert_no_drift(stack)

    stack.mark("it")
    stack.update()

    assert stack.status == "UPDATE_COMPLETE", stack.reason
    assert stack["it"].id != first.id
    assert exists(world, kind, stack["it"])

    kind.delete(world.target(stack["it"]))
    if isinstance(kind, Setting):  # what it was set on is still there
        stack.scan()
        assert {it.what for it in stack["it"].drift.differences} <= kind.properties.keys()
    else:
        world.eventually(lambda: not exists(world, kind, stack["it"]))
        stack.check()
        assert (stack["it"].status, stack["it"].drift.summary) == ("CHECK_FAILED", "Missing")
    stack.delete()
    world.settle()
    assert stack.status == "DELETE_COMPLETE", stack.reason


def settings_of(world, kind, row):
    """What the cloud shows now, without what is empty or moves with every change."""

    def tidy(shown):
        if isinstance(shown, list):
            return sorted(map(tidy, shown), key=str)
        if not isinstance(shown, dict):
            return shown
        lasting = (it for it in shown.items() if not re.search(VOLATILE, it[0]))
        return {key: tidy(it) for key, it in lasting if it and it != "False"}

    return tidy(reveal(kind.observe(world.target(row)).attributes["show"]))


def test_removing_an_optional_property_undoes_it(world, kind):
    every = samples(kind, ON_ANY_CLOUD, ON_A_PERMISSIVE_SANDBOX)
    optional = {name for name, it in kind.properties.items() if it.in_place and not it.required}
    optional -= {name for name, it in kind.properties.items() if it.only_grows}
    if kind.__module__.startswith("orchestrator."):
        assert optional - NOT_TRIED - {name for it in every for name in it} == set()
    if not (tried := samples(kind, ON_ANY_CLOUD) if world.cloud.is_real else every):
        return
    if not world.cloud.is_real:
        world.cloud.set(is_permissive=True)
    stack = world.create(plain := template(world, kind.example))
    first, before = stack["it"], settings_of(world, kind, stack["it"])

    for properties in tried:
        stack.update(template(world, kind.example, it=properties))
        assert stack.status == "UPDATE_COMPLETE", stack.reason
        assert settings_of(world, kind, stack["it"]) != before
        assert_no_drift(stack)
        stack.update(plain)

        assert (stack.status, stack["it"].id) == ("UPDATE_COMPLETE", first.id), stack.reason
        assert settings_of(world, kind, stack["it"]) == before
