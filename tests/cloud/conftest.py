"""These tests run on the sandbox or, with `--cloud NAME`, on that entry of clouds.yaml.

They look at the cloud only through its API, as `world.api`.
"""

import pytest

from ..support.real import RealWorld
from ..support.world import World


@pytest.fixture
def world(request, transactional_db, monkeypatch):
    cloud = request.config.getoption("--cloud")
    world = RealWorld(monkeypatch, cloud) if cloud else World(monkeypatch)
    yield world
    world.promises.at_the_end()


def pytest_collection_modifyitems(config, items):
    """A real cloud has no switches for faults, and may lack a service. The sandbox has no users."""
    cloud = config.getoption("--cloud")
    offered = RealWorld.services(cloud) if cloud else None

    def can_run(item):
        needed = {name for it in item.iter_markers("needs") for name in it.args}
        return needed <= offered if cloud else "identity" not in needed

    config.hook.pytest_deselected(items=[it for it in items if not can_run(it)])
    items[:] = filter(can_run, items)
