"""The example plug-in, found as an installed package is, and then taken away."""

import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from django.test import Client

from orchestrator.commands.quota_check import check_quota
from orchestrator.models import Resource
from orchestrator.resources.registry import ENTRY_POINT_GROUP, installed_types
from tests.cloud import test_lifecycle as lifecycle
from tests.support.heat import Heat
from tests.support.identity import add_user
from tests.support.world import hot

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
RELEASED = Path(__file__).parent / "released_plugin"
NAME = "Example::Glance::ImageSlot"
MISSING = f"The resource type {NAME} is not installed. Install its plug-in"
NOTICE = f'"notice warning">{MISSING}'
PIPELINE = f"""
    resources:
      slot: {{type: {NAME}, properties: {{name: nightly}}}}
    outputs:
      status: {{value: {{get_attr: [slot, status]}}}}
"""


class Package:
    def __init__(self, folder):
        project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
        self.entries = project["entry-points"][ENTRY_POINT_GROUP]
        self._record = folder / "hearth_example_plugin-1.0.dist-info/entry_points.txt"
        self._record.parent.mkdir()
        shutil.copy(EXAMPLE / "image_slot.py", folder)

    def install(self, entries=None):
        self._offer(entries or self.entries)

    def uninstall(self):
        self._offer({})

    def _offer(self, entries):
        lines = [f"{name} = {value}" for name, value in entries.items()]
        self._record.write_text("\n".join([f"[{ENTRY_POINT_GROUP}]", *lines]))
        installed_types.cache_clear()


@pytest.fixture
def package(tmp_path, monkeypatch):
    package = Package(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    package.install()
    yield package
    sys.modules.pop("image_slot", None)
    installed_types.cache_clear()


def images(world):
    return [it["name"] for it in world.api.image.get("/images", name="nightly")["images"]]


def pass_the_lifecycle_suite(world, monkeypatch):
    lifecycle.test_it_is_made_once_despite_a_crash_then_changed_replaced_and_lost(
        world, installed_types()[NAME], monkeypatch
    )


def test_the_example_is_short_and_passes_the_lifecycle_suite(package, world, monkeypatch):
    assert sum(it.read_text().count("\n") for it in EXAMPLE.glob("[!.]*.*")) < 60
    pass_the_lifecycle_suite(world, monkeypatch)


def test_a_plugin_written_for_the_first_release_works_unchanged(package, world, monkeypatch):
    monkeypatch.syspath_prepend(RELEASED)
    package.install({"released": "counted_slot:TYPES"})
    pass_the_lifecycle_suite(world, monkeypatch)
    counted = hot(PIPELINE.replace("ImageSlot", "CountedSlot").replace("status]", "key]"))
    stack = world.create(hot("resources: {}"), name="counted")

    needs = check_quota(world.runtime, world.project, stack.plan(counted)).needs
    assert [(it.what, it.certain) for it in needs] == [("slot", 1)]
    stack.update(counted)
    stack.scan()

    assert stack.outputs == {"status": "prepared"}
    assert stack["slot"].drift.differences[0].actual == "never uploaded"


def test_a_stack_whose_plugin_is_gone_says_so_and_loses_nothing(package, world):
    heat, browser = Heat(world), Client()
    browser.force_login(add_user(world.project, "member", "bob"))
    stack, slot = heat.create(PIPELINE), Resource.objects.get()
    page = f"/stacks/{slot.root_id}/"

    package.uninstall()
    world.restart_worker()

    assert NOTICE in browser.get(page).text
    assert slot.physical_id in browser.get(f"{page}resources/{slot.id}/").text
    assert "nightly" in browser.get(f"{page}resources/{slot.id}/facts/").text
    assert heat.outputs(stack) == {"status": "queued"}
    assert heat.get(f"{stack}/resources/slot")["resource"]["resource_type"] == NAME
    assert NAME in heat.refusal("PATCH", stack, {})["message"]
    assert heat.ask("PUT", f"{stack}/preview", {"template": {"heat_template_version": "wallaby"}})
    for request in (
        ("POST", f"{stack}/actions", {"check": None}, 200),
        ("DELETE", stack, None, 204),
    ):
        heat.change(*request)
        assert f"slot: {MISSING}" in heat.show(stack)["stack_status_reason"]
    assert images(world) == ["nightly"]

    package.install()
    world.restart_worker()

    assert NOTICE not in browser.get(page).text
    heat.change("DELETE", stack, expect=204)
    assert images(world) == []


def test_a_broken_plugin_is_named_and_its_stack_can_be_abandoned(package, world, caplog):
    heat = Heat(world)
    stack = heat.create(PIPELINE)

    package.install({"example": "image_slot:TYPOS"})
    world.restart_worker()
    heat.change("DELETE", f"{stack}/abandon", expect=200)

    assert "image_slot:TYPOS could not be loaded: AttributeError" in caplog.text
    assert (heat.status(stack), images(world)) == ("DELETE_COMPLETE", ["nightly"])
