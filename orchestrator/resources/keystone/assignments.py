"""Roles, and their assignment to users and groups that exist."""

import json
from collections.abc import Iterable

from orchestrator.cloud.client import Json
from orchestrator.language.values import is_known

from ..base import Claim, Properties, Target
from ..rest import InText
from ..schema import String
from ..settings import BEFORE, Setting
from .base import NAME, KeystoneType
from .grants import ROLES, Grants, are_orphaned, roles_among


class Role(KeystoneType):
    """A name that the services' policies give rights to."""

    name = "OS::Keystone::Role"
    path, envelope = "/roles", "role"
    marker = InText("description")
    findable_as = "role"
    properties = {
        "name": NAME,
        "domain": String("The only domain that has it, by name or id.", refers_to="domain"),
    }
    example = "it: {type: OS::Keystone::Role}"
    example_change = {"name": {"get_param": "OS::stack_id"}}

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield Claim("name", (self.name, properties.get("name"), properties.get("domain", "")))

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return bool(old.get("name")) and set(self.claims(old)) == set(self.claims(new))


class _Assignment(Grants, Setting):
    service, service_name = "identity", "Keystone"
    is_admin_only = True

    def claims(self, properties: Properties) -> Iterable[Claim]:
        """So that a renamed resource keeps its roles, where a delete would revoke them."""
        roles = properties.get("roles")
        for item in roles if isinstance(roles, list) and is_known(roles) else ():
            role = json.dumps(item, sort_keys=True)
            yield Claim("role", (self.name, properties.get(self.actor), role))

    def actor_id(self, target: Target) -> str:
        return target.cloud.id_of(self.actor, target.properties[self.actor])

    def is_subject_gone(self, target: Target) -> bool:
        return are_orphaned(target.attributes.get(BEFORE, ()), target)

    def properties_in(self, settings: Json, target: Target) -> Properties:
        return {"roles": roles_among(settings)}


class UserRoleAssignment(_Assignment):
    """Gives roles to a user."""

    name = "OS::Keystone::UserRoleAssignment"
    actor = subject = "user"
    properties = {
        "user": String("The user's name or id.", required=True, in_place=True, refers_to="user"),
        "roles": ROLES,
    }
    example = """
        project: {type: OS::Keystone::Project}
        user: {type: OS::Keystone::User}
        other: {type: OS::Keystone::User}
        it:
          type: OS::Keystone::UserRoleAssignment
          properties:
            user: {get_resource: user}
            roles: [{role: reader, project: {get_resource: project}}]
    """
    example_change = {"user": {"get_resource": "other"}}


class GroupRoleAssignment(_Assignment):
    """Gives roles to a group."""

    name = "OS::Keystone::GroupRoleAssignment"
    actor = subject = "group"
    properties = {
        "group": String("The group's name or id.", required=True, in_place=True, refers_to="group"),
        "roles": ROLES,
    }
    example = """
        domain: {type: OS::Keystone::Domain}
        group: {type: OS::Keystone::Group, properties: {domain: {get_resource: domain}}}
        it:
          type: OS::Keystone::GroupRoleAssignment
          properties:
            group: {get_resource: group}
            roles: [{role: reader, domain: {get_resource: domain}}]
    """
    example_change = {"roles": [{"role": "member", "domain": {"get_resource": "domain"}}]}
