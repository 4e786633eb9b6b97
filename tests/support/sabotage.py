"""Faults to put into the engine, to show that the check of the sixth promise can fail."""

import sys

from orchestrator.datatypes.status import RepairScope
from orchestrator.engine.apply.operations.guard import Guard
from orchestrator.engine.groups import controller
from orchestrator.engine.plan import comparison
from orchestrator.engine.state.commands import CommandRecord
from orchestrator.engine.state.records import ResourceRecord


def patch_everywhere(monkeypatch, function, replacement):
    """Replace a function, including in the modules that imported it by name."""
    for name, module in list(sys.modules.items()):
        if name.startswith("orchestrator.") and vars(module).get(function.__name__) is function:
            monkeypatch.setattr(module, function.__name__, replacement)


def remove_guard(monkeypatch):
    monkeypatch.setattr(Guard, "allow", lambda *given, **options: None)


def shed_the_best_members(monkeypatch):
    order = controller.removal_order
    patch_everywhere(monkeypatch, order, lambda *given: order(*given)[::-1])


def scale_to_the_minimum(monkeypatch):
    patch_everywhere(monkeypatch, controller.size_after_signal, lambda *given: 1)


def see_changes_everywhere(monkeypatch):
    differing = comparison.differing_properties

    def with_more(desired, row):
        more = {"user_data", "resource"} & desired.type.properties.keys()
        return differing(desired, row) | more

    patch_everywhere(monkeypatch, differing, with_more)


def repair_in_every_update(monkeypatch):
    monkeypatch.setattr(CommandRecord, "repair_scope", RepairScope.ALL)


def take_all_for_replaceable(monkeypatch):
    monkeypatch.setattr(ResourceRecord, "is_irreplaceable", False)
