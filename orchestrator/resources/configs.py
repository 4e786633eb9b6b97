"""The base class of software configs, and lookups for the resources that use them."""

from abc import ABC, abstractmethod
from typing import Any

from orchestrator.language.values import reveal

from .base import Instance, Properties, ResourceType, Seen, Site, Target

UNGROUPED = "Heat::Ungrouped"
COMPONENT = "component"
"""The group of a config that holds one script for each of several actions."""


class Config(ResourceType, ABC):
    """A software config. It is replaced on any change, and its reference is its row's id."""

    attributes = {"config": "Its content."}

    @abstractmethod
    def content(self, me: Instance) -> Any: ...

    def create(self, target: Target) -> Seen:
        return Seen(id=target.row_id)

    def read(self, me: Instance, name: str) -> Any:
        return self.content(me) if name == "config" else self.describe(me)

    def describe(self, me: Instance) -> Properties:
        given = me.properties
        return {
            "id": me.id,
            "name": me.physical_name,
            "group": given.get("group", UNGROUPED),
            "config": self.content(me),
            "inputs": given.get("inputs", []),
            "outputs": given.get("outputs", []),
            "options": given.get("options", {}),
        }


def find_config(config_id: Any, site: Site) -> Properties | None:
    """Describe the config with this id, with its secrets still marked. None if there is none."""
    found = site.find(reveal(config_id))
    return found.type.describe(found) if found and isinstance(found.type, Config) else None


def marked_text_of(text_or_id: Any, site: Site) -> Any:
    """The content of the config with this id, or else the text itself. Heat accepts either."""
    config = find_config(text_or_id, site)
    return config["config"] if config else text_or_id


def text_of(text_or_id: str, site: Site) -> str:
    return str(reveal(marked_text_of(text_or_id, site)) or "")
