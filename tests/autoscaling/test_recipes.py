import re
from pathlib import Path

import pytest

from orchestrator.commands import metric_sources

RECIPES = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text()


@pytest.mark.parametrize(
    "text",
    re.findall("(?s)```yaml\n(heat_template_version.*?)```", RECIPES),
    ids=["queue", "alerts"],
)
def test_a_recipes_template_runs(world, text):
    metric_sources.store(world.project, "main", "https://prometheus.example")
    assert world.create(text).status == "CREATE_COMPLETE"
