"""A plug-in whose types hang in the method that their property `hangs_in` names."""

import shutil
from contextlib import suppress
from threading import Event

from orchestrator.resources.base import CloudType, Phase, ResourceType, Seen
from orchestrator.resources.registry import ENTRY_POINT_GROUP
from orchestrator.resources.schema import String

has_hung, released = Event(), Event()


def install(folder):
    """Install this plug-in for any process that has `folder` on its path."""
    (record := folder / "faulty_plugin-1.0.dist-info").mkdir(parents=True)
    entry = f"[{ENTRY_POINT_GROUP}]\nfaulty = faulty_plugin:TYPES"
    (record / "entry_points.txt").write_text(entry)
    shutil.copy(__file__, folder)


def template(kind, method):
    return f"""
heat_template_version: 2021-04-16
resources:
  it: {{type: Faulty::{kind}, properties: {{hangs_in: {method}}}}}
outputs:
  colour: {{value: {{get_attr: [it, colour]}}}}
"""


def _hang(properties, method):
    if properties["hangs_in"] == method:
        has_hung.set()
        released.wait()
    while properties["hangs_in"] == f"a loop in {method}" and not released.is_set():
        with suppress(Exception):
            sum(range(1000))


class Plain(ResourceType):
    name = "Faulty::Plain"
    properties = {"hangs_in": String("A method's name.", required=True)}
    attributes = {"colour": "Always red."}

    def validate(self, properties):
        _hang(properties, "validate")

    def read(self, me, name):
        if isinstance(me.physical_id, str):  # not in the plan
            _hang(me.properties, "read")
        return "red"

    def create(self, target):
        _hang(target.properties, "create")
        return Seen(id=target.name)

    def observe(self, target):
        _hang(target.properties, "observe")
        return Seen()

    def delete(self, target):
        _hang(target.properties, "delete")


class InCloud(Plain, CloudType):
    name = "Faulty::InCloud"
    audited_in = "faulty"

    def create(self, target):
        return Seen(Phase.BUSY, super().create(target).id)

    def find(self, target):
        return []

    def audit(self, targets):
        _hang(targets[0].properties, "audit")
        return {it.id: [] for it in targets}


TYPES = [Plain, InCloud]
