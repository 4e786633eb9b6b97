"""Plants secrets, has the cloud and a guest quote them, and looks wherever they must not be."""

import json
import logging
import re
import subprocess
from base64 import b64decode, b64encode
from pathlib import Path
from urllib.parse import quote
from uuid import UUID

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse

from dashboard.models import Draft
from orchestrator.api import webhooks
from orchestrator.api.heat.urls import urlpatterns
from orchestrator.concurrency.work_pool import WorkPool
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import MASK, scrub, secret
from orchestrator.models import CloudUser, Event, Resource, Stack

from ..support.heat import Heat
from ..support.http_stub import answering
from ..support.identity import add_user, downloads
from ..support.keystone import Keystone, clouds_yaml, written
from ..support.routes import parts_of, routes
from ..support.sockets import watching
from ..support.world import hot

PASSWORD, NEXT_PASSWORD = 'Zq7planted "é"/x', "Zq7planted-anew"
MEMBER = hot("""
    parameters: {line: {type: string}}
    resources:
      vm:
        type: OS::Nova::Server
        properties:
          image: cirros
          flavor: m1.tiny
          name: {get_param: line}
          user_data: {str_replace: {template: echo LINE, params: {LINE: {get_param: line}}}}
          user_data_update_policy: IGNORE
    outputs: {name: {value: {get_attr: [vm, name]}}}
""")
SHOP = hot("""
    parameters:
      password: {type: string, hidden: true, constraints: [{length: {max: 20}}]}
      logins: {type: json, hidden: true, default: {db: Zq7planted-default}}
    resources:
      key: {type: OS::Heat::RandomString}
      pair: {type: OS::Nova::KeyPair, properties: {name: pair, save_private_key: true}}
      handle: {type: OS::Heat::WaitConditionHandle}
      config:
        type: OS::Heat::SoftwareConfig
        properties: {config: {list_join: [" ", [login, {get_param: [logins, db]}]]}}
      script:
        type: OS::Heat::MultipartMime
        properties: {parts: [{config: echo for members only}]}
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 3
          resource:
            type: member.yaml
            properties: {line: {list_join: [":", [{get_param: password}, {get_resource: key}]]}}
      grow:
        type: OS::Heat::ScalingPolicy
        metadata: {word: {str_split: [" ", {get_param: password}, 0]}}
        properties:
          auto_scaling_group_id: {get_resource: web}
          adjustment_type: change_in_capacity
          scaling_adjustment: 1
    outputs:
      keys: {value: [{get_resource: key}, {get_attr: [pair, private_key]}]}
      names: {value: {get_attr: [web, outputs_list, name]}}
      urls:
        value:
          - {get_attr: [grow, alarm_url]}
          - list_join: [/, [{get_attr: [handle, endpoint]}, {get_attr: [handle, token]}]]
""")


def suffer(world):
    """Returns a stack whose every secret has been quoted back to it, and those secrets."""
    stack = world.create(SHOP, files={"member.yaml": MEMBER}, password=PASSWORD)
    (key, private_key), urls = stack.outputs["keys"], stack.outputs["urls"]
    assert stack.outputs["names"] == [world.cloud.servers[0].name] == [f"{PASSWORD}:{key}"]

    def quote_back(status, *texts):
        message = " ".join(["Refused", *texts, world.cloud.bodies[-1]])
        return status, {"fault": {"message": message}}

    report = {"status": "FAILURE", "reason": f"Refused {PASSWORD}", "data": key}
    assert Client().post(urls[1], report, content_type="application/json").status_code == 200
    world.cloud.fail("POST .*/servers$", lambda: quote_back(503, key))
    world.cloud.fail("POST .*/servers$", lambda: quote_back(400, key, repr(PASSWORD)))
    stack.signal("grow")
    world.settle()
    world.cloud.fail("PUT .*/servers/", lambda: quote_back(400, f"{PASSWORD}:{key}"))
    stack.update(password=NEXT_PASSWORD)

    assert stack.status == "UPDATE_FAILED"
    quoting = [it.name for it in stack.events() if f"Refused {MASK}" in it.reason]
    assert (quoting.count("handle"), quoting.count("vm")) == (1, 2)
    return stack, [key, private_key.splitlines()[2], *(it.rpartition("/")[2] for it in urls)]


