"""Access that has ended stays ended, also for a user who is let back in."""

import pytest
from django.test import Client

from dashboard.views.sign_in import link_for
from orchestrator.models import Project

from ..support.identity import add_credential, add_user, ask_for_token, client_with, token_for


def works(token, project):
    return client_with(token).get(f"/v1/{project.id}/stacks").status_code == 200


def set_and_undo(row, name, value):
    for each in (value, getattr(row, name)):
        setattr(row, name, each)
        row.save()


def remove(user, project):
    project.memberships.all().delete()
    project.memberships.create(user=user)


def reassign(user, project):
    set_and_undo(project.memberships.get(), "user", add_user(project, None, "bob"))


def deactivate(user, project):
    set_and_undo(user, "is_active", False)


def demote(user, project):
    set_and_undo(user, "is_superuser", False)


@pytest.mark.parametrize("end_and_give_back", [remove, reassign, deactivate, demote])
def test_tokens_and_credentials_do_not_come_back_with_their_user(world, end_and_give_back):
    project, is_superuser = world.project, end_and_give_back is demote
    user = add_user(project, None if is_superuser else "member", is_superuser=is_superuser)
    token, unscoped = token_for(user, project), token_for(user)
    credential = add_credential(user, project)
    derived = ask_for_token("application_credential", credential)["X-Subject-Token"]

    end_and_give_back(user, project)

    assert [works(it, project) for it in (token, derived)] == [False, False]
    assert ask_for_token("application_credential", credential).status_code == 401
    assert ask_for_token("token", {"id": unscoped}, {"id": project.id}).status_code == 401
    assert works(token_for(user, project), project)


def test_leaving_one_project_ends_nothing_in_another(world):
    user, other = add_user(world.project), Project.objects.create(name="other")
    other.memberships.create(user=user)
    token, credential = token_for(user, other), add_credential(user, other)

    remove(user, world.project)

    assert works(token, other)
    assert ask_for_token("application_credential", credential).status_code == 201


def test_a_reactivated_user_must_sign_in_again(world):
    user, browser = add_user(world.project), Client()
    browser.force_login(user)
    link = link_for(user)

    deactivate(user, world.project)

    assert browser.get(link, follow=True).resolver_match.url_name == "login"
