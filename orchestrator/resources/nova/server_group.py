from orchestrator.language.problems import Unacceptable

from ..base import CloudType, Properties, Seen, Target
from ..schema import Integer, List, Map, String

POLICIES = ("anti-affinity", "affinity", "soft-anti-affinity", "soft-affinity")


class ServerGroup(CloudType):
    """Keeps servers together on one host, or apart."""

    name = "OS::Nova::ServerGroup"
    properties = {
        "name": String("Its name; Hearth's token is appended."),
        "policies": List("One policy.", of=String(choices=POLICIES), default=["anti-affinity"]),
        "rules": Map("Loosens anti-affinity.", fields={"max_server_per_host": Integer(min=1)}),
    }
    example = "it: {type: OS::Nova::ServerGroup, properties: {policies: [soft-affinity]}}"

    def validate(self, properties: Properties) -> None:
        if isinstance(policies := properties["policies"], list) and len(policies) != 1:
            raise Unacceptable("A server group has exactly one policy.", "Pick one.", at="policies")

    def create(self, target: Target) -> Seen:
        wanted = target.properties
        # The name is the only field of a server group that can carry a token.
        group = {"name": target.stamped(wanted.get("name") or target.name)}
        group["policy"] = wanted["policies"][0]
        rules = {"rules": wanted["rules"]} if wanted.get("rules") else {}
        made = target.cloud.compute.post("/os-server-groups", {"server_group": group | rules})
        return self._seen(made["server_group"])

    def find(self, target: Target) -> list[str]:
        groups = target.cloud.compute.get("/os-server-groups")["server_groups"]
        return [group["id"] for group in groups if group["name"].endswith(target.token)]

    def observe(self, target: Target) -> Seen | None:
        found = target.cloud.compute.get_if_present(f"/os-server-groups/{target.id}")
        return self._seen(found["server_group"]) if found else None

    def delete(self, target: Target) -> None:
        target.cloud.compute.delete(f"/os-server-groups/{target.id}")

    @staticmethod
    def _seen(group: Properties) -> Seen:
        shown = {**group, "name": Target.unstamped(group["name"])}
        return Seen(id=group["id"], attributes={"show": shown})
