import json
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client, RequestFactory
from django.utils import timezone
from keystoneauth1 import access

from orchestrator.api.identity.tokens import LIFETIME, caller_of
from orchestrator.models import ApplicationCredential, Project
from tests.support.identity import (
    PASSWORD,
    TOKENS,
    add_credential,
    add_user,
    ask_for_token,
    auth_body,
    client_with,
    corruptions,
    token_for,
)

pytestmark = pytest.mark.django_db

ADA = {"user": {"name": "ada", "domain": {"name": "Default"}, "password": PASSWORD}}
DEMO = {"name": "demo", "domain": {"id": "default"}}


@pytest.fixture
def demo():
    return Project.objects.create(name="demo")


@pytest.fixture
def ada(demo):
    return add_user(demo)


@pytest.fixture
def other(ada):
    """Her second project, which is on a real cloud."""
    project = Project.objects.create(name="other", cloud={"auth": {}})
    project.memberships.create(user=ada)
    return project


@pytest.fixture
def let_pass(monkeypatch):
    def let_pass(time):
        later = timezone.now() + time
        monkeypatch.setattr(timezone, "now", lambda: later)

    return let_pass


def caller(token):
    return caller_of(RequestFactory().get("/", headers={"X-Auth-Token": token}))


def as_a_client_reads(response):
    assert response.status_code in (200, 201), response.text
    return access.create(body=response.json(), auth_token=response["X-Subject-Token"])


def by_credential(given, project=None):
    return ask_for_token("application_credential", given, project)


def test_a_client_finds_the_version_signs_in_and_learns_where_heat_is(client, ada, demo):
    (listed,) = client.get("/identity").json()["versions"]["values"]
    assert client.get(listed["links"][0]["href"]).json() == {"version": listed}

    got = as_a_client_reads(ask_for_token("password", ADA, DEMO))

    assert (got.username, got.project_id, got.role_names) == ("ada", demo.id, ["reader", "member"])
    for interface in ("public", "internal", "admin"):
        url = got.service_catalog.url_for("orchestration", interface, "RegionOne")
        assert url == f"http://testserver/v1/{demo.id}"
    assert (caller(got.auth_token).user, caller(got.auth_token).project) == (ada, demo)


def test_only_a_sandbox_projects_catalog_has_the_simulated_services(ada, demo, other):
    def names(project):
        answer = client_with(token_for(ada, project)).get("/identity/v3/auth/catalog")
        return [service["name"] for service in answer.json()["catalog"]]

    assert names(other) == ["keystone", "heat"]
    simulated = (
        "nova",
        "neutron",
        "glance",
        "cinder",
        "swift",
        "designate",
        "trove",
        "octavia",
        "aodh",
        "barbican",
        "manila",
        "magnum",
        "aetos",
    )
    assert names(demo)[2:] == [f"simulated-{it}" for it in simulated]


@pytest.mark.parametrize(
    ("public", "headers", "expected"),
    [
        ("http://hearth.test", {}, "http://localhost:9000"),
        ("http://hearth.test", {"X-Forwarded-For": "192.0.2.1"}, "http://hearth.test"),
        ("https://hearth.test", {}, "https://hearth.test"),
    ],
)
def test_the_catalog_keeps_the_clients_own_address_unless_a_proxy_is_between(
    ada, settings, public, headers, expected
):
    settings.HEARTH_PUBLIC_URL = public

    got = as_a_client_reads(ask_for_token("password", ADA, DEMO, Host="localhost:9000", **headers))

    assert got.service_catalog.url_for("identity") == f"{expected}/identity/v3"


def test_a_wrong_password_and_an_unknown_user_look_the_same(ada, demo):
    add_user(demo, name="gone", is_active=False)
    changes = [{"password": "no"}, {"name": "eve"}, {"name": "gone"}, {"domain": {"id": "other"}}]
    changes += [{"id": it} for it in ("999", "9" * 5000, "²")]

    answers = [ask_for_token("password", {"user": ADA["user"] | it}, DEMO) for it in changes]

    assert {(it.status_code, it.text) for it in answers} == {(401, answers[0].text)}


def test_someone_elses_project_looks_like_none_but_a_superuser_is_in_all(ada):
    secret = Project.objects.create(name="secret")

    theirs, none = (ask_for_token("password", ADA, {"name": it}) for it in ("secret", "none"))

    assert (theirs.status_code, theirs.text) == (401, none.text)
    assert caller(token_for(add_user(secret, None, "root", is_superuser=True), secret)).may_change


def test_a_new_role_counts_at_the_next_request(ada, demo, django_assert_max_num_queries):
    token = token_for(ada, demo)
    with django_assert_max_num_queries(2):
        assert caller(token).may_change

    ada.memberships.update(role="reader")

    assert not caller(token).may_change


@pytest.mark.parametrize("event", ["deactivated", "deleted", "new password", "left", "expired"])
def test_tokens_stop_working_at_once(ada, demo, let_pass, event):
    tokens = [token_for(ada, demo), by_credential(add_credential(ada, demo))["X-Subject-Token"]]
    assert all(map(caller, tokens))

    {
        "deactivated": lambda: User.objects.update(is_active=False),
        "deleted": ada.delete,
        "new password": lambda: (ada.set_password("another"), ada.save()),
        "left": ada.memberships.all().delete,
        "expired": lambda: let_pass(LIFETIME),
    }[event]()

    assert not any(map(caller, tokens))
    assert {ask_for_token("token", {"id": it}, DEMO).status_code for it in tokens} == {401}


