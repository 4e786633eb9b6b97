"""Domains, and the projects in them."""

from contextlib import suppress

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import Conflict, NotFound, NotOffered

from ..base import Properties, Target
from ..schema import List, String
from .base import DESCRIPTION, DOMAIN, ENABLED, NAME, KeystoneType


class Domain(KeystoneType):
    """A namespace for projects, users and groups. Deleting it deletes them all."""

    name = "OS::Keystone::Domain"
    path, envelope = "/domains", "domain"
    findable_as = holds_data = "domain"
    unique = ("name",)
    properties = {"name": NAME, "description": DESCRIPTION, "enabled": ENABLED}
    example = "it: {type: OS::Keystone::Domain}"
    example_change = {"description": "The sales department"}

    def delete(self, target: Target) -> None:
        with suppress(NotFound):
            self.put(target, {"enabled": False})  # Keystone deletes only a disabled domain
            self.send_delete(target)


class Project(KeystoneType):
    """An owner of servers, networks and volumes. Deleting it puts them out of reach."""

    name = "OS::Keystone::Project"
    path, envelope = "/projects", "project"
    findable_as = holds_data = "project"
    unique = ("name", "domain")
    properties = {
        "name": NAME,
        "domain": DOMAIN,
        "description": DESCRIPTION,
        "enabled": ENABLED,
        "parent": String("The name or id of the project above it.", refers_to="project"),
        "tags": List("Its tags.", of=String(), default=[], in_place=True, is_set=True),
    }
    attributes = {
        "name": "Its name.",
        "parent_id": "The id of the project above it, or else of its domain.",
        "domain_id": "Its domain's id.",
        "enabled": "Whether it may be used.",
        "is_domain": "Whether it acts as a domain.",
    }
    example = "it: {type: OS::Keystone::Project}"
    example_change = {"description": "The web shop", "tags": ["web"]}

    def properties_in(self, shown: Json) -> Properties:
        found = super().properties_in(shown)
        return found | {"parent": None} if shown["parent_id"] == shown["domain_id"] else found

    def delete(self, target: Target) -> None:
        """Also delete the security group that Neutron gives each project, unless it is in use."""
        self.send_delete(target)
        network, own = target.cloud.network, {"name": "default", "project_id": target.id}
        with suppress(NotOffered, Conflict):
            for group in network.list("/security-groups", "security_groups", **own):
                if own.items() <= group.items():
                    network.delete(f"/security-groups/{group['id']}")
