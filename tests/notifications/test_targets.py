"""The kinds of target, what reaches them, and who may store one."""

import json
import logging
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from dashboard.cli import hearth
from dashboard.processes import databases
from orchestrator.commands import notification_targets
from orchestrator.models import AuditRecord, NotificationTarget, Project
from orchestrator.notifications.escaping import inert
from tests.support.receiver import SECRET_PATH, receiving, receiving_mail
from tests.support.troubles import NO_HOST, SERVER
from tests.support.world import hot

HOSTILE = (
    "@everyone @here <!channel> <@U123> [pay](https://evil.example/x) www.evil.example"
    " <b>now</b> **bold** _it_ `code` &lt;!here&gt;\r\nBcc: thief@evil.example"
)
HIDDEN = hot("""
    parameters:
      password: {type: string, hidden: true}
    resources:
      server:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: m1.tiny
          metadata: {sandbox_fail: {get_param: password}}
""")


@pytest.fixture
def notify(world, monkeypatch):
    monkeypatch.setattr(databases, "prepare", lambda: None)  # the test's database is ready
    return lambda *words, **options: CliRunner().invoke(
        hearth, ["notify", *words], catch_exceptions=False, **options
    )


def test_an_operator_adds_tests_lists_and_removes_a_target(world, notify, caplog):
    caplog.set_level(logging.DEBUG)
    with receiving() as receiver, receiving() as elsewhere:
        results = [notify("add", "ops", "-", input=receiver.url()), notify("test", "ops")]
        assert receiver.titles == ["A test from Hearth"]
        receiver.status, receiver.headers = 307, {"Location": f"http://{elsewhere.address}/"}
        for scheme in ("json", "webhook"):
            notify("add", "ops", receiver.url(scheme))
            results.append(notify("test", "ops"))
            assert "HTTP 307. Hearth follows no redirect" in results[-1].output
        assert elsewhere.requests == []
    results += [notify("test", "ops"), notify("list"), notify("remove", receiver.url())]
    assert "The connection failed" in results[-3].output
    assert re.search(r"demo +ops +Signed webhook .* UTC +0 +0", results[-2].output)

    Project.objects.create(name="lab")
    assert "Set --project to one of" in notify("add", "ops", receiver.url()).output
    results.append(notify("remove", "ops", "--project", "demo"))
    assert [it.exit_code for it in results] == [0, 0, 1, 1, 1, 0, 1, 0]
    activity = [str(it.change) for it in AuditRecord.objects.filter(topic="notifications")]
    assert {"Add the notification target ops (JSON)", "Remove the notification target ops"} < {
        *activity
    }
    logged = [it.getMessage() for it in caplog.records if it.name != "urllib3.connectionpool"]
    assert SECRET_PATH not in str([it.output for it in results] + activity + logged)


def test_urls_that_act_on_the_server_or_load_files_are_refused(notify, tmp_path):
    (file := tmp_path / "Zq7").write_text("{}")
    for url, advice in {
        **dict.fromkeys(("syslog://", "dbus://", "windows://", f"file://{file}"), "that kind"),
        **dict.fromkeys(("http://127.0.0.1/Zq7", "Zq7", ""), "that kind"),
        f"discord://{'1' * 18}/{'Zq7' * 22}?%54emplate={file}": "may not load a file",
        f"mailto://127.0.0.1?from=a@example.org&pgppub={file}": "may not load a file",
        "json://127.0.0.1/Zq7?redirect=yes": "follows no redirect",
        "json://": "cannot use",
        "json://127.0.0.1/Zq7?method=Zq7": "cannot use",
        "webhook://127.0.0.1:Zq7/": "Write a signed webhook as",
        "json://127.0.0.1/\r\nZq7": "one line",
    }.items():
        result = notify("add", "ops", url)
        assert (result.exit_code, advice in result.output) == (1, True), (url, result.output)
        assert ("Zq7" in result.output, result.output.count("\n")) == (False, 1)
    assert not NotificationTarget.objects.exists()