def test_an_altered_token_is_nobodys(ada, demo, other):
    claims, signature = token_for(ada, demo).split(":")[0], token_for(ada, other).split(":")[1]

    assert not any(map(caller, ["", "é:é", claims, f"{claims}:{signature}"]))


def test_horizon_signs_in_unscoped_picks_a_project_and_gains_no_time(ada, other, let_pass):
    Project.objects.create(name="not hers")
    unscoped = as_a_client_reads(ask_for_token("password", ADA))
    horizon = client_with(unscoped.auth_token)
    assert caller(unscoped.auth_token) is None
    assert horizon.get("/identity/v3/auth/catalog").status_code == 403
    for path in ("auth", f"users/{unscoped.user_id}"):
        projects = horizon.get(f"/identity/v3/{path}/projects").json()["projects"]
        assert [it["name"] for it in projects] == ["demo", "other"]

    let_pass(timedelta(hours=1))
    scoped = as_a_client_reads(
        ask_for_token("token", {"id": unscoped.auth_token}, {"id": other.id})
    )

    assert (caller(scoped.auth_token).project, scoped.expires) == (other, unscoped.expires)


def test_one_can_validate_ones_own_tokens_only(ada, demo):
    mine, hers = token_for(ada, demo), token_for(add_user(demo, name="grace"), demo)

    def check(subject, token=mine, method="GET", query=""):
        headers = {"X-Subject-Token": subject}
        return client_with(token).generic(method, TOKENS + query, headers=headers)

    assert as_a_client_reads(check(mine)).project_name == "demo"
    assert "catalog" not in check(mine, query="?nocatalog").json()["token"]
    answers = [check(mine, method="HEAD"), check(hers), check("junk"), check(mine, token="junk")]
    assert [it.status_code for it in answers] == [200, 403, 404, 401]


def test_a_credential_signs_in_by_id_or_by_name_until_it_is_revoked(ada, demo):
    by_id = add_credential(ada, demo)
    by_name = {"name": "laptop", "user": {"name": "ada"}, "secret": by_id["secret"]}
    wrong = [by_id | {"secret": "no"}, by_id | {"id": "no"}, by_name | {"user": {"name": "eve"}}]
    assert {by_credential(it).status_code for it in wrong} == {401}
    assert ApplicationCredential.objects.get().last_used_at is None

    tokens = [by_credential(it)["X-Subject-Token"] for it in (by_id, by_name)]

    assert [caller(it).project for it in tokens] == [demo, demo]
    assert ApplicationCredential.objects.get().last_used_at
    assert by_id["secret"] not in str(ApplicationCredential.objects.values().get())
    ApplicationCredential.objects.all().delete()
    assert not any(map(caller, tokens))
    assert by_credential(by_id).status_code == 401


def test_no_exchange_escapes_a_credentials_project_role_or_expiry(ada, demo, other, let_pass):
    end = timezone.now() + timedelta(minutes=5)
    given = add_credential(ada, demo, read_only=True, expires_at=end)
    first = {"id": by_credential(given)["X-Subject-Token"]}

    tokens = [ask_for_token("token", first, it)["X-Subject-Token"] for it in (None, DEMO)]

    assert [(caller(it).project, caller(it).may_change) for it in tokens] == [(demo, False)] * 2
    assert by_credential(given, {"id": other.id}).status_code == 401
    assert ask_for_token("token", {"id": tokens[0]}, {"id": other.id}).status_code == 401
    assert len(client_with(tokens[0]).get("/identity/v3/auth/projects").json()["projects"]) == 1
    let_pass(timedelta(minutes=5))
    assert not any(map(caller, tokens))
    assert by_credential(given).status_code == 401


def test_no_wrong_part_of_a_request_is_a_server_error(client, ada, demo):
    named = {"name": "laptop", "user": {"id": str(ada.pk)}}
    bodies = [
        auth_body("password", ADA, DEMO),
        auth_body("token", {"id": token_for(ada)}, {"id": demo.id}),
        auth_body("application_credential", add_credential(ada, demo) | {"id": None} | named),
    ]

    for body in (it for good in bodies for it in corruptions(good)):
        answer = client.post(TOKENS, json.dumps(body), content_type="application/json")
        assert answer.status_code == 201 or answer.json()["error"]["code"] in (400, 401), body


def test_junk_is_refused_in_keystones_shape():
    client, good = Client(enforce_csrf_checks=True), json.dumps(auth_body("password", ADA))
    junk = ["", "{", b"\xff", "[" * 50_000, "9" * 50_000]
    junk += [good.replace("ada", it) for it in (r"\u0000", r"\ud800")]

    answers = [client.post(TOKENS, it, content_type="text/plain") for it in [*junk, " " * 70_000]]
    answers += [client.put(TOKENS), client.get("/identity/v3/users")]

    codes = [400] * len(junk) + [413, 405, 404]
    assert [it.status_code for it in answers] == codes
    assert [it.json()["error"]["code"] for it in answers] == codes
