"""A plan-only credential's answers must not depend on a stack's secrets."""

import json
import re
from textwrap import indent

import pytest

from dashboard.forms.examples import examples
from orchestrator.language.values import reveal, secret
from orchestrator.models import Resource, Revision, Stack

from ..support.heat import Heat
from ..support.http_stub import answering
from ..support.world import hot

SHOP = hot("""
    parameters:
      password: {type: string, hidden: true}
      flavor: {type: string, default: m1.tiny}
    resources:
      key: {type: OS::Heat::RandomString}
      script: {type: OS::Heat::SoftwareConfig, properties: {config: "first\\nlogin Zq7script"}}
      vm:
        type: OS::Nova::Server
        metadata: {word: {get_param: password}}
        properties:
          image: cirros
          flavor: {get_param: flavor}
          user_data: {list_join: [":", [{get_param: password}, {get_resource: key}]]}
""")
CHILD = hot("""
    parameters:
      word: {type: string, constraints: [{allowed_pattern: "[ab].*"}]}
    conditions:
      is_a: {yaql: {expression: "$.data.startsWith('a')", data: {get_param: word}}}
      is_facade: {equals: [{get_param: word}, aaaaaaaa]}
    resources:
      yes_it_is: {type: OS::Heat::None, condition: is_a}
      guess: {type: OS::Heat::Value, properties: {value: {if: [is_facade, right, wrong]}}}
      facade:
        type: OS::Heat::ResourceGroup
        properties:
          count: {yaql: {expression: $.data.word.len(), data: {resource_facade: metadata}}}
          resource_def: {type: OS::Heat::None}
""")
PROBES = [
    "{type: child.yaml, properties: {word: SECRET}, metadata: {word: SECRET}}",
    "{type: OS::Nova::Server, properties: {image: SECRET, flavor: m1.tiny}}",
    "{type: OS::Nova::Server, external_id: SECRET}",
    "{type: OS::Heat::Value, properties: {value: {str_split: [a, SECRET, 1]}}}",
    "{type: OS::Heat::Value, properties: {value: {get_attr: [key, SECRET]}}}",
    "{type: OS::Heat::Value, properties: {value: {get_param: SECRET}}}",
    "{type: OS::Heat::Value, properties: {value: [x aaaaaaaa x, x zzzzzzzzz x]}}",
]


def ask(planner, template, files=None, **parameters):
    files = {"main.yaml": template, "child.yaml": CHILD, **(files or {})}
    body = {"stack_name": "shop", "template_file": "main.yaml", "files": files}
    answer = planner.send("POST", "/plans", body | {"parameters": parameters}).json()
    return answer.get("error") or answer["plan"] | {"id": "", "url": ""}


def set_secrets(word):
    """Leave the stack as if its password and its random string had both been `word`."""
    root, revision, vm = (
        Stack.objects.get(),
        Revision.objects.get(),
        Resource.objects.get(name="vm"),
    )
    root.parameters["password"] = vm.metadata["word"] = secret(word)
    revision.content["parameters"]["password"] = word
    vm.properties["user_data"] = secret(f"{word}:{word}")
    for row in (root, revision, vm):
        row.save()
    Resource.objects.filter(name="key").update(attributes={"value": secret(word)})


@pytest.fixture
def planner(world):
    return Heat.plan_only(world)


def test_hostile_templates_get_the_same_answers_whatever_the_secrets_are(world, planner):
    world.create(SHOP, password="open-sesame")
    sources = ("{get_param: password}", "{get_attr: [key, value]}")
    hostile = [
        SHOP + indent(f"probe: {probe.replace('SECRET', source)}", "  ")
        for probe in PROBES
        for source in sources
    ]
    # This keeps the server's user_data only if the key starts with "a".
    swap = "{yaql: {expression: \"$.data.replace('z', 'a')\", data: {get_resource: key}}}"
    hostile.append(SHOP.replace("{get_resource: key}", swap))
    hostile.append(SHOP.replace("{word: {get_param: password}}", "{word: aaaaaaaa}"))
    hostile.append(re.sub("user_data: .*", "user_data: 'aaaaaaaa:aaaaaaaa'", SHOP))
    unhidden = SHOP.replace(
        ", hidden: true}", ", default: x}\n  guess: {type: string, default: aaaaaaaa}"
    )

    def answers(word):
        set_secrets(word)
        assert not ask(planner, SHOP)["has_changes"]
        return [ask(planner, it) for it in (*hostile, unhidden)]

    assert answers("aaaaaaaa") == answers("zzzzzzzzz")


def test_the_old_side_of_a_text_is_neither_shown_nor_searched(world, planner):
    world.create(SHOP, password="open-sesame")
    edited = SHOP.replace("login Zq7script", "other")

    right, wrong = (
        ask(planner, edited, password=it, flavor="m1.small") for it in ("Zq7script", "Zq7scripx")
    )

    assert right == wrong
    assert "Zq7" not in json.dumps(right)
    assert '"old": "m1.tiny", "new": "m1.small"' in json.dumps(right["changes"])


@pytest.mark.parametrize("given", [{"password": "open-sesame"}, {}])
def test_guesses_at_a_hidden_parameter_are_limited_like_those_at_a_password(world, planner, given):
    shop = SHOP.replace("hidden: true", "hidden: true, default: open-sesame")
    world.create(shop, **given)
    assert not ask(planner, shop, password="open-sesame")["has_changes"]

    assert all(ask(planner, shop, password=f"guess-{n}")["has_changes"] for n in range(10))

    assert "Too many plans" in ask(planner, shop, password="open-sesame")["message"]


def test_the_server_fetches_nothing_for_it(world, planner, settings):
    with answering(lambda request: (200, "Zq7internal")) as host:
        settings.HEARTH_FETCH_HOSTS = [host.url.removeprefix("http://")]
        value = f"{{type: OS::Heat::Value, properties: {{value: {{get_file: '{host.url}/a'}}}}}}"
        assert "may not fetch" in ask(planner, hot(f"resources: {{it: {value}}}"))["message"]
    assert not host.requests


def test_its_plan_is_checked_and_applied_with_the_real_secrets(terminal, world):
    stack = world.create(SHOP, password="open-sesame")
    terminal.write(
        main=SHOP.replace("hidden: true", "hidden: true, constraints: [{length: {max: 3}}]")
    )
    assert "constraint" in terminal.run(f"apply {terminal.plan(as_=terminal.plan_only)['id']}", 1)

    terminal.write(main=SHOP)
    plan = terminal.plan("-P flavor=m1.small", terminal.plan_only)
    terminal.run(f"apply {plan['id']}")

    assert [(it["action"], it["path"]) for it in plan["changes"]] == [("change", "vm")]
    assert reveal(stack.row.parameters) == {"password": "open-sesame", "flavor": "m1.small"}
    world.project.memberships.update(role="reader")
    assert "only for a member" in terminal.run("plan shop main.yaml", 1, terminal.plan_only)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["web_tier", "autoscaled", "capacity_aws", "balanced"])
def test_an_example_with_its_webhooks_and_keys_shows_no_change(world, planner, name):
    source = world.create(f"{name}.yaml").row.latest_revision().source

    plan = ask(planner, source.files["main.yaml"], examples()[name].source.files)

    assert (plan["changes"], plan["has_changes"]) == ([], False)
