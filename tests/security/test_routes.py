"""Walks the URL configuration, so a new route fails here until the tables say who may use it."""

import re
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from fnmatch import fnmatchcase

import pytest
from django.db import connections, transaction
from django.test import Client
from django.urls import get_resolver, resolve
from django.utils import timezone

from dashboard.middleware.content_policy import POLICY
from dashboard.models import Draft
from dashboard.urls import websocket_urlpatterns
from orchestrator.commands import metric_sources, notification_targets
from orchestrator.models import ChangeSet, Project, Resource, Worker
from orchestrator.runtime.heartbeat import Heartbeat
from orchestrator.sandbox.models import Record

from ..support.heat import MEMBER, SHOP, Heat
from ..support.identity import add_credential, add_user, ask_for_token, token_for
from ..support.routes import parts_of, routes
from ..support.served import free_port
from ..support.sockets import watching

POLICY_HEADER = "Content-Security-Policy"
NOBODY = frozenset()
OWNERS = NOBODY | {"owner"}
MEMBERS = OWNERS | {"member"}
AUTHOR = NOBODY | {"member"}  # the paths have this person's id and draft
READERS = MEMBERS | {"reader"}
USERS = READERS | {"outsider"}
ANYONE = USERS | {"anonymous"}

PROJECT, STACK = "/projects/{project_id}", "/stacks/{stack_id}"
API = "/v1/{project_id}"
API_STACK = API + "/stacks/{name}/{stack_id}"

