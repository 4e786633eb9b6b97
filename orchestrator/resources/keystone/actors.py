"""Users and groups, which Keystone calls actors."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from orchestrator.cloud.client import Json

from ..base import Phase, Properties, Seen, Target, adding
from ..schema import List, SecretString, String
from ..settings import BEFORE
from .base import DESCRIPTION, DOMAIN, ENABLED, NAME, KeystoneType
from .grants import ROLES, Grants, groups_among, roles_among


class _Actor(Grants, KeystoneType):
    """It shows only the roles and groups that its own properties gave it.

    Any others may belong to a role assignment resource, or to an operator.
    """

    unique = ("name", "domain")
    unsent = ("roles", "groups")

    def lock_id(self, target: Target) -> str:
        """It takes turns with the role assignments that name it."""
        return target.id

    def get(self, target: Target) -> Json | None:
        if (shown := super().get(target)) is None:
            return None
        held = self.read_settings(target, target.attributes.get(BEFORE, ()))
        lists = {"roles": roles_among(held), "groups": groups_among(held)}
        return shown | {name: it for name, it in lists.items() if name in self.properties}

    def properties_in(self, shown: Json) -> Properties:
        return super().properties_in(shown) | {"roles": shown["roles"]}

    def update(self, target: Target) -> Seen | None:
        if {*self.unsent}.isdisjoint(target.changed):
            return super().update(target)
        if (step := self.apply_settings(target)).phase is Phase.BUSY:
            return step
        stored = step.attributes or {}
        seen = super().update(replace(target, attributes={**target.attributes, **stored}))
        return adding(seen, **stored)

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        stored = self.adopted_settings(target)
        return adding(super().adopt(replace(target, attributes=stored), data), **stored)


class User(_Actor):
    """A person or a program that signs in to the cloud."""

    name = "OS::Keystone::User"
    path = "/users"
    envelope = findable_as = actor = "user"
    properties = {
        "name": NAME,
        "domain": DOMAIN,
        "description": DESCRIPTION,
        "enabled": ENABLED,
        "email": String("Its email address.", in_place=True),
        "password": SecretString("Its password.", in_place=True),
        "default_project": String(
            "The project that it signs in to, unless it names one.",
            in_place=True,
            refers_to="project",
        ),
        "groups": List(
            "The names or ids of its groups.",
            of=String(refers_to="group"),
            in_place=True,
            is_set=True,
            after_create=True,
        ),
        "roles": ROLES,
    }
    attributes = {
        "name": "Its name.",
        "default_project_id": "The id of its default project.",
        "domain_id": "Its domain's id.",
        "enabled": "Whether it may sign in.",
        "password_expires_at": "When its password expires.",
    }
    example = """
        project: {type: OS::Keystone::Project}
        group: {type: OS::Keystone::Group}
        it:
          type: OS::Keystone::User
          properties: {roles: [{role: reader, project: {get_resource: project}}]}
    """
    example_change = {
        "password": "correct horse 7",
        "groups": [{"get_resource": "group"}],
        "roles": [{"role": "member", "project": {"get_resource": "project"}}],
    }

    def fields(self, target: Target, names: Collection[str]) -> Json:
        """A password that the template drops stays. Null would lock the user out."""
        fields = super().fields(target, names)
        return {key: it for key, it in fields.items() if it or key != "password"}


class Group(_Actor):
    """A set of users who all have its roles."""

    name = "OS::Keystone::Group"
    path = "/groups"
    envelope = findable_as = actor = "group"
    properties = {"name": NAME, "domain": DOMAIN, "description": DESCRIPTION, "roles": ROLES}
    example = """
        project: {type: OS::Keystone::Project}
        it: {type: OS::Keystone::Group}
    """
    example_change = {"roles": [{"role": "reader", "project": {"get_resource": "project"}}]}
