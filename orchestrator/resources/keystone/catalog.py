"""The entries of the service catalog."""

from collections.abc import Collection
from urllib.parse import quote, unquote

from orchestrator.cloud.client import Json

from ..base import Properties, Target
from ..rest import InText
from ..schema import String
from .base import DESCRIPTION, ENABLED, NAME, KeystoneType


class Region(KeystoneType):
    """A part of the cloud that has its own endpoints."""

    name = "OS::Keystone::Region"
    path, envelope = "/regions", "region"
    marker = InText("description")
    findable_as = "region"
    unique = ("id",)
    properties = {
        "id": String("Its id, which is stored URL-encoded. Keystone picks one if it is left out."),
        "parent_region": String("The id of the region above.", in_place=True, refers_to="region"),
        "description": DESCRIPTION,
        "enabled": ENABLED,
    }
    example = """
        parent: {type: OS::Keystone::Region}
        it:
          type: OS::Keystone::Region
          properties: {id: {list_join: [" ", [north, {get_param: "OS::stack_id"}]]}}
    """
    example_change = {"parent_region": {"get_resource": "parent"}}

    def fields(self, target: Target, names: Collection[str]) -> Json:
        fields = super().fields(target, names)
        return fields | {"id": quote(fields["id"], safe="")} if "id" in fields else fields

    def properties_in(self, shown: Json) -> Properties:
        return super().properties_in(shown) | {"id": unquote(shown["id"])}

    def object_path(self, target: Target) -> str:
        return f"{self.path}/{quote(target.id, safe='')}"


class Service(KeystoneType):
    """A service in the catalog."""

    name = "OS::Keystone::Service"
    path, envelope = "/services", "service"
    findable_as = "service"
    properties = {
        "name": NAME,
        "description": DESCRIPTION,
        "type": String("What clients look for, such as `dns`.", required=True, in_place=True),
        "enabled": ENABLED,
    }
    example = "it: {type: OS::Keystone::Service, properties: {type: billing}}"
    example_change = {"type": "rating"}


class Endpoint(KeystoneType):
    """An address of a service in the catalog."""

    name = "OS::Keystone::Endpoint"
    path, envelope = "/endpoints", "endpoint"
    properties = {
        "name": NAME,
        "region": String("Its region's id.", in_place=True, refers_to="region"),
        "service": String(
            "Its service's name or id.", required=True, in_place=True, refers_to="service"
        ),
        "interface": String(
            "Who it is for.", required=True, in_place=True, choices=("public", "internal", "admin")
        ),
        "url": String("Its address.", required=True, in_place=True),
        "enabled": ENABLED,
    }
    # The service is disabled, so that no token's catalog lists it.
    example = """
        region: {type: OS::Keystone::Region}
        service: {type: OS::Keystone::Service, properties: {type: billing, enabled: false}}
        it:
          type: OS::Keystone::Endpoint
          properties:
            service: {get_resource: service}
            interface: public
            url: https://billing.example/v1
    """
    example_change = {"url": "https://billing.example/v2", "region": {"get_resource": "region"}}

    def token_query(self, target: Target) -> Json:
        return {"interface": target.properties["interface"]}