def hand_over_credentials(world, root):
    root.post("/clouds/", {"text": clouds_yaml(north=written())})
    page = root.post(f"/projects/{world.project.id}/api/", {"name": "laptop"})
    for password in ("bob's secret", "Zq7planted-slip"):
        fields = {"username": "bob", "password": password, "domain": "Default"}
        Client().post("/accounts/login/", fields)
    credential = re.search(r"secret: '?(\w+)", downloads(page)[0])[1]
    return ["s secret", credential, CloudUser.objects.get().sign_in["token"]]


def store_metric_sources(world, root):
    """Stores two sources that quote their credentials back. Yields each page on the way."""
    path = f"/projects/{world.project.id}/metrics/"
    with answering(lambda it: (400, {"error": it.headers["Authorization"]})) as stub:
        url = f"{stub.url}/Zq7path"
        with_password = url.replace("//", "//hearth:Zq7planted@")
        for name, fields in {
            "basic": {"url": with_password},
            "bearer": {"url": url, "token": "Zq7planted"},
            "refused": {"url": with_password, "token": "Zq7planted"},
        }.items():
            yield f"{name} added", root.post(path, {"name": name, **fields}, follow=True).text
            yield f"{name} tested", root.post(f"{path}{name}/test/", follow=True).text
    assert len(stub.requests) == 4


def at_rest():
    """The sandbox's database stands for the cloud, which has been told the secrets."""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            yield table, str(cursor.fetchall())
    if connection.vendor == "sqlite":
        name = Path(connection.settings_dict["NAME"])
        # Another process reads them: closing a file here would drop SQLite's locks on it.
        files = subprocess.check_output(["cat", name, f"{name}-wal"])
        yield "the database's files", files.decode("latin-1")


def paths_of_facts(stack):
    return [
        f"/stacks/{stack.id}/resources/{it.id}/{page}/"
        for it in Resource.objects.all()
        for page in (("facts", "scaling", "chart", "replay") if it.sizing else ("facts",))
    ]


def on_pages(world, stack, root):
    root.post(f"/stacks/{stack.id}/retry/")
    project, draft = f"/projects/{world.project.id}/", f"/drafts/{Draft.objects.get().id}/"
    paths = [project, f"{project}api/", "/clouds/", f"{draft}parameters/", f"{draft}plan/"]
    paths += [
        f"/stacks/{stack.id}/",
        f"/stacks/{stack.id}/events/operations/?open=all",
        f"{project}activity/",
    ]
    paths += [f"/stacks/{stack.id}/revisions/"]
    paths += [f"/stacks/{stack.id}/resources/{stack['web'].id}/", *paths_of_facts(stack)]
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        paths.append(reverse(f"{name}_changelist"))
        if model is not Event:  # the list shows all that an event's page does
            paths += [reverse(f"{name}_change", args=[it.pk]) for it in model.objects.all()]
    for path in paths:
        page = root.get(path, follow=True)
        assert page.status_code == 200, path
        yield path, page.text
    for path in (f"/live/stacks/{stack.id}/", f"/live{project}"):
        with watching(root, path) as socket:
            yield path, socket.hear()


def told_to_a_reader(world, stack):
    reader = Heat(world, "reader", "rob")
    parts = parts_of(Heat(world, name="meg"), f"/stacks/shop/{stack.id}")
    parts["plan_id"] = stack.row.change_sets.exclude(command=None).get().id
    paths = {route.path(parts) for route in routes(urlpatterns)}
    for it in Stack.objects.all():
        paths |= {f"/stacks/{it.name}/{it.id}{rest}" for rest in ("", "/events", "/outputs")}
    for it in Resource.objects.filter(deleted_at=None):
        resource = f"/stacks/{it.stack.name}/{it.stack_id}/resources/{it.name}"
        paths |= {resource, f"{resource}/metadata"}
    for path in paths - {"/v1"}:
        yield path, reader.send("GET", path).text
    (browser := Client()).force_login(User.objects.get(username="rob"))
    yield "a reader's sources", browser.get(f"/projects/{world.project.id}/metrics/").text
    yield "a reader's facts", "".join(browser.get(it).text for it in paths_of_facts(stack))


def in_plans(stack):
    yield "a plan", repr(stack.plan(password=PASSWORD).changes)
    with pytest.raises(TemplateError) as refusal:
        stack.plan(password=PASSWORD * 2)
    yield "a refusal", repr(refusal.value.problems)


