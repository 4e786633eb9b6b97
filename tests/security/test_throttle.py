import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from orchestrator.api.identity import throttle
from orchestrator.models import FailedSignIn

from ..support.identity import PASSWORD, TOKENS, add_credential, add_user, ask_for_token, auth_body
from ..support.keystone import Keystone

CLIENT = Client()  # a new one takes longer to make than a sign-in
WAIT = "Too many sign-ins from your address have failed. Try again in {}."


@pytest.fixture(autouse=True)
def ada(world):
    return add_user(world.project, is_staff=True)


def by_form(password, name="ada", page="/accounts/login/", domain="", **origin):
    """True if it signs in, or else what it is told."""
    fields = {"username": name, "password": password, "domain": domain}
    answer = CLIENT.post(page, fields, **origin)
    CLIENT.cookies.clear()
    return answer.status_code == 302 or answer.context["form"].non_field_errors()[0]


def by_admin(password):
    return by_form(password, page="/admin/login/")


def by_api(password, name="ada", **origin):
    body = auth_body("password", {"user": {"name": name, "password": password}})
    answer = CLIENT.post(TOKENS, body, content_type="application/json", **origin)
    return answer.status_code == 201 or answer.json()["error"]["message"]


def use_up_guesses(way=by_api, **options):
    for _ in range(throttle.MOST_FOR_ONE_NAME):
        assert "Too many" not in way("guess", **options)


def let_pass(**span):
    FailedSignIn.objects.update(time=F("time") - timedelta(**span))


@pytest.mark.parametrize("way", [by_form, by_admin, by_api])
def test_guessing_at_one_door_shuts_them_all_for_a_while(way):
    use_up_guesses(way)

    assert {it(PASSWORD) for it in (by_form, by_admin, by_api)} == {WAIT.format("5 minutes")}
    let_pass(minutes=4, seconds=5)
    for _ in range(throttle.MOST_FOR_ONE_NAME):  # these do not prolong it
        assert re.fullmatch(WAIT.format(r"\d+ seconds"), way("guess"))
    let_pass(seconds=55)
    assert way(PASSWORD) is True
    way("a slip")
    assert FailedSignIn.objects.count() == 1


def test_a_client_is_told_when_to_retry_and_its_credential_still_works(world, ada):
    use_up_guesses()

    refused = ask_for_token("password", {"user": {"id": str(ada.pk), "password": PASSWORD}})
    by_credential = ask_for_token("application_credential", add_credential(ada, world.project))

    assert (refused.status_code, by_credential.status_code) == (429, 201)
    assert 0 < int(refused["Retry-After"]) <= 300


def test_a_name_that_no_one_has_is_treated_alike_and_is_not_stored():
    use_up_guesses(name="hunter2")

    assert "Too many" in by_api("guess", name="HUNTER2")
    assert "hunter2" not in str(FailedSignIn.objects.values_list())
    assert by_api(PASSWORD) is True


def test_one_address_cannot_try_a_password_on_every_name():
    for number in range(throttle.MOST_FOR_ALL_NAMES):
        assert "is wrong" in by_api("guess", name=f"user{number}")

    assert "Too many" in by_api(PASSWORD)


@pytest.mark.parametrize(
    ("proxies", "stranger", "disguised", "owner"),
    [
        (0, "192.0.2.1", "192.0.2.9, 192.0.2.1", "192.0.2.2"),
        (0, "2001:db8::1", "2001:db8::2", "2001:db8:1::1"),
        (0, "::ffff:192.0.2.1", "192.0.2.1", "::ffff:192.0.2.2"),
        (1, "192.0.2.1, 10.0.0.1", "192.0.2.9, 192.0.2.1, 10.0.0.1", "192.0.2.2, 10.0.0.1"),
    ],
)
def test_a_stranger_shuts_out_only_their_own_address(settings, proxies, stranger, disguised, owner):
    def through(hops):
        forwarded, _, peer = hops.rpartition(", ")
        return {"REMOTE_ADDR": peer, "HTTP_X_FORWARDED_FOR": forwarded}

    settings.HEARTH_PROXIES = proxies
    use_up_guesses(**through(stranger))

    assert "Too many" in by_api("guess", **through(disguised))
    assert by_api(PASSWORD, **through(owner)) is True


@pytest.mark.parametrize("password", [PASSWORD, "guess"])
def test_a_guess_that_others_overtake_learns_nothing(monkeypatch, password):
    def check_slowly(user, given):
        monkeypatch.setattr(User, "check_password", check)
        use_up_guesses()
        return check(user, given)

    check = User.check_password
    monkeypatch.setattr(User, "check_password", check_slowly)

    assert "Too many" in by_api(password)


def test_right_passwords_are_never_counted_and_write_nothing():
    with CaptureQueriesContext(connection) as queries:
        assert {by_api(PASSWORD) for _ in range(2 * throttle.MOST_FOR_ONE_NAME)} == {True}

    assert {it["sql"].split()[0] for it in queries} == {"SELECT"}


def test_guesses_stop_reaching_the_clouds_keystone_and_its_outage_is_no_guess(world, monkeypatch):
    (keystone := Keystone(world, monkeypatch)).serve()
    bob = {"name": "bob", "domain": "Default"}
    assert by_form("bob's secret", **bob) is True
    keystone.is_down = True
    Client().post("/accounts/login/", {"username": "bob", "password": "x", "domain": "Default"})
    keystone.is_down = False

    use_up_guesses(by_form, **bob)
    keystone.heard.clear()

    assert by_form("bob's secret", name="Bob", domain="default") == WAIT.format("5 minutes")
    assert keystone.heard == []
