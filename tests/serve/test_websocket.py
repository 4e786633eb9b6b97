import json

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.served import PATIENCE


def watch(user, path, origin=None, is_signed_in=True):
    cookie = f"sessionid={user.session.cookies['sessionid']}" if is_signed_in else "a=b"
    url = f"{user.url.replace('http', 'ws')}/live{path}"
    return connect(
        url, origin=origin or user.url, additional_headers={"Cookie": cookie}, proxy=None
    )


def code_it_ends_with(socket):
    while True:
        try:
            socket.recv(PATIENCE)
        except ConnectionClosed as closed:
            return closed.rcvd.code


def test_a_feed_resumes_from_a_number_and_starts_afresh_from_one_it_never_gave(user):
    page = user.run_example("capacity")
    before = user.settled(page)
    user.post(f"{page}signal/", resource=user.resource(page, "grow")["id"])

    with watch(user, f"{page}?since={before['sequence']}") as socket:
        first = next(filter(None, map(json.loads, socket)))
    with watch(user, f"{page}?since=999999") as socket:
        afresh = json.loads(socket.recv(PATIENCE))

    assert not first["is_snapshot"]
    assert first["events"][0]["reason"] == "Applied: from 4 to 6"
    assert afresh["is_snapshot"]


def test_a_feed_is_only_for_our_own_pages_and_ends_with_the_session(user):
    page = user.run_example("capacity")

    with pytest.raises(InvalidStatus), watch(user, page, origin="http://127.0.0.1:1"):
        pass
    with watch(user, page, is_signed_in=False) as socket, pytest.raises(ConnectionClosed):
        socket.recv(PATIENCE)
    with watch(user, page) as socket:
        assert json.loads(socket.recv(PATIENCE))["stack"]["name"] == "capacity"
        user.post("/accounts/logout/")
        assert code_it_ends_with(socket) == 4403
