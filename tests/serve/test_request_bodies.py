"""A body past the limit is answered while it is still being sent."""

import json
import shutil
import socket
from http.client import HTTPResponse

import pytest

from tests.support.remote import STRINGS, Remote
from tests.support.served import PATIENCE, Served

LIMIT = 200_000
CHUNK = b"1000\r\n" + b" " * 0x1000 + b"\r\n"


@pytest.fixture(scope="module")
def strict(first_started, tmp_path_factory):
    server = Served(tmp_path_factory.mktemp("strict"))
    shutil.copytree(first_started, server.environment["HEARTH_DATA_DIR"])
    server.environment["HEARTH_MAX_REQUEST_BYTES"] = str(LIMIT)
    server.start()
    yield server
    server.stop()
    assert "Traceback" not in server.output


@pytest.mark.parametrize("path", ["/accounts/login/", "/v1/demo/stacks"])
@pytest.mark.parametrize(
    ("header", "beginning"),
    [
        ("Content-Length: 1500000000", b""),
        ("Content-Length: 1500000000\r\nExpect: 100-continue", b""),
        ("Transfer-Encoding: chunked", CHUNK * 50),
    ],
    ids=["declared", "asking first", "chunked"],
)
def test_it_is_refused_though_its_end_never_comes(strict, path, header, beginning):
    with socket.create_connection(("127.0.0.1", strict.port), PATIENCE) as line:
        line.sendall(f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{header}\r\n\r\n".encode())
        line.sendall(beginning)
        with HTTPResponse(line) as answer:
            answer.begin()

            assert answer.status == 413
            assert b"HEARTH_MAX_REQUEST_BYTES" in answer.read()


def test_a_client_that_sends_all_before_it_reads_gets_the_refusal_too(strict):
    api = Remote(strict.url)

    assert api.send("POST", api.stacks, {"template": " " * 50 * LIMIT}).status_code == 413


def test_a_body_of_just_the_limit_arrives_whole(strict):
    api, body = Remote(strict.url), {"stack_name": "long", "template": STRINGS}
    body["template"] = " " * (LIMIT - len(json.dumps(body))) + STRINGS

    assert api.send("POST", api.stacks, body).status_code == 201
    assert api.settled() == {"long": "CREATE_COMPLETE"}
