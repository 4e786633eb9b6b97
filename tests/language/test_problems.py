"""Every fault names its file and line, and says what to do."""

from dataclasses import replace

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from orchestrator.engine.validation import validate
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
        ("flavor: m1.tiny", "flavor: a\n          admin_pass: b", 24, "not support the property"),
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


def test_a_members_fault_is_found_also_while_the_groups_size_is_unknown():
    (problem,) = problems(QUOTA.replace("flavor:", "flavour:"), with_values=False)

    assert problem.line == 23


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


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("template", "variable"),
    [
        ("#" * (4 * 2**20 + 1), "FILE_BYTES"),
        ("[" * 101, "YAML_DEPTH"),
        ("&a [*a]", "YAML_DEPTH"),
        (BOMB, "YAML_NODES"),
        (hot("resources: {me: {type: main.yaml}}"), "NESTING"),
        (QUOTA.replace("11", "999999999").replace("default: 7", "default: 999999999"), "RESOURCES"),
    ],
    ids=lambda value: value[:10],
)
def test_input_past_a_limit_names_the_setting(template, variable):
    assert f"HEARTH_MAX_{variable}" in problems(template)[0].advice


def places(data):
    """Every container in a document, with each of its keys."""
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(item, dict | list):
            yield from places(item)


WORDS = st.sampled_from(
    ["get_param", "get_attr", "get_resource", "list_join", "size", "web", "type", ""]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | st.floats() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(["web_tier.yaml", "web_tier/member.yaml", "capacity_aws.yaml", "port.yaml"]),
    st.integers(0, 10_000),
    JUNK,
)
def test_junk_anywhere_in_a_template_raises_nothing_but_a_template_error(name, index, junk):
    data = yaml.load(example(name), yaml.CSafeLoader)
    found = list(places(data))
    holder, key = found[index % len(found)]
    holder[key] = junk
    source = source_of("web_tier.yaml", files={name: yaml.dump(data, Dumper=yaml.CSafeDumper)})

    faults = ()
    try:
        validate(replace(source, template=name), Limits())
    except TemplateError as error:
        faults = error.problems

    assert all(problem.file in source.files and problem.what for problem in faults)
