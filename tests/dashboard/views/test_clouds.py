from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils import timezone

from orchestrator.commands import credential_checks
from orchestrator.models import CredentialCheck, Project, Stack
from tests.support.identity import add_user
from tests.support.keystone import Keystone, clouds_yaml, with_credential, written


@pytest.fixture
def keystone(world, monkeypatch):
    return Keystone(world, monkeypatch)


@pytest.fixture
def admin(sign_in, keystone):
    return sign_in(None, is_superuser=True)


def test_an_administrator_connects_a_cloud_and_replaces_its_credentials(admin):
    made = admin.post("/clouds/", {"text": clouds_yaml(north=written())})
    project = Project.objects.get(name="north")
    assert made.url == f"/projects/{project.id}/"
    assert "Password of ada" in (page := admin.get("/clouds/").text)
    assert "s secret" not in page.partition("<form id")[0]

    text = clouds_yaml(a=written(), b=with_credential("ci")).replace("\n", "\r\n")
    file = SimpleUploadedFile("clouds.yaml", text.encode("utf-8-sig"))
    admin.post("/clouds/", {"file": file, "cloud": "b", "project": "north"})

    assert "Application credential" in admin.get("/clouds/").text
    assert Project.objects.count() == 2


def test_no_one_else_can(sign_in):
    staff = sign_in("member", is_staff=True)

    assert staff.post("/clouds/").status_code == 403
    assert "clouds.yaml" not in staff.get("/clouds/").text


def test_only_known_keys_are_kept(admin):
    extras = {"profile": "http://cloud.invalid/x", "cache": {"class": "a.b"}, "vendor_hook": "a:b"}

    admin.post("/clouds/", {"text": clouds_yaml(north=written(**extras))})

    stored = Project.objects.get(name="north").cloud
    assert set(stored) == {"auth", "auth_type", "interface", "region_name"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Either upload"),
        ("[]", "no entries"),
        ("clouds: {it: 7}", "section"),
        ("clouds:\n  it:\n    password: hunter2: x", "Line 3"),
        (clouds_yaml(a=written(), b=written()), "entries: a, b"),
        (clouds_yaml(it=written(password="hunter2")), "refused these credentials"),
        (clouds_yaml(it=written(cacert="ca.pem")), "opens no paths"),
        (clouds_yaml(it=written(cert="me.pem")), "client certificate"),
        (clouds_yaml(it=written(auth_type="v3oidcpassword")), "must be password or"),
        (clouds_yaml(it=written(region_name="{auth}")), "no braces"),
        (clouds_yaml(it={"auth": {"auth_url": "cloud.invalid"}}), "must be an address"),
        (clouds_yaml(it={"auth": {"auth_url": "http://cloud.invalid"}}), "Add it under"),
    ],
)
def test_a_refusal_names_its_cause_and_repeats_no_secret(admin, text, cause):
    response = admin.post("/clouds/", {"text": text})

    assert (response.status_code, Project.objects.count()) == (400, 1)
    assert cause in response.text
    assert "hunter2" not in response.text


def test_only_naming_a_project_moves_it_to_another_tenant_and_pages_say_where_it_is(admin):
    home = admin.post("/clouds/", {"text": clouds_yaml(north=written())}).url
    before, lab = Project.objects.get(name="north"), clouds_yaml(north=written(project="lab"))

    by_chance = admin.post("/clouds/", {"text": lab})
    as_a_renewal = admin.post("/clouds/?project=north", {"text": lab, "project": "north"})
    for page in (by_chance, as_a_renewal):
        assert (page.status_code, f"is on {before.tenant} in" in page.text) == (400, True)
    assert Project.objects.get(name="north").id_in_cloud == before.id_in_cloud

    moved = admin.post("/clouds/", {"text": lab, "project": "north"}, follow=True)
    assert "Moved the project" in moved.text
    assert "<dd>Default/lab<code" in moved.text
    assert ">Default/lab in " in admin.get(home).text


def test_a_check_says_what_is_wrong_with_credentials_and_creates_nothing(admin, keystone):
    keystone.credential_details["expires_at"] = "2999-01-01T00:00:00.000000"
    project = keystone.connect(with_credential("ci"))

    def state():
        page = admin.post(f"/projects/{project.id}/cloud/check/", follow=True).text
        found = CredentialCheck.objects.get()
        assert f"</svg>{found.get_state_display()}<" in page
        return found.state

    assert (state(), CredentialCheck.objects.get().expires_at.year) == ("working", 2999)
    keystone.credential_details["access_rules"] = [{"method": "GET"}]
    assert state() == "read_only"
    keystone.credential_details["access_rules"] = []
    keystone.roles["bob"]["shop"] = ["reader"]
    assert state() == "read_only"
    keystone.is_down = True
    assert state() == "unreachable"
    keystone.is_down, keystone.credentials["ci"] = False, ("ada", "lab")
    assert state() == "refused"
    del keystone.credentials["ci"]
    assert state() == "refused"
    CredentialCheck.objects.update(expires_at=timezone.now())
    assert state() == "expired"
    assert all(it.startswith(("GET ", "POST /v3/auth/tokens")) for it in keystone.heard)

    keystone.connect(written())
    assert CredentialCheck.objects.get().state == "working"


def test_a_failure_brings_a_check_and_its_stack_leads_a_reader_to_the_result(
    world, keystone, client
):
    project = keystone.connect(with_credential("ci"))
    client.force_login(add_user(project, "reader"))
    del keystone.credentials["ci"]

    def sweep():
        credential_checks.sweep(lambda job, *arguments, lane: job(*arguments))
        return CredentialCheck.objects.get().state

    assert sweep() == "working"  # not due yet
    stack = world.create("port.yaml")
    with transaction.atomic():  # undone, so that the world can still check its promises
        Stack.objects.update(project=project, state="FAILED", finished_at=timezone.now())
        assert sweep() == "refused"
        keystone.heard.clear()
        sweep()
        pages = [client.get(it).text for it in (f"/stacks/{stack.id}/", "/clouds/")]
        transaction.set_rollback(True)

    assert f'href="/clouds/#project-{project.id}"' in pages[0]
    assert [it in pages[1] for it in ("Revoked", "cloud.invalid", ">demo<")] == [True, False, False]
    assert keystone.heard == []
    CredentialCheck.objects.update(tried_at=timezone.now() - timedelta(minutes=11))
    assert sweep() == "refused"
