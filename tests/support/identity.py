"""Signs in as a client of Keystone does."""

import html
import re
from urllib.parse import unquote

from django.contrib.auth.models import User
from django.test import Client

from orchestrator.models import ApplicationCredential

PASSWORD = "correct horse"
TOKENS = "/identity/v3/auth/tokens"


def add_user(project, role="member", name="ada", **traits):
    user = User.objects.create_user(name, password=PASSWORD, **traits)
    if role:
        project.memberships.create(user=user, role=role)
    return user


def add_credential(user, project, name="laptop", **traits):
    """Create an application credential, and return the id and secret that a client sends."""
    credential = ApplicationCredential(user=user, project=project, name=name, **traits)
    secret = credential.make_secret()
    credential.save()
    return {"id": credential.id, "secret": secret}


def auth_body(method, given, project=None):
    scope = {"scope": {"project": project}} if project else {}
    return {"auth": {"identity": {"methods": [method], method: given}, **scope}}


def ask_for_token(method, given, project=None, **headers):
    body = auth_body(method, given, project)
    return Client().post(TOKENS, body, content_type="application/json", headers=headers)


def token_for(user, project=None):
    given = {"user": {"id": str(user.pk), "password": PASSWORD}}
    return ask_for_token("password", given, project and {"id": project.id})["X-Subject-Token"]


def client_with(token):
    return Client(headers={"X-Auth-Token": token}, enforce_csrf_checks=True)


def corruptions(value):
    """Copies of a body, each with one part missing or of another type."""
    yield from (None, 7, True, "", "x", [], [[]], {}, {"x": {}})
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], it, *value[index + 1 :]] for it in corruptions(item))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield {name: it for name, it in value.items() if name != key}
            yield from ({**value, key: it} for it in corruptions(item))


def downloads(response):
    """Each clouds.yaml that the API access page offers."""
    links = re.findall(r'href="data:[^,]*,([^"]*)" download="clouds.yaml"', response.text)
    return [unquote(html.unescape(link)) for link in links]
