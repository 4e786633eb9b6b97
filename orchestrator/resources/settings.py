"""Settings on objects that a resource does not own, such as a project's quotas or a user's roles.

A setting can carry no token, and may have had a value already. So its earlier value is stored
before it is written. A crash then loses nothing, and a delete undoes only what the resource did.
Resources of one root stack may share a setting, and the last of them restores it.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar
from uuid import NAMESPACE_OID, uuid5

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError
from orchestrator.language.values import reveal

from .base import CloudType, Instance, Phase, Properties, Seen, Target, adding
from .contract.protocols import DeletesBeforeReplace

BEFORE = "settings_before"
APPLIED = "settings_applied"
INTENDED = "settings_intended"
"""Stored before a write, which may take effect though it fails."""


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

    @abstractmethod
    def property_for(self, key: str) -> str:
        """The property that asks for this setting."""

    def possible_sharers(self, target: Target) -> Sequence[tuple[Instance, bool]]:
        """The resources that may hold the same settings, each with whether it is staying."""
        return target.site.others_with(target.row_id, BEFORE)

    def shares_keys_with(self, other: Instance, target: Target) -> bool:
        """Whether a key stands for the same setting in both. It does if it holds all the ids."""
        return True

    def apply_settings(self, target: Target) -> Seen:
        """Take the next step. It is BUSY after the first, which only stores what will be done."""
        wanted, stored = self.wanted_settings(target), target.attributes.get(BEFORE, {})
        present = self.read_settings(target, {*wanted, *stored})
        applied = _applied(target.attributes, present)
        due = {
            key: value
            for key, value in wanted.items()
            if applied.get(key) != value or self.property_for(key) in target.changed
        }
        before = stored | self._earlier_values(target, due, present)
        if before != stored or wanted != target.attributes.get(INTENDED, {}):
            attributes = {BEFORE: before, APPLIED: applied, INTENDED: wanted}
            return Seen(Phase.BUSY, detail="Applying", attributes=attributes)
        if changes := _differing(due, present):
            self.write_settings(target, changes)
        self.undo_settings(target, before.keys() - wanted.keys(), present)
        return Seen(attributes={BEFORE: {key: before[key] for key in wanted}, APPLIED: wanted})

    def undo_settings(self, target: Target, keys: Collection[str], present: Json) -> None:
        """Restore those that nobody has changed since, unless another resource still wants them."""
        applied, values = _applied(target.attributes, present), dict(target.attributes[BEFORE])
        for other, is_staying in self._others(target):
            values |= other.get(INTENDED, {}) if is_staying else {}
        own = {it: values[it] for it in keys if it in applied and applied[it] == present.get(it)}
        if changes := _differing(own, present):
            self.restore_settings(target, changes)

    def adopted_settings(self, target: Target) -> Json:
        """The attributes with which an adopted resource counts its settings as its own."""
        wanted = self.wanted_settings(target)
        return {BEFORE: dict.fromkeys(wanted), APPLIED: wanted, INTENDED: wanted}

    def _earlier_values(self, target: Target, keys: Collection[str], present: Json) -> Json:
        """What each had before any resource set it. One that has been unset since had nothing."""
        found = dict(present)
        for other, _ in self._others(target):
            applied = _applied(other, present)
            found |= {k: it for k, it in other[BEFORE].items() if applied.get(k) == present.get(k)}
        found |= target.attributes.get(BEFORE, {})
        return {key: None if present.get(key) is None else found[key] for key in keys}

    def _others(self, target: Target) -> list[tuple[Json, bool]]:
        others = (it for it in self.possible_sharers(target) if BEFORE in it[0].attributes)
        alike = (it for it in others if self.shares_keys_with(it[0], target))
        return [(reveal(other.attributes), is_staying) for other, is_staying in alike]


class Setting(AppliesSettings, CloudType, DeletesBeforeReplace):
    """A type that is nothing but settings. `create` sends nothing, and `update` applies them."""

    synchronous = True
    is_updated_after_create = True
    subject: ClassVar[str]
    """The property that refers to the object whose settings these are."""

    @abstractmethod
    def is_subject_gone(self, target: Target) -> bool: ...

    @abstractmethod
    def properties_in(self, settings: Json, target: Target) -> Properties:
        """The properties that would ask for these settings."""

    def lock_id(self, target: Target) -> str:
        """Resources take turns, or one might undo a setting just as another takes it over."""
        kind = getattr(self.properties[self.subject], "refers_to", "")
        with suppress(CloudError):  # the action itself reports that
            return target.id_of(kind, target.properties[self.subject])
        return ""

    def create(self, target: Target) -> Seen:
        return Seen(id=_id(target))

    def find(self, target: Target) -> list[str]:
        return [_id(target)]

    def observe(self, target: Target) -> Seen | None:
        """A setting that was undone by hand is a difference, which only a repair sets back."""
        before = target.attributes.get(BEFORE, {})
        present = self.read_settings(target, before)
        own = {key: present[key] for key in sorted(before) if key in present}
        if not own and self.subject not in target.changed and self.is_subject_gone(target):
            return None
        found = self.properties_in(own, target)
        return Seen(id=target.id, attributes={"show": found}, properties=found)

    def update(self, target: Target) -> Seen | None:
        step = self.apply_settings(target)
        return step if step.phase is Phase.BUSY else self._observe_with(step.attributes, target)

    def delete(self, target: Target) -> None:
        if before := target.attributes.get(BEFORE):
            self.undo_settings(target, before, self.read_settings(target, before))

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        """Go by the properties, since Heat's id for a setting means nothing to the cloud."""
        return self._observe_with(self.adopted_settings(target), replace(target, id=_id(target)))

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        """Otherwise the old resource's delete would undo the settings that the two share."""
        return True

    def _observe_with(self, stored: Mapping[str, Any] | None, target: Target) -> Seen | None:
        attributes = {**target.attributes, **(stored or {})}
        return adding(self.observe(replace(target, attributes=attributes)), **(stored or {}))


def _applied(attributes: Mapping[str, Any], present: Json) -> Json:
    """The values that a resource last wrote, also in an action that did not finish."""
    intended = attributes.get(INTENDED, {}).items()
    return {**attributes.get(APPLIED, {}), **{k: it for k, it in intended if present.get(k) == it}}


def _differing(values: Json, present: Json) -> Json:
    return {key: value for key, value in sorted(values.items()) if present.get(key) != value}


def _id(target: Target) -> str:
    return str(uuid5(NAMESPACE_OID, target.token))
