import pytest
from django.contrib.auth.models import User
from django.test import Client


@pytest.fixture
def sign_in(world):
    def sign_in(role, name="ada", **traits):
        user, client = User.objects.create_user(name, **traits), Client()
        if role:
            world.project.memberships.create(user=user, role=role)
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def member(sign_in):
    return sign_in("member")


@pytest.fixture
def start(member, world):
    return lambda **fields: member.post(f"/projects/{world.project.id}/new/", fields, follow=True)