# Who may read, and who may write. The first line that matches counts.
PAGES = {
    "/": (USERS, USERS),
    "/search/": (USERS, USERS),
    "/healthz": (ANYONE, ANYONE),
    "/readyz": (ANYONE, NOBODY),
    "/metrics": (NOBODY, NOBODY),
    "/accounts/login/": (ANYONE, ANYONE),
    "/accounts/logout/": (NOBODY, USERS),
    "/accounts/link/{user_id}/{token}/": (ANYONE, NOBODY),
    "/accounts/oidc/*": (NOBODY, NOBODY),  # no provider is configured
    "/accounts/invitation/{token}/": (NOBODY, NOBODY),  # no one here has the link
    "/account/": (USERS, USERS),
    "/account/sessions/end/": (NOBODY, USERS),
    "/activity/": (USERS, USERS),
    "/clouds/": (USERS, NOBODY),  # none of these people is an administrator
    "/types/*": (USERS, USERS),
    "/admin/login/": (ANYONE, ANYONE),
    "/admin/logout/": (USERS, USERS),  # all but staff are only sent to /admin/
    "/admin/*": (NOBODY, NOBODY),
    PROJECT + "/": (READERS, READERS),
    PROJECT + "/activity/": (READERS, READERS),
    PROJECT + "/quotas/": (READERS, READERS),
    PROJECT + "/cloud/check/": (NOBODY, MEMBERS),
    PROJECT + "/cloud/notice/": (READERS, NOBODY),
    PROJECT + "/members/": (READERS, OWNERS),
    PROJECT + "/members/*": (NOBODY, OWNERS),
    PROJECT + "/import/": (MEMBERS, MEMBERS),
    PROJECT + "/new/": (MEMBERS, MEMBERS),
    PROJECT + "/editor/completions/": (MEMBERS, NOBODY),
    PROJECT + "/editor/*": (NOBODY, MEMBERS),
    PROJECT + "/examples/{name}/*": (NOBODY, MEMBERS),
    PROJECT + "/sandbox/": (READERS, MEMBERS),
    PROJECT + "/sandbox/inventory/": (READERS, READERS),
    PROJECT + "/sandbox/alarms/{alarm_id}/*": (NOBODY, MEMBERS),
    PROJECT + "/sandbox/servers/{server_id}/*": (NOBODY, MEMBERS),
    PROJECT + "/metrics/": (READERS, NOBODY),  # only an administrator changes or tests a source
    PROJECT + "/metrics/{name}/*": (NOBODY, NOBODY),
    PROJECT + "/notifications/": (READERS, NOBODY),  # likewise for a notification target
    PROJECT + "/notifications/{name}/*": (NOBODY, NOBODY),
    PROJECT + "/api/": (READERS, READERS),  # each their own credentials
    PROJECT + "/api/revoke/{credential_id}/": (NOBODY, READERS),
    PROJECT + "/plans/": (READERS, READERS),
    PROJECT + "/approval/": (NOBODY, OWNERS),
    "/plans/{plan_id}/": (READERS, MEMBERS),
    STACK + "/snapshots/": (READERS, MEMBERS),
    STACK + "/safeguards/": (READERS, MEMBERS),
    STACK + "/resources/{resource_id}/protection/": (NOBODY, MEMBERS),
    "/consoles/{resource_id}/{kind}/": (NOBODY, NOBODY),  # that resource is no server
    STACK + "/": (READERS, READERS),
    STACK + "/events/*": (READERS, READERS),
    STACK + "/resources/{resource_id}/replay/": (READERS, READERS),  # it stores nothing
    STACK + "/resources/*": (READERS, READERS),
    STACK + "/activity/": (READERS, READERS),
    STACK + "/revisions/": (READERS, READERS),  # only members are shown the files
    STACK + "/update/": (MEMBERS, MEMBERS),
    **{f"{STACK}/{it}/": (NOBODY, MEMBERS) for it in ("protect", "remove")},
    STACK + "/*": (NOBODY, MEMBERS),
    "/drafts/{draft_id}/choices/": (AUTHOR, NOBODY),
    **{f"/drafts/{{draft_id}}/{it}/": (NOBODY, AUTHOR) for it in ("problems", "discard")},
    "/drafts/autosave/": (NOBODY, NOBODY),  # only a page's own token opens it
    "/drafts/{draft_id}/*": (AUTHOR, AUTHOR),
    "/identity": (ANYONE, NOBODY),
    "/identity/v3": (ANYONE, NOBODY),
    "/identity/v3/auth/tokens": (USERS, ANYONE),
    "/identity/v3/auth/*": (USERS, NOBODY),
    "/identity/v3/users/{user_id}/projects": (AUTHOR, NOBODY),
    "/identity/v3/projects": (USERS, NOBODY),
    "/identity/v3/projects/{project_id}": (READERS, NOBODY),
    "/identity/*": (NOBODY, NOBODY),
    "/sandbox/{name}{path}": (USERS, MEMBERS | {"outsider"}),  # each their own project's
    "/v1": (ANYONE, ANYONE),
    "/v1/signal/*": (NOBODY, NOBODY),  # only the key opens these, and no one here has it
    "/v1/guest/*": (NOBODY, NOBODY),
    API + "/stacks": (READERS, MEMBERS),
    API + "/stacks/preview": (NOBODY, MEMBERS),
    API + "/stacks/detail": (READERS, NOBODY),
    API + "/stacks/{reference}{rest}": (READERS, MEMBERS),
    API_STACK: (READERS, MEMBERS),
    **{f"{API_STACK}/{it}": (NOBODY, MEMBERS) for it in ("preview", "actions", "abandon")},
    **{f"{API_STACK}/{it}": (MEMBERS, NOBODY) for it in ("template", "environment", "files")},
    API_STACK + "/drift": (READERS, MEMBERS),
    API_STACK + "/export": (MEMBERS, NOBODY),
    API_STACK + "/snapshots/{snapshot_id}/restore": (NOBODY, MEMBERS),
    API_STACK + "/snapshots*": (READERS, MEMBERS),
    API_STACK + "/resources/{resource}": (READERS, MEMBERS),
    API_STACK + "/resources/{resource}/actions": (NOBODY, MEMBERS),
    API_STACK + "/resources/{resource}/signal": (NOBODY, MEMBERS),
    **{f"{API_STACK}/{it}*": (READERS, NOBODY) for it in ("outputs", "events", "resources")},
    API_STACK + "/.": (NOBODY, NOBODY),
    API + "/import": (MEMBERS, NOBODY),
    API + "/plans": (NOBODY, MEMBERS),
    API + "/plans/{plan_id}": (READERS, NOBODY),
    API + "/plans/{plan_id}/apply": (NOBODY, MEMBERS),
    API + "/validate": (NOBODY, MEMBERS),
    API + "/software_deployments/metadata/{server_id}": (MEMBERS, NOBODY),
    API + "/software_deployments*": (MEMBERS, MEMBERS),
    API + "/software_configs": (READERS, MEMBERS),
    API + "/software_configs/{config_id}": (MEMBERS, MEMBERS),
    **{f"{API}/{it}*": (READERS, NOBODY) for it in ("resource_types", "template_versions")},
    API + "/build_info": (READERS, NOBODY),
    API + "/services": (NOBODY, NOBODY),
    API: (NOBODY, NOBODY),
}
FEEDS = {
    "/live/overview/": USERS,
    "/live/projects/{id}/": READERS,
    "/live/stacks/{id}/": READERS,
    "/": NOBODY,
}

