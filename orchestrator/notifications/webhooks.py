"""Signed webhooks, in the scheme of Standard Webhooks. Apprise cannot sign a request."""

import hmac
import json
import secrets
import time
from base64 import b64decode, b64encode
from urllib.parse import urlsplit

import requests

from .errors import BadUrl, NotDelivered
from .messages import Message

SERVICE = "Signed webhook"
SECRET_PREFIX = "whsec_"

_SCHEMES = {"webhook": "http", "webhooks": "https"}


def is_webhook(url: str) -> bool:
    return url.partition("://")[0].lower() in _SCHEMES


def check(url: str) -> None:
    try:
        parts = urlsplit(requests.Request("POST", _http_url(url)).prepare().url or "")
        (parts.hostname or "").encode("idna")
    except ValueError:
        raise BadUrl("Write a signed webhook as webhooks://HOST[:PORT]/PATH.") from None


def new_secret() -> str:
    return SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    key = b64decode(secret.removeprefix(SECRET_PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{b64encode(digest).decode()}"


def send(url: str, secret: str, message: Message, timeout: float) -> None:
    body, timestamp = json.dumps(message.document).encode(), str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Hearth",
        "webhook-id": message.id,
        "webhook-timestamp": timestamp,
        "webhook-signature": signature(secret, message.id, timestamp, body),
    }
    try:
        with requests.post(
            _http_url(url),
            body,
            headers=headers,
            timeout=timeout,
            allow_redirects=False,
            stream=True,  # the answer's body is not needed
        ) as answer:
            if not 200 <= answer.status_code < 300:
                raise NotDelivered.with_status(answer.status_code)
    except requests.exceptions.SSLError:
        raise NotDelivered("TLS failed. Its certificate may not be trusted.") from None
    except requests.RequestException:
        raise NotDelivered.unreachable() from None


def _http_url(url: str) -> str:
    scheme, _, rest = url.partition("://")
    return f"{_SCHEMES[scheme.lower()]}://{rest}"
