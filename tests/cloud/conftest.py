import pytest
from requests.adapters import HTTPAdapter

from ..support.proxy import Proxy


@pytest.fixture
def proxy(request, monkeypatch):
    is_real = request.config.getoption("--cloud")
    return Proxy(monkeypatch, HTTPAdapter) if is_real else Proxy(monkeypatch)
