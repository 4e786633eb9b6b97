"""Answers openstacksdk's requests in process, with no socket between."""

import json
from collections.abc import Callable
from datetime import datetime
from io import BytesIO
from typing import Any
from urllib.parse import unquote, urlsplit

from requests import PreparedRequest, Response
from requests.adapters import BaseAdapter

from .dispatch import answer
from .rest import Answer, Json, unpack
from .services import SERVICES

NEVER = "2999-01-01T00:00:00Z"


class Transport(BaseAdapter):
    url = "http://sandbox.invalid/"

    def __init__(self, now: Callable[[], datetime]) -> None:
        super().__init__()
        self._now = now

    def cloud_config(self, project_id: str) -> Json:
        """A clouds.yaml entry for the sandbox. It works only in process, so it needs no secret."""
        auth = {"auth_url": f"{self.url}identity/v3", "token": "any", "project_id": project_id}
        return {"auth_type": "v3token", "auth": auth}

    def send(self, request: PreparedRequest, *args: Any, **options: Any) -> Response:
        response = Response()
        body: Answer
        if request.path_url == "/identity/v3/auth/tokens":
            project = json.loads(request.body or "")["auth"]["scope"]["project"]
            response.headers["X-Subject-Token"] = project["id"]
            response.status_code, body = 201, self._token(project)
        else:
            response.status_code, body = self._answer(request)
        response.request, response.url = request, request.url or ""
        response.headers["Content-Type"] = "application/json"
        response.headers["X-Openstack-Request-Id"] = "req-sandbox"
        reply = unpack(body)
        response.headers.update(reply.headers)
        content = b"" if reply.body is None else reply.body
        response.raw = BytesIO(
            content if isinstance(content, bytes) else json.dumps(content).encode()
        )
        return response

    def close(self) -> None:
        pass

    def _token(self, project: Json) -> Json:
        catalog = [
            {"type": name, "endpoints": [{"interface": "public", "url": self.url + name}]}
            for name in SERVICES
        ]
        return {"token": {"expires_at": NEVER, "project": project, "catalog": catalog}}

    def _answer(self, sent: PreparedRequest) -> tuple[int, Answer]:
        address = urlsplit(sent.url or "")
        name, slash, rest = unquote(address.path).removeprefix("/").partition("/")
        service, path = SERVICES[name], slash + rest
        if versions := service.discovery(self.url + name, path):
            return 200, versions
        project_id, method, now = sent.headers["X-Auth-Token"], sent.method or "GET", self._now()
        body = (sent.body or b"") if service.takes_bytes else json.loads(sent.body or "null")
        query = address.query
        return answer(service, project_id, now, method, path, query, body, headers=sent.headers)
