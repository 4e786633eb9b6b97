"""The optional parts of the contract. The engine finds a type's protocols with `isinstance`.

A type has a protocol if it defines all of its members. Inheriting from the protocol is optional,
and lets a type checker compare the signatures.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from inspect import get_annotations
from typing import Any, ClassVar

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.listings import Listable

from ..differences import Drift
from .instance import Properties, Site
from .quotas import Find, Footprint
from .seen import Seen
from .target import BackupTarget, Target


class TypeProtocol(ABC):  # noqa: B024
    """Matches classes by their members, as `collections.abc` does.

    `isinstance` caches its answer for each class here, which it does not for a `typing.Protocol`.
    """

    @classmethod
    def __subclasshook__(cls, other: type) -> Any:
        is_protocol = TypeProtocol in cls.__bases__  # and not a type that inherits from one
        members = is_protocol and {*cls.__abstractmethods__, *get_annotations(cls)}
        return True if members and all(hasattr(other, it) for it in members) else NotImplemented


def protocol_methods() -> set[str]:
    return {name for it in TypeProtocol.__subclasses__() for name in it.__abstractmethods__}


# Planning


class DerivesProperties(TypeProtocol):
    @abstractmethod
    def derive(self, properties: Properties, site: Site) -> Properties:
        """Return extra values for an update to compare, read from the resources it refers to."""


class DeletesBeforeReplace(TypeProtocol):
    @abstractmethod
    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Whether the old object must be deleted before its replacement can be made."""


class ChoosesRegion(TypeProtocol):
    @abstractmethod
    def region(self, properties: Properties) -> Any:
        """For a nested type, the region of its stack. Empty means the enclosing stack's region.

        A change of region must force a replacement, since the old objects are found through the old
        row.
        """


def chosen_region(kind: object, properties: Properties) -> Any:
    return kind.region(properties) if isinstance(kind, ChoosesRegion) else ""


# Quotas


class UsesQuota(TypeProtocol):
    @abstractmethod
    def footprint(self, properties: Properties, find: Find) -> Footprint:
        """Return the quota that one object uses. Some properties may be unknown."""


class FreesPartOfQuota(TypeProtocol):
    @abstractmethod
    def footprint_freed(self, properties: Properties, find: Find) -> Footprint:
        """Return the quota that a delete frees, where that is less than the `footprint`."""


class ThrottledByQuota(TypeProtocol):
    """Throttles creates in a service that accepts more parallel requests than its quota allows."""

    quota_service: ClassVar[str]
    """Types that name the same service share one throttle."""

    @abstractmethod
    def quota_left(self, cloud: Cloud) -> Mapping[str, float]: ...

    @abstractmethod
    def quota_needed(self, target: Target) -> Mapping[str, float]: ...


# Creating, changing and deleting


class Prepares(TypeProtocol):
    @abstractmethod
    def prepare(self, target: Target) -> Mapping[str, Any]:
        """Return attributes to store before the create request, such as a key. No cloud calls."""


class Locks(TypeProtocol):
    @abstractmethod
    def lock_id(self, target: Target) -> str:
        """The id of an object that accepts one change at a time, to lock during an action.

        Empty if no lock is needed.
        """


class HandsOver(TypeProtocol):
    @abstractmethod
    def release(self, target: Target) -> Seen | None:
        """Free what the object's replacement needs, such as an address."""

    @abstractmethod
    def restore(self, target: Target) -> Seen | None:
        """Undo `release`."""


class Suspendable(TypeProtocol):
    @abstractmethod
    def suspend(self, target: Target) -> Seen | None: ...

    @abstractmethod
    def resume(self, target: Target) -> Seen | None: ...


class DeletesLeftovers(TypeProtocol):
    @abstractmethod
    def delete_leftovers(self, target: Target) -> None:
        """Delete the extra objects that `create` made, such as a server's ports.

        It is called when the main object is gone or was never created.
        """


@dataclass(frozen=True)
class Blocker:
    """Something that uses an object, and so prevents its deletion."""

    title: str
    ids: Collection[str]
    """The objects whose change or deletion may remove the blocker, such as a port and its
    server.
    """


class ReportsBlockers(TypeProtocol):
    @abstractmethod
    def blockers(self, target: Target) -> list[Blocker]:
        """Return the users of the object that would block its deletion."""


# Backups


