"""Checks a source that has no stack yet, and perhaps not all of its parameters' values."""

from dataclasses import replace
from datetime import UTC, datetime

from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.limits import Limits
from orchestrator.language.values import UNKNOWN

from .graph import Graph
from .planner import plan
from .records import StackRecord


def validate(source: Source, limits: Limits, *, with_values: bool = True) -> None:
    """Raises `TemplateError`. A parameter with no value counts as unknown, not as a fault.

    Without `with_values` all do, so that only faults which no value could mend are found.
    """
    bundle = Bundle(source, limits)
    declared = bundle.main.parameters
    if with_values:
        lacking = [name for name in declared if bundle.preset(name) is None]
        values = dict.fromkeys(lacking, UNKNOWN) | source.parameters
    else:
        values = dict.fromkeys(declared, UNKNOWN)
    bundle.source = replace(source, parameters=values)
    plan(Graph([StackRecord("stack", "stack", datetime.now(UTC))], [], "project", ""), bundle)
