import pytest

from orchestrator.language.problems import TemplateError
from tests.support.world import hot

EXPRESSIONS = {
    "{get_param: number}": 3,
    "{get_param: flag}": True,
    "{get_param: names}": ["a", " b"],
    "{get_param: [data, list, 1]}": "y",
    "{get_param: [data, absent]}": "",
    "{get_param: OS::stack_name}": "shop",
    "{get_attr: [held, value, list, 0]}": "x",
    "{get_attr: [held, value, absent]}": None,
    "{get_file: note.txt}": "héllo\n",
    "{list_join: ['-', {get_param: names}, [c]]}": "a- b-c",
    "{list_join: [',', [{b: 1, a: 2}, null]]}": '{"a": 2, "b": 1},',
    "{str_replace: {template: $a $ab, params: {$a: $ab, $ab: 2}}}": "$ab 2",
    "{str_replace: {template: X, params: {X: {get_param: [data, list]}}}}": '["x", "y"]',
    "2020-01-02": "2020-01-02",
}


def test_expressions_give_their_values(world):
    template = hot("""
        parameters:
          number: {type: number}
          flag: {type: boolean, default: "yes"}
          names: {type: comma_delimited_list, default: "a, b"}
          data: {type: json, default: '{"list": ["x", "y"]}'}
        resources:
          held: {type: OS::Heat::Value, properties: {value: {get_param: data}}}
        outputs:
    """)
    template += "".join(f"  o{n}: {{value: {it}}}\n" for n, it in enumerate(EXPRESSIONS))

    stack = world.create(template, files={"note.txt": "héllo\n"}, number="3")

    assert dict(zip(EXPRESSIONS, stack.outputs.values(), strict=True)) == EXPRESSIONS


def test_an_output_with_no_good_value_says_why_and_does_not_fail_the_stack(world):
    stack = world.create(hot("outputs: {bad: {value: {list_join: [',', [1]]}}}"))

    assert stack.status == "CREATE_COMPLETE"
    assert "joins text, not numbers" in stack.row.outputs["bad"]["error"]


def test_a_missing_parameter_is_refused_before_anything_is_made(world):
    with pytest.raises(TemplateError, match=r"line 3: Parameter 'size' .* has no value"):
        world.start(hot("parameters:\n  size: {type: number}"))

    assert not world.project.stacks.exists()
