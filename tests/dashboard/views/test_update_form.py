"""An update through the forms changes what its user changed, and shows no secret on the way."""

from html.parser import HTMLParser

import pytest
from django.contrib.auth.models import User
from django.test import Client

from orchestrator.language.values import MASK, reveal
from orchestrator.models import Stack
from tests.support.forms import address, apply, approve, submit, upload
from tests.support.heat import Heat
from tests.support.world import hot

pytestmark = pytest.mark.slow

SHOP = hot("""
    description: A shop
    parameters:
      word: {type: string, default: one}
      password: {type: string, hidden: true}
      delay: {type: number, default: 0}
    resources:
      server:
        type: OS::Nova::Server
        properties: {image: cirros, flavor: m1.tiny, user_data: {get_file: boot.sh}}
      slow:
        type: OS::Heat::TestResource
        properties: {value: {get_param: delay}, action_wait_secs: {update: {get_param: delay}}}
      note: {type: OS::Heat::Value, properties: {value: [{get_param: word}, {get_param: password}]}}
""")
UNHIDDEN = SHOP.replace(", hidden: true", "")
PASSWORD = "correct-horse"
ODD_BYTES = "\ufeff\n#!/bin/sh\r\necho a\rb\n\r\nexit\r\n\r\n"


class _Fields(HTMLParser):
    """What a browser would send of the editor's form."""

    def __init__(self, html):
        super().__init__()
        self.fields, self._open = {}, None
        form = html.partition('id="files-form"')[2].partition("</form>")[0]
        self.feed(form.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd"))

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag in ("textarea", "select") or ("value" in attrs and tag == "input"):
            self._open = self.fields.setdefault(attrs["name"], [])
            self._open.append(attrs.get("value", "file" if tag == "select" else ""))
        elif "selected" in attrs:
            self._open[-1] = attrs["value"]

    def handle_data(self, data):
        if self.lasttag == "textarea":
            self._open[-1] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        self.lasttag = ""


def go_on(page, *edits, **more):
    """Each edit is a text to find in any text area, and its replacement."""
    fields = _Fields(page.text).fields
    for name in {"text", "file_text"} & fields.keys():
        for old, new in edits:
            fields[name] = [it.replace(old, new) for it in fields[name]]
        fields[name] = [it.replace("\n", "\r\n") for it in fields[name]]
    return page.client.post(address(page), fields | more, follow=True)


class Shop:
    """Made through the API, and opened in the dashboard."""

    def __init__(self, world, script="echo\n", template=SHOP, environment=None):
        self.heat, self.browser = Heat(world), Client()
        self.browser.force_login(User.objects.get(username="ada"))
        files = {"boot.sh": script, "env.yaml": environment or "{}"}
        self.url = self.heat.create(
            template.partition("\n")[2],
            files=files,
            environment_files=["env.yaml"],
            parameters={} if environment else {"password": PASSWORD},
        )
        self.id = self.url.rpartition("/")[2]

    def form(self):
        return self.browser.get(f"/stacks/{self.id}/update/")

    def press(self, button):
        return self.browser.post(f"/stacks/{self.id}/{button}/", follow=True)

    def patch(self, **body):
        self.heat.change("PATCH", self.url, body)

    @property
    def files(self):
        return self.heat.get(f"{self.url}/files")

    @property
    def shown(self):
        return self.heat.show(self.url)["parameters"]

    @property
    def values(self):
        return reveal(Stack.objects.get(id=self.id).parameters)

    def start_and_cancel(self, world, **parameters):
        self.heat.ask("PATCH", self.url, {"parameters": {"delay": 600, **parameters}}, 202)
        world.wait(1)
        self.heat.ask("POST", f"{self.url}/actions", {"cancel_update": None})


@pytest.mark.parametrize("script", [ODD_BYTES, "a\r\nb", "a\rb\r", "\n\n", " ", "a\x85\u2028\x0c"])
def test_an_unrelated_update_leaves_a_files_bytes_and_its_server_alone(world, script):
    shop = Shop(world, script)
    servers = list(world.cloud.servers)

    apply(world, submit(go_on(shop.form(), ("A shop", "The shop")), word="two"))
    for button in ("retry", "revisions/1"):
        apply(world, shop.press(button))

    assert shop.files["boot.sh"] == script
    assert list(world.cloud.servers) == servers


def test_a_windows_file_that_is_only_opened_in_the_editor_is_not_an_edit(world):
    shop = Shop(world, ODD_BYTES)

    page = go_on(go_on(shop.form(), file=upload("boot.sh", ODD_BYTES), arrange=""), arrange="")

    assert not page.context["draft"].has_edited_files
    assert "No resource will change" in submit(go_on(page)).text


def test_editing_one_line_leaves_the_others_as_they_were(world):
    shop = Shop(world, ODD_BYTES)

    apply(world, submit(go_on(shop.form(), ("exit", "sync\nexit 0"))))

    assert shop.files["boot.sh"] == ODD_BYTES.replace("exit", "sync\r\nexit 0")


@pytest.mark.parametrize("script", [ODD_BYTES, "a\nb\n"])
def test_an_upload_keeps_its_bytes_when_it_comes_back_in_the_editor(world, script):
    shop = Shop(world, "a\r\nb\r\n")

    refused = go_on(shop.form(), ("flavor", "flavour"), file=upload("boot.sh", script))
    apply(world, submit(go_on(refused, ("flavour", "flavor"))))

    assert (refused.status_code, shop.files["boot.sh"]) == (400, script)


def test_after_a_rollback_nothing_builds_on_the_cancelled_values(world):
    shop = Shop(world)
    shop.start_and_cancel(world, word="cancelled", password="cancelled-too")
    world.settle()
    assert shop.heat.status(shop.url) == "ROLLBACK_COMPLETE"

    for button in ("retry", "repair"):
        assert shop.press(button).context["report"].parameters == []
    form = go_on(shop.form())
    assert "cancelled" not in form.text
    apply(world, submit(form))

    assert shop.values == {"word": "one", "password": PASSWORD, "delay": 0}


def test_a_patch_just_after_a_cancel_does_not_bring_the_cancelled_values_back(world):
    shop = Shop(world)
    shop.start_and_cancel(world, word="cancelled")

    shop.patch(tags="new")

    assert shop.values["word"] == "one"


def test_retry_repeats_an_update_that_failed_and_was_rolled_back(world):
    shop = Shop(world)
    shop.patch(parameters={"delay": 600}, timeout_mins=1, disable_rollback=False)
    assert shop.heat.status(shop.url) == "ROLLBACK_COMPLETE"

    [(change, _)] = shop.press("retry").context["report"].parameters

    assert (change.name, change.old, change.new) == ("delay", 0, 600)
    assert go_on(shop.form()).context["form"]["timeout_minutes"].value() == 60


@pytest.mark.parametrize("steps_before", [0, 1, 2])
def test_a_form_opened_before_someone_elses_update_does_not_undo_it(world, steps_before):
    shop, steps = Shop(world), [go_on, submit, approve]
    page = shop.form()
    for step in steps[:steps_before]:
        page = step(page)

    shop.patch(parameters={"word": "theirs"})
    page = steps[steps_before](page)
    if steps_before:
        approve(page)
    world.settle()

    assert "ada has updated it to revision 2" in page.text
    assert shop.values["word"] == "theirs"


def test_a_form_opened_during_an_update_that_is_then_rolled_back_is_refused(world):
    shop = Shop(world)
    shop.heat.ask("PATCH", shop.url, {"parameters": {"delay": 600}}, 202)
    world.wait(1)
    form = shop.form()
    shop.heat.change("POST", f"{shop.url}/actions", {"cancel_update": None}, 200)

    assert "rolled back to revision 1" in go_on(form).text


def test_a_form_outlasts_an_update_that_changed_no_file_or_value(world):
    shop = Shop(world)
    form = shop.form()
    shop.patch(tags="new")

    apply(world, submit(go_on(form), word="mine"))

    assert shop.values["word"] == "mine"


def test_plans_list_changed_parameters_and_hidden_ones_by_name(world):
    shop, values = Shop(world), {"word": "two", "password": "battery-staple"}

    page = submit(go_on(shop.form()), **values)
    answer = shop.heat.ask("PATCH", f"{shop.url}/preview", {"parameters": values})

    assert [(it["name"], it["old"], it["new"]) for it in answer["parameter_changes"]] == [
        ("word", "one", "two"),
        ("password", MASK, MASK),
    ]
    listed = page.text.partition('id="parameters"')[2].partition("</section>")[0]
    assert ("password" in listed, "<ins>two</ins>" in listed, "delay" in listed) == (1, 1, 0)
    assert "battery" not in page.text + str(answer)


def test_plans_list_a_default_that_changes_for_a_child(world):
    heat, child = Heat(world), hot("parameters: {key: {type: string, hidden: true}}")
    stack = heat.create(
        "resources: {a: {type: child.yaml}, b: {type: child.yaml}}",
        files={"child.yaml": child},
        environment={"parameter_defaults": {"key": "old"}},
    )

    body = {"environment": {"parameter_defaults": {"key": "new"}}}

    assert heat.ask("PATCH", f"{stack}/preview", body)["parameter_changes"] == [
        {"name": "key", "old": MASK, "new": MASK, "hidden": True, "template": "child.yaml"}
    ]


def test_deleting_the_hidden_flag_in_the_editor_shows_only_a_value_typed_afterwards(world):
    shop = Shop(world)

    form = go_on(shop.form(), (", hidden: true", ""))
    plan = submit(form)
    apply(world, plan)
    pages = [form, plan, go_on(shop.form()), shop.browser.get(f"/stacks/{shop.id}/revisions/")]

    assert "stays hidden" in plan.text
    assert [PASSWORD in it.text for it in pages] == [False] * 4
    assert (shop.shown["password"], shop.values["password"]) == (MASK, PASSWORD)

    apply(world, submit(go_on(shop.form()), password="no secret"))
    assert shop.shown["password"] == "no secret"

    apply(world, shop.press("revisions/2"))
    assert (shop.shown["password"], shop.values["password"]) == (MASK, PASSWORD)


@pytest.mark.parametrize("environment", [None, f"parameter_defaults: {{password: {PASSWORD}}}"])
def test_deleting_the_hidden_flag_through_the_api_shows_nothing(world, environment):
    shop = Shop(world, environment=environment)
    heat = shop.heat

    seen = [heat.ask("PATCH", f"{shop.url}/preview", {"template": UNHIDDEN})]
    for body in ({"template": UNHIDDEN}, {"parameters": {"word": "two"}}):
        shop.patch(**body)
        seen += [heat.show(shop.url), heat.get(f"{shop.url}/environment")]
    export = heat.ask("DELETE", f"{shop.url}/abandon")
    world.settle()
    heat.ask("POST", "/stacks", {"stack_name": "heir", "adopt_stack_data": export}, 201)
    world.settle()
    seen += [heat.get("/stacks/detail")]

    assert PASSWORD not in str(seen)


def test_a_hidden_value_stays_hidden_under_a_new_name(world):
    shop = Shop(world, environment=f"parameters: {{password: {PASSWORD}}}")

    form = go_on(shop.form(), (", hidden: true", ""), ("password", "phrase"))
    apply(world, submit(form))

    assert PASSWORD not in form.text + shop.form().text
    assert (shop.shown["phrase"], shop.values["phrase"]) == (MASK, PASSWORD)


@pytest.mark.parametrize(
    "written",
    [f"  password: {PASSWORD}  # é\r\n", f"  password: >-\r\n    {PASSWORD}\r\n\r\n"],
)
def test_the_editor_withholds_hidden_values_and_puts_them_back(world, written):
    environment = f"parameters:\r\n{written}  word: one\r\n"
    template = SHOP.replace("hidden: true", "hidden: true, default: hunter2")
    shop = Shop(world, template=template, environment=environment)

    form = shop.form()
    refused = go_on(form, ("word: one", "word: [two"))
    apply(world, submit(go_on(refused, ("[two", "two"))))

    assert [it in form.text + refused.text for it in (PASSWORD, "hunter2")] == [False, False]
    assert shop.files["env.yaml"] == environment.replace("one", "two")
    assert shop.heat.get(f"{shop.url}/template")["parameters"]["password"]["default"] == "hunter2"


def test_a_placeholder_is_never_taken_for_the_value(world):
    shop = Shop(world, environment=f"parameters: {{password: {PASSWORD}}}")

    page = go_on(shop.form(), ('"', "'"))

    assert (page.status_code, "stands for a hidden value, but" in page.text) == (400, True)
