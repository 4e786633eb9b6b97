from . import contents
from .instances import STUBS, service

__all__ = ["STUBS", "contents", "service"]
