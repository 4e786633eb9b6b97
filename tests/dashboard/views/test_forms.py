import pytest
from django.utils.html import escape

from dashboard.forms.examples import examples
from dashboard.models import Draft
from orchestrator.engine.plan.validation import review
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.limits import Limits
from orchestrator.language.values import reveal
from orchestrator.models import Stack
from tests.support.forms import address, apply, approve, submit, update, upload
from tests.support.world import example, hot

pytestmark = pytest.mark.slow

QUOTA = example("quota.yaml")
KINDS = hot("""
    parameters:
      word: {type: string, default: hi}
      count: {type: number, constraints: [range: {min: 1}]}
      flag: {type: boolean, default: yes}
      names: {type: comma_delimited_list, default: [a, b]}
      data: {type: json, default: {a: 1}}
      password: {type: string, hidden: true}
""")


@pytest.mark.parametrize("name", examples())
def test_each_example_is_planned_with_one_click_and_made_with_another(member, world, name):
    plan = member.post(f"/projects/{world.project.id}/examples/{name}/plan/", follow=True)

    assert (Stack.objects.count(), plan.context["is_short"]) == (0, False)
    assert apply(world, plan).status == "CREATE_COMPLETE"


def test_a_script_runs_an_example_with_one_request(member, world):
    page = member.post(f"/projects/{world.project.id}/examples/capacity/", follow=True)
    world.settle()

    assert Stack.objects.get(id=page.context["stack"].id).status == "CREATE_COMPLETE"


def test_only_what_was_typed_is_stored_so_defaults_follow_the_template(start, world):
    plan = submit(start(text=KINDS), count="2", names="x,y", password="s3cret!")
    stack = apply(world, plan)

    assert reveal(stack.parameters) == {
        "word": "hi",
        "count": 2,
        "flag": True,
        "names": ["x", "y"],
        "data": {"a": 1},
        "password": "s3cret!",
    }
    assert not Draft.objects.exists()

    form = update(plan, stack, text=KINDS.replace("default: hi", "default: bye"))
    assert "s3cret!" not in form.text
    values = reveal(apply(world, submit(form, names="")).parameters)

    assert [values[it] for it in ("word", "count", "names", "password")] == [
        "bye",
        2,
        [],
        "s3cret!",
    ]


def test_bad_values_are_named_beside_their_fields_and_nothing_typed_is_lost(start, world):
    page = submit(start(text=KINDS), name="2 bad", count="0", data="{oops", password="s3cret!")

    assert page.status_code == 400
    assert set(page.context["form"].errors) == {"name", "parameter-count", "parameter-data"}
    assert "It must be at least 1." in page.text
    assert "{oops" in page.text
    assert "s3cret!" not in page.text

    stack = apply(world, submit(page, name="good", count="1", data=""))
    assert (stack.name, reveal(stack.parameters["password"])) == ("good", "s3cret!")


def test_a_parameter_with_no_value_is_asked_for(start):
    errors = submit(start(text=KINDS)).context["form"].errors

    assert set(errors) == {"parameter-count", "parameter-password"}


def test_a_value_that_breaks_a_groups_bounds_is_refused_with_the_line(start):
    page = submit(start(template=upload("quota.yaml", QUOTA)), size="12")

    assert "quota.yaml, line 18" in page.text
    assert 'value="12"' in page.text
    assert not Stack.objects.exists()


def test_the_forms_give_the_problems_that_the_command_gives(start):
    careless = QUOTA.replace("name: together", "name: 1.10")
    broken = careless.replace("flavor", "flavour")

    refused = start(template=upload("q.yaml", broken))
    planned = submit(start(template=upload("q.yaml", careless)))

    for page, text in ((refused, broken), (planned, careless)):
        expected = review(Bundle(Source("q.yaml", {"q.yaml": text}), Limits()))
        assert list(page.context["problems"]) == expected
        assert "1 warning" in page.text


