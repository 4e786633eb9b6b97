import json
from random import Random

import pytest

from orchestrator.language.values import MASK
from orchestrator.models import Command
from orchestrator.reports.diffs import diff
from tests.support.forms import approve
from tests.support.world import hot

pytestmark = pytest.mark.slow

NOTE = hot("""
    parameters:
      word: {type: string, default: one}
      fails: {type: boolean, default: false}
    resources:
      note:
        type: OS::Heat::TestResource
        properties: {value: {get_param: word}, fail: {get_param: fails}}
""")


def history(client, stack, **query):
    return client.get(f"/stacks/{stack.id}/revisions/", query)


def edits(page):
    files = page.context["comparison"].files
    lines = (line for file in files for line in file.diff.lines)
    return [(it.kind, it.text.strip()) for it in lines if it.kind in ("added", "removed")]


def values(page):
    return {it.name: (it.old, it.new) for it in page.context["comparison"].parameters}


def test_each_revision_says_how_it_ended_and_which_one_stands(member, world):
    stack = world.create(NOTE)
    stack.update(fails=True)
    stack.start_update(fails=False, word="two")
    stack.update(word="three")
    stack.update(fails=True, rollback=True)

    page = history(member, stack)

    assert [(it.number, command.outcome) for it, command, _ in page.context["rows"]] == [
        (5, "rolled back"),
        (4, "complete"),
        (3, "superseded"),
        (2, "failed"),
        (1, "complete"),
    ]
    assert page.context["standing"] == 4

    Command.objects.filter(revision=2).delete()
    assert history(member, stack).text.count("Outcome no longer kept") == 1


def test_any_two_are_compared_and_going_back_passes_through_a_plan(member, world):
    stack = world.create(NOTE)
    stack.update(word="two")
    stack.update(NOTE.replace("note:", "memo:"), word="three")

    page = history(member, stack, **{"from": 1, "to": 3})
    assert values(page) == {"word": ("one", "three")}
    assert edits(page) == [("removed", "note:"), ("added", "memo:")]
    assert history(member, stack, to=9).status_code == 404

    plan = member.post(f"/stacks/{stack.id}/revisions/1/", follow=True)
    assert stack.row.latest_revision().number == 3
    approve(plan)
    world.settle()

    assert stack["note"].properties["value"] == "one"
    assert "the same files" in history(member, stack, **{"from": 1, "to": 4}).text


def test_a_reader_sees_which_files_changed_but_not_their_text(sign_in, world):
    stack = world.create(NOTE)
    stack.update(NOTE + "# a remark\n", word="two")

    page = history(sign_in("reader"), stack)

    assert "main.yaml" in page.text
    assert "<ins>two</ins>" in page.text
    assert "a remark" not in page.text
    assert "Go back" not in page.text


CHILD = hot("parameters: {pin: {type: string, hidden: true, default: ''}}")
IN_JSON = {
    "AWSTemplateFormatVersion": "2010-09-09",
    "Description": "\N{FIRE}",
    "Parameters": {"key": {"Type": "String", "NoEcho": "true", "Default": "@"}},
}
HIDING_PLACES = {
    "default": (
        hot("# é \N{FIRE}\nparameters: {key: {type: string, default: @, hidden: yes}}"),
        "",
    ),
    "block": (
        hot("parameters:\n key:\n  default: |\n   a\n   @\n  type: string\n  hidden: true"),
        "",
    ),
    "merged": (
        hot(
            "parameters: {a: &a {type: string, hidden: true, default: x}, b: {<<: *a, default: @}}"
        ),
        "",
    ),
    "json": (json.dumps(IN_JSON), ""),
    "environment": (hot("parameters: {key: {type: json, hidden: true}}"), "parameters: {key: [@]}"),
    "anchor": (
        hot("parameters: {key: {type: json, hidden: true}}"),
        "parameter_defaults: {other: &it @}\nparameters: {key: {a: *it}}",
    ),
    "for a child": (hot("resources: {it: {type: child.yaml}}"), "parameter_defaults: {pin: @}"),
    "from a parent": (hot("resources: {it: {type: child.yaml, properties: {pin: @}}}"), ""),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
def test_of_a_hidden_value_it_shows_only_that_it_changed(member, world, place):
    def inputs(word):  # short, so that only its place can tell that it is secret
        template, environment = (it.replace("@", word) for it in HIDING_PLACES[place])
        return {"template": template, "environment": environment, "files": {"child.yaml": CHILD}}

    stack = world.create(**inputs("Z_é1"))
    stack.update(**inputs("Z_é2"))

    page = history(member, stack)

    assert "Z_é" not in page.text
    assert [(kind, MASK in text) for kind, text in edits(page)] == [
        ("removed", True),
        ("added", True),
    ]


def test_a_value_that_was_hidden_later_is_hidden_in_earlier_revisions_too(member, world):
    stack = world.create(NOTE, word="first secret")
    spare = {"spare.yaml": "parameters: {word: Z_é, [oops}"}
    stack.update(NOTE + "# was first secret", word="second secret", files=spare)
    stack.update(NOTE.replace("default: one", "hidden: true"))

    page = history(member, stack, **{"from": 1, "to": 2})

    assert values(page) == {"word": (MASK, MASK)}
    assert [it for it in ("first secret", "second secret", "Z_é") if it in page.text] == []


@pytest.mark.parametrize("size", [0, 1, 12, 60, 3000])
def test_a_diff_leads_from_the_old_text_to_the_new(size):
    random = Random(size)
    old = [str(random.randrange(40)) for _ in range(size)]
    new = [it if random.random() < 0.9 else "other" for it in old if random.random() < 0.9] + ["z"]

    lines = diff("\n".join(old), "\n".join(new), most=10_000).lines

    removed = {it.number for it in lines if it.kind == "removed"}
    patched = [text for number, text in enumerate(old, 1) if number not in removed]
    for line in (it for it in lines if it.kind == "added"):
        patched.insert(line.number - 1, line.text)
    assert patched == new
    assert all(new[it.number - 1] == it.text for it in lines if it.kind == "same")
