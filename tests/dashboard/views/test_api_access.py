import re
from datetime import timedelta

import openstack
import pytest
import yaml
from django.contrib.auth.models import Permission, User
from django.utils import timezone
from keystoneauth1.exceptions import Unauthorized

from orchestrator.models import ApplicationCredential, Project
from tests.support.identity import add_credential, add_user, ask_for_token, downloads

pytestmark = pytest.mark.slow

ADMIN = "/admin/orchestrator/applicationcredential/"


@pytest.fixture
def page(world):
    return f"/projects/{world.project.id}/api/"


def auth_in(clouds_yaml):
    return yaml.safe_load(clouds_yaml)["clouds"]["hearth"]["auth"]


def roles_from(response):
    auth = auth_in(downloads(response)[0])
    given = {it: auth[f"application_credential_{it}"] for it in ("id", "secret")}
    token = ask_for_token("application_credential", given).json()["token"]
    return [role["name"] for role in token["roles"]]


def test_a_downloaded_clouds_yaml_works_until_its_credential_is_revoked(user, tmp_path):
    made = user.post(f"{user.project}api/", name="laptop")
    (file := tmp_path / "clouds.yaml").write_text(downloads(made)[0])
    config = openstack.config.OpenStackConfig(config_files=[str(file)], load_envvars=False)
    with openstack.connection.Connection(config=config.get_one("hearth")) as cloud:
        cloud.session.session.trust_env = False
        assert "m1.tiny" in [flavor.name for flavor in cloud.compute.flavors()]

        user.post(re.search(r'action="([^"]*/revoke/[^"]*)"', made.text)[1])

        with pytest.raises(Unauthorized, match="revoked"):
            list(cloud.compute.flavors())


def test_the_secret_is_shown_once_and_never_cached(member, page):
    made = member.post(page, {"name": "laptop", "days": 30})
    secret = auth_in(downloads(made)[0])["application_credential_secret"]

    assert "no-store" in made["Cache-Control"]
    assert roles_from(made) == ["reader", "member"]
    assert secret in made.text
    assert secret not in member.get(page).text
    left = ApplicationCredential.objects.get().expires_at - timezone.now()
    assert timedelta(days=29) < left <= timedelta(days=30)


def test_a_credential_is_read_only_if_asked_or_if_a_reader_made_it(world, member, sign_in, page):
    asked = member.post(page, {"name": "monitor", "read_only": "on"})
    readers = sign_in("reader", "grace").post(page, {"name": "monitor"})
    world.project.memberships.update(role="member")

    assert roles_from(asked) == roles_from(readers) == ["reader"]


def test_only_a_member_can_make_a_plan_only_credential(world, member, sign_in, page):
    both = member.post(page, {"name": "ci", "plan_only": "on", "read_only": "on"})
    asked = member.post(page, {"name": "ci", "plan_only": "on"})
    readers = sign_in("reader", "grace").post(page, {"name": "ci", "plan_only": "on"})

    assert "not both" in both.text
    assert (roles_from(asked), roles_from(readers)) == (["hearth_planner"], ["reader"])
    assert "plan-only credential ci" in member.get(f"/projects/{world.project.id}/activity/").text


def test_a_bad_or_taken_name_makes_nothing(member, page):
    member.post(page, {"name": "laptop"})

    for name in ("laptop", " ", "x" * 65, "a\0b"):
        assert member.post(page, {"name": name}).context["form"].errors["name"]
    assert ApplicationCredential.objects.count() == 1


def test_users_text_stays_text(world, sign_in, page):
    name = '<i>"a": b\n#{'
    answer = sign_in("member", name).post(page, {"name": name})

    assert "<i>" not in answer.text
    assert auth_in(downloads(answer)[1]) == {
        "auth_url": "http://testserver/identity/v3",
        "username": name,
        "user_domain_name": "Default",
        "project_id": world.project.id,
    }


def test_nobody_sees_or_revokes_anothers_credential_here(world, member, sign_in, page):
    hers = add_credential(add_user(world.project, name="grace"), world.project)["id"]

    answer = member.post(f"{page}revoke/{hers}/", follow=True)

    assert "no such credential" in answer.text
    assert hers not in answer.text
    assert sign_in(None, "outsider").post(page, {"name": "mine"}).status_code == 404
    assert ApplicationCredential.objects.get().id == hers


def test_staff_revoke_in_the_admin_where_they_are_members_and_see_no_hash(world, sign_in):
    grace = add_user(world.project, name="grace")
    add_credential(grace, Project.objects.create(name="elsewhere"), "hidden")
    row = ApplicationCredential.objects.get(id=add_credential(grace, world.project)["id"])
    reader, member = (sign_in(role, role, is_staff=True) for role in ("reader", "member"))
    for user in User.objects.all():
        user.user_permissions.set(Permission.objects.filter(codename__endswith="credential"))
    revoke = {"action": "delete_selected", "_selected_action": row.id, "post": "yes"}

    assert list(reader.get(ADMIN).context["cl"].result_list) == [row]
    shown = member.get(f"{ADMIN}{row.id}/change/").text
    assert ("laptop" in shown, row.secret_hash in shown) == (True, False)
    assert reader.post(ADMIN, revoke).status_code == 403
    member.post(ADMIN, revoke)
    assert ApplicationCredential.objects.get().name == "hidden"
