"""The series for stacks and groups, and the example rules that alert on them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from django.conf import settings
from prometheus_client.exposition import generate_latest

from orchestrator.ops.metrics import Metrics
from tests.support.programs import need
from tests.support.troubles import NO_HOST, SERVER, SHOP
from tests.support.world import hot

RULES = Path(settings.HEARTH_EXAMPLES, "prometheus/alerts.yml")
OUTER = hot("resources: {tier: {type: shop.yaml}}")


def scrape(world):
    lines = generate_latest(Metrics(world.runtime)).decode().splitlines()
    return dict(it.rsplit(" ", 1) for it in lines if not it.startswith("#"))


@pytest.fixture
def shop(world):
    """A stack whose group has lost its only server, beside one that has failed."""
    world.create(SERVER, name="billing", **NO_HOST)
    shop = world.create(OUTER, files={"shop.yaml": SHOP})
    world.api.service("compute").delete(f"/servers/{shop.members('tier/web')[0].physical_id}")
    world.wait(60)
    shop.scan()
    return shop


def test_groups_are_counted_without_loading_unchanged_stacks(
    world, shop, django_assert_max_num_queries
):
    def sizes(group):
        labels, series = f'{{group="tier/{group}",project="demo",stack="shop"}}', scrape(world)
        kinds = ("desired", "working", "min", "max")
        return [series.get(f"hearth_group_{it}_members{labels}") for it in kinds]

    assert sizes("web") == ["1.0", "0.0", "1.0", "1.0"]
    with django_assert_max_num_queries(13):
        assert sizes("worker") == ["2.0", "2.0", None, None]
    shop.repair()
    assert sizes("web") == ["1.0"] * 4
    shop.delete()
    world.settle()
    assert [it for it in scrape(world) if "shop" in it] == []


def test_the_example_rules_fire_on_what_hearth_exports(world, shop, tmp_path):
    promtool = need(shutil.which("promtool"), "promtool: sudo apt-get install prometheus")
    exported = {it.name for it in Metrics(world.runtime).collect()}
    assert set(re.findall(r"hearth_\w+", RULES.read_text())) <= exported

    firing = [
        'alertname="HearthHasNoWorker"',
        'alertname="HearthStackFailed", stack="billing"',
        'alertname="HearthGroupIsShort", stack="shop"',
        'alertname="HearthStackNeedsAttention", stack="shop"',
    ]
    check = {
        "expr": 'group by (alertname, stack) (ALERTS{alertstate="firing"})',
        "eval_time": "35m",
        "exp_samples": [{"labels": f"{{{it}}}", "value": 1} for it in firing],
    }
    series = [{"series": name, "values": f"{it}x40"} for name, it in scrape(world).items()]
    test = {"interval": "1m", "input_series": series, "promql_expr_test": [check]}
    (file := tmp_path / "test.yml").write_text(
        json.dumps({"rule_files": [str(RULES)], "tests": [test]})
    )
    for words in (["check", "rules", RULES], ["test", "rules", file]):
        result = subprocess.run([promtool, *words], capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
