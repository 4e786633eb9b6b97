from collections.abc import Collection

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable

from ..base import Properties, Target
from ..rest import InText, RestType
from ..schema import Integer, List, Map, String

POLICIES = ("anti-affinity", "affinity", "soft-anti-affinity", "soft-affinity")


class ServerGroup(RestType):
    """Keeps servers together on one host, or apart."""

    name = "OS::Nova::ServerGroup"
    service, service_name, path = "compute", "Nova", "/os-server-groups"
    envelope, plural = "server_group", "server_groups"
    marker = InText("name")
    properties = {
        "name": String("Its name; Hearth's token is appended."),
        "policies": List("One policy.", of=String(choices=POLICIES), default=["anti-affinity"]),
        "rules": Map("Loosens anti-affinity.", fields={"max_server_per_host": Integer(min=1)}),
    }
    unsent = ("policies", "rules")
    example = "it: {type: OS::Nova::ServerGroup, properties: {policies: [soft-affinity]}}"

    def validate(self, properties: Properties) -> None:
        if isinstance(policies := properties["policies"], list) and len(policies) != 1:
            raise Unacceptable("A server group has exactly one policy.", "Pick one.", at="policies")

    def fields(self, target: Target, names: Collection[str]) -> Json:
        wanted = target.properties
        rules = {"rules": wanted["rules"]} if wanted.get("rules") else {}
        return {} if target.id else {"policy": wanted["policies"][0], **rules}

    def properties_in(self, shown: Json) -> Properties:
        return super().properties_in(shown) | {"policies": [shown["policy"]]}
