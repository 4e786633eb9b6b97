import json

from tests.support.served import PATIENCE


def test_a_feed_resumes_from_a_number_and_starts_afresh_from_one_it_never_gave(user):
    page = user.run_example("capacity")
    user.settled(page)
    before = user.snapshot(page)  # the first one at rest may have read its number a moment sooner
    user.post(f"{page}signal/", resource=user.resource(page, "grow")["id"])

    with user.watch(f"{page}?since={before['sequence']}") as socket:
        first = next(filter(None, map(json.loads, socket)))
    with user.watch(f"{page}?since=999999") as socket:
        afresh = json.loads(socket.recv(PATIENCE))

    assert not first["is_snapshot"]
    assert first["events"][0]["reason"] == "Applied: from 4 to 6"
    assert afresh["is_snapshot"]
