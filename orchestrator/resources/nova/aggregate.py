from orchestrator.cloud.client import Json

from ..base import Phase, Seen, Target
from ..rest import InText, RestType
from ..schema import List, String
from ..text_maps import TextMap, as_text

_ZONE = "availability_zone"


class HostAggregate(RestType):
    """A group of compute hosts, which may be an availability zone."""

    name = "OS::Nova::HostAggregate"
    service, service_name = "compute", "Nova"
    path, envelope, plural = "/os-aggregates", "aggregate", "aggregates"
    # Its create request takes only a name and a zone. So it is made with the token for a name,
    # and renamed once its id is stored.
    marker = InText("name")
    synchronous = is_admin_only = True
    is_listed_in_full = False
    unique = ("name",)
    properties = {
        "name": String("Its name.", required=True, in_place=True, after_create=True),
        _ZONE: String(
            "The zone that its hosts form. Nova cannot remove it.", in_place=True, after_create=True
        ),
        "hosts": List(
            "The names of its hosts.", of=String(), in_place=True, is_set=True, after_create=True
        ),
        "metadata": TextMap("For the scheduler.", default={}, in_place=True, after_create=True),
    }
    example = """
        it:
          type: OS::Nova::HostAggregate
          properties:
            name: {get_param: "OS::stack_id"}
            availability_zone: south
            metadata: {ssd: true}
    """
    example_change = {"metadata": {"gpu": "a100"}}

    def create(self, target: Target) -> Seen:
        return Seen(Phase.BUSY, str(self.post(target, {"name": target.token})["id"]))

    def find(self, target: Target) -> list[str]:
        return [str(it["id"]) for it in self.list_all(target) if it["name"] == target.token]

    def get(self, target: Target) -> Json | None:
        """Nova keeps the zone in the metadata. Show it there only if the template has it there."""
        if (shown := super().get(target)) is None:
            return None
        metadata = dict(shown["metadata"])
        if _ZONE not in target.properties.get("metadata", ()):
            metadata.pop(_ZONE, None)
        return shown | {"id": str(shown["id"]), "metadata": metadata}

    def update(self, target: Target) -> Seen | None:
        if (shown := super().get(target)) is None:
            return None
        wanted = target.properties
        if "name" in target.changed and shown["name"] != wanted["name"]:
            self.put(target, {"name": wanted["name"]})
        hosts = set(filter(None, wanted.get("hosts", ())))
        if "hosts" in target.changed:
            self._move_hosts(target, "remove_host", {*shown["hosts"]} - hosts)
        if {_ZONE, "metadata"}.intersection(target.changed):
            zone = (_ZONE in target.changed and wanted.get(_ZONE)) or shown[_ZONE]
            others = {key: it for key, it in shown["metadata"].items() if key != _ZONE}
            others = wanted["metadata"] if "metadata" in target.changed else others
            metadata = as_text({_ZONE: zone} | others)
            if metadata != shown["metadata"]:
                changes = dict.fromkeys(shown["metadata"]) | metadata
                self._act(target, {"set_metadata": {"metadata": changes}})
        if "hosts" in target.changed:
            self._move_hosts(target, "add_host", hosts - {*shown["hosts"]})
        return self.observe(target)

    def delete(self, target: Target) -> None:
        if shown := self.get(target):
            self._move_hosts(target, "remove_host", {*shown["hosts"]})  # only an empty one can go
            self.send_delete(target)

    def _move_hosts(self, target: Target, action: str, hosts: set[str]) -> None:
        for host in sorted(hosts):
            self._act(target, {action: {"host": host}})

    def _act(self, target: Target, action: Json) -> None:
        self.api(target).post(f"{self.object_path(target)}/action", action)
