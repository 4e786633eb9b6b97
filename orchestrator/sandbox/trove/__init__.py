from . import contents
from .instances import INVENTORS, service

__all__ = ["INVENTORS", "contents", "service"]
