import socket

import pytest
import requests

from tests.support.served import HEARTH, PATIENCE, User


def test_an_ipv6_host_may_be_written_in_brackets(unstarted):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6 loopback.")
    unstarted.url = f"http://[::1]:{unstarted.port}"

    unstarted.start(HEARTH, "serve", "--host", "[::1]", "--port", str(unstarted.port))

    assert unstarted.link.startswith(f"{unstarted.url}/")
    user = User(unstarted)
    assert user.settled(user.run_example("empty_group"))["stack"]["state"] == "COMPLETE"


def test_a_public_url_may_have_an_ipv6_address(unstarted):
    unstarted.environment["HEARTH_PUBLIC_URL"] = "http://[2001:db8::1]:8000"
    unstarted.start()

    def status(host):
        address, headers = f"{unstarted.url}/healthz", {"Host": f"{host}:8000"}
        return requests.get(address, headers=headers, timeout=PATIENCE).status_code

    assert (status("[2001:db8::1]"), status("[2001:db8::2]")) == (200, 400)
