import pytest

from orchestrator.language.problems import TemplateError
from tests.support.world import hot

URL = "https://templates.example/child.yaml"
CHILD = hot("""
    parameters: {word: {type: string}}
    resources: {echo: {type: OS::Heat::Value, properties: {value: {get_param: word}}}}
    outputs: {said: {value: [{get_attr: [echo, value]}]}}
""")
PARENT = hot("""
    parameters: {url: {type: string}, word: {type: string, default: hello}}
    resources:
      child:
        type: AWS::CloudFormation::Stack
        properties: {TemplateURL: {get_param: url}, Parameters: {word: {get_param: word}}}
    outputs:
      said: {value: {get_attr: [child, Outputs.said, 0]}}
      arn: {value: {get_resource: child}}
""")


def test_a_cloudformation_stack_takes_its_template_from_the_files(world):
    stack = world.create(PARENT, files={URL: CHILD, "same.yaml": CHILD}, url=URL)
    echo = stack["child/echo"]
    assert stack.outputs["said"] == "hello"
    assert stack.outputs["arn"].endswith(stack["child"].physical_id)

    stack.update(url="same.yaml", word="again")
    assert (stack.outputs["said"], stack["child/echo"].id) == ("again", echo.id)

    with pytest.raises(TemplateError, match=r"The file 'absent\.yaml' is missing"):
        stack.plan(url="absent.yaml")
    (warning,) = stack.plan(PARENT.replace("Outputs.said", "Outputs.sad")).problems
    assert warning.advice == "Did you mean 'Outputs.said'?"
    endless = PARENT.replace("Parameters: {", "Parameters: {url: main.yaml, ")
    with pytest.raises(TemplateError, match="deep"):
        stack.plan(endless, url="main.yaml")
