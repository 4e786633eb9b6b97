import pytest
from django.contrib.auth.models import Permission, User
from django.core.management import call_command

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
        STACKS: {"q": "shop", "parent__isempty": 1},
        "/admin/orchestrator/resource/": {"q": "Quota", "type_name": "OS::Nova::Server"},
        "/admin/orchestrator/event/": {"q": stack["together"].physical_id, "state": "COMPLETE"},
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
    assert root.post(f"{page}delete/", {"post": "yes"}).status_code == 403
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
def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", check=True, dry_run=True)

    assert "No changes detected" in capsys.readouterr().out
