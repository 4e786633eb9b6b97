"""Hearth gives the answers that Heat 27 gave, but for the differences that the docs explain."""

import json
import re
from pathlib import Path

import pytest
import yaml

from orchestrator import commands
from orchestrator.language.bundle import Source
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import reveal
from tests.differential.cases import load_cases

HERE = Path(__file__).parent
CASES = load_cases()
HEAT = json.loads((HERE / "answers.json").read_text(encoding="utf-8"))
DIFFERENCES = yaml.safe_load((HERE / "differences.yaml").read_text(encoding="utf-8"))
DELIBERATE = {place: ours for places in DIFFERENCES.values() for place, ours in places.items()}
SHARES = 12  # a database for each case would cost more than the cases do


def answers_of(world, name):
    stack = None
    for step in CASES[name]:
        files = {"main.yaml": step.template, **step.files, **step.environments}
        source = Source("main.yaml", files, list(step.environments), step.parameters)
        try:
            if stack:
                commands.update_stack(world.runtime, stack, source, by="test")
            else:
                stack = commands.create_stack(world.runtime, world.project, name, source, by="test")
        except TemplateError:
            yield "refused"
            continue
        world.settle()
        stack.refresh_from_db()
        outputs = stack.outputs.items()
        found = {
            key: "error" if "error" in it else {"value": reveal(it["value"])} for key, it in outputs
        }
        yield "failed" if stack.state == "FAILED" else found


def disagreements(name, ours):
    """By "case/step" or "case/step/output". As JSON, since true is not 1 and 1 is not 1.0."""
    for step, (mine, heats) in enumerate(zip(ours, HEAT[name], strict=True)):
        pairs = {f"{name}/{step}": (mine, heats)}
        if isinstance(mine, dict) and isinstance(heats, dict):
            pairs = {f"{name}/{step}/{it}": (mine.get(it), heats.get(it)) for it in mine | heats}
        for place, (one, other) in pairs.items():
            if json.dumps(one, sort_keys=True) != json.dumps(other, sort_keys=True):
                yield place, one


@pytest.mark.parametrize("share", range(SHARES))
def test_every_answer_is_heats_or_a_known_difference(world, share):
    names = sorted(CASES)[share::SHARES]

    found = dict(it for name in names for it in disagreements(name, answers_of(world, name)))

    assert found == {place: it for place, it in DELIBERATE.items() if place.split("/")[0] in names}


def test_every_case_is_recorded_and_every_difference_is_explained():
    headings = re.findall(
        r"^\| \*\*(.+?)\.?\*\*", (HERE / "../../docs/compatibility.md").read_text(), re.M
    )

    assert HEAT.keys() == CASES.keys() >= {place.split("/")[0] for place in DELIBERATE}
    assert set(DIFFERENCES) <= set(headings)
