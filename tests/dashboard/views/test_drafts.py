"""A draft keeps what was typed, through Back, a reload and an expired session, for its author."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.db import connection
from django.test import Client

from dashboard.models import Draft
from dashboard.views.drafts import autosave as autosaving
from orchestrator.language.values import reveal
from tests.support.forms import address, apply, approve, submit, update, upload
from tests.support.world import hot

SHOP = hot("""
    parameters:
      word: {type: string, default: hi}
      password: {type: string, hidden: true, default: factory}
""")


def autosave(page, client=None, **fields):
    fields = {name.replace("parameter_", "parameter-"): it for name, it in fields.items()}
    fields["autosave"] = page.context["autosave_token"]
    return (client or page.client).post("/drafts/autosave/", fields)


def texts(page):
    return [file.text for file in page.context["form"].files]


@pytest.fixture
def blank(member, world):
    return member.get(f"/projects/{world.project.id}/new/")


@pytest.mark.parametrize("fields", [{}, {"text": "a: ["}, {"text": SHOP, "arrange": ""}])
def test_a_refused_or_arranged_form_is_a_page_that_can_be_loaded_again(start, fields):
    page = start(**fields)

    again = page.client.get(page.redirect_chain[-1][0])

    assert texts(again) == [fields.get("text", "")]
    assert again.context["errors"] == page.context["errors"]


def test_refused_parameters_are_a_page_that_can_be_loaded_again(start):
    page = submit(start(text=SHOP), name="2 bad", timeout_minutes="soon", word="kept")

    form = page.client.get(page.redirect_chain[-1][0]).context["form"]

    assert set(form.errors) == {"name", "timeout_minutes"}
    assert [form[it].value() for it in ("name", "parameter-word")] == ["2 bad", "kept"]


def test_unsubmitted_files_are_kept_encrypted_and_offered_until_discarded(blank, member):
    assert not Draft.objects.exists()
    script = upload("boot.sh", "\ufeffecho\r\n")

    url = autosave(blank, text="half: [typed", file=script).json()["url"]

    assert texts(member.get(url)) == ["half: [typed", "\ufeffecho\r\n"]
    assert url in member.get(address(blank)).text
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM dashboard_draft")
        assert "typed" not in str(cursor.fetchall())
    for step in ("parameters", "plan"):
        assert member.get(url.replace("files", step)).url == url

    page = member.get(url)
    assert url not in member.post(url.replace("files", "discard"), follow=True).text
    assert (autosave(page, text="late").status_code, Draft.objects.count()) == (404, 0)


def test_what_is_typed_after_the_session_expired_is_there_after_signing_in(world, member, sign_in):
    stack = world.create(SHOP)
    page = member.get(f"/stacks/{stack.id}/update/")
    Session.objects.all().delete()

    answer = autosave(page, text=SHOP + "# more").json()

    assert answer["token"] is None
    assert member.get(answer["url"]).url == f"/accounts/login/?next={answer['url']}"
    other = sign_in("member", "bob")
    assert other.get(answer["url"]).status_code == 404
    assert answer["url"] not in other.get(address(page)).text
    assert autosave(page, other, text="theirs").status_code == 409
    member.force_login(User.objects.get(username="ada"))
    resumed = member.get(answer["url"])
    assert (texts(resumed), resumed.context["draft"].based_on) == ([SHOP + "# more"], 1)


@pytest.mark.parametrize("end", ["time", "password", "deactivated", "removed", "reader"])
def test_saving_without_a_session_ends_with_the_users_access(blank, world, monkeypatch, end):
    users, memberships = User.objects.filter(username="ada"), world.project.memberships
    {
        "time": lambda: monkeypatch.setattr(autosaving, "TOKEN_LIFE_WITHOUT_SESSION", timedelta()),
        "password": lambda: users.update(password="another"),
        "deactivated": lambda: users.update(is_active=False),
        "removed": lambda: memberships.all().delete(),
        "reader": lambda: memberships.update(role="reader"),
    }[end]()

    assert autosave(blank, Client(), text=SHOP).status_code in (403, 404)
    assert not Draft.objects.exists()


def test_unsubmitted_values_are_kept_and_a_secret_is_not_sent_back(start, world):
    page = start(text=SHOP)
    autosave(page, name="mine", timeout_minutes="", parameter_word="yo", parameter_password="pw-42")

    page = page.client.get(address(page))

    assert ('value="yo"' in page.text, "pw-42" in page.text) == (True, False)
    stack = apply(world, submit(page, timeout_minutes="5"))
    assert (stack.name, reveal(stack.parameters)) == ("mine", {"word": "yo", "password": "pw-42"})


def test_a_secret_that_was_typed_and_erased_does_not_replace_the_old_one(start, world):
    plan = submit(start(text=SHOP), password="the old one")
    page = update(plan, apply(world, plan))

    for typed in ("oops", ""):
        autosave(page, timeout_minutes="60", parameter_password=typed)

    stack = apply(world, submit(page.client.get(address(page))))
    assert reveal(stack.parameters["password"]) == "the old one"


def test_an_autosaved_secret_stays_hidden_when_the_template_stops_hiding_it(start):
    page = start(text=SHOP)
    autosave(page, name="mine", timeout_minutes="60", parameter_password="correct-horse")

    files = address(page).replace("parameters", "files")
    page = page.client.post(files, {"text": SHOP.replace("hidden: true, ", "")}, follow=True)

    assert (page.context["step"], "correct-horse" in page.text) == ("parameters", False)


def test_a_plan_is_not_applied_over_edits_that_it_lacks(start, member):
    plan = submit(start(text=SHOP))
    files = address(plan).replace("plan", "files")
    autosave(member.get(files), text=SHOP + "# later")

    assert approve(plan).url == files
    assert texts(member.get(files)) == [SHOP + "# later"]


@pytest.mark.parametrize("kind", ["string", "comma_delimited_list", "json"])
def test_a_parameter_can_be_given_an_empty_value(start, world, kind):
    page = start(text=hot(f"parameters: {{it: {{type: {kind}}}, n: {{type: number}}}}"))
    assert page.text.count("Use an empty value") == 1

    stack = apply(world, submit(page, n="1", blank={"it": "empty"}))

    assert stack.latest_revision().source.parameters["it"] == ""
    assert submit(update(page, stack)).context["report"].parameters == []


@pytest.mark.parametrize(("choice", "value"), [("empty", ""), ("default", "factory"), ("", "pw")])
def test_a_hidden_parameter_can_be_cleared(start, world, choice, value):
    plan = submit(start(text=SHOP), password="pw")

    page = submit(update(plan, apply(world, plan)), blank={"password": choice})

    assert reveal(apply(world, page).parameters["password"]) == value


@pytest.mark.parametrize(
    ("declared", "shown", "choices"),
    [
        ("type: boolean, default: 'True'", "true", ["true", "false"]),
        ("type: boolean, default: ' N '", "false", ["true", "false"]),
        ("type: boolean, default: 1", "true", ["true", "false"]),
        ("type: number, default: '2.0', constraints: [allowed_values: [1, 2]]", "2", ["1", "2"]),
    ],
)
def test_another_spelling_of_a_choice_is_not_another_choice(start, declared, shown, choices):
    page = start(text=hot(f"parameters: {{it: {{{declared}}}}}"))

    field = page.context["form"]["parameter-it"]
    assert (field.value(), [it for it, _ in field.field.widget.choices]) == (shown, choices)
    assert submit(page).context["draft"].source.parameters == {}
