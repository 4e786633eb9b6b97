"""The authorization code flow, with state, nonce and PKCE. Authlib does the protocol's checks."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingStateError, OAuthError
from authlib.integrations.django_client import OAuth
from django.http import HttpRequest, HttpResponse
from joserfc.errors import JoseError

from orchestrator.cloud.errors import unreachable
from orchestrator.concurrency.work_pool import waiting

from .provider import Claims, Provider, SignInFailed

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10

_NAME_CLAIMS = ("preferred_username", "email", "sub")


def redirect_to_provider(provider: Provider, request: HttpRequest, callback: str) -> HttpResponse:
    with _explained(provider):
        response: HttpResponse = _client(provider).authorize_redirect(request, callback)
    return response


def claims_from_callback(provider: Provider, request: HttpRequest) -> Claims:
    client = _client(provider)
    required = {
        "iss": {"essential": True, "values": [provider.issuer]},
        "aud": {"essential": True, "values": [provider.client_id]},
    }
    with _explained(provider):
        token = client.authorize_access_token(request, claims_options=required)
        if "id_token" not in token:
            raise ValueError("The provider sent no ID token.")
        claims = dict(token["userinfo"])
        # Some providers put the profile and the groups only in their UserInfo response.
        if provider.groups_claim not in claims and "userinfo_endpoint" in client.server_metadata:
            profile = dict(client.userinfo(token=token))
            if profile["sub"] != claims["sub"]:  # OpenID Connect Core, 5.3.2
                raise ValueError("The UserInfo response is about someone else.")
            claims = profile | claims
        return _read(provider, claims)


def _client(provider: Provider) -> Any:
    """A new client reads the provider's metadata afresh, so an outage shows before the redirect."""
    return OAuth().register(
        "oidc",
        client_id=provider.client_id,
        client_secret=provider.client_secret or None,
        issuer=provider.issuer,
        server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(provider.scopes),
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


def _read(provider: Provider, claims: Mapping[str, Any]) -> Claims:
    subject, groups = claims["sub"], claims.get(provider.groups_claim) or []
    groups = [groups] if isinstance(groups, str) else groups
    if not (_is_text(subject) and len(subject) <= 255 and isinstance(groups, list)):
        raise ValueError("The subject or the groups have the wrong type.")
    name = next(it for it in map(claims.get, _NAME_CLAIMS) if _is_text(it))
    return Claims(subject, str(name), list(filter(_is_text, groups)))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != "" and value.isprintable()


@contextmanager
def _explained(provider: Provider) -> Iterator[None]:
    """Wrap calls to the provider, and turn each way in which they fail into `SignInFailed`."""
    try:
        with waiting():
            yield
    except MismatchingStateError:
        message = "That sign-in was begun in another browser, or too long ago. Try again."
        raise SignInFailed(message) from None
    except (requests.ConnectionError, requests.Timeout, requests.HTTPError) as error:
        logger.warning("OpenID Connect: %s", unreachable(provider.issuer, error))
        message = "The sign-in provider is not answering. Try again soon, or use a local account."
        raise SignInFailed(message) from None
    except (AuthlibBaseError, JoseError, OSError, ValueError, LookupError, RuntimeError) as error:
        # Anyone can put text in the callback's address, so only a plain error code is repeated.
        code = str(getattr(error, "error", ""))
        code = code if re.fullmatch("[a-z_]{1,40}", code) else "invalid_response"
        logger.warning("OpenID Connect: a sign-in failed with %s (%s)", code, type(error).__name__)
        if code == "access_denied":
            raise SignInFailed("The sign-in was cancelled, or the provider denied it.") from None
        what = "refused the sign-in" if type(error) is OAuthError else "gave an unusable answer"
        advice = "Try again. If that fails too, ask an administrator to check Hearth's settings."
        raise SignInFailed(f"The sign-in provider {what} ({code}). {advice}") from None
