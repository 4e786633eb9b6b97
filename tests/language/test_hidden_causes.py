"""A message names a cause that the eye misses: a look-alike character, or a null."""

import json

import pytest
import yaml

from orchestrator.engine.plan.validation import review
from orchestrator.language.bundle import Bundle
from orchestrator.language.limits import Limits
from tests.support.world import hot, source_of

SERVER = hot("""
    parameters: {groups: {type: json, default: [a]}, odd: {type: json, default: {a: }}}
    conditions: {never: false}
    resources:
      absent: {type: OS::Heat::None}
      server:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: m1.tiny
          security_groups: { get_param: groups }
          metadata: {a: {get_param: odd}}
""")


def found(template, **inputs):
    return review(Bundle(source_of(template, **inputs), Limits()))


def errors(template, **inputs):
    return [it for it in found(template, **inputs) if it.is_error]


@pytest.mark.parametrize(
    ("old", "new", "line", "character"),
    [
        ("get_param: groups", "get_param:\xa0groups", 12, "a no-break space (U+00A0)"),
        ("{ get_param", "{\xa0get_param", 12, "a no-break space"),
        ("groups }", "groups\u202f}", 12, "a narrow no-break space"),
        ("get_param: groups", "get_\u200bparam: groups", 12, "a zero width space"),
        ("get_param: groups", "get_p\u0430ram: groups", 12, "a cyrillic small letter a"),
        ("get_param: groups", "get_param\uff1a groups", 12, "a fullwidth colon"),
        (": groups }", ": \u201cgroups\u201d }", 12, "a left double quotation mark"),
        (" { get_param: groups }", "\n        get_param\u2060: groups", 13, "a word joiner"),
        (" { get_param: groups }", "\n        \u2013 default", 13, "an en dash"),
        ("flavor:", "flavor\ufeff:", 11, "a zero width no-break space"),
        ("Nova::Server", "Nova::Server\xa0", 8, "a no-break space"),
        ("image: ", "image:\u3000", 10, "an ideographic space"),
    ],
)
def test_a_lookalike_character_is_named(old, new, line, character):
    first, *_ = errors(SERVER.replace(old, new))

    assert first.advice.startswith(f"Line {line} has {character}")


def test_also_in_a_template_that_a_client_sent_as_json():
    parsed = yaml.safe_load(SERVER.replace("get_param: groups", "get_param:\xa0groups"))

    [error] = errors(json.dumps(parsed, default=str))

    assert "has a no-break space" in error.advice


def test_a_call_that_a_lookalike_turns_into_valid_data_draws_a_warning():
    problems = found(SERVER.replace("get_param: odd", "get_param:\xa0odd"))

    assert ["no-break space" in it.advice for it in problems if it.line == 13] == [True]


def test_text_in_other_scripts_is_left_alone_and_a_secret_is_not_described():
    assert found(SERVER.replace("{a: {get", "{caf\xe9\xa0\u2014 \u0434\u0430: {get")) == found(
        SERVER
    )
    template = hot("parameters: {pin: {type: number, hidden: true}}")

    [error] = errors(template, environment="parameters: {pin: 12\xa034}")

    assert "U+" not in str(error)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("", "it is written without a value"),
        ("{get_param: [odd, a]}", "its get_param gives null. The parameter, or the key"),
        ("{get_attr: [absent, value]}", "its get_attr gives null"),
        ("{if: [never, m1.tiny]}", "its if gives null. The branch"),
    ],
)
def test_a_required_property_that_is_null_says_why(value, words):
    [error] = errors(SERVER.replace("m1.tiny", value))

    assert error.line == 11
    assert f"needs 'flavor', but {words}" in str(error)
