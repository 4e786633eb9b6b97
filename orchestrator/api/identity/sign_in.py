"""Handles a token request: authenticates the user and scopes the token to a project."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.contrib.auth import authenticate
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone

from orchestrator.json_bodies import Shape, check_shape
from orchestrator.models import ApplicationCredential, Revocation

from .documents import DOMAIN, Json
from .errors import Denied, no_valid_token
from .throttle import throttled
from .tokens import LIFETIME, Caller, Token, caller_in, read_token

# Some clients send null for what they were not given.
_TEXT: Shape = (str, None)
_ID_OR_NAME: dict[str, Shape] = {"id?": _TEXT, "name?": _TEXT}
_IN_DOMAIN: dict[str, Shape] = {**_ID_OR_NAME, "domain?": (_ID_OR_NAME, None)}
_REQUEST: Shape = {
    "auth": {"identity": {"methods": [str]}, "scope?": ({"project?": _IN_DOMAIN}, str, None)}
}


def sign_in(request: HttpRequest, body: Any) -> Token:
    check_shape(body, _REQUEST)
    identity = body["auth"]["identity"]
    if len(identity["methods"]) != 1 or (method := identity["methods"][0]) not in _METHODS:
        raise Denied(401, f"Sign in by exactly one of these methods: {', '.join(_METHODS)}.")
    shape, prove = _METHODS[method]
    check_shape(identity, {method: shape}, "body.auth.identity")
    token = prove(request, identity[method])
    token = replace(token, caller=_scoped(token, body["auth"].get("scope")))
    if method == "token" and token.is_revoked:  # the user has left that project since signing in
        raise no_valid_token()
    if token.credential and method == "application_credential":
        used = ApplicationCredential.objects.filter(id=token.credential.id)
        used.update(last_used_at=token.issued_at)
    return token


def _by_password(request: HttpRequest, given: Json) -> Token:
    """Authenticate by password.

    Only this method is throttled: the others' secrets are too long to guess.
    """
    claimed = given["user"]
    name = named.username if (named := _find_user(claimed)) else ""
    with throttled(request, name or claimed.get("id") or claimed["name"], failure=Denied):
        # With no such user, Django still takes the time to hash the password.
        user = authenticate(username=name, password=claimed["password"])
        if not isinstance(user, User):
            advice = f"Check them, and that the user's domain is '{DOMAIN['name']}'."
            raise Denied(401, f"The user name or the password is wrong. {advice}")
    return _new_token(user, "password")


def _by_credential(request: HttpRequest, given: Json) -> Token:
    credentials = ApplicationCredential.objects.filter(user__is_active=True).select_related("user")
    if given.get("id"):
        found = credentials.filter(id=given["id"]).first()
    elif given.get("name") and given.get("user"):
        found = credentials.filter(name=given["name"], user=_find_user(given["user"])).first()
    else:
        raise Denied(400, "Give the application credential's id, or its name and its user.")
    if found is None or not found.accepts(given["secret"]):
        advice = "Make a new one on the dashboard's API access page."
        raise Denied(401, f"The application credential is wrong, expired or revoked. {advice}")
    token = _new_token(found.user, "application_credential")
    expires_at = min(token.expires_at, found.expires_at or token.expires_at)
    return replace(token, credential=found, expires_at=expires_at)


def _by_token(request: HttpRequest, given: Json) -> Token:
    """The new token keeps the old one's expiry and credential."""
    if (token := read_token(given["id"])) is None:
        raise no_valid_token()
    methods = list(dict.fromkeys(["token", *token.methods]))
    return replace(token, methods=methods, issued_at=timezone.now())


_METHODS: dict[str, tuple[Shape, Callable[[HttpRequest, Json], Token]]] = {
    "password": ({"user": {**_IN_DOMAIN, "password": str}}, _by_password),
    "application_credential": (
        {**_ID_OR_NAME, "secret": str, "user?": (_IN_DOMAIN, None)},
        _by_credential,
    ),
    "token": ({"id": str}, _by_token),
}


def _new_token(user: User, method: str) -> Token:
    now, audit_id = timezone.now(), secrets.token_urlsafe(16)
    return Token(user, [method], audit_id, now, now + LIFETIME, None, None, Revocation.newest(user))


def _scoped(token: Token, scope: Json | str | None) -> Caller | None:
    if scope and scope != "unscoped":
        if not isinstance(scope, dict) or "project" not in scope:
            raise Denied(401, "Ask for a project's scope. Hearth has no other kind.")
        project = _lookup(scope["project"], "project")
    elif token.credential:
        project = {"id": token.credential.project_id}
    else:
        return None
    if project and (caller := caller_in(token.user, token.credential, **project)):
        return caller
    if token.credential and token.credential.plan_only:
        raise Denied(
            401, "A plan-only credential works only in its project, and only for a member."
        )
    if token.credential:
        raise Denied(401, "A credential works only in its own project, while its user is in it.")
    raise Denied(401, "You have no role in that project. Check its name, or ask to be added.")


def _find_user(named: Json) -> User | None:
    lookup = _lookup(named, "user")
    if "name" in lookup:
        return User.objects.filter(username=lookup["name"]).first()
    if re.fullmatch("[0-9]{1,18}", lookup.get("id", "")):
        return User.objects.filter(pk=lookup["id"]).first()
    return None


def _lookup(named: Json, noun: str) -> dict[str, str]:
    """Filter arguments for a user or project, by id or by name.

    Empty for any domain but the default, since Hearth has no other.
    """
    if named.get("id"):
        return {"id": named["id"]}
    if not named.get("name"):
        raise Denied(400, f"Give the {noun}'s id or name.")
    domain = named.get("domain") or {}
    is_ours = (domain.get("id") or domain.get("name") or DOMAIN["id"]).lower() == DOMAIN["id"]
    return {"name": named["name"]} if is_ours else {}
