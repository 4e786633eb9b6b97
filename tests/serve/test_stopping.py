import json
import socket
from http.client import HTTPConnection

import pytest
from websockets import ConnectionClosedOK

from tests.support.remote import STRINGS, Remote
from tests.support.served import PATIENCE, eventually


def is_refusing(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_sigterm_lets_a_request_finish_and_closes_websockets_cleanly(served, user):
    api = Remote(served.url)
    body = json.dumps({"stack_name": "late", "template": STRINGS}).encode()
    headers = {"Content-Length": len(body), "Content-Type": "application/json"}
    upload = HTTPConnection("127.0.0.1", served.port, timeout=PATIENCE)
    upload.request("POST", api.stacks, body[:10], headers | {"X-Auth-Token": api.token})

    with user.watch(user.project) as feed:
        feed.recv(PATIENCE)
        served.process.terminate()
        with pytest.raises(ConnectionClosedOK, match="going away"):
            list(iter(feed.recv, None))
    eventually(lambda: is_refusing(served.port))
    upload.send(body[10:])
    answer = upload.getresponse()

    assert (answer.status, answer.headers["Connection"]) == (201, "close")
    assert json.load(answer)["stack"]["id"]
    assert served.process.wait(PATIENCE) == 0
    assert "Traceback" not in served.output
    served.start()
    assert api.settled() == {"late": "CREATE_COMPLETE"}
