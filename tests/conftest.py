import shutil

import pytest

pytest.register_assert_rewrite("tests.support")

from .support.served import Served, User  # noqa: E402
from .support.world import World  # noqa: E402


@pytest.fixture
def world(transactional_db, monkeypatch):
    world = World(monkeypatch)
    yield world
    world.promises.at_the_end()


def pytest_addoption(parser):
    parser.addoption("--cloud", help="Run tests/cloud on this entry of clouds.yaml.")


@pytest.fixture
def new_server(tmp_path):
    """Not started, and with no data yet."""
    server = Served(tmp_path)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def first_started(tmp_path_factory):
    server = Served(tmp_path_factory.mktemp("first"))
    server.start()
    server.stop()
    return server.environment["HEARTH_DATA_DIR"]


@pytest.fixture
def served(new_server, first_started):
    """Copies the data of a first start, which is quicker than migrating."""
    shutil.copytree(first_started, new_server.environment["HEARTH_DATA_DIR"])
    new_server.start()
    yield new_server
    assert "Traceback" not in new_server.output


@pytest.fixture
def user(served):
    return User(served)


def pytest_collection_modifyitems(items):
    for item in items:
        if "world" in item.fixturenames:
            item.add_marker(pytest.mark.django_db(transaction=True, databases="__all__"))
