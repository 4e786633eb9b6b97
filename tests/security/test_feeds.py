import pytest
from django.test import Client

from dashboard.live import consumers

from ..support.identity import add_user
from ..support.sockets import watching
from ..support.world import hot


@pytest.fixture
def ada(world):
    return add_user(world.project, "reader")


@pytest.fixture
def client(ada):
    (client := Client()).force_login(ada)
    return client


def test_a_feed_is_only_for_our_own_pages(world, client, settings):
    def is_served(origin):
        with watching(client, f"/live/projects/{world.project.id}/", origin) as socket:
            return socket.hear() is not None

    own = ["http://testserver", "https://testserver"]
    public = ["http://hearth.test", "https://hearth.test"]
    foreign = ["http://testserver:81", "https://hearth.test.invalid", "null", ""]

    assert list(filter(is_served, own + public + foreign)) == own
    settings.HEARTH_PUBLIC_URL = "https://hearth.test"
    assert list(filter(is_served, own + public + foreign)) == [own[1], public[1]]


@pytest.mark.parametrize("loss", ["sign-out", "removal", "deactivation", "new password"])
def test_feeds_end_when_access_does(world, ada, client, monkeypatch, loss):
    monkeypatch.setattr(consumers, "POLL_SECONDS", 0.05)
    stack = world.create(hot(""))

    with (
        watching(client, f"/live/stacks/{stack.id}/") as page,
        watching(client, f"/live/projects/{world.project.id}/") as listing,
        watching(client, "/live/overview/") as overview,
    ):
        assert all("shop" in socket.hear() for socket in (page, listing))
        assert "Your one stack" in overview.hear()
        match loss:
            case "sign-out":
                client.post("/accounts/logout/")
            case "removal":
                ada.memberships.all().delete()
            case "deactivation":
                ada.is_active = False
            case "new password":
                ada.set_password("another one")
        ada.save()

        for socket in (page, listing, overview):
            assert any(socket.hear() == consumers.ACCESS_ENDED for _ in range(5))
