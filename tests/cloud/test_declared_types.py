"""Types that are declared on the REST base run in the sandbox with no code of their own there."""

import re
from pathlib import Path

import pytest

from orchestrator.cloud.errors import CloudError
from orchestrator.language.problems import TemplateError
from orchestrator.resources.registry import ENTRY_POINT_GROUP, installed_types

from ..support import rest_plugin
from ..support.stories import template
from ..support.world import hot
from . import test_lifecycle as lifecycle

pytestmark = pytest.mark.needs("sandbox")
MANUAL = (Path(__file__).parents[2] / "docs/plugins.md").read_text()
NAMES = [*(it.name for it in rest_plugin.TYPES), "Example::Neutron::MeteringLabel"]
SCOPE = """
    parameters: {shared: {type: boolean}}
    resources:
      it: {type: OS::Neutron::AddressScope, properties: {name: lab, shared: {get_param: shared}}}
"""


@pytest.fixture(autouse=True)
def _plugins(tmp_path, monkeypatch):
    (tmp_path / "from_the_manual.py").write_text(re.findall("(?s)```python(.*?)```", MANUAL)[0])
    (record := tmp_path / "rest_plugin-1.0.dist-info").mkdir()
    entries = [f"rest = {rest_plugin.__name__}:TYPES", "manual = from_the_manual:TYPES"]
    (record / "entry_points.txt").write_text("\n".join([f"[{ENTRY_POINT_GROUP}]", *entries]))
    monkeypatch.syspath_prepend(tmp_path)
    installed_types.cache_clear()
    yield
    installed_types.cache_clear()


@pytest.mark.parametrize("name", NAMES)
def test_a_plugins_type_passes_the_lifecycle_suite(world, name, monkeypatch):
    kind = installed_types()[name]

    lifecycle.test_it_is_made_once_despite_a_crash_then_changed_replaced_and_lost(
        world, kind, monkeypatch
    )


def test_removing_a_property_brings_back_its_default(world):
    plain = template(world, example := rest_plugin.FirewallPolicy.example)
    stack = world.create(template(world, example, it={"audited": True, "description": "Strict"}))

    stack.update(plain)

    shown = stack["it"].attributes["show"]
    assert (shown["audited"], shown["description"]) == (False, "")


def test_an_asynchronous_type_is_pending_at_first_and_can_fail(world):
    world.cloud.set(builds_fail=True)

    stack = world.create(template(world, rest_plugin.TapService.example))

    assert stack["it"].reason == "The cloud shows it as ERROR."
    assert world.cloud.count("GET /network/taas/tap_services/") >= 1


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({"port": 21}, 409, "has the same router and port"),
        ({}, 400, "needs 'port'"),
        ({"port": "81"}, 400, "must be a whole number"),
        ({"port": 81, "protocol": "icmp"}, 400, "must be one of: tcp, udp"),
        ({"port": 81, "id": "mine"}, 400, "'id' is not allowed"),
    ],
)
def test_the_sandbox_refuses_what_the_declarations_rule_out(world, fields, status, message):
    stack = world.create(template(world, rest_plugin.ConntrackHelper.example))
    path = f"/routers/{stack['router'].physical_id}/conntrack_helpers"

    with pytest.raises(CloudError, match=message) as refusal:
        world.api.network.post(path, {"conntrack_helper": {"helper": "sip", **fields}})

    assert refusal.value.status == status
    assert len(world.api.network.get(path)["conntrack_helpers"]) == 1


def test_an_object_keeps_its_fixed_fields_and_stays_while_another_uses_it(world):
    stack = world.create(template(world, rest_plugin.TapFlow.example))
    path = f"/taas/tap_services/{stack['tap'].physical_id}"

    with pytest.raises(CloudError, match="read-only attribute router_id"):
        world.api.network.put(path, {"tap_service": {"router_id": "another"}})
    with pytest.raises(CloudError, match=f"in use by the .* {stack['it'].physical_id}"):
        world.api.network.delete(path)


def test_a_permissive_sandbox_stubs_an_object_of_a_declared_type(world):
    world.cloud.set(is_permissive=True)
    theirs = "resources: {it: {type: Plugin::TapFlow, properties: {tap_service: theirs}}}"

    stack = world.create(hot(theirs))

    tap = world.api.find("tap_service", "theirs")
    assert stack["it"].attributes["show"]["tap_service_id"] == tap["id"]


def test_the_plan_foresees_that_sharing_an_address_scope_cannot_be_undone(world):
    born_shared = world.create(hot(SCOPE), name="born", shared=True)
    with pytest.raises(TemplateError, match=r"'shared' cannot be lowered[\s\S]*Write true"):
        born_shared.update(shared=False)

    stack = world.create(hot(SCOPE), shared=False)
    stack.update(shared=True)
    assert [it.code for it in stack.plan(shared=False).problems] == ["irreversible"]
    stack.update(shared=False)

    assert stack.status == "UPDATE_COMPLETE"
    assert world.api.find("address_scope", stack["it"].physical_id)["is_shared"]
