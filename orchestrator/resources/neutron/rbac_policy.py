from collections.abc import Collection

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable

from ..base import Properties, Target, may_set
from ..contract.protocols import AltersOthers
from ..rest import NoMarker
from ..schema import String
from .base import NeutronType
from .values import OWNER

_OBJECT_TYPES = ("network", "qos_policy", "security_group", "address_scope", "subnetpool")
_ACTIONS = ("access_as_shared", "access_as_external")


class RBACPolicy(NeutronType, AltersOthers):
    """Lets another project use a network, or another of Neutron's objects."""

    name = "OS::Neutron::RBACPolicy"
    path, envelope = "/rbac-policies", "rbac_policy"
    marker = NoMarker()
    properties = {
        "object_type": String("The kind of object.", required=True, choices=_OBJECT_TYPES),
        "object_id": String("The object's name or id.", required=True),
        "action": String("How the project may use it.", required=True, choices=_ACTIONS),
        "target_tenant": String("The project's id, or * for all.", required=True, in_place=True),
        "tenant_id": OWNER,
    }
    unique = ("object_type", "object_id", "action", "target_tenant")
    why_unwatched = {"object_id": "A policy cannot move to another object."}
    example = """
        net: {type: OS::Neutron::Net}
        it:
          type: OS::Neutron::RBACPolicy
          properties:
            object_type: network
            object_id: {get_resource: net}
            action: access_as_shared
            target_tenant: 5f3c1b0e9d7a4c62b8e1a4d07c9f2e31
    """
    example_change = {"target_tenant": "0a9e6d41c7b34f58a2d3e8b15c6f7a90"}

    def validate(self, properties: Properties) -> None:
        is_external = properties["action"] == "access_as_external"
        if is_external and not may_set(properties, "object_type", "network"):
            what = "Only a network can be external."
            raise Unacceptable(what, "Use 'access_as_shared'.", at="action")

    def fields(self, target: Target, names: Collection[str]) -> Json:
        return super().fields(target, names) | (_object(target) if "object_id" in names else {})

    def token_query(self, target: Target) -> Json:
        return _object(target)

    def properties_in(self, shown: Json) -> Properties:
        """Leave out the object, which cannot change and which a template may give by name."""
        return {key: it for key, it in super().properties_in(shown).items() if key != "object_id"}

    def altered_ids(self, target: Target) -> Collection[str]:
        return [it] if (it := target.attributes.get("show", {}).get("object_id")) else []


def _object(target: Target) -> Json:
    kind = target.properties["object_type"].replace("subnetpool", "subnet_pool")
    return {"object_id": target.cloud.id_of(kind, target.properties["object_id"])}
