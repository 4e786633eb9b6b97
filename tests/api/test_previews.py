import pytest

from orchestrator.models import Stack
from orchestrator.resources.registry import installed_types

from ..support.heat import MEMBER, SHOP
from ..support.world import hot

GROUP = """
    resources:
      g:
        type: OS::Heat::ResourceGroup
        properties:
          count: {}
          resource_def: {{type: OS::Heat::Value, properties: {{value: n%index%}}}}
"""


def listed(answer):
    changes = answer["resource_changes"].items()
    return {
        key: sorted(it["resource_name"] for it in entries) for key, entries in changes if entries
    }


def test_a_preview_lists_every_member_and_makes_nothing(heat):
    body = {"stack_name": "shop", "template": hot(GROUP.format(25))}

    (members,) = heat.ask("POST", "/stacks/preview", body)["stack"]["resources"]

    assert [it["resource_name"] for it in members] == list(map(str, range(25)))
    for it in filter(lambda it: it["properties"], members):
        assert it["properties"]["value"] == f"n{it['resource_name']}"
    assert not Stack.objects.exists()


def test_a_dry_run_shows_what_is_lost_however_deep(heat, shop):
    body = {"parameters": {"word": "bye"}}

    shallow = heat.ask("PATCH", f"{shop}/preview", body)
    deep = listed(heat.ask("PATCH", f"{shop}/preview", body, show_nested=True))

    assert listed(shallow) == {"updated": ["web"], "unchanged": ["grow"], "replaced": ["key"] * 2}
    assert {it["because"] for it in shallow["resource_changes"]["replaced"]} == {"salt differs"}
    assert (deep["unchanged"], len(deep["updated"])) == (["grow", "server", "server"], 3)
    assert heat.status(shop) == "CREATE_COMPLETE"


def test_a_dry_run_tells_of_scaling_that_it_would_undo_unless_sizes_are_kept(heat, shop):
    heat.change("POST", f"{shop}/resources/grow/signal", None, 200)
    body = {"template": hot(SHOP), "files": {"member.yaml": MEMBER}}

    plain = heat.ask("PUT", f"{shop}/preview", body)
    keeping = heat.ask("PUT", f"{shop}/preview", {**body, "keep_sizes": True})
    heat.change("PUT", shop, {**body, "keep_sizes": True})

    assert plain["sizes"] == [
        {"path": "web", "before": 3, "after": 2, "undoes_scaling": True, "working": 3}
    ]
    assert {"server", "key"} < set(listed(plain)["deleted"])
    assert ("deleted" in listed(keeping), heat.outputs(shop)["size"]) == (False, 3)


def test_validation_describes_parameters_for_a_form(heat):
    template = hot("""
        parameters:
          size:
            type: number
            label: Size
            constraints: [{range: {min: 1}, description: At least one.}, {allowed_values: [1, 2]}]
          image: {type: string, constraints: [{custom_constraint: glance.image}]}
    """)

    answer = heat.ask("POST", "/validate", {"template": template}, show_problems=True)

    assert answer["Parameters"]["size"] == {
        "Type": "Number",
        "Label": "Size",
        "Description": "",
        "NoEcho": "false",
        "MinValue": 1,
        "AllowedValues": [1, 2],
        "ConstraintDescription": "At least one.",
    }
    assert answer["Parameters"]["image"]["CustomConstraint"] == "glance.image"
    assert [it["code"] for it in answer["Problems"]] == ["unused-parameter"] * 2


def test_a_bad_template_gets_heats_line_and_then_every_problem(heat):
    child = hot("resources: {r: {type: OS::Heat::RandomString, properties: {length: BAD}}}")
    template = hot("""
        resources:
          one: {type: OS::Heat::Value, properties: {value: {get_param: nmae}}}
          two: {type: child.yaml}
        parameters: {name: {type: string, default: x}}
    """)
    body = {"stack_name": "shop", "template": template, "files": {"child.yaml": child}}

    errors = [heat.refusal("POST", it, body) for it in ("/stacks", "/stacks/preview", "/validate")]

    assert errors[0] == errors[1] == errors[2]
    assert errors[0]["message"].splitlines() == [
        "ValueError: : resources.two<child.yaml>.resources.r: : Value 'BAD' is not an integer",
        "child.yaml: resources.r.properties.length: 'length' must be a whole number, not 'BAD'."
        " Write it like 3.",
        "(template): resources.one.properties.value.get_param: There is no parameter 'nmae'."
        " Did you mean 'name'?",
    ]
    assert [it["line"] for it in errors[0]["problems"] if it["severity"] == "error"] == [2, 4]


def test_a_stack_resource_runs_only_in_a_region_that_exists(heat):
    def template(region):
        inner = {"context": {"region_name": region}, "template": "heat_template_version: rocky"}
        return hot(f"resources: {{far: {{type: OS::Heat::Stack, properties: {inner}}}}}")

    refusal = heat.refusal("POST", "/stacks", {"stack_name": "a", "template": template("Mars")})

    assert refusal["message"].startswith(
        'Cannot establish connection to Heat endpoint at region "Mars" due to "public endpoint'
    )
    assert "The cloud's regions are: RegionOne." in refusal["message"]
    assert "Mars" in heat.refusal("POST", "/validate", {"template": template("Mars")})["message"]
    heat.ask("POST", "/stacks", {"stack_name": "a", "template": template("RegionOne")}, 201)


@pytest.mark.parametrize("form", ["hot", "cfn"])
def test_every_type_is_described_and_has_a_template_that_declares_its_properties(heat, form):
    assert heat.get("/resource_types")["resource_types"] == sorted(installed_types())
    for name in installed_types():
        schema = heat.get(f"/resource_types/{name}", with_description=True)
        template = heat.get(f"/resource_types/{name}/template", template_type=form)
        described = heat.ask("POST", "/validate", {"template": template})

        assert described["Parameters"].keys() == schema["properties"].keys()
        assert described["Description"] == schema["description"]


def test_a_version_lists_the_functions_that_it_has(heat):
    def functions(version, **query):
        path = f"/template_versions/heat_template_version.{version}/functions"
        return {it["functions"] for it in heat.get(path, **query)["template_functions"]}

    assert {"Ref", "Fn::Join"} < functions("2013-05-23") - functions("wallaby")
    assert {"equals", "not"} < functions("newton", with_condition_func=True) - functions("newton")
    assert heat.get("/resource_types", name="OS::Heat::.*Chain")["resource_types"] == [
        "OS::Heat::ResourceChain"
    ]
