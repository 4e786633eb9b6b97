from .api import service

__all__ = ["service"]
