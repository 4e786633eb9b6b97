import pytest

pytest.register_assert_rewrite("tests.support")

from .support.world import World  # noqa: E402


@pytest.fixture
def world(transactional_db, monkeypatch):
    world = World(monkeypatch)
    yield world
    world.promises.at_the_end()


def pytest_collection_modifyitems(items):
    for item in items:
        if "world" in item.fixturenames:
            item.add_marker(pytest.mark.django_db(transaction=True, databases="__all__"))
