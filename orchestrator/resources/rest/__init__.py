"""Base classes that derive a type's actions from a description of its REST collection."""

from .asynchronous import AsyncRestType
from .base import RestType
from .markers import InMap, InTags, InText, NoMarker

__all__ = ["AsyncRestType", "InMap", "InTags", "InText", "NoMarker", "RestType"]
