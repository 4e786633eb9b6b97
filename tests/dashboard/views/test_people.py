"""One's own account, a project's members, and what Activity says of both."""

import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.contrib.auth.models import Group, User
from django.test import Client
from django.utils import timezone

from dashboard.cli import hearth
from dashboard.processes.housekeeping import delete_expired_rows
from orchestrator.commands import metric_sources
from orchestrator.models import AuditRecord, Invitation, Project
from tests.support.identity import PASSWORD, add_credential, add_user, client_with, token_for
from tests.support.keystone import Keystone, written

NEW = "a new long password"


def signed_in(name="ada", password=PASSWORD, **more):
    client = Client(headers={"User-Agent": "Mozilla/5.0 (X11; Linux) Firefox/140.0"})
    client.post("/accounts/login/", {"username": name, "password": password, **more})
    return client


def is_in(client):
    return client.get("/account/").status_code == 200


def roles(project):
    return dict(project.memberships.values_list("user__username", "role"))


def told(client, page, /, **filters):
    return [it.what for it in client.get(page, filters).context["entries"]]


def change_password(client, old):
    fields = {"old_password": old, "new_password1": NEW, "new_password2": NEW}
    return client.post("/account/", fields)


@pytest.fixture
def owner(sign_in):
    return sign_in("owner", "olga")


@pytest.fixture
def members(world):
    return f"/projects/{world.project.id}/members/"


def test_a_user_ends_their_own_sessions_and_no_one_elses(world, owner):
    add_user(world.project)
    here, *others = (signed_in() for _ in range(4))
    page = here.get("/account/")
    assert page.text.count(">Firefox on Linux<") == 4
    assert not any(it.session.session_key in page.text for it in (here, *others))
    newest = page.context["sign_ins"][1].id

    owner.post("/account/sessions/end/", {"session": newest})
    assert is_in(others[2])
    here.post("/account/sessions/end/", {"session": newest})
    assert list(map(is_in, others)) == [True, True, False]
    here.post("/account/sessions/end/")
    assert list(map(is_in, (here, owner, *others))) == [True, True, False, False, False]


def test_a_new_password_ends_other_sessions_and_the_old_one_cannot_be_guessed(world):
    token = token_for(add_user(world.project, "reader"), world.project)
    here, other = signed_in(), signed_in()

    assert change_password(here, PASSWORD).status_code == 302

    assert len(here.get("/account/").context["sign_ins"]) == 1
    assert list(map(is_in, (other, signed_in(password=NEW)))) == [False, True]
    assert client_with(token).get(f"/v1/{world.project.id}/stacks").status_code == 401
    assert [change_password(here, "guess").status_code for _ in range(10)] == [400] * 10
    assert "Too many" in change_password(here, NEW).text


def test_an_owner_adds_changes_and_removes_a_member_whose_access_ends(world, owner, members):
    ada = add_user(world.project, None)
    for name in ("ad", "ada", "ada"):
        owner.post(members, {"add-username": name, "add-role": "reader"})
    owner.post(f"{members}{ada.pk}/role/", {"role": "root"})
    assert "no longer in demo" in owner.post(f"{members}{10**30}/remove/", follow=True).text
    assert roles(world.project) == {"olga": "owner", "ada": "reader"}
    owner.post(f"{members}{ada.pk}/role/", {"role": "member"})
    robot, browser = client_with(token_for(ada, world.project)), signed_in()
    browser.post(f"/projects/{world.project.id}/api/", {"name": "ci"})

    owner.post(f"{members}{ada.pk}/remove/")

    assert robot.get(f"/v1/{world.project.id}/stacks").status_code == 401
    assert (browser.get(members).status_code, ada.credentials.count()) == (404, 0)
    assert told(owner, f"/projects/{world.project.id}/activity/", by="olga") == [
        "Revoke the credential ci of ada",
        "Remove the member ada",
        "Change the role of ada from reader to member",
        "Add ada as reader",
    ]


def test_the_last_active_owner_stays(world, owner, members):
    own = f"{members}{User.objects.get().pk}/"
    ada = add_user(world.project, "owner", is_active=False)

    for action in ("role/", "remove/"):
        assert "last owner" in owner.post(own + action, {"role": "member"}, follow=True).text

    ada.is_active = True
    ada.save()
    assert owner.post(f"{own}remove/").url == "/"
    assert roles(world.project) == {"ada": "owner"}


def invite(owner, members):
    page = owner.post(f"{members}invitations/", {"label": "Nia", "role": "reader"}).text
    return re.search(r"/accounts/invitation/[\w-]+/", page)[0]


def join(link, name):
    return Client().post(link, {"username": name, "password1": NEW, "password2": NEW})


def test_an_invitation_works_once_and_opens_no_existing_account(world, owner, members):
    add_user(world.project, None)
    link = invite(owner, members)

    assert [join(link, it).status_code for it in ("ada", "ADA", "sso/x")] == [400] * 3
    assert "already in demo" in owner.post(link).text
    assert [join(link, it).status_code for it in ("nia", "eve")] == [302, 404]
    signed_in().post(invite(owner, members))

    assert roles(world.project) == {"olga": "owner", "nia": "reader", "ada": "reader"}
    assert is_in(signed_in("nia", NEW))


