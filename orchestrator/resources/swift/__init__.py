"""The types that live in Swift."""

from .containers import Bucket, Container

TYPES = [Bucket, Container]
