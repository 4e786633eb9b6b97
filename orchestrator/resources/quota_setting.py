"""The base class for the types that set a project's quotas in one service."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any, ClassVar

from orchestrator.cloud.client import Json, Service
from orchestrator.cloud.errors import NotFound
from orchestrator.language.problems import Unacceptable

from .base import Instance, Properties, Seen, Target, adding
from .schema import Integer, Property, String
from .settings import BEFORE, Setting

PROJECT = String("The project's name or id.", required=True, refers_to="project")


def limits(**nouns: str) -> dict[str, Property]:
    """The properties for these quotas, each given with what it counts."""
    return {
        name: Integer(f"The most {noun}, or -1 for no limit.", min=-1, in_place=True)
        for name, noun in nouns.items()
    }


class QuotaSetting(Setting):
    """Its properties are `project` and the quotas, under the service's own names for them."""

    service: ClassVar[str]
    service_name: ClassVar[str]
    path: ClassVar[str] = "/os-quota-sets"
    envelope: ClassVar[str] = "quota_set"
    defaults_path: ClassVar[str] = "defaults"
    """What follows a project's path to get the quotas that it would have by default."""
    other_fields: ClassVar[Collection[str]] = ("id",)
    """What the service shows beside the quotas."""
    microversion: ClassVar[str | None] = None
    force: ClassVar[Json] = {}
    """The fields with which the service takes a quota that is below the project's usage."""
    is_admin_only = True
    unique, subject = ("project",), "project"

    def validate(self, properties: Properties) -> None:
        if properties.keys() <= {"project"}:
            usable = (name for name, it in self.properties.items() if it.in_place)
            raise Unacceptable("It sets no quota.", f"Give one of: {', '.join(usable)}.")

    def create(self, target: Target) -> Seen:
        """Look the project up here, where a refusal fails at once. A refused read is retried."""
        return replace(super().create(target), attributes={"project_id": self._stored_id(target)})

    def observe(self, target: Target) -> Seen | None:
        seen = super().observe(target)
        return seen and adding(seen, project_id=self._stored_id(target))

    def is_subject_gone(self, target: Target) -> bool:
        """Ask Keystone, since most services go on showing quotas for a deleted project."""
        try:
            target.cloud.identity.get(f"/projects/{self._stored_id(target)}")
        except NotFound:
            return True
        return False

    def wanted_settings(self, target: Target) -> Json:
        return {name: it for name, it in target.properties.items() if name != "project"}

    def adopted_settings(self, target: Target) -> Json:
        """Nothing tells what the quotas were, so a delete restores the defaults, as in Heat."""
        defaults, stored = self._read(target, self.defaults_path), super().adopted_settings(target)
        return stored | {BEFORE: {name: defaults.get(name) for name in stored[BEFORE]}}

    def property_for(self, key: str) -> str:
        return key

    def shares_keys_with(self, other: Instance, target: Target) -> bool:
        return other.type is self and other.attributes.get("project_id") == self._stored_id(target)

    def read_settings(self, target: Target, keys: Collection[str]) -> Json:
        return self._read(target) if keys and not self.is_subject_gone(target) else {}

    def write_settings(self, target: Target, changes: Json) -> None:
        self._api(target).put(self._path(target), {self.envelope: changes})

    def restore_settings(self, target: Target, changes: Json) -> None:
        # A quota that is set to the default's value would no longer follow that default.
        if self._read(target) | changes == self._read(target, self.defaults_path):
            self._api(target).delete(self._path(target))
        else:
            self.write_settings(target, changes | self.force)

    def properties_in(self, settings: Json, target: Target) -> Properties:
        return {"project": self._stored_id(target), **settings}

    def _api(self, target: Target) -> Service:
        return replace(target.cloud.service(self.service), microversion=self.microversion)

    def _read(self, target: Target, *below: str) -> dict[str, Any]:
        shown = self._api(target).get("/".join([self._path(target), *below]))[self.envelope]
        return {name: it for name, it in shown.items() if name not in self.other_fields}

    def _path(self, target: Target) -> str:
        return f"{self.path}/{self._stored_id(target)}"

    def _stored_id(self, target: Target) -> str:
        # The project's name may by now belong to another one.
        stored: str = target.attributes.get("project_id", "")
        return stored or target.cloud.id_of("project", target.properties["project"])
