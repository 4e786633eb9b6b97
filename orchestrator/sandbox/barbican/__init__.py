from . import containers, orders, secrets
from .api import service
from .containers import stub_container
from .secrets import stub_secret

STUBS = {"container": stub_container, "secret": stub_secret}

__all__ = ["STUBS", "containers", "orders", "secrets", "service"]
