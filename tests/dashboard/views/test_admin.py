import pytest
from django.contrib.auth.models import Group, Permission, User
from django.core.management import call_command
from django.db import transaction

from orchestrator.models import AuditRecord, Project, Stack
from tests.support.identity import add_credential, add_user
from tests.support.world import hot

STACKS = "/admin/orchestrator/stack/"


@pytest.fixture
def root(sign_in):
    return sign_in(None, "root", is_staff=True, is_superuser=True)


def act(client, page, action, row, **more):
    return client.post(page, {"action": action, "_selected_action": row.id, **more}, follow=True)


def found(client, page, **query):
    return list(client.get(page, query).context["cl"].result_list)


def test_everything_can_be_searched_filtered_and_opened(world, root):
    stack = world.create("quota.yaml", size=11)
    searches = {
        STACKS: {"q": "shop create_failed", "parent__isempty": 1},
        "/admin/orchestrator/resource/": {"q": "Quota Nova::Server CREATE_FAILED"},
        "/admin/orchestrator/event/": {"q": f"{stack['together'].physical_id} CREATE_COMPLETE"},
        "/admin/orchestrator/command/": {"q": "failed", "kind": "create"},
        "/admin/orchestrator/auditrecord/": {"q": "demo ProjectChanged", "topic": "projects"},
        "/admin/orchestrator/project/": {"q": "demo"},
        "/admin/auth/user/": {"q": "root", "is_staff__exact": 1},
    }

    for page, query in searches.items():
        (row,) = found(root, page, **query)
        assert root.get(f"{page}{row.pk}/change/").status_code == 200


def test_engine_state_cannot_be_edited_and_its_secrets_are_masked(world, root):
    stack = world.create("web_tier.yaml", size=1)
    page = f"{STACKS}{stack.id}/"

    assert root.post(f"{page}change/", {"name": "other"}).status_code == 403
    refused = root.post(f"{page}delete/", {"post": "yes"})
    assert (refused.status_code, "use an action" in refused.text) == (403, True)
    shown = root.get(f"{page}change/").text
    assert stack.outputs["addresses"] in shown
    assert stack.outputs["scale_out_url"] not in shown


def test_actions_are_commands_and_those_that_destroy_ask_first(world, root):
    stack = world.create("suspend.yaml")

    act(root, "/admin/orchestrator/resource/", "signal", stack["grow"], confirmed=1)
    assert "The stack is not suspended." in act(root, STACKS, "resume", stack).text
    act(root, STACKS, "suspend", stack)
    assert "Delete these stacks" in act(root, STACKS, "delete", stack).text
    world.settle()
    assert world.cloud.statuses == ["SUSPENDED"] * 3

    act(root, STACKS, "delete", stack, confirmed=1)
    world.settle()
    assert (stack.status, stack.row.commands.latest("id").author) == ("DELETE_COMPLETE", "root")


def test_staff_get_no_more_here_than_their_role_in_a_project_gives(world, sign_in):
    stack = world.create("port.yaml")
    outsider, reader = sign_in(None, "out", is_staff=True), sign_in("reader", is_staff=True)
    for user in User.objects.all():
        user.user_permissions.add(Permission.objects.get(codename="change_stack"))

    assert found(outsider, STACKS) == []
    assert "but not change it" in act(reader, STACKS, "suspend", stack).text
    assert stack.status == "CREATE_COMPLETE"


@pytest.mark.django_db(databases="__all__")
def test_the_migrations_match_the_models(capsys, settings):
    settings.MIGRATION_MODULES = {}  # the tests' databases are made without them
    call_command("makemigrations", check=True, dry_run=True)

    assert "No changes detected" in capsys.readouterr().out


@pytest.fixture
def staff(sign_in):
    """Signs in someone who has every permission that there is."""

    def staff(role):
        client = sign_in(role, "sam", is_staff=True)
        User.objects.get(username="sam").user_permissions.set(Permission.objects.all())
        return client

    return staff


def edit_members(client, project, user, role, **row):
    fields = {"name": project.name, "memberships-TOTAL_FORMS": 1}
    fields |= {"memberships-INITIAL_FORMS": len(row), "memberships-0-id": row.get("id", "")}
    fields |= {"memberships-0-user": user.pk, "memberships-0-role": role}
    client.post(f"/admin/orchestrator/project/{project.id}/change/", fields)
    return dict(project.memberships.values_list("user__username", "role"))


@pytest.mark.parametrize("role", ["reader", "member"])
def test_only_a_member_finds_out_what_a_template_says(world, staff, role):
    script = "{type: OS::Heat::MultipartMime, properties: {parts: [{config: echo private}]}}"
    stack, client = world.create(hot(f"resources: {{it: {script}}}")), staff(role)

    page = client.get(f"/admin/orchestrator/resource/{stack['it'].id}/change/")
    probe = client.get("/admin/orchestrator/resource/", {"properties__contains": "private"})

    assert ("echo private" in page.text, probe.status_code) == (role == "member", 400)


