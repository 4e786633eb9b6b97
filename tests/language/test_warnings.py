"""Likely mistakes that Heat accepts without a warning. None of them stops a stack."""

import pytest

from orchestrator.engine.plan.validation import validate
from orchestrator.language.limits import Limits
from tests.support.world import examples, hot, source_of

VALUE = "resources:\n  it:\n    type: OS::Heat::Value\n    properties:\n      value: "
OFF = "resources:\n  it:\n    condition: false\n    "


def warnings(template, **inputs):
    return validate(source_of(template, **inputs), Limits())


@pytest.mark.parametrize(
    ("body", "line", "words"),
    [
        ("description: a\ndescription: b", 3, "also on line 2, and that one is ignored"),
        (VALUE + "52:54:00:12:34:56", 6, "base-60"),
        (VALUE + "0123", 6, "octal"),
        (VALUE + "1.10", 6, "drops its last zero"),
        (VALUE + "{get_parm: a}", 6, "Did you mean 'get_param'?"),
        (VALUE + "{'Fn::GetAtt': [a, b]}", 6, "no function here"),
        (VALUE + "{if: [false, {get_param: ghost}, 1]}", 6, "no parameter 'ghost'"),
        ("parameters:\n  idle: {type: string}", 3, "Nothing uses parameter 'idle'"),
        ("outputs:\n  it: {value: {get_param: ghost}}", 3, "no parameter 'ghost'"),
        ("outputs:\n  it: {value: {list_join: ['', [1]]}}", 3, "not numbers"),
        (OFF + "type: OS::Heat::Valeu", 5, "Did you mean 'OS::Heat::Value'?"),
        (OFF + "type: OS::Heat::Delay\n    properties: {min_wiat: 1}", 6, "'min_wait'?"),
        (
            "resources:\n  it: {type: OS::Heat::RandomString, properties: {sequence: digits}}",
            3,
            "Use 'character_classes'",
        ),
        (
            "resources:\n  it: {type: OS::Neutron::Port, properties: {network_id: a}}",
            3,
            "'network_id' is outdated. Use 'network'.",
        ),
        ("resources:\n  it: {type: OS::Quantum::Port, properties: {network: a}}", 3, "Neutron"),
        (
            "resources:\n  it: {type: OS::Nova::Server, properties: {image: a, flavor: b}}\n"
            "outputs:\n  it: {value: {get_attr: [it, first_address]}}",
            5,
            "Use 'networks'",
        ),
        (
            "parameters:\n  it: {type: string, default: no}\n"
            "outputs: {it: {value: {get_param: it}}}",
            3,
            "reads this as a boolean",
        ),
    ],
)
def test_a_trap_is_named_at_its_line(body, line, words):
    (warning,) = warnings(hot(body))

    assert (warning.line, words in str(warning)) == (line, True)


def test_a_function_of_a_later_version_is_pointed_out():
    (warning,) = warnings(hot(VALUE + "{str_split: [a, b]}", version="2015-04-30"))

    assert warning.advice == "It needs heat_template_version 2015-10-15 or later."


def test_a_default_that_no_template_takes_is_pointed_out():
    (warning,) = warnings("web_tier.yaml", environment="parameter_defaults: {flavour: a}")

    assert (warning.file, warning.advice) == ("env.yaml", "Did you mean 'flavor'?")


@pytest.mark.parametrize("value", ["{permissions: 0755}", "'1.10'", "0.50", "{get_input: a}"])
def test_what_is_meant_draws_no_warning(value):
    assert warnings(hot(VALUE + value)) == []


def test_a_template_that_includes_itself_under_a_condition_is_fine():
    template = hot("""
        parameters: {again: {type: boolean, default: true}}
        resources:
          me: {type: other.yaml, condition: {get_param: again}, properties: {again: false}}
    """)

    assert warnings(template, files={"other.yaml": template}) == []


@pytest.mark.parametrize("name", examples())
def test_the_examples_draw_none(name):
    assert validate(examples()[name].source, Limits()) == []
