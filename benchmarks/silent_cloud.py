"""A cloud on loopback whose Keystone signs anyone in, and whose other services never answer."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

from .processes import HEARTH

PROJECT = "silent"


class SilentCloud(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.unanswered: list[str] = []
        self.closing = Event()


@contextmanager
def silent_project(settings: Mapping[str, str]) -> Iterator[SilentCloud]:
    """Adds the project `PROJECT` to the Hearth that has these settings."""
    with SilentCloud() as cloud, tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        Thread(target=cloud.serve_forever, args=(0.05,), daemon=True).start()
        try:
            auth = {"auth_url": f"{cloud.url}/v3", "project_name": PROJECT}
            auth |= {"username": "anyone", "password": "anything"}
            print(json.dumps({"clouds": {PROJECT: {"auth": auth}}}), file=file, flush=True)
            environment = {name: it for name, it in settings.items() if not name.startswith("OS_")}
            subprocess.run(
                [HEARTH, "cloud", "add", PROJECT],
                env=environment | {"OS_CLIENT_CONFIG_FILE": file.name},
                check=True,
                capture_output=True,
            )
            yield cloud
        finally:
            cloud.closing.set()
            cloud.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: SilentCloud

    def do_GET(self) -> None:
        self.server.unanswered.append(self.path)
        self.server.closing.wait()

    def do_POST(self) -> None:
        if not self.path.startswith("/v3/auth/tokens"):
            self.do_GET()
            return
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"token": self._token()}).encode()
        self.send_response(HTTPStatus.CREATED)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Subject-Token", "token")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """It would print a line for each request."""

    def _token(self) -> dict[str, object]:
        named = {"id": PROJECT, "name": PROJECT, "domain": {"id": "default", "name": "Default"}}
        place = {"interface": "public", "region_id": "RegionOne", "region": "RegionOne"}
        catalog = [
            {"type": it, "endpoints": [place | {"url": f"{self.server.url}/{it}"}]}
            for it in ("compute", "image", "network")
        ]
        expiry = "2999-01-01T00:00:00Z"
        return {"user": named, "project": named, "catalog": catalog, "expires_at": expiry}