class BacksUp(TypeProtocol):
    """Saves an object's data, for snapshots and `deletion_policy: Snapshot`.

    To restore it, the type's `create` must make the object from `target.backup` if that is set.
    `update` is called next.
    """

    @abstractmethod
    def create_backup(self, backup: BackupTarget, *, while_in_use: bool) -> str | None:
        """Start a backup that bears the token, and return its id. None if the object is gone.

        Without `while_in_use`, raise `NotYet` until nothing can write to the object any more.
        """

    @abstractmethod
    def find_backups(self, backup: BackupTarget) -> list[str]:
        """Return the ids of all backups that bear the token."""

    @abstractmethod
    def observe_backup(self, backup: BackupTarget) -> Seen | None: ...

    @abstractmethod
    def delete_backup(self, backup: BackupTarget) -> None:
        """Start the delete, unless it has begun."""


class DeletesOthers(TypeProtocol):
    @abstractmethod
    def deleted_with_it(self, properties: Properties) -> Collection[str]:
        """Return the ids of the objects that the cloud deletes with this one. No cloud calls."""


# Objects that join or change others


class Association(TypeProtocol):
    """An object whose id is built from the ids of the objects that it joins.

    Two resources may stand for one association, which is removed when the last of them is deleted.
    This protocol has no members, so a type must inherit from it.
    """


class AltersOthers(TypeProtocol):
    @abstractmethod
    def altered_ids(self, target: Target) -> Collection[str]:
        """Return the ids of other objects whose attributes this one changes. No cloud calls."""


class AttachesToServer(TypeProtocol):
    @abstractmethod
    def attached_server(self, physical_id: str) -> str:
        """Return the id of the server, which must not be suspended while this is detached."""


# Serving an application


class RunsApplication(TypeProtocol):
    """A server, which is taken out of its pools before it is interrupted."""

    @abstractmethod
    def known_as(self, attributes: Mapping[str, Any]) -> Collection[str]:
        """Return the id, name and addresses by which a pool or a metric may refer to it."""

    @abstractmethod
    def is_interrupted_by(self, changed: Collection[str]) -> bool:
        """Whether a change of these properties in place may stop its application."""


class Backend(TypeProtocol):
    """An entry in a load balancer's pool, which sends connections to one address."""

    @abstractmethod
    def backend_address(self, properties: Properties) -> str: ...

    @abstractmethod
    def passes_probes(self, attributes: Mapping[str, Any]) -> bool | None:
        """Whether the application answers, or nothing probes it. None if that is not yet known."""

    @abstractmethod
    def drain(self, target: Target) -> Seen | None:
        """Stop new connections, and let the open ones finish."""

    @abstractmethod
    def rejoin(self, target: Target) -> Seen | None:
        """Undo `drain`."""


# Reading and adopting


class ObservesInBatch(TypeProtocol):
    @abstractmethod
    def observe_all(self, target: Target) -> Mapping[str, Seen | None]:
        """Observe all objects of this type with the stack's token in one listing, keyed by id."""


class ListsObjects(TypeProtocol):
    """Lets a drift scan read many objects at once. Without it, each one is observed."""

    @abstractmethod
    def list_objects(self, targets: Sequence[Target]) -> Mapping[str, Json]:
        """Return, by id, the objects of these targets of one stack and region.

        It may hold others too. One that it lacks is observed.
        """

    @abstractmethod
    def read_listed(self, listed: Json, target: Target) -> Seen | None:
        """Return the phase and `properties` of one listed object, with no request for it."""


class SharesListings(TypeProtocol):
    """Lets scans and polls pass over an object while its project's listings show no change."""

    @abstractmethod
    def listed_as(self, physical_id: str) -> Sequence[tuple[Listable, str]]:
        """Return each collection and key that a scan's result depends on, the object's own first.

        Return none if the result depends on anything else.
        """


class DetectsDrift(TypeProtocol):
    """Takes the place of the generic comparison. Hearth's own types do not use it."""

    service_name: ClassVar[str]
    """The service that `detect_drift` calls, as users know it, such as "Nova"."""

    @abstractmethod
    def detect_drift(self, targets: Sequence[Target]) -> Drift:
        """Find drift in objects of one stack and region, from a listing and no per-object calls."""


class ComparesProperties(TypeProtocol):
    """For a type whose `observe` gives no `Seen.properties`. Hearth's own types do not use it."""

    @abstractmethod
    def differing_properties(self, target: Target) -> Collection[str]:
        """Return the properties in which the object differs from the template.

        It is called in an adoption and a drift scan, with freshly observed `target.attributes`.
        """


class ReadsProperties(TypeProtocol):
    @abstractmethod
    def actual_properties(self, shown: Mapping[str, Any], cloud: Cloud) -> Properties:
        """Return the properties that would define this object, as far as the cloud shows them.

        `shown` is its `show` attribute. An import writes these, and a takeover compares with them.
        """


class Restamps(TypeProtocol):
    @abstractmethod
    def restamp(self, target: Target) -> Seen | None:
        """Put this stack's tokens on an adopted object, replacing any former ones."""