ALARM = """
      busy: {type: OS::Aodh::PrometheusAlarm, properties: {query: load, threshold: 4}}
    outputs:"""


class Person:
    """Has both a session and a token, and sends each request afresh."""

    def __init__(self, user=None, project=None, **options):
        token = token_for(user, project) if project else ""
        headers = {"X-Auth-Token": token, "X-Subject-Token": token, "Accept": "text/html, */*"}
        self.client = Client(headers=headers, **options)
        if user:
            self.client.force_login(user)
        self._cookies = self.client.cookies.output(header="")

    def send(self, method, path):
        """What it writes is listed in the answer's `writes`, and then undone."""
        with undone() as writes:
            answer = self.client.generic(method, path)
        answer.writes = writes
        self.client.cookies.clear()
        self.client.cookies.load(self._cookies)
        return answer


@contextmanager
def undone():
    writes = []

    def note(execute, sql, *rest):
        writes.extend(re.findall(r'^(?:INSERT.*? INTO|UPDATE|DELETE FROM) "(\w+)"', sql))
        return execute(sql, *rest)

    with ExitStack() as stack:
        for alias in connections:
            stack.enter_context(transaction.atomic(alias))
            stack.enter_context(connections[alias].execute_wrapper(note))
            stack.callback(transaction.set_rollback, True, alias)
        yield writes


def is_let_in(answer):
    is_sent_to_sign_in = "/login/?next=" in answer.get("Location", "")
    return answer.status_code not in (401, 403, 404, 405) and not is_sent_to_sign_in


def writing_methods(route):
    """Forms only POST."""
    return ("POST", "PUT", "PATCH", "DELETE") if hasattr(route.view, "csrf_exempt") else ("POST",)


@pytest.fixture
def people(world):
    other = Project.objects.create(name="other")
    return {
        "anonymous": Person(),
        "outsider": Person(add_user(other, name="eve"), other),
        "reader": Person(add_user(world.project, "reader", "rob"), world.project),
        "member": Person(add_user(world.project, name="meg"), world.project),
        "owner": Person(add_user(world.project, "owner", "olga"), world.project),
    }


@pytest.fixture
def paths(world, people):
    """Each route, with an address that leads to it."""
    Heartbeat("one").report()  # or /readyz would be 503
    Worker.objects.update(seen_at=timezone.now() + timedelta(days=1))  # however slow the walk
    heat = Heat(world)
    shop = heat.create(SHOP.replace("\n    outputs:", ALARM), files={"member.yaml": MEMBER})
    parts = parts_of(heat, shop)
    people["member"].client.post(STACK.format_map(parts) + "/retry/", follow=True)
    draft = Draft.objects.get()
    metric_sources.store(world.project, "shop", f"http://127.0.0.1:{free_port()}")
    notification_targets.store(world.project, "shop", f"webhook://127.0.0.1:{free_port()}")
    parts |= dict.fromkeys(("id", "object_id", "content_type_id", "user_id"), draft.author_id)
    parts |= {
        "draft_id": draft.id,
        "plan_id": ChangeSet.objects.get().id,
        "credential_id": add_credential(draft.author, world.project)["id"],
        "alarm_id": Record.objects.get(kind="alarm").uuid,
        "resource_id": Resource.objects.get(name="web").id,
        "number": 1,
        "kind": "novnc",
        "token": "guess",
        "app_label": "auth",
        "url": "nothing/",
        "path": "/v2.1/servers",
    }
    names = {PROJECT + "/examples/{name}/" + it: "port" for it in ("", "plan/")}
    names["/sandbox/{name}{path}"] = "compute"
    found = [
        (route, route.path(parts | {"name": names.get(route.shape, "shop")}))
        for route in routes(get_resolver().url_patterns)
    ]
    assert [path for route, path in found if resolve(path).func != route.view] == []
    return found


