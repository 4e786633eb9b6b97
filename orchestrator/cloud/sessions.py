"""HTTP sessions for a clouds.yaml entry: its CA, response deadlines and safe redirects."""

import ssl
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter

from orchestrator.concurrency.work_pool import waiting

from .answers import wrong_answer
from .deadlines import answered_within, with_deadline
from .errors import TemporaryError, unreachable
from .permit import check_permit


class Session(requests.Session):
    def __init__(self, entry: Mapping[str, Any]) -> None:
        super().__init__()
        self.mount("http://", _WithDeadline())
        self.mount("https://", _WithCustomCa(entry["ca"]) if "ca" in entry else _WithDeadline())

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        check_permit()
        is_remote = isinstance(self.get_adapter(request.url or ""), _WithDeadline)
        with waiting() if is_remote else nullcontext(), answered_within(options.get("timeout")):
            try:
                response = super().send(request, **options)
            except requests.Timeout as error:
                if request.method != "GET":
                    raise
                # In discovery the SDK would try other URLs, and then blame the service's versions.
                url = (request.url or "").partition("?")[0]
                raise TemporaryError(unreachable(url, error)) from None
        # The SDK would follow a redirect to another host, such as a login page, with the token or
        # password.
        if response.is_redirect:
            goal = urlsplit(urljoin(response.url, response.headers["Location"]))
            if goal.hostname != urlsplit(response.url).hostname:
                raise wrong_answer(response)
        return response


class _WithDeadline(HTTPAdapter):
    def get_connection_with_tls_context(self, *args: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **options)
        pool.ConnectionCls = with_deadline(type(pool).ConnectionCls)
        return pool


class _WithCustomCa(_WithDeadline):
    """Trusts only the given PEM certificates. requests itself accepts only a file path."""

    def __init__(self, certificates: str) -> None:
        super().__init__()
        self._context = ssl.create_default_context(cadata=certificates)

    def build_connection_pool_key_attributes(self, *args: Any, **options: Any) -> Any:
        host, _ = super().build_connection_pool_key_attributes(*args, **options)
        return host, {"ssl_context": self._context, "cert_reqs": "CERT_REQUIRED"}

    def cert_verify(self, *args: Any, **options: Any) -> None:
        """Do nothing: the base class would add the public certificate authorities."""
