"""The argument of a type's actions."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from random import Random
from typing import Any

from orchestrator.cloud.client import Cloud

from .instance import Properties, Site

TOKEN_PREFIX = "hearth-"


@dataclass(frozen=True)
class Target:
    """The argument of a type's actions. Its values are all known, and secrets are unwrapped."""

    cloud: Cloud
    site: Site
    random: Random
    name: str
    """A name for the object, should the template give none."""
    id: str
    row_id: str
    root_id: str
    properties: Properties
    changed: Collection[str]
    attributes: Mapping[str, Any]
    action: str
    now: datetime
    started_at: datetime
    """When this action began."""
    operation_started_at: datetime
    metadata: Mapping[str, Any]
    """The resource's own `metadata` key, beside its properties."""
    suspended: bool = False
    """Whether its stack has suspended it."""
    drifted: Collection[str] = ()
    """In a repair, the `Difference.what` of each drift that `update` must correct.

    Those that are properties are in `changed` too.
    """
    redefined: Collection[str] = ()
    """Those of `changed` that the template changes, whether or not they have drifted too."""
    kept: Collection[str] = ()
    """The properties that `update` must leave as they are in the cloud, though they may differ.

    They are accepted or ignored, or have drift that no one has asked to repair. This matters only
    to a type that writes more than what has `changed`.
    """
    is_missing: bool = False
    """Whether the object was missing when it was last read."""
    is_drained: bool = False
    """For an entry in a pool, whether Hearth has stopped its new connections."""
    referent: Callable[[str, str], str | None] = lambda kind, name: None
    """Returns the id that a name in `properties` had when it was applied, if that is on record."""
    backup: str = ""
    """The id of the backup that `create` makes it from, if a snapshot is or was restored."""

    @property
    def token(self) -> str:
        """A string unique to this object. `create` stamps it on, and `find` searches for it."""
        return TOKEN_PREFIX + self.row_id

    @property
    def stack_token(self) -> str:
        """A string on all objects of the root stack, so that one listing finds them."""
        return TOKEN_PREFIX + self.root_id

    def id_of(self, kind: str, name_or_id: str) -> str:
        """Like `Cloud.id_of`, but with no request for a UUID or for a name that is on record."""
        is_id = re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", name_or_id)
        known = self.referent(kind, name_or_id) or (is_id and name_or_id)
        return known or self.cloud.id_of(kind, name_or_id)

    @staticmethod
    def is_token(text: str) -> bool:
        return re.fullmatch(f"{TOKEN_PREFIX}[0-9a-f-]{{36}}", text) is not None

    def stamped(self, text: str, longest: int = 255) -> str:
        """Append the token to a name or description, cutting the text if it is too long."""
        return f"{text[: longest - len(self.token) - 1]} {self.token}".lstrip()

    @staticmethod
    def unstamped(text: str) -> str:
        """Strip any trailing token, since an adopted object may still carry its former one."""
        own, _, last = text.rpartition(" ")
        return own if Target.is_token(last) else text


@dataclass(frozen=True)
class BackupTarget:
    """The argument of the methods of `BacksUp`. The resource itself may be long gone."""

    cloud: Cloud
    name: str
    """A name for the backup."""
    token: str
    """A string unique to this backup."""
    source_id: str
    """The id of the object that it is a backup of."""
    id: str
    """The backup's own id, once it is known."""