def test_every_route_lets_in_those_whom_the_table_names_and_no_one_else(people, paths):
    def admitted(path, *methods):
        for name, person in people.items():
            for method in methods:
                answer, asked = person.send(method, path), (name, method, path)
                assert answer.status_code < 500, asked
                policy = re.sub(r"(?<=style-src 'self') 'nonce-[\w-]+'", "", answer[POLICY_HEADER])
                assert policy == POLICY, asked
                if is_let_in(answer):
                    yield name
                if method == "GET" or not is_let_in(answer):
                    writes = {it for it in answer.writes if "sandbox" not in it}
                    if path.endswith("/plan/") and is_let_in(answer):  # it stores what it shows
                        writes.discard("orchestrator_changeset")
                    assert not writes, asked

    found, wanted, unused = {}, {}, set(PAGES)
    for route, path in paths:
        line = next((it for it in PAGES if fnmatchcase(route.shape, it)), None)
        wanted[route.shape] = PAGES.get(line, "a line in the table")
        found[route.shape] = (
            set(admitted(path, "GET")),
            set(admitted(path, *writing_methods(route))),
        )
        unused.discard(line)

    assert {shape: it for shape, it in found.items() if it != wanted[shape]} == {}
    assert not unused


def test_a_plan_only_token_opens_one_route_more_than_no_token(world, people, paths):
    given = add_credential(add_user(world.project, "owner", "ci"), world.project, plan_only=True)
    first = ask_for_token("application_credential", given)["X-Subject-Token"]
    token = ask_for_token("token", {"id": first}, {"id": world.project.id})["X-Subject-Token"]
    planner = Person()
    planner.client = Client(headers={"X-Auth-Token": token, "X-Subject-Token": token})

    assert [
        (method, route.shape)
        for route, path in paths
        if hasattr(route.view, "csrf_exempt")  # no other view reads a token
        for method in ("GET", *writing_methods(route))
        if is_let_in(planner.send(method, path))
        and not is_let_in(people["anonymous"].send(method, path))
    ] == [("POST", API + "/plans")]


def test_a_cookie_without_the_csrf_token_changes_nothing_anywhere(world, people, paths):
    admin = add_user(world.project, name="root", is_superuser=True, is_staff=True)
    tricked = Person(admin, enforce_csrf_checks=True)

    for route, path in paths:
        for method in writing_methods(route):
            answer = tricked.send(method, path)
            if "403_csrf.html" not in [it.name for it in answer.templates]:
                without_cookie = people["anonymous"].send(method, path)
                assert answer.status_code == without_cookie.status_code, (method, path)
            assert answer.writes == [], (method, path)


def test_every_feed_speaks_to_those_whom_the_table_names_and_no_one_else(world, people):
    ids = {"projects": world.project.id, "stacks": world.create("capacity.yaml").id}

    def hears(person, route):
        path = route.path({"id": next((ids[it] for it in ids if it in route.shape), "")})
        with watching(person.client, path) as socket:
            return isinstance(socket.hear(), str)

    assert {
        route.shape: {name for name, person in people.items() if hears(person, route)}
        for route in routes(websocket_urlpatterns)
    } == FEEDS
