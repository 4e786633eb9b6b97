"""A proxy in front of the cloud, to imitate broken proxies and other clouds' responses."""

import json
import re
from io import BytesIO

from requests import Response

from orchestrator.sandbox.transport import Transport

LOST_ROUTE = (404, "<html><body><h1>404 Not Found</h1></body></html>")


class Proxy:
    def __init__(self, monkeypatch, adapter=Transport):
        self._rules, self.heard = [], []
        send = adapter.send

        def intercept(transport, request, *args, **options):
            line = f"{request.method} {re.sub(r'/v[0-9.]+/', '/', request.path_url)}"
            self.heard.append(request.url)

            def forward():
                return send(transport, request, *args, **options)

            for pattern, rule in self._rules:
                if re.search(pattern, line):
                    answer = rule(request, forward) if callable(rule) else rule
                    if answer is not None:
                        return _response(request, *answer) if isinstance(answer, tuple) else answer
            return forward()

        monkeypatch.setattr(adapter, "send", intercept)

    def answer(self, pattern, rule):
        """`rule` is (status, body[, headers]), or a function of the request and `forward`.

        The function returns such a tuple, what `forward()` gave, or None to let the request by.
        """
        self._rules.append((pattern, rule))

    def rewrite(self, pattern, change):
        """Edit matching successful responses: `change` modifies their JSON in place."""

        def rule(request, forward):
            if not (response := forward()).ok:
                return response
            change(body := response.json())
            return response.status_code, body, response.headers

        self.answer(pattern, rule)

    def heal(self):
        self._rules.clear()


def _response(request, status, body, headers=None):
    response, is_text = Response(), isinstance(body, str)
    response.status_code, response.request, response.url = status, request, request.url
    text_type = "text/html" if is_text and body.startswith("<") else "text/plain"
    response.headers["Content-Type"] = text_type if is_text else "application/json"
    response.headers.update(headers or {})
    response.raw = BytesIO((body if is_text else json.dumps(body)).encode())
    return response
