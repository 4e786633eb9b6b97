from orchestrator import commands
from orchestrator.models import Stack
from tests.support.world import hot

CHILD = hot("""
    parameters:
      word: {type: string}
      mark: {type: string, default: "!"}
    resources:
      said:
        type: OS::Heat::Value
        properties: {value: {list_join: ["", [{get_param: word}, {get_param: mark}]]}}
    outputs:
      said: {value: {get_attr: [said, value]}}
""")


def parent(child_type):
    return hot(f"""
        parameters:
          word: {{type: string, default: hi}}
        resources:
          child: {{type: {child_type}, properties: {{word: {{get_param: word}}}}}}
        outputs:
          said: {{value: {{get_attr: [child, said]}}}}
    """)


def test_values_pass_into_a_child_and_back_out_also_on_update(world):
    stack = world.create(parent("child.yaml"), files={"child.yaml": CHILD})
    nested = stack["child"].physical_id
    assert stack.outputs == {"said": "hi!"}

    stack.update(word="bye")

    assert (stack.outputs, stack["child"].physical_id) == ({"said": "bye!"}, nested)


def test_a_child_names_its_own_children_from_its_folder(world):
    files = {"lib/middle.yaml": parent("parts/child.yaml"), "lib/parts/child.yaml": CHILD}

    assert world.create(parent("lib/middle.yaml"), files=files).outputs == {"said": "hi!"}


def test_a_change_to_only_the_childs_file_takes_effect(world):
    stack = world.create(parent("child.yaml"), files={"child.yaml": CHILD})

    stack.update(files={"child.yaml": CHILD.replace('"!"', '"?"')})

    assert stack.outputs == {"said": "hi?"}


def test_an_environment_maps_a_type_and_its_defaults_reach_the_child(world):
    environment = """
        resource_registry: {My::Speaker: child.yaml}
        parameters: {word: hello}
        parameter_defaults: {mark: "."}
    """

    stack = world.create(
        parent("My::Speaker"), files={"child.yaml": CHILD}, environment=environment
    )

    assert stack.outputs == {"said": "hello."}


def test_the_members_of_an_aws_group_are_resolved_through_the_registry(world):
    environment = "resource_registry: {AWS::EC2::Instance: OS::Heat::None}"

    stack = world.create("capacity_aws.yaml", environment=environment)

    assert [it.type_name for it in stack.members("group")] == ["AWS::EC2::Instance"] * 4
    assert (stack.status, world.cloud.servers) == ("CREATE_COMPLETE", [])


def test_a_group_whose_size_is_unknown_expands_once_it_is_known(world):
    stack = world.create(
        hot("""
        resources:
          digit:
            type: OS::Heat::RandomString
            properties: {length: 1, character_classes: [], character_sequences: [{sequence: "3"}]}
          group:
            type: OS::Heat::AutoScalingGroup
            properties:
              min_size: {get_attr: [digit, value]}
              max_size: 9
              resource: {type: OS::Heat::None}
        """)
    )

    assert len(stack.members("group")) == 3


def test_a_plan_warns_that_a_waiting_delete_of_a_nested_stack_may_come_first(world):
    files = {"child.yaml": hot("resources: {a: {type: OS::Heat::RandomString}}")}
    stack = world.create(hot("resources: {child: {type: child.yaml}}"), files=files)
    assert not stack.plan().destroys

    commands.delete_stack(
        world.runtime, Stack.objects.get(id=stack["child"].physical_id), by="test"
    )

    assert stack["child/a"].id in stack.plan().destroys
