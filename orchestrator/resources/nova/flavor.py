from collections.abc import Collection, Iterable
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.language.document import Location
from orchestrator.language.values import reveal

from ..base import Claim, Properties, Seen, Target, may_set
from ..rest import InText, RestType
from ..schema import Boolean, Integer, List, Number, String
from ..text_maps import TextMap, as_text, set_extra_specs

_IS_PUBLIC = "os-flavor-access:is_public"


class _FlavorId(String):
    def check(self, value: Any, subject: str, where: Location) -> Any:
        value = super().check(value, subject, where)
        return None if value == "auto" else value  # Heat's way to say that Nova picks one


class Flavor(RestType):
    """A size of server."""

    name = "OS::Nova::Flavor"
    service, service_name = "compute", "Nova"
    path, envelope, findable_as = "/flavors", "flavor", "flavor"
    marker = InText("description")
    synchronous = is_admin_only = is_updated_after_create = True
    is_listed_in_full = False
    properties = {
        "name": String("Its name."),
        "flavorid": _FlavorId("Its id. Nova picks one if it is left out.", shown_as=["id"]),
        "ram": Integer("Memory in MiB.", required=True),
        "vcpus": Integer("The number of virtual processors.", required=True),
        "disk": Integer("The root disk in GiB, or 0 for the image's size.", default=0),
        "swap": Integer("Swap space in MiB.", default=0),
        "ephemeral": Integer("A second disk, in GiB.", default=0),
        "rxtx_factor": Number("A factor for its network bandwidth.", default=1.0),
        "extra_specs": TextMap("Hints for the scheduler.", in_place=True, after_create=True),
        "is_public": Boolean("Whether all projects may use it.", default=True),
        "tenants": List(
            "The projects that may use a private flavor. The stack's own if there are none.",
            of=String(refers_to="project"),
            default=[],
            in_place=True,
            is_set=True,
            after_create=True,
        ),
    }
    attributes = {
        "is_public": "Whether all projects may use it.",
        "extra_specs": "Its extra specs.",
    }
    renamed = {"flavorid": "id", "ephemeral": "OS-FLV-EXT-DATA:ephemeral", "is_public": _IS_PUBLIC}
    unsent = ("extra_specs", "tenants")
    example = """
        project: {type: OS::Keystone::Project}
        it:
          type: OS::Nova::Flavor
          properties: {ram: 256, vcpus: 1, disk: 1, is_public: false, extra_specs: {"shop:tier": 1}}
    """
    example_change = {"extra_specs": {"shop:rack": "a"}, "tenants": [{"get_resource": "project"}]}

    def check(self, given: Any, where: Location) -> Properties:
        checked = super().check(given, where)
        if checked["is_public"] is True and reveal(checked["tenants"]):
            what = "'tenants' is ignored, since the flavor is public."
            (where / "tenants").warn("ignored", what, "Add 'is_public: false'.")
        return checked

    def claims(self, properties: Properties) -> Iterable[Claim]:
        return [Claim(it, (self.name, properties.get(it))) for it in ("name", "flavorid")]

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return any(old.get(it) and may_set(new, it, old[it]) for it in ("name", "flavorid"))

    def token_query(self, target: Target) -> Json:
        return {"is_public": "none"}

    def get(self, target: Target) -> Json | None:
        if (shown := super().get(target)) is None:
            return None
        shown = shown | {"swap": shown["swap"] or 0, "extra_specs": shown.get("extra_specs", {})}
        if shown[_IS_PUBLIC] or "ram" not in target.properties:  # or it is external
            return shown
        allowed = self._allowed(target)
        is_usual = not target.properties["tenants"] and allowed == {target.cloud.project_id}
        return shown | {"tenants": [] if is_usual else sorted(allowed)}

    def more_attributes(self, target: Target, shown: Json) -> Json:
        return {"is_public": shown[_IS_PUBLIC]}

    def update(self, target: Target) -> Seen | None:
        if (shown := super().get(target)) is None:
            return None
        if "extra_specs" in target.changed:
            path, wanted = self.object_path(target), as_text(target.properties.get("extra_specs"))
            set_extra_specs(
                self.api(target), f"{path}/os-extra_specs", shown["extra_specs"], wanted
            )
        if not shown[_IS_PUBLIC] and ("tenants" in target.changed or target.action == "CREATE"):
            self._allow(target, list(filter(None, target.properties["tenants"])))
        return self.observe(target)

    def _allowed(self, target: Target) -> set[str]:
        listed = self.api(target).get(f"{self.object_path(target)}/os-flavor-access")
        return {it["tenant_id"] for it in listed["flavor_access"]}

    def _allow(self, target: Target, projects: Collection[str]) -> None:
        cloud, actual = target.cloud, self._allowed(target)
        wanted = {cloud.id_of("project", it) for it in projects} or {cloud.project_id}
        for verb, ids in (("add", wanted - actual), ("remove", actual - wanted)):
            for project_id in sorted(ids):
                action = {f"{verb}TenantAccess": {"tenant": project_id}}
                self.api(target).post(f"{self.object_path(target)}/action", action)
