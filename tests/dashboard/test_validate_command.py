import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from django.conf import settings

from dashboard.cli import hearth
from tests.support.world import example, hot

WEB_TIER = str(settings.HEARTH_EXAMPLES / "web_tier.yaml")


@pytest.fixture
def validate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(hearth, ["validate", *arguments])


def test_a_good_template_and_its_children_pass_without_django():
    script = "import sys, atexit; atexit.register(lambda: print('django' in sys.modules))\n"
    script += "from dashboard.cli import hearth; hearth()"

    output = subprocess.check_output(
        [sys.executable, "-c", script, "validate", WEB_TIER], text=True
    )

    assert output.splitlines() == [f"{WEB_TIER} is valid.", "False"]


def test_a_fault_is_printed_for_people_or_for_programs(validate):
    Path("q.yaml").write_text(example("quota.yaml").replace("flavor", "flavour"))

    plain, as_json = validate("q.yaml"), validate("q.yaml", "--json")

    assert (plain.exit_code, as_json.exit_code) == (1, 1)
    assert plain.output.startswith("q.yaml:23: error: OS::Nova::Server has no property 'flavour'.")
    assert json.loads(as_json.output)["problems"][0]["code"] == "unknown-property"


def test_values_come_from_environments_and_then_from_the_command_line(validate):
    Path("env.yaml").write_text("parameters: {size: 99}")

    assert "cannot be 99" in validate(WEB_TIER, "-e", "env.yaml").output
    assert validate(WEB_TIER, "-e", "env.yaml", "-P", "size=2").exit_code == 0


def test_a_parameter_needs_no_value(validate):
    Path("t.yaml").write_text(hot("parameters: {size: {type: number}}"))

    assert validate("t.yaml").exit_code == 0


def test_a_warning_shows_its_line_and_fails_only_a_strict_run(validate):
    Path("t.yaml").write_text(hot("parameters:\n  idle: {type: number}"))

    plain, report = validate("t.yaml"), json.loads(validate("t.yaml", "--json").output)

    assert plain.output.splitlines() == [
        "t.yaml:3: warning: Nothing uses parameter 'idle'.",
        "    | idle: {type: number}",
        "    Use it, or remove it.",
        "",
        "t.yaml is valid, with 1 warning.",
    ]
    assert (report["valid"], report["problems"][0]["source"]) == (True, "idle: {type: number}")
    assert (plain.exit_code, validate("t.yaml", "--strict").exit_code) == (0, 1)


def test_a_line_that_holds_a_hidden_value_is_not_shown(validate):
    Path("t.yaml").write_text(hot("parameters: {pin: {type: number, hidden: true, default: 0123}}"))
    Path("env.yaml").write_text("parameters: {pin: hunter2}")

    output = validate("t.yaml", "-e", "env.yaml", "--json").output

    assert ("hidden value" in output, "hunter2" in output, "0123" in output) == (True, False, False)


def test_wrong_usage_exits_with_2(validate):
    assert validate("absent.yaml").exit_code == validate(WEB_TIER, "-P", "size").exit_code == 2
