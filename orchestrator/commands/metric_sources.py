"""Checks, stores and tests metric sources. Only an operator may reach these functions."""

import re
from base64 import b64encode
from urllib.parse import unquote_to_bytes, urlsplit

from django.utils import timezone
from requests import PreparedRequest

from orchestrator.autoscaling.sources import NAME, NoData, StoredSource
from orchestrator.cloud.entries import BadEntry, certificates_in
from orchestrator.models import MetricSource, Project
from orchestrator.models.locking import writing
from orchestrator.resources.queries import CLOUD_SOURCE

LONGEST_URL = 2000
LONGEST_TOKEN = 8000

_PAGE_OR_API = re.compile(r"(/api/v1(/query)?|/graph)?/*$")
"""The endings of addresses that people copy from a browser or from `curl`."""


class BadSource(Exception):
    """The message never quotes the URL or the token. `field` names the input that is at fault."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def store(
    project: Project, name: str, url: str, *, token: str = "", ca: str = ""
) -> tuple[MetricSource, bool]:
    """Store a source, in place of any of the same name. Also returns whether it is new."""
    if name == CLOUD_SOURCE:
        raise BadSource(
            "name", f"'{CLOUD_SOURCE}' means the cloud's own service. Choose another name."
        )
    if not NAME.fullmatch(name):
        rule = "1 to 64 letters, digits, '.', '_' or '-', and starts with a letter or a digit"
        raise BadSource("name", f"A source's name has {rule}.")
    columns = {"endpoint": _endpoint(url.strip(), token.strip(), ca), "stored_at": timezone.now()}
    with writing():
        return MetricSource.objects.update_or_create(project=project, name=name, defaults=columns)


def announcement(source: MetricSource, is_new: bool) -> str:
    verb = "Stored" if is_new else "Replaced"
    return f"{verb} the metric source '{source}' of the project '{source.project}'."


def fault_of(source: MetricSource) -> str | None:
    """Why the source does not answer a query now, or None if it does."""
    try:
        StoredSource(source).check(timezone.now())
    except NoData as fault:
        return str(fault)
    return None


def _endpoint(url: str, token: str, ca: str) -> dict[str, str]:
    address, user_and_password = _split(url)
    endpoint = {"url": address}
    if token and user_and_password:
        raise BadSource("token", "Give either a token or a user and password in the URL.")
    if user_and_password:
        endpoint["authorization"] = f"Basic {b64encode(user_and_password).decode()}"
    elif token:
        if not re.fullmatch(f"[!-~]{{1,{LONGEST_TOKEN}}}", token):
            rule = f"one word of up to {LONGEST_TOKEN} ASCII characters, without 'Bearer'"
            raise BadSource("token", f"A token is {rule}.")
        endpoint["authorization"] = f"Bearer {token}"
    if ca:
        if not address.startswith("https:"):
            raise BadSource("ca", "A CA certificate needs a URL that starts with https://.")
        try:
            endpoint["ca"] = certificates_in(ca)
        except BadEntry as fault:
            raise BadSource("ca", str(fault)) from None
    return endpoint


def _split(url: str) -> tuple[str, bytes]:
    """Split a URL into Prometheus' base address and `user:password`, which may be empty."""
    request = PreparedRequest()
    try:
        parts = urlsplit(url)
        if (
            len(url) > LONGEST_URL
            or not url.isprintable()
            or parts.scheme not in ("http", "https")
            or parts.port == 0
            or re.search(r"[?# ]", url)
            or "@" in parts.path  # a password with a bare slash, which would be shown as the path
        ):
            raise ValueError
        login, _, host = parts.netloc.rpartition("@")
        path = _PAGE_OR_API.sub("", parts.path, count=1)
        request.prepare_url(f"{parts.scheme}://{host}{path}", None)
        (urlsplit(request.url or "").hostname or "").encode("idna")
    except ValueError:
        raise BadSource(
            "url",
            "The URL must be Prometheus' address, such as https://prometheus.example.com:9090,"
            " with no query. In a password, write '/', '?', '#' and spaces with percent signs.",
        ) from None
    user, _, password = login.partition(":")
    return (request.url or "").rstrip("/"), unquote_to_bytes(login and f"{user}:{password}")
