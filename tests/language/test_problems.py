"""Every fault names its file and line, and says what to do."""

from collections import Counter

import pytest

from orchestrator.engine.plan.validation import validate
from orchestrator.language.limits import Limits
from orchestrator.language.problems import TemplateError
from tests.support.world import example, hot, source_of

QUOTA = example("quota.yaml")


def problems(template, limits=None, with_values=True, **inputs):
    with pytest.raises(TemplateError) as caught:
        validate(source_of(template, **inputs), limits or Limits(), with_values=with_values)
    return [problem for problem in caught.value.problems if problem.is_error]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("[affinity]", "[affinity", 13, "from line 12 on"),
        ("      name:", "\tname:", 11, "indented with a tab"),
        ("heat_template", "```yaml\nheat_template", 1, "Remove the ``` lines"),
        ("version: ", "version:\xa0", 2, "Line 1 has a no-break space"),
        ("max_size: 11", "max_size: .inf", 17, "no float that JSON can hold"),
        ("2013-05-23", "2013-05-32", 1, "Did you mean '2013-05-23'?"),
        ("resources:", "Resources:", 7, "Did you mean 'resources'?"),
        ("type: number", "type: integer", 5, "Choose from: boolean"),
        ("default: 7", "default: seven", 5, "must be a number, not 'seven'"),
        ("Nova::ServerGroup", "Nova::Servergroup", 9, "Did you mean 'OS::Nova::ServerGroup'?"),
        ("flavor:", "flavour:", 23, "Did you mean 'flavor'?"),
        ("          flavor: m1.tiny\n", "", 21, "needs 'flavor'"),
        ("OS::Nova::Server\n", "vm.yaml\n", 20, "The file 'vm.yaml' is missing"),
        ("get_param: size", "get_param: sise", 18, "Did you mean 'size'?"),
        ("get_resource: together", "get_resource: togther", 24, "Did you mean 'together'?"),
        ("get_resource: together", "get_attr: [together, id]", 24, "has no attribute 'id'"),
        (
            "name: together",
            "name: {get_resource: servers}",
            8,
            "together needs servers needs together",
        ),
        ("min_size: 1", "min_size: 12", 16, "min_size (12) is above max_size (11)"),
        ("min_size: 1", "min_size: -1", 16, "It must be at least 0"),
        ("default: 7", "default: 12", 18, "Give a size from 1 to 11"),
        (
            "flavor: m1.tiny",
            "flavor: a\n          reservation_id: b",
            24,
            "not support the property",
        ),
        ("name: together", "name: {Fn::Join: [a, b]}", 11, "Write Fn::Join: [delimiter, [item"),
    ],
)
def test_a_fault_in_a_template(old, new, line, words):
    (problem,) = problems(QUOTA.replace(old, new))

    assert (problem.file, problem.line) == ("main.yaml", line)
    assert words in str(problem)
    assert problem.advice


def test_a_fault_in_a_child_names_the_child_and_the_way_to_it():
    child = example("web_tier/member.yaml").replace("network: private", "netwrk: private")

    (problem,) = problems("web_tier.yaml", files={"web_tier/member.yaml": child})

    assert (problem.place, problem.path) == (
        "web_tier/member.yaml, line 13",
        "web > (new member) > port",
    )


def test_before_values_are_given_only_what_no_value_could_mend_is_refused():
    (problem,) = problems(QUOTA.replace("flavor:", "flavour:"), with_values=False)
    too_many = source_of(QUOTA.replace("default: 7", "default: 12"))

    assert (problem.line, validate(too_many, Limits(), with_values=False)) == (23, [])


def test_independent_faults_are_reported_together():
    found = problems(QUOTA.replace("flavor:", "flavour:").replace("policies", "polices"))

    assert [problem.line for problem in found] == [12, 23]


def test_a_misspelt_parameter_is_blamed_on_the_environment_that_has_it():
    (problem,) = problems(QUOTA, environment="parameters:\n  sise: 3")

    assert (problem.place, problem.advice) == ("env.yaml, line 2", "Did you mean 'size'?")


@pytest.mark.parametrize("text", ["[NaN]", "[1e999]", '"\\ud83d"'])
def test_json_that_only_python_would_read_is_refused(text):
    (problem,) = problems(hot("parameters: {data: {type: json}}"), data=text)

    assert "must be JSON" in problem.what


def test_a_hidden_value_is_not_quoted():
    template = hot("parameters: {pin: {type: number, hidden: true}}")

    (problem,) = problems(template, pin="hunter2")

    assert problem.what == "Parameter 'pin' must be a number, not a hidden value."


def test_one_pass_finds_faults_of_every_kind_in_every_file():
    template = hot("""
        parameters:
          size: {type: integer}
          pin: {type: number, default: x}
        resources:
          lost: {properties: {}}
          first:
            type: OS::Nova::Server
            depend_on: lost
            properties: {imge: a, name: {get_param: sise}, tags: [[], {}]}
          child: {type: child.yaml, properties: {size: {get_param: size}}}
          ring: {type: OS::Heat::None, depends_on: [ring, ghost]}
        outputs:
          it: {value: {get_attr: [ghost, a]}}
    """)
    child = hot("resources: {it: {type: OS::Heat::Valeu}}")

    found = problems(template, files={"child.yaml": child}, environment="parameter: {}")

    assert Counter((it.file, it.line) for it in found) == {
        **{("main.yaml", line): 1 for line in (4, 5, 7, 10, 12, 15)},
        ("main.yaml", 11): 5,
        ("main.yaml", 13): 2,
        ("child.yaml", 2): 1,
        ("env.yaml", 1): 1,
    }


def test_a_problem_carries_heats_path_and_wording():
    template = hot("""
        resources:
          group:
            type: OS::Heat::ResourceGroup
            properties: {resource_def: {type: child.yaml}}
    """)
    child = hot("resources: {word: {type: OS::Heat::RandomString, properties: {length: BAD}}}")

    (problem,) = problems(template, files={"child.yaml": child})

    assert (problem.heat_path, problem.heat_message) == (
        "resources.group<nested_stack>.resources.0<child.yaml>.resources.word.properties.length",
        "Value 'BAD' is not an integer",
    )


def test_a_fault_in_cloudformations_format_is_told_in_its_words():
    template = """{
        "AWSTemplateFormatVersion": "2010-09-09",
        "Resources": {"It": {
            "Type": "AWS::EC2::Instance",
            "Properties": {"ImageId": "a", "InstanceTyp": "b"}}}}"""

    (problem,) = problems(template)

    assert (problem.line, problem.heat_path) == (5, "Resources.It.Properties.InstanceTyp")


def test_a_bad_property_hides_neither_the_other_keys_nor_the_members():
    template = hot("""
        resources:
          group:
            type: OS::Heat::ResourceGroup
            deletion_policy: Keep
            properties:
              cont: 2
              resource_def: {type: OS::Heat::Valeu}
    """)

    with pytest.raises(TemplateError) as caught:
        validate(source_of(template), Limits())

    assert [problem.line for problem in caught.value.problems] == [6, 8, 9]
