import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from orchestrator.models import Project
from tests.support.keystone import Keystone, clouds_yaml, with_credential, written


@pytest.fixture
def admin(sign_in, world, monkeypatch):
    Keystone(world, monkeypatch)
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

    assert staff.get("/clouds/").status_code == staff.post("/clouds/").status_code == 403
    assert "/clouds/" not in staff.get("/", follow=True).text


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
    assert "<td>Default/lab<code" in moved.text
    assert ">Default/lab in " in admin.get(home).text
