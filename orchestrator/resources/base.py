"""The core of the contract between the engine and a resource type.

A type is its declarations (`contract/declarations.py`) and the actions below. Everything else is
optional (`contract/protocols.py`).
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from orchestrator.language.values import is_secret, reveal, secret

from .contract.declarations import Claim, Declarations, may_set
from .contract.instance import Instance, Properties, Site
from .contract.quotas import Find, Footprint, QuotaLimit
from .contract.seen import Phase, Seen, adding
from .contract.target import TOKEN_PREFIX, Target

__all__ = [
    "TOKEN_PREFIX",
    "Claim",
    "CloudType",
    "Find",
    "Footprint",
    "Instance",
    "Phase",
    "Properties",
    "QuotaLimit",
    "ResourceType",
    "Seen",
    "Site",
    "Target",
    "adding",
    "may_set",
]

Allowance = QuotaLimit
"""The name under which released plug-ins import it for their `footprint`."""


class ResourceType(Declarations):
    """The base of all resource types. A direct subclass exists only in Hearth's database, and a
    `CloudType` in a cloud.

    Actions must not block. An action that leaves its object BUSY is called again once the object is
    idle, and after any crash, so it must read the object first and do only the step that is still
    missing. The exception is `create`, which the engine never repeats without searching for the
    token. The request that creates the object must be the last one in `create`.

    To wait for something else, raise `NotYet`. The action is then retried until the deadline.
    """

    def create(self, target: Target) -> Seen:
        return Seen(id=target.name)

    def observe(self, target: Target) -> Seen | None:
        return Seen()

    def update(self, target: Target) -> Seen | None:
        return Seen()

    def delete(self, target: Target) -> Seen | None:
        return None

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        """Take over an object from a stack export. `target.id` is its id in the export.

        `data` is the exported `resource_data`, plus the exported metadata under the key "metadata".
        """
        seen = self.create(target)
        attributes = dict(seen.attributes or {})
        for name, exported in self.portable.items():
            fresh, value = attributes.get(name, {}), data.get(exported)
            if isinstance(value, type(reveal(fresh))):
                attributes[name] = secret(value) if is_secret(fresh) else value
        is_found_by_row = seen.id == target.row_id
        return Seen(id=seen.id if is_found_by_row else target.id or seen.id, attributes=attributes)


class CloudType(ResourceType, ABC):
    """A type whose methods call a cloud, and so run on the thread pool."""

    service_name: ClassVar[str] = "The cloud"
    """The service that holds its objects, as users know it, such as "Nova"."""
    synchronous: ClassVar[bool] = False
    """Whether creation is quick, so that the engine observes a new object without a delay."""

    @property
    def carries_token(self) -> bool:
        """If not, `find` goes by what is unique, and so may find someone else's object.

        The engine then refuses to create one that exists, and never deletes one as an orphan.
        """
        return True

    @abstractmethod
    def find(self, target: Target) -> list[str]:
        """The ids of all objects that bear the target's token."""

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        seen = self.observe(target) if target.id else None
        return seen and replace(seen, id=target.id)
