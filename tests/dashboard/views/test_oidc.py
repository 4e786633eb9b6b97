"""What a real provider would never send. tests/browser/test_people.py has the real one."""

import subprocess
import sys
import time
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from joserfc import jwt
from joserfc.jwk import ECKey

from dashboard.site.environment import read_environment
from tests.support.http_stub import answering
from tests.support.identity import add_credential, add_user

KEY, OTHER_KEY = (ECKey.generate_key("P-256", {"kid": "one"}) for _ in range(2))
GROUPS = '{"ops": {"demo": "owner", "gone": "owner"}, "all staff": {"demo": "reader"}}'


def configure(monkeypatch, **values):
    for name, value in ({"CLIENT_ID": "hearth", "GROUPS": GROUPS} | values).items():
        monkeypatch.setenv(f"HEARTH_OIDC_{name}", value)
    return read_environment().oidc


@pytest.fixture
def provider(world, settings, monkeypatch, client):
    def respond(request):
        return provider.status, {
            "/keys": {"keys": [KEY.as_dict(private=False)]},
            "/token": {"access_token": "a", "token_type": "Bearer", "id_token": provider.id_token},
            "/.well-known/openid-configuration": {
                "issuer": server.url,
                "authorization_endpoint": f"{server.url}/auth",
                "token_endpoint": f"{server.url}/token",
                "jwks_uri": f"{server.url}/keys",
                "id_token_signing_alg_values_supported": ["ES256"],
            },
        }[request.path]

    def sign_in(key=KEY, state=None, then="", **claims):
        client.logout()
        asked = dict(parse_qsl(urlsplit(client.get("/accounts/oidc/", {"next": then}).url).query))
        now = int(time.time())
        usual = {"iss": server.url, "aud": "hearth", "sub": "1", "iat": now, "exp": now + 60}
        usual |= {"nonce": asked["nonce"], "preferred_username": "ada", "groups": ["ops"]}
        provider.id_token = jwt.encode({"alg": "ES256", "kid": "one"}, usual | claims, key)
        answer = {"code": "c", "state": state or asked["state"]}
        return client.get("/accounts/oidc/callback/", answer, follow=True)

    provider = SimpleNamespace(sign_in=sign_in, status=200, id_token="")
    with answering(respond) as server:
        settings.HEARTH_OIDC = configure(monkeypatch, ISSUER=server.url)
        yield provider


def test_a_forged_or_foreign_answer_signs_no_one_in(provider):
    faults = [{"key": OTHER_KEY}, {"nonce": "x"}, {"aud": "x"}, {"iss": "x"}, {"exp": 1}]

    for fault in (*faults, {"groups": 7}, {"sub": "\0"}):
        assert "unusable answer" in provider.sign_in(**fault).text, fault
    assert "another browser" in provider.sign_in(state="guess").text
    assert "None of your groups" in provider.sign_in(groups=["guests"]).text
    assert not User.objects.exists()


def test_only_the_subject_names_an_account_and_groups_decide_its_roles(world, provider):
    local = add_user(world.project, "member", email="ada@example.com")

    def roles():
        return list(user.memberships.values_list("role", flat=True))

    first = provider.sign_in(email=local.email, groups=["ops", "all staff"], then="//example.com")
    user = first.wsgi_request.user
    assert (user.username, roles(), first.redirect_chain[0][0]) == ("sso/ada", ["owner"], "/")
    assert provider.sign_in(sub="2").wsgi_request.user not in (user, local)
    renamed = provider.sign_in(preferred_username="grace", groups="all staff")
    assert (renamed.wsgi_request.user, roles()) == (user, ["reader"])

    add_credential(user, world.project)
    assert "None of your groups" in provider.sign_in(groups=[]).text
    assert (roles(), user.credentials.count()) == ([], 0)
    User.objects.update(is_active=False)
    assert "deactivated" in provider.sign_in().text


def test_the_admin_gives_such_a_user_no_password_but_can_delete_them(provider, sign_in):
    user = provider.sign_in().wsgi_request.user
    root = sign_in(None, "root", is_staff=True, is_superuser=True)
    page, fields = (
        f"/admin/auth/user/{user.pk}/",
        dict.fromkeys(("password1", "password2"), "x7" * 9),
    )

    assert "can have no password" in root.post(f"{page}password/", fields).text
    assert "sso/ada" in root.get("/admin/orchestrator/oidcidentity/").text
    root.post(f"{page}delete/", {"post": "yes"})
    assert User.objects.get().username == "root"


def test_a_provider_that_fails_is_reported_without_its_callers_words(provider, client):
    refusal = {"error": "Call 555", "error_description": "Call 555"}
    page = client.get("/accounts/oidc/callback/", refusal, follow=True).text
    assert ("refused the sign-in" in page, "Call 555" in page) == (True, False)

    provider.status = 503
    assert "not answering" in client.get("/accounts/oidc/", follow=True).text


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({}, "also needs HEARTH_OIDC_ISSUER"),
        ({"ISSUER": "http://id.example.com"}, "Only loopback may use http"),
        ({"GROUPS": "ops=demo"}, "HEARTH_OIDC_GROUPS as JSON"),
        ({"GROUPS": '{"ops": {"demo": "admin"}}'}, "reader, member or owner"),
    ],
)
def test_a_bad_setting_is_named(monkeypatch, values, advice):
    with pytest.raises(ImproperlyConfigured, match=advice):
        configure(monkeypatch, **values)


@pytest.mark.slow
def test_the_library_is_not_loaded_until_someone_signs_in():
    script = "import django, sys; django.setup(); import dashboard.urls; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert ("dashboard.views.sign_in" in loaded, "authlib" in loaded) == (True, False)
