import pytest

from tests.browser.conftest import browser, open_tab, page  # noqa: F401
from tests.support.cluster import Cluster
from tests.support.remote import Remote
from tests.support.servers import Postgres, Redis


@pytest.fixture
def new_cluster(tmp_path):
    """PostgreSQL and Redis, but no process of Hearth's yet."""
    with Postgres() as postgres, Redis() as redis, Cluster(tmp_path, postgres, redis) as cluster:
        yield cluster


@pytest.fixture
def cluster(new_cluster):
    new_cluster.start()
    new_cluster.api = Remote(new_cluster.webs[0].url)
    return new_cluster


@pytest.fixture
def served(cluster):
    """The web process that the browser uses."""
    return cluster.webs[0]
