"""Keystone's objects, as records in one project's sandbox.

Nothing here signs anyone in or grants anything. Hearth's own identity API never reads them.
"""

from . import grants
from .objects import STUBS, service

__all__ = ["STUBS", "grants", "service"]
