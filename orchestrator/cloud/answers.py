"""Tells a service's own response from one sent by a proxy or for a missing route.

Only the service's own 404 about the object that was asked for means that the object is gone.
"""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from requests import Response

from .errors import WrongAnswer

REQUEST_ID = "X-Openstack-Request-Id"

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NO_ROUTE = re.compile(r"(404\W*)?((the )?resource (could )?)?not (be )?found\W*", re.IGNORECASE)
"""What the services' web frameworks say of a path that they do not serve."""
_GLANCE_ABSENCE = re.compile(
    r"(No image found|(Failed to|Could not) find image|Image \S+ not found|\S+ not found in the).*"
)


def _at(response: Response, *keys: str | int) -> str:
    """The string under these keys of a JSON body, or ""."""
    try:
        found = response.json()
        for key in keys:
            found = found[key]
    except (ValueError, LookupError, TypeError):
        return ""
    return found if isinstance(found, str) else ""


def _item_not_found(response: Response) -> str:
    return _at(response, "itemNotFound", "message")


def _described(response: Response) -> str:
    return _at(response, "title") and _at(response, "description")


def _glance(response: Response) -> str:
    """Glance's "not found" text. It comes as JSON, HTML or plain text, by the Accept header."""
    return found[0] if (found := _GLANCE_ABSENCE.search(response.text)) else ""


def _swift(response: Response) -> str:
    """Swift's transaction id, the only sign of its 404, which is bare HTML or has no body."""
    return response.headers.get("X-Trans-Id", "")


_ERROR_TEXT: Mapping[str, Callable[[Response], str]] = {
    **dict.fromkeys(("compute", "block_storage", "database"), _item_not_found),
    "shared_file_system": _item_not_found,
    "container_infrastructure_management": lambda it: _at(it, "errors", 0, "detail"),
    "network": lambda it: _at(it, "NeutronError", "message"),
    "load_balancer": lambda it: _at(it, "faultstring") or _described(it),
    "alarming": lambda it: _at(it, "error_message", "faultstring"),
    "dns": lambda it: _at(it, "type") if _at(it, "type").endswith("_not_found") else "",
    "identity": lambda it: _at(it, "error", "title") and _at(it, "error", "message"),
    "key_manager": _described,
    "image": _glance,
    "object_store": _swift,
}
_NAME_THE_OBJECT = ("compute", "block_storage", "network", "load_balancer", "alarming", "image")


def error_text(service: str, response: Response) -> str:
    """The error message, if the body has this service's error format. Otherwise ""."""
    if service not in _ERROR_TEXT:  # a plug-in's service
        return response.text if is_json(response) and REQUEST_ID in response.headers else ""
    return _ERROR_TEXT[service](response)


def is_json(response: Response) -> bool:
    return response.text.lstrip().startswith("{")


def says_gone(service: str, response: Response) -> bool:
    """Whether a 404 comes from the service itself and says that the object does not exist."""
    if not (text := error_text(service, response)) or _NO_ROUTE.fullmatch(text):
        return False
    # A write may name other objects in its body. A read or a delete names them all in its path.
    if service in _NAME_THE_OBJECT and response.request.method in ("GET", "DELETE"):
        ids = _UUID.findall(urlsplit(response.url).path.lower())
        return not ids or any(it in text.lower() for it in ids)
    return True


def check(service: str, response: Response) -> None:
    """Raise `WrongAnswer` for a redirect or a 404 that says nothing of the object."""
    status = response.status_code
    if 300 <= status < 400 or (status == HTTPStatus.NOT_FOUND and not says_gone(service, response)):
        raise wrong_answer(response)
    if status < 300 and service == "object_store" and not _swift(response):
        raise wrong_answer(response)
    # A secret's payload may be anything, so only a header tells it from a proxy's page.
    is_payload = service == "key_manager" and response.url.endswith("/payload")
    if status < 300 and is_payload and REQUEST_ID not in response.headers:
        raise wrong_answer(response)


def document(service: str, response: Response) -> Any:
    """Parse and check a successful response's JSON body. None where the service sends no body."""
    method = response.request.method
    if not response.content and _may_be_empty(service, response):
        return None
    try:
        body = response.json()
    except ValueError:
        raise wrong_answer(response) from None
    if method == "GET" and _answers_with_list(service, response):
        is_right = isinstance(body, list)
    elif REQUEST_ID in response.headers and (method != "GET" or _is_flat(service, response)):
        is_right = True
    elif service == "key_manager" and REQUEST_ID in response.headers:
        is_right = isinstance(body, dict)  # a secret with no payload holds only text
    else:  # Every real response holds a map or a list, unlike a proxy's {"status": "ok"}.
        is_right = isinstance(body, dict) and any(
            isinstance(it, dict | list) for it in body.values()
        )
    if not is_right:
        raise wrong_answer(response)
    return (
        _Document(body, str(wrong_answer(response)), method != "GET")
        if isinstance(body, dict)
        else body
    )


def _may_be_empty(service: str, response: Response) -> bool:
    if service == "object_store":  # `check` has seen its transaction id
        return True
    if response.request.method == "GET":  # Cinder associates QoS specs on a GET
        return response.status_code == HTTPStatus.ACCEPTED and REQUEST_ID in response.headers
    if REQUEST_ID in response.headers or response.status_code == HTTPStatus.ACCEPTED:
        return True
    return response.request.method == "DELETE" or "/action" in response.url


def _is_flat(service: str, response: Response) -> bool:
    """Whether the right answer holds neither a map nor a list."""
    return service == "block_storage" and urlsplit(response.url).path.endswith("/encryption")


def _answers_with_list(service: str, response: Response) -> bool:
    path = urlsplit(response.url).path
    return service == "object_store" or (service == "alarming" and path.endswith("/alarms"))


class _Document(dict[str, Any]):
    """A response body that raises `WrongAnswer`, not `KeyError`, for a missing key."""

    def __init__(self, body: Mapping[str, Any], fault: str, was_write: bool) -> None:
        super().__init__(body)
        self._fault, self._was_write = fault, was_write

    def __missing__(self, key: str) -> Any:
        raise WrongAnswer(self._fault, may_have_acted=self._was_write)


def wrong_answer(response: Response) -> WrongAnswer:
    address, method = urlsplit(response.url), response.request.method
    return WrongAnswer(
        f"{address.netloc} answered {response.status_code} to a {method}, and not as its service "
        "does. Look at any proxy before it, and at its address in the catalog.",
        status=response.status_code,
        may_have_acted=method not in ("GET", "HEAD"),
    )


def retry_after(response: Response) -> float:
    """The Retry-After header in seconds, or 0 if it is absent or invalid."""
    written = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", written):
        return float(written)
    try:
        sent = response.headers.get("Date")  # the cloud's clock may differ from ours
        now = parsedate_to_datetime(sent) if sent else datetime.now(UTC)
        return max(0, (parsedate_to_datetime(written) - now).total_seconds())
    except (ValueError, TypeError, OverflowError):
        return 0
