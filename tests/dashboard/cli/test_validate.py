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


HIDDEN = "parameters:\n  pin: {type: %s, hidden: true, default: %s}\n"
READER = "outputs: {it: {value: {yaql: {data: {get_param: pin}, expression: '%s'}}}}"


@pytest.mark.parametrize(
    ("template", "environment"),
    [
        (HIDDEN % ("number", "1"), "parameters: {pin: hunter2}"),
        (HIDDEN % ("number", "1"), "parameters:\n  pin:\n    - hunter2"),
        (HIDDEN % ("string", "a"), "parameters:\n  pni: hunter2"),
        (HIDDEN % ("string", "a"), "parameters:\n  pin: @hunter2"),
        (HIDDEN % ("string", "a"), "parameters:\n  pin: !hunter2"),
        (HIDDEN % ("string", "a"), "parameters:\n  pin: hunter2\n  pin: hunter2"),
        (HIDDEN % ("strnig", "hunter2"), ""),
        (HIDDEN % ("string", "'a:hunter2'") + READER % 'int($.data.split(":")[1])', ""),
        (
            HIDDEN % ("string", "hunter2") + "outputs: {it: {value: {get_file: {get_param: pin}}}}",
            "",
        ),
        ("resources: {it: {type: child.yaml, properties: {pin: hunter2}}}", ""),
    ],
)
def test_no_problem_shows_a_hidden_value(validate, template, environment):
    Path("t.yaml").write_text(hot(template))
    Path("child.yaml").write_text(hot(HIDDEN % ("number", "1")))
    Path("env.yaml").write_text(environment)

    output = validate("t.yaml", "-e", "env.yaml", "--json").output

    assert json.loads(output)["problems"]
    assert "hunter2" not in output


def test_wrong_usage_exits_with_2(validate):
    assert validate("absent.yaml").exit_code == validate(WEB_TIER, "-P", "size").exit_code == 2


def test_an_address_left_to_fill_in_is_a_warning_and_one_in_the_template_an_error(validate):
    ported = hot("""
        parameters: {address: {type: string}}
        resources:
          port:
            type: OS::Neutron::Port
            properties: {network: private, fixed_ips: [{ip_address: {get_param: address}}]}
    """)
    Path("given.yaml").write_text(ported)
    Path("written.yaml").write_text(ported.replace("{get_param: address}", "10.0.0.300"))

    given, written = validate("given.yaml", "-P", "address=PUT IT HERE"), validate("written.yaml")

    assert (given.exit_code, written.exit_code) == (0, 1)
    assert given.output.startswith("given.yaml:7: warning: 'ip_address' cannot be 'PUT IT HERE'.")
    assert "No stack can be made until" in given.output
    assert validate("given.yaml", "-P", "address=PUT IT HERE", "--strict").exit_code == 1
