"""The argument of a type's actions."""

import re
from collections.abc import Collection, Mapping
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
    """The `Difference.what` of each drift that a scan found. `update` must correct them."""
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
