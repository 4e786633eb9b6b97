"""HTTP as an entry of clouds.yaml wants it."""

import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from requests.adapters import HTTPAdapter

from .answers import wrong_answer
from .permit import check_permit


class Session(requests.Session):
    def __init__(self, entry: Mapping[str, Any]) -> None:
        super().__init__()
        if "ca" in entry:
            self.mount("https://", _OwnAuthority(entry["ca"]))

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        check_permit()
        response = super().send(request, **options)
        # The SDK would follow it to a login page, with the token or the password.
        if response.is_redirect:
            goal = urlsplit(urljoin(response.url, response.headers["Location"]))
            if goal.hostname != urlsplit(response.url).hostname:
                raise wrong_answer(response)
        return response


class _OwnAuthority(HTTPAdapter):
    """Trusts these certificates alone. requests itself takes only a path."""

    def __init__(self, certificates: str) -> None:
        super().__init__()
        self._context = ssl.create_default_context(cadata=certificates)

    def build_connection_pool_key_attributes(self, *args: Any, **options: Any) -> Any:
        host, _ = super().build_connection_pool_key_attributes(*args, **options)
        return host, {"ssl_context": self._context, "cert_reqs": "CERT_REQUIRED"}

    def cert_verify(self, *args: Any, **options: Any) -> None:
        """It would add the public authorities."""
