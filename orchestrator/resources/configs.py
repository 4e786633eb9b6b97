"""Software configs, as the resources that use them see them."""

from abc import ABC, abstractmethod
from typing import Any

from orchestrator.language.values import reveal

from .base import Instance, Properties, ResourceType, Seen, Site, Target

UNGROUPED = "Heat::Ungrouped"


class Config(ResourceType, ABC):
    """Never changed, only replaced. Its reference is its row's id, by which others find it."""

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
    """Its secrets are still marked."""
    found = site.find(reveal(config_id))
    return found.type.describe(found) if found and isinstance(found.type, Config) else None


def marked_text_of(text_or_id: Any, site: Site) -> Any:
    """Where Heat takes text, it also takes the id of a config that holds the text."""
    config = find_config(text_or_id, site)
    return config["config"] if config else text_or_id


def text_of(text_or_id: str, site: Site) -> str:
    return str(reveal(marked_text_of(text_or_id, site)) or "")
