import pytest

from ..support.proxy import Proxy


@pytest.fixture
def proxy(monkeypatch):
    return Proxy(monkeypatch)