def test_the_manuals_recipe_verifies_a_signed_webhook(world, notify):
    manual = (Path(__file__).parents[2] / "docs/notifications.md").read_text()
    exec(re.search(r"(?s)```python\n(.*?)```", manual)[1], recipe := {})
    with receiving() as receiver:
        secret = notify("add", "hook", receiver.url("webhook")).output.split()[-1]
        assert "whsec_" not in notify("add", "hook", receiver.url("webhook")).output
        shop = world.create(SERVER, **NO_HOST)
        world.send_notices()

    (request,) = receiver.requests
    notice = recipe["verify"](secret, request.headers, request.body)
    assert (notice["id"], notice["type"]) == (request.headers["webhook-id"], "condition.started")
    assert "No valid host" in notice["data"].pop("cause")
    assert notice["data"] == {
        "project": {"id": world.project.id, "name": "demo"},
        "stack": {"id": shop.id, "name": "shop"},
        "condition": "failed",
        "plan": None,
        "title": "Stack shop has failed (project demo)",
        "folded": 0,
        "link": f"http://testserver/stacks/{shop.id}/",
    }
    with pytest.raises(ValueError, match="signature"):
        recipe["verify"](secret, request.headers, request.body.replace(b"shop", b"mail"))


def test_a_clouds_text_stays_text_and_secrets_stay_home_in_mail_and_every_format(world):
    with receiving() as receiver, receiving_mail() as smtp:
        urls = [f"{receiver.url()}?format={it}" for it in ("text", "markdown", "html")]
        urls += [receiver.url("webhook"), receiver.url("mmost"), smtp.url]
        for number, url in enumerate(urls):
            notification_targets.store(world.project, f"t{number}", url)
        shop = world.create(SERVER, fault={"sandbox_fail": HOSTILE})
        world.create(HIDDEN, name="vault", password="Zq7planted")
        Project.objects.update(name="@here\r\nBcc: x@evil.example")
        world.send_notices()

    # A signed webhook's `project` has the exact name.
    texts = [
        json.dumps(it["data"] | {"project": 0} if "data" in it else it) for it in receiver.notices
    ]
    texts += [f"{it['Subject']} {it.get_body().get_content()}" for it in smtp.mails]
    assert sum("everyone" in it and f"testserver/stacks/{shop.id}/" in it for it in texts) == 6
    assert sum("vault" in it for it in texts) == 6
    marks = ("@", "<!", "<b>", "](", "https:/", "evil.example", "**", "_it_", "`", "&lt;", "nBcc")
    assert [(it, text) for text in texts for it in (*marks, "Zq7planted") if it in text] == []
    assert smtp.mails[0]["Subject"].startswith("Stack shop has failed")
    assert (smtp.mails[0]["Bcc"], set(smtp.recipients)) == (None, {"ops@example.org"})


def test_ordinary_causes_stay_readable():
    cause = "web_tier/db-1: OS::Nova::Server failed after 1.5 s (HTTP 500). Try 'x'."
    assert inert(cause) == cause


def test_only_a_superuser_changes_targets_and_no_page_shows_a_url(world, sign_in):
    root, owner = sign_in(None, "root", is_superuser=True, is_staff=True), sign_in("owner")
    path = f"/projects/{world.project.id}/notifications/"
    with receiving() as receiver:
        fields = {"name": "ops", "url": receiver.url("webhook")}
        assert owner.post(path, fields).status_code == 403
        pages = [root.post(path, fields | {"name": "no good"}), root.post(path, fields)]
        assert owner.post(f"{path}ops/test/").status_code == 403
        pages += [root.post(f"{path}ops/test/", follow=True), owner.get(path)]
    target = NotificationTarget.objects.get()
    for row in (target, target.notices.get()):
        pages.append(root.get(f"/admin/orchestrator/{row._meta.model_name}/{row.id}/change/"))

    assert [it.status_code for it in pages] == [400, 200, 200, 200, 200, 200]
    assert [it for it in pages if SECRET_PATH in it.text] == []
    assert [it for it in pages if target.endpoint["secret"] in it.text] == [pages[1]]
    assert NotificationTarget.objects.filter(endpoint__startswith="gAAAA").count() == 1
