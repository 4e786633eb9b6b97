import math
from http import HTTPStatus

from django.http import HttpRequest, JsonResponse
from django.template.defaultfilters import pluralize

from ..addresses import base_url


class Denied(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status, self.kind = status, HTTPStatus(status).phrase.replace(" ", "")


class Unavailable(Denied):
    def __init__(self) -> None:
        message = "The cloud's Keystone does not answer, so Hearth cannot tell who you are."
        super().__init__(HTTPStatus.SERVICE_UNAVAILABLE, f"{message} Try again shortly.")


class Throttled(Denied):
    def __init__(self, seconds: int) -> None:
        count, unit = (seconds, "second") if seconds < 60 else (math.ceil(seconds / 60), "minute")
        advice = f"Try again in {count} {unit}{pluralize(count)}."
        message = f"Too many sign-ins from your address have failed. {advice}"
        super().__init__(HTTPStatus.TOO_MANY_REQUESTS, message)
        self.seconds = seconds


def no_valid_token() -> Denied:
    advice = "Sign in again, and send the new token as X-Auth-Token."
    return Denied(401, f"The token is missing, expired or revoked. {advice}")


def only_plans() -> Denied:
    return Denied(403, "This credential can run `hearth plan`, and do nothing else.")


def error_response(request: HttpRequest, status: int, message: str) -> JsonResponse:
    """An error response in Keystone's format."""
    error = {"code": status, "title": HTTPStatus(status).phrase, "message": message}
    response = JsonResponse({"error": error}, status=status)
    if status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = f'Keystone uri="{base_url(request)}/identity/v3"'
    return response