def told_to_a_planner(world):
    """The plans of a template that drops everything, and of one that rewrites it all."""
    planner = Heat.plan_only(world)
    rewritten = MEMBER.replace("echo LINE", "say LINE").replace("IGNORE", "REPLACE")
    for name, template in {"empty": hot(""), "other": SHOP.replace("for members only", "")}.items():
        files = {"main.yaml": template.replace("Zq7planted", "x"), "member.yaml": rewritten}
        body = {"stack_name": "shop", "template_file": "main.yaml", "files": files}
        yield f"a planner's {name} plan", json.dumps(planner.ask("POST", "/plans", body, 201))


def with_base64_decoded(text):
    for run in re.findall("[A-Za-z0-9+/]{24,}", text):
        text += b64decode(run[: len(run) // 4 * 4]).decode("latin-1")
    return text


def test_no_planted_secret_is_found_anywhere(world, monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    Keystone(world, monkeypatch).serve()
    (root := Client()).force_login(add_user(world.project, is_staff=True, is_superuser=True))
    stack, generated = suffer(world)
    secrets = ["Zq7planted", *generated, *hand_over_credentials(world, root)]

    of_sources = dict(store_metric_sources(world, root))

    places = dict([*told_to_a_planner(world), *told_to_a_reader(world, stack)])
    assert [place for place, text in places.items() if "for members only" in text] == []
    places |= dict(on_pages(world, stack, root))
    places |= dict([*in_plans(stack), *at_rest(), ("the log", caplog.text)])

    assert [place for place, text in places.items() if "Zq7path" in text] == []
    places |= of_sources

    searched = {place: with_base64_decoded(text) for place, text in places.items()}
    assert [(place, it) for place, text in searched.items() for it in secrets if it in text] == []
    assert MASK in places[f"/live/stacks/{stack.id}/"]
    assert MASK in places["/admin/orchestrator/event/"]
    assert MASK in places["a reader's facts"]


def test_a_crash_logs_neither_a_requests_key_nor_the_message(world, monkeypatch, caplog):
    def crash(resource_id, key):
        raise ValueError(key)

    monkeypatch.setattr(webhooks, "owner_of_webhook", crash)
    client = Client(raise_request_exception=False, enforce_csrf_checks=True)

    assert client.post(f"/v1/signal/{UUID(int=1)}/Zq7planted").status_code == 500
    assert client.post("/accounts/link/1/Zq7planted/").status_code == 403
    (pool := WorkPool("test", at_once=1)).add(crash, "", "Zq7planted")
    pool.submit(lambda: None).result()
    error = ValueError("Zq7planted")  # as Daphne reports a websocket's
    logging.getLogger("daphne.server").error("In application: %s", error, exc_info=error)

    expected = ("/v1/signal/", "/link/", "in crash", "A task failed", "application: ValueError")
    assert all(it in caplog.text for it in expected)
    assert "Zq7planted" not in caplog.text


@pytest.mark.parametrize(
    "spell",
    [
        json.dumps,
        lambda it: json.dumps(it, ensure_ascii=False),
        repr,
        quote,
        lambda it: quote(it, safe=""),
        lambda it: b64encode(f"#!/bin/sh\nlogin {it}".encode()).decode(),
    ],
)
def test_a_secret_is_masked_however_the_cloud_spells_it(spell):
    word = "two\nlines, 'é' \"/\""

    assert re.fullmatch(r"""Bad: ["']?\*{6}["']?\.""", scrub(f"Bad: {spell(word)}.", secret(word)))


@pytest.mark.parametrize(
    ("word", "said", "shown"),
    [
        ("4711", "No user pin4711x.", f"No user pin{MASK}x."),
        ("ab", "The table db_ab is taken.", f"The table db_{MASK} is taken."),
        ("42", "pin42 of 1423", f"pin{MASK} of 1423"),
        ("correct horse battery", "No 'correct horse b...'.", f"No '{MASK}...'."),
        ("correct horse battery", "No correct horse", f"No {MASK}"),
        ("correct horse battery", "The correct form is...", "The correct form is..."),
    ],
)
def test_a_short_secret_or_the_start_of_one_is_masked_too(word, said, shown):
    assert scrub(said, secret(word)) == shown
