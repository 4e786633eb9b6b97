"""Plans the values that go into a stack and come out of it: its parameters and outputs."""

from collections.abc import Mapping
from typing import Any

from orchestrator.engine.eval.frame import Frame
from orchestrator.language.values import UNKNOWN, is_known, is_secret, opened, same

from .findings import Findings, Place, PlanFrame
from .plans import Lookup, Plan


def planned_outputs(frame: PlanFrame, place: Place, findings: Findings) -> dict[str, Any]:
    outputs: dict[str, dict[str, Any]] = {}
    template = frame.blueprint.template
    for name, output in template.outputs.items() if template else ():
        entry = outputs.setdefault(name, {"value": UNKNOWN})
        with findings.at(place):
            is_on = frame.allows(output.condition, output.where)
            with findings.at(place, is_output=True):
                if is_on is True:
                    entry["value"] = frame.evaluate(output.value, output.where)
                else:
                    entry["value"] = is_on or None
                    frame.check_inactive(output.value)
                if findings.recent:
                    entry["error"] = str(findings.recent[0])
    return outputs


def check_parameters(
    frame: Frame, old: Mapping[str, Any], place: Place, plan: Plan, findings: Findings
) -> None:
    blueprint, region = frame.blueprint, frame.setting.site.region
    for name, parameter in blueprint.template.parameters.items() if blueprint.template else ():
        value = blueprint.parameters[name]
        is_comparable = name in old and not (plan.graph.withholds_secrets and is_secret(old[name]))
        if not (place.copies and is_known(value)) or (is_comparable and same(value, old[name])):
            continue
        if parameter.immutable and is_comparable:
            what = f"Parameter '{name}' is immutable, and its value would change."
            heat = f"The following parameters are immutable and may not be updated: {name}"
            findings.add(parameter.where.error("immutable", what, "Keep its value.", heat))
        items = each if isinstance(each := opened(value), list) else [value]
        for rule in (it for it in parameter.constraints if it.lookup and is_known(region)):
            plan.lookups += (Lookup(rule.lookup, it, parameter, region) for it in items)