def test_an_upload_with_a_fault_comes_back_in_the_editor(start):
    broken = QUOTA.replace("flavor", "flavour")

    page = start(template=upload("quota.yaml", broken), file=[upload("other.txt", "kept")])

    assert page.status_code == 400
    assert "quota.yaml, line 23" in page.text
    assert f"\n{escape(broken)}</textarea>" in page.text
    assert "\nkept</textarea>" in page.text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "There is no template."),
        ({"template": ("a.yaml", QUOTA.encode("utf-16"))}, "Save it as UTF-8."),
        ({"template": ("a.yaml", b"#" * (4 * 2**20 + 1))}, "HEARTH_MAX_FILE_BYTES"),
        ({"template": ("a.yaml", b"#" * (16 * 2**20))}, "HEARTH_MAX_REQUEST_BYTES"),
        ({"template": ("a.yaml", QUOTA), "file": ("a.yaml", "other")}, "Two files have this path."),
    ],
    ids=["nothing", "utf-16", "large file", "large request", "same path"],
)
def test_files_that_cannot_be_used(start, fields, message):
    page = start(**{name: upload(*file) for name, file in fields.items()})

    assert page.status_code in (400, 413)
    assert message in page.text


def test_files_saved_on_windows_work_and_are_stored_as_they_are(start, world):
    windows = b"\xef\xbb\xbf" + QUOTA.replace("\n", "\r\n").encode()
    environment = upload("env.yaml", "parameters:\r\n  size: 2\r\nresource_registry:\r\n")

    stack = apply(world, submit(start(template=upload("q.yaml", windows), environment=environment)))

    assert stack.latest_revision().source.files["q.yaml"].encode() == windows
    assert len(world.cloud.servers) == 2


def test_a_child_is_put_in_its_folder_once_and_later_uploads_find_it(start, world):
    main, child = example("web_tier.yaml"), example("web_tier/member.yaml")
    page = start(text=main, file=[upload("member.yaml", child)])
    assert escape("change its path to 'web_tier/member.yaml'") in page.text

    placed = {"file_path": "web_tier/member.yaml", "file_text": child, "file_role": "file"}
    stack = apply(world, submit(start(text=main, **placed), size="1"))
    newer = upload("member.yaml", child.replace("cirros", "debian"))
    plan = submit(update(page, stack, file=[newer], **placed))

    assert "image differs" in plan.text


def test_a_plan_that_went_stale_is_shown_again_and_not_applied(member, world):
    stack = world.create("capacity.yaml")
    plan = member.post(f"/stacks/{stack.id}/retry/", follow=True)
    stack.signal("grow")
    world.settle()

    again = approve(plan)

    assert "would now destroy more" in again.text
    assert len(again.context["report"].plan.destroys) == 2
    assert stack.status == "CREATE_COMPLETE"


def test_a_plan_from_before_someone_elses_update_is_not_applied(member, world):
    stack = world.create("capacity.yaml")
    plan = member.post(f"/stacks/{stack.id}/retry/", follow=True)
    stack.update(floor=1)

    assert "applying it would undo that" in approve(plan).text
    assert stack.row.parameters["floor"] == 1


def test_a_second_file_of_the_same_name_does_not_overwrite_the_first(start):
    main = hot("resources: {web: {type: web/main.yaml}, db: {type: db/main.yaml}}")
    web, db = hot("description: web"), hot("description: db")
    placed = {"file_path": "web/main.yaml", "file_text": web, "file_role": "file"}

    page = start(text=main, file=[upload("main.yaml", db)], **placed)

    assert "Give it its full path" in page.text
    assert [file.text for file in page.context["form"].files] == [main, web, db]


def test_a_new_value_in_an_environment_wins_over_one_typed_earlier(start, world):
    plan = submit(start(text=KINDS), count="2", password="typed")
    environment = upload("env.yaml", "parameters: {password: rotated}")

    stack = apply(world, submit(update(plan, apply(world, plan), environment=environment)))

    assert reveal([stack.parameters["password"], stack.parameters["count"]]) == ["rotated", 2]


def test_going_back_to_loosen_a_constraint_keeps_the_value_that_broke_it(start):
    page = start(text=KINDS)
    files = page.client.post(address(page), {"parameter-count": "0", "back": ""}).url

    page = page.client.post(files, {"text": KINDS.replace("min: 1", "min: 0")}, follow=True)

    assert page.context["form"]["parameter-count"].value() == "0"


def test_values_that_cannot_be_merged_are_asked_for(start):
    texts = ["parameter_merge_strategies: {default: merge}\n", ""]
    environments = [
        upload(f"{n}.yaml", f"{it}parameters: {{flag: no}}") for n, it in enumerate(texts)
    ]

    page = start(template=upload("t.yaml", KINDS), environment=environments)

    assert page.context["form"].fields["parameter-flag"].required
