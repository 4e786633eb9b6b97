"""Settings on objects that a resource does not own, such as a project's quotas or a user's roles.

A setting can carry no token, and may have had a value already. So its earlier value is stored
before it is written. A crash then loses nothing, and a delete undoes only what the resource did.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from orchestrator.cloud.client import Json

from .base import CloudType, Phase, Properties, Seen, Target, adding
from .contract.protocols import DeletesBeforeReplace

BEFORE = "settings_before"
APPLIED = "settings_applied"


class AppliesSettings(ABC):
    """Keeps settings, each under a key of the type's choosing. None stands for "not set"."""

    @abstractmethod
    def wanted_settings(self, target: Target) -> Json:
        """The settings that the properties ask for."""

    @abstractmethod
    def read_settings(self, target: Target, keys: Collection[str]) -> Json:
        """The present values of at least these settings. Those that are not set may be left out."""

    @abstractmethod
    def write_settings(self, target: Target, changes: Json) -> None: ...

    def restore_settings(self, target: Target, changes: Json) -> None:
        self.write_settings(target, changes)

    def is_asked_for(self, key: str, target: Target) -> bool:
        """Whether this update may overwrite a setting that someone has changed by hand."""
        return True

    def apply_settings(self, target: Target) -> Seen:
        """Take the next step. It is BUSY after the first, which only stores the earlier values."""
        wanted, before = self.wanted_settings(target), dict(target.attributes.get(BEFORE, {}))
        present = self.read_settings(target, {*wanted, *before})
        if new := {key: present.get(key) for key in wanted.keys() - before.keys()}:
            return Seen(Phase.BUSY, detail="Applying", attributes={BEFORE: before | new})
        applied = target.attributes.get(APPLIED, {})
        due = {
            key: value
            for key, value in wanted.items()
            if applied.get(key) != value or self.is_asked_for(key, target)
        }
        if changes := _differing(due, present):
            self.write_settings(target, changes)
        dropped = {key: before.pop(key) for key in before.keys() - wanted.keys()}
        if changes := _differing(dropped, present):
            self.restore_settings(target, changes)
        return Seen(attributes={BEFORE: before, APPLIED: wanted})

    def adopted_settings(self, target: Target) -> Json:
        """The attributes with which an adopted resource counts its settings as its own."""
        wanted = self.wanted_settings(target)
        return {BEFORE: dict.fromkeys(wanted), APPLIED: wanted}


class Setting(AppliesSettings, CloudType, DeletesBeforeReplace):
    """A type that is nothing but settings. `create` sends nothing, and `update` applies them."""

    synchronous = True
    is_updated_after_create = True

    @abstractmethod
    def properties_in(self, settings: Json, target: Target) -> Properties:
        """The properties that would ask for these settings."""

    def create(self, target: Target) -> Seen:
        return Seen(id=_id(target))

    def find(self, target: Target) -> list[str]:
        return [_id(target)]

    def observe(self, target: Target) -> Seen | None:
        """It is gone once all that it applied has been undone."""
        before, applied = (target.attributes.get(it, {}) for it in (BEFORE, APPLIED))
        present = self.read_settings(target, before)
        is_undone = all(present.get(key) in (None, before[key]) for key in applied)
        if is_undone and _differing(applied, present) and not target.changed:
            return None
        own = {key: present[key] for key in sorted(before) if present.get(key) is not None}
        found = self.properties_in(own, target)
        return Seen(id=target.id, attributes={"show": found}, properties=found)

    def update(self, target: Target) -> Seen | None:
        step = self.apply_settings(target)
        return step if step.phase is Phase.BUSY else self._observe_with(step.attributes, target)

    def delete(self, target: Target) -> None:
        before = target.attributes.get(BEFORE, {})
        present = self.read_settings(target, before)
        if changes := _differing({key: before[key] for key in before.keys() & present}, present):
            self.restore_settings(target, changes)

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        """Go by the properties, since Heat's id for a setting means nothing to the cloud."""
        return self._observe_with(self.adopted_settings(target), replace(target, id=_id(target)))

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Otherwise the old resource's delete would undo the settings that the two share."""
        return True

    def _observe_with(self, stored: Mapping[str, Any] | None, target: Target) -> Seen | None:
        attributes = {**target.attributes, **(stored or {})}
        return adding(self.observe(replace(target, attributes=attributes)), **(stored or {}))


def _differing(values: Json, present: Json) -> Json:
    return {key: value for key, value in sorted(values.items()) if present.get(key) != value}


def _id(target: Target) -> str:
    return str(uuid5(NAMESPACE_OID, target.token))