def test_an_invitation_ends_when_withdrawn_or_old_or_when_its_sender_is_demoted(
    world, owner, members
):
    withdrawn, old, orphaned = (invite(owner, members) for _ in range(3))
    first, second, _ = Invitation.objects.order_by("id")
    owner.post(f"{members}invitations/{first.id}/withdraw/")
    Invitation.objects.filter(id=second.id).update(expires_at=timezone.now())
    assert [Client().get(it).status_code for it in (withdrawn, old, orphaned)] == [404, 404, 200]

    world.project.memberships.update(role="member")

    assert join(orphaned, "nia").status_code == 404


def test_keystone_keeps_its_users_passwords_and_its_projects_members(
    world, monkeypatch, owner, members, sign_in
):
    Keystone(world, monkeypatch).serve()
    bob, root = signed_in("bob", "bob's secret", domain="Default"), sign_in(None, is_superuser=True)
    fields = {"add-username": "Default/bob", "add-role": "owner"}

    assert "Managed in Keystone" in bob.get("/projects/shop/members/").text
    assert change_password(bob, "bob's secret").status_code == 403
    assert root.post("/projects/shop/members/", fields).status_code == 403
    assert owner.post(members, fields).status_code == 400
    assert bob.post(invite(owner, members)).status_code == 400
    assert told(bob, "/activity/", kind="members", by="Keystone") == ["Add Default/bob as member"]
    bob.post("/projects/shop/cloud/check/")
    assert Project.objects.get(id="shop").credential_check.state == "working"  # through his trust


def test_a_command_recovers_a_password_or_a_superuser(world, monkeypatch):
    for step in ("passwords.require_data", "startup.load_django"):
        monkeypatch.setattr(f"dashboard.cli.{step}", lambda: None)
    monkeypatch.setattr("dashboard.processes.databases.prepare", lambda: None)
    add_user(world.project)
    add_user(world.project, name="gone", is_active=False)
    before = signed_in()
    for _ in range(10):
        signed_in(password="forgotten")

    def reset(*arguments):
        return CliRunner().invoke(hearth, ["reset-password", *arguments]).output

    def signs_in(name, *options):
        return signed_in(name, re.search(r"password (\S+)", reset(name, *options))[1])

    assert (is_in(signs_in("ada")), is_in(before)) == (True, False)
    assert "no user 'adda'" in reset("adda")
    assert "deactivated" in reset("gone")
    assert "letters, digits" in reset("a/b", "--superuser")
    for name in ("gone", "rescue"):
        assert signs_in(name, "--superuser").get("/admin/").status_code == 200
    assert str(AuditRecord.objects.filter(via="cli").earliest("id")) == "Change the password of ada"


def test_activity_has_every_change_for_those_who_may_see_it_and_no_secret(
    world, monkeypatch, sign_in
):
    root, ada = sign_in(None, "root", is_superuser=True), add_user(world.project, "reader")
    secret = add_credential(ada, world.project)["secret"]
    Keystone(world, monkeypatch).connect(written())
    metric_sources.store(world.project, "main", "https://me:hush@prometheus.example")[0].delete()
    ada.groups.add(Group.objects.create(name="helpdesk"))
    change_password(own := signed_in(), PASSWORD)

    seen = told(own, "/activity/")

    assert seen == [
        "Change the password of ada",
        "Grant the group helpdesk to ada",
        "Remove the metric source main",
        "Add the metric source main",
        "Create the credential laptop of ada",
        "Add ada as reader",
        "Create the user ada",
        "Create the project demo",
    ]
    assert [it for it in told(root, "/activity/") if it not in seen] == [
        "Create the group helpdesk",
        "Connect to the tenant Default/shop in North",
        "Create the project real",
        "Grant superuser status to root",
        "Create the user root",
    ]
    stored = str(list(AuditRecord.objects.values()))
    assert not any(it in stored for it in (secret, NEW, "hush", "s secret", "prometheus.example"))


def test_activity_filters_and_pages_both_kinds_of_entry_until_they_expire(
    world, member, monkeypatch
):
    world.create("port.yaml")
    AuditRecord.objects.update(time=world.time - timedelta(days=2))
    page, today = f"/projects/{world.project.id}/activity/", world.time.date()
    records = ["Add ada as member", "Create the project demo"]

    assert told(member, page) == told(member, page, outcome="complete") == ["create", *records]
    for filters in ({"by": "TEST"}, {"kind": "create"}, {"stack": "sho"}, {"since": today}):
        assert told(member, page, **filters) == ["create"]
    assert told(member, page, until=today - timedelta(days=2)) == records
    assert told(member, page, outcome="failed") == told(member, page, outcome="unfinished") == []
    assert "Enter a valid date" in member.get(page, {"since": "<b>"}).text
    monkeypatch.setattr("dashboard.views.activity.ENTRIES_SHOWN", 2)
    assert "?outcome=complete&amp;page=2" in member.get(page, {"outcome": "complete"}).text
    assert told(member, page, page=2) == records[1:]

    AuditRecord.objects.filter(topic="projects").update(time=world.time - timedelta(days=366))
    delete_expired_rows(world.runtime)
    assert list(map(str, AuditRecord.objects.exclude(project_id=""))) == records[:1]
