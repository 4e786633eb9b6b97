import pytest

from ..support.heat import MEMBER, SHOP, Heat


@pytest.fixture
def heat(world):
    return Heat(world)


@pytest.fixture
def shop(heat):
    """A scaling group of two child templates, each with a server."""
    return heat.create(SHOP, files={"member.yaml": MEMBER})
