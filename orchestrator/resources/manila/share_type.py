from orchestrator.cloud.client import Json

from ..base import Seen, Target
from ..schema import Boolean, String
from ..text_maps import TextMap, as_text, set_extra_specs
from .base import ManilaType

_FLAGS = ("driver_handles_share_servers", "snapshot_support")
"""The properties that Manila keeps among the extra specs."""


class ShareType(ManilaType):
    """A class of storage that a share can ask for."""

    name = "OS::Manila::ShareType"
    path, plural, listing_suffix = "/types", "share_types", ""
    envelope = findable_as = "share_type"
    synchronous = is_admin_only = True
    is_listed_in_full = False
    unique = ("name",)
    properties = {
        "name": String("Its name.", required=True),
        "is_public": Boolean("Whether all projects may use it.", default=True),
        "driver_handles_share_servers": Boolean(
            "Whether its driver makes a server on each share network.", required=True
        ),
        "snapshot_support": Boolean("Whether its shares can have snapshots.", default=True),
        "extra_specs": TextMap("Its other specs.", in_place=True),
    }
    renamed = {"is_public": "share_type_access:is_public"}
    unsent = (*_FLAGS, "extra_specs")
    example = """
        it:
          type: OS::Manila::ShareType
          properties:
            name: {get_param: "OS::stack_id"}
            driver_handles_share_servers: false
            extra_specs: {tier: 1}
    """
    example_change = {"extra_specs": {"rack": "a"}}

    def token_query(self, target: Target) -> Json:
        return {"is_public": "all"}

    def fields_to_create(self, target: Target) -> Json:
        return super().fields_to_create(target) | {"extra_specs": _all_specs(target)}

    def get(self, target: Target) -> Json | None:
        """Show each flag as its property, unless the template has it in `extra_specs`."""
        if (shown := super().get(target)) is None:
            return None
        specs = dict(shown["extra_specs"])
        names = (it for it in _FLAGS if it not in target.properties.get("extra_specs", ()))
        flags = {it: str(specs.pop(it, "")).lower().endswith(("true", "1")) for it in names}
        return shown | flags | {"extra_specs": specs}

    def update(self, target: Target) -> Seen | None:
        if "extra_specs" in target.changed and (shown := super().get(target)):
            path, present = f"{self.object_path(target)}/extra_specs", shown["extra_specs"]
            kept = {it: present[it] for it in _FLAGS if it in target.kept and it in present}
            set_extra_specs(self.api(target), path, present, _all_specs(target) | kept)
        return self.observe(target)


def _all_specs(target: Target) -> dict[str, str]:
    wanted = target.properties
    return as_text({it: wanted[it] for it in _FLAGS} | wanted.get("extra_specs", {}))
