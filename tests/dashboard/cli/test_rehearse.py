import json
import os
import subprocess

import pytest
from click.testing import CliRunner

from dashboard.cli import hearth
from tests.support.served import HEARTH
from tests.support.world import hot

FOREIGN = hot("""
    parameters:
      image: {type: string, constraints: [{custom_constraint: glance.image}]}
    resources:
      handle: {type: OS::Heat::WaitConditionHandle}
      booted:
        type: OS::Heat::WaitCondition
        properties: {handle: {get_resource: handle}, timeout: 600, count: 2}
      nap: {type: OS::Heat::Delay, properties: {min_wait: 3000}}
      renewed: {type: OS::Heat::UpdateWaitConditionHandle}
      follower: {type: OS::Heat::Value, properties: {value: {get_resource: renewed}}}
      farm:
        type: OS::Heat::ResourceGroup
        properties:
          count: 11
          resource_def: {type: member.yaml, properties: {image: {get_param: image}}}
    outputs: {heard: {value: {get_attr: [booted, data]}}}
""")
MEMBER = hot("""
    parameters: {image: {type: string}}
    resources:
      server:
        type: OS::Nova::Server
        properties:
          image: {get_param: image}
          flavor: c2.large
          key_name: ops
          networks: [{network: backbone}]
""")


def rehearse(folder, files, *arguments):
    for name, text in files.items():
        (folder / name).write_text(text)
    command = [HEARTH, "rehearse", next(iter(files)), *arguments]
    environment = {**os.environ, "HEARTH_DATA_DIR": str(folder / "data")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert (done.stderr, (folder / "data").exists()) == ("", False)
    return done.returncode, done.stdout


@pytest.mark.slow
def test_a_template_for_another_cloud_runs_and_each_assumption_is_listed(tmp_path):
    files = {"main.yaml": FOREIGN, "member.yaml": MEMBER}

    code, output = rehearse(tmp_path, files, "-P", "image=ubuntu", "--json")

    report = json.loads(output)
    assert (code, report["status"], report["problems"]) == (0, "CREATE_COMPLETE", [])
    assert json.loads(report["outputs"]["heard"]) == {"1": "rehearsal", "2": "rehearsal"}
    assert [it["status"] for it in report["resources"]] == ["CREATE_COMPLETE"] * 28
    assert set(report["assumed"]) == {
        *("the image 'ubuntu'", "the flavor 'c2.large'", "the key pair 'ops'"),
        *("the network 'backbone'", "a quota of more than 10 servers"),
        "a guest that reports success to 'booted'",
    }


@pytest.mark.slow
def test_a_fault_that_only_a_cloud_would_find_is_shown_at_its_line(tmp_path):
    port = (
        "{type: OS::Neutron::Port, properties: {network: private, mac_address: 0a-1b-2c-3d-4e-5f}}"
    )
    twins = hot(f"resources:\n  one: {port}\n  two: {port[:-1]}, depends_on: one}}")

    code, output = rehearse(tmp_path, {"twins.yaml": twins})

    assert (code, output.splitlines()[-1]) == (1, "twins.yaml failed its rehearsal.")
    assert "twins.yaml:4: error: The create failed: " in output
    assert "mac address 0a:1b:2c:3d:4e:5f is in use" in output


@pytest.mark.slow
def test_a_value_that_was_read_too_early_is_caught_by_the_unchanged_update(tmp_path):
    early = hot("""
        resources:
          ip: {type: OS::Neutron::FloatingIP, properties: {floating_network: public}}
          port: {type: OS::Neutron::Port, properties: {network: private}}
          note: {type: OS::Heat::Value, properties: {value: {get_attr: [ip, port_id]}}}
          join:
            type: OS::Neutron::FloatingIPAssociation
            properties: {floatingip_id: {get_resource: ip}, port_id: {get_resource: port}}
    """)

    code, output = rehearse(tmp_path, {"early.yaml": early}, "--json")

    (problem,) = json.loads(output)["problems"]
    assert (code, problem["code"], problem["path"]) == (1, "unstable", "note")


def test_a_single_resource_is_counted_as_one(tmp_path):
    _, said = rehearse(tmp_path, {"one.yaml": hot("resources: {it: {type: OS::Heat::None}}")})

    assert "was created with 1 resource, updated" in said


SCALED = hot("""
    resources:
      web:
        type: OS::Heat::AutoScalingGroup
        properties: &group
          min_size: 2
          max_size: 40
          resource: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}
      cpu:
        type: Hearth::Scaling::Target
        properties: {group: {get_resource: web}, query: avg(cpu), source: ours, average: 50}
      mornings:
        type: Hearth::Scaling::Schedule
        properties:
          {group: {get_resource: web}, cron: 0 8 * * 1, timezone: CET, duration: 600, min_size: 30}
      workers: {type: OS::Heat::AutoScalingGroup, properties: *group}
      jobs:
        type: Hearth::Scaling::Target
        properties: {group: {get_resource: workers}, query: sum(jobs), per_member: 10}
""")
MONDAY_MORNING = "time,load\n2026-03-02 06:50,742\n2026-03-02 07:20,742\n"


def test_a_load_is_replayed_with_its_dates_and_any_metric_source(tmp_path):
    files = {"main.yaml": SCALED, "load.csv": MONDAY_MORNING}
    options = ("--load", "load.csv", "--group", "web", "--boot-seconds", "180", "--json")

    code, output = rehearse(tmp_path, files, *options)

    report = json.loads(output)
    assert (code, report["problems"]) == (0, [])
    assert "the metric source 'ours'" in report["assumed"]
    assert report["replay"][2] == {"seconds": 120, "load": 742, "members": 15, "ready": 2}
    assert [it["members"] for it in report["replay"]] == [15] * 10 + [30] * 10 + [15] * 11
    assert report["summary"]["member_hours"] == 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        (("--target", "jobs"), 0, "Member-hours: 20.0, against 20.0 for a fixed group of 40"),
        ((), 1, "Give --group one of: web, workers."),
        (("--group", "web", "--target", "jobs"), 1, "Give --target one of: cpu."),
        (("--column", "cpu"), 1, "load.csv:1: error: There is no column of load called 'cpu'."),
    ],
)
def test_a_replay_is_summarised_or_asks_what_the_load_is_for(tmp_path, options, code, words):
    files = {"main.yaml": SCALED, "load.csv": MONDAY_MORNING}

    status, output = rehearse(tmp_path, files, "--load", "load.csv", *options)

    assert status == code
    assert words in output