def test_staff_neither_see_nor_join_another_project(world, staff):
    client, other = staff("member"), Project.objects.create(name="zebra")
    sam, stranger = User.objects.get(), add_user(other, name="zed")
    complete = "autocomplete/?app_label=orchestrator&model_name=membership&field_name="
    pages = ["orchestrator/project/", "auth/user/", f"auth/user/{sam.pk}/change/"]

    shown = "".join(
        client.get(f"/admin/{it}").text for it in (*pages, f"{complete}project", f"{complete}user")
    )

    assert ("demo" in shown, "zebra" in shown, "zed" in shown) == (True, False, False)
    assert edit_members(client, other, sam, "member") == {"zed": "member"}
    assert edit_members(client, world.project, stranger, "member") == {"sam": "member"}
    newcomer = add_user(other, None, "new")
    assert edit_members(client, world.project, newcomer, "reader")["new"] == "reader"


def test_staff_cannot_raise_their_own_role_or_rank(world, staff):
    client, sam, group = staff("reader"), User.objects.get(), Group.objects.create(name="all")
    fields = {"username": "sam", "first_name": "Sam", "is_active": "on", "is_superuser": "on"}
    fields |= {"groups": group.pk, "date_joined_0": "2030-01-01", "date_joined_1": "00:00"}

    client.post(f"/admin/auth/user/{sam.pk}/change/", fields)
    roles = edit_members(client, world.project, sam, "member", id=sam.memberships.get().id)

    sam.refresh_from_db()
    assert (sam.first_name, sam.is_superuser, sam.groups.count()) == ("Sam", False, 0)
    assert roles == {"sam": "reader"}
    assert client.post(f"/admin/auth/group/{group.pk}/change/").status_code == 403


def test_staff_set_the_password_only_of_someone_who_has_no_more_than_they_do(world, staff):
    client = staff("member")
    add_user(world.project, name="plain")
    add_user(world.project, "owner", "olga")
    add_user(world.project, name="boss", is_superuser=True)
    Project.objects.create(name="other").memberships.create(user=add_user(world.project))
    fields = dict.fromkeys(("password1", "password2"), "taken over now")

    for user in User.objects.exclude(username="sam"):
        client.post(f"/admin/auth/user/{user.pk}/password/", fields)

    taken = [it.username for it in User.objects.all() if it.check_password("taken over now")]
    assert taken == ["plain"]


def test_only_an_owner_chooses_owners_and_the_last_one_stays(world, staff):
    client, sam = staff("member"), User.objects.get()
    own = sam.memberships.get()
    assert edit_members(client, world.project, sam, "owner", id=own.id) == {"sam": "member"}

    own.role = "owner"
    own.save()
    assert edit_members(client, world.project, sam, "reader", id=own.id) == {"sam": "owner"}
    assert "last owner" in client.post(f"/admin/auth/user/{sam.pk}/delete/", {"post": "y"}).text

    edit_members(client, world.project, add_user(world.project, None), "owner")
    assert edit_members(client, world.project, sam, "reader", id=own.id)["sam"] == "reader"


def test_the_last_superuser_cannot_be_locked_out(world, root):
    user = User.objects.get()
    user.set_password("a password for tests")
    user.save()
    root.force_login(user)
    page, ranks = f"/admin/auth/user/{user.pk}/", ("is_active", "is_staff", "is_superuser")
    fields = {"username": "root", "date_joined_0": "2030-01-01", "date_joined_1": "00:00"}
    fields |= {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}

    def edit(without):
        return root.post(f"{page}change/", fields | {it: "on" for it in ranks if it != without})

    answers = [
        *map(edit, ranks),
        root.post(f"{page}password/", {"usable_password": "false", "unset-password": "y"}),
        root.post(f"{page}delete/", {"post": "yes"}),
        act(root, "/admin/auth/user/", "delete_selected", user, post="yes"),
    ]
    assert ["root is the last superuser" in it.text for it in answers] == [True] * 6
    assert root.get("/admin/").status_code == 200

    add_user(world.project, None, is_staff=True, is_superuser=True)
    edit(without="is_superuser")
    assert not User.objects.get(username="root").is_superuser


def test_a_project_can_be_deleted_once_its_stacks_are(world, root):
    stack = world.create("web_tier.yaml", size=1)
    add_credential(add_user(world.project), world.project)
    page = f"/admin/orchestrator/project/{world.project.id}/delete/"
    assert "demo still has stacks: shop." in root.post(page, {"post": "yes"}).text

    act(root, STACKS, "delete", stack, confirmed=1)
    world.settle()
    assert "Deleted stacks, with their history: 1" in root.get(page).text
    with transaction.atomic():  # undone, so that the world can still check its promises
        root.post(page, {"post": "yes"})
        left = Project.objects.count(), Stack.objects.count()
        records = sorted(map(str, AuditRecord.objects.filter(author="root", via="admin")))
        transaction.set_rollback(True)

    assert left == (0, 0)
    assert records == [
        "Delete the project demo",
        "Remove the member ada",
        "Revoke the credential laptop of ada",
    ]