LACKING = {
    "main.yaml": hot("""
        parameters:
          size: {type: number, description: "How\\nmany.", constraints: [range: {min: 1}]}
          "on": {type: string, hidden: true}
          given: {type: string}
          idle: {type: string, default: a}
        resources: {child: {type: child.yaml}}
    """),
    "child.yaml": hot("parameters: {zone: {type: string}}"),
}


@pytest.mark.slow
def test_errors_come_last_and_lead_to_the_skeleton(tmp_path):
    code, output = rehearse(tmp_path, LACKING)

    assert (code, "--skeleton" in output) == (1, True)
    assert output.rindex("warning:") < output.index("error:")


def test_a_skeleton_lists_the_missing_parameters_and_works_once_filled_in(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in LACKING.items():
        (tmp_path / name).write_text(text)

    def skeleton(environment):
        (tmp_path / "env.yaml").write_text(environment)
        options = ["--skeleton", "-P", "given=x", "-e", "env.yaml"]
        return CliRunner().invoke(hearth, ["rehearse", "main.yaml", *options])

    printed = skeleton("").stdout

    assert printed.splitlines() == [
        "parameters:",
        "  # How many. It must be at least 1.",
        "  size:  # number",
        "  'on':  # string, hidden",
        "parameter_defaults:",
        "  zone:  # string",
    ]
    assert skeleton(printed).stdout == printed
    assert skeleton(printed.replace(":  #", ": 2  #")).stdout == "# Every parameter has a value.\n"
    broken = skeleton("a: [")
    assert (broken.exit_code, broken.stdout, "not valid YAML" in broken.stderr) == (1, "", True)


UNFILLED = hot("""
    parameters:
      backbone: {type: string}
      lan_cidr: {type: string}
      resolver: {type: string}
      size: {type: number, constraints: [{range: {min: 3}}]}
    resources:
      lan: {type: OS::Neutron::Net}
      subnet:
        type: OS::Neutron::Subnet
        properties: {network: {get_resource: lan}, cidr: {get_param: lan_cidr}}
      port:
        type: OS::Neutron::Port
        properties:
          network: {get_param: backbone}
          allowed_address_pairs: [{ip_address: {get_param: resolver}}]
      peer:
        type: OS::Neutron::Port
        properties:
          network: {get_param: backbone}
          allowed_address_pairs: [{ip_address: {get_attr: [port, fixed_ips, 1, ip_address]}}]
      child: {type: child.yaml}
    outputs:
      size: {value: {get_param: size}}
""")


@pytest.mark.slow
def test_values_and_dual_stack_networks_are_assumed(tmp_path):
    child = hot("parameters: {tier: {type: string, constraints: [{allowed_values: [gold]}]}}")
    files = {"main.yaml": UNFILLED, "child.yaml": child}

    code, output = rehearse(tmp_path, files, "--assume-values", "--json")

    report = json.loads(output)
    assert (code, report["outputs"]) == (0, {"size": 3}), report["problems"]
    assert "the value \"gold\" of 'tier'" in report["assumed"]
    assert any("IPv6" in it for it in report["assumed"])


@pytest.mark.slow
def test_what_only_the_sandbox_lacks_is_not_held_against_the_template(tmp_path):
    template = hot("""
        resources:
          handle: {type: OS::Heat::WaitConditionHandle}
          booted:
            type: OS::Heat::WaitCondition
            properties: {handle: {get_resource: handle}, timeout: 9}
          port:
            type: OS::Neutron::Port
            properties:
              network: private
              mac_address: {str_split: ['"', {get_attr: [booted, data]}, 3]}
    """)

    code, output = rehearse(tmp_path, {"main.yaml": template})

    assert code == 1
    assert "The template may be right. No guest runs here" in output
    assert "could not be rehearsed to the end" in output
