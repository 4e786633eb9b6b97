"""Volume types, and their encryption."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import lift

from ..base import CloudType, Instance, Phase, Properties, Seen, Target, may_set
from ..contract.protocols import DeletesBeforeReplace
from ..rest import InText, RestType
from ..schema import Boolean, Integer, List, String
from ..text_maps import TextMap, as_text, set_extra_specs

EXAMPLE_TYPE = """
        type:
          type: OS::Cinder::VolumeType
          properties: {name: {get_param: "OS::stack_id"}, is_public: false}
"""


class VolumeType(RestType):
    """A class of storage that a volume can ask for."""

    name = "OS::Cinder::VolumeType"
    service, service_name = "block_storage", "Cinder"
    path, envelope, plural = "/types", "volume_type", "volume_types"
    marker = InText("description")
    synchronous = is_admin_only = True
    is_listed_in_full = False
    findable_as, unique = "type", ("name",)
    properties = {
        "name": String("Its name.", required=True, in_place=True),
        "description": String("What it is for.", in_place=True),
        "metadata": TextMap("Its extra specs.", in_place=True, shown_as=["extra_specs"]),
        "is_public": Boolean("Whether all projects may use it.", default=True, in_place=True),
        "projects": List(
            "The projects that may use a private type.",
            of=String(refers_to="project"),
            default=[],
            in_place=True,
            is_set=True,
            after_create=True,
        ),
    }
    unsent = ("metadata", "projects")
    example = """
        project: {type: OS::Keystone::Project}
        it:
          type: OS::Cinder::VolumeType
          properties: {name: {get_param: "OS::stack_id"}, is_public: false, metadata: {tier: 1}}
    """
    example_change = {"metadata": {"rack": "a"}, "projects": [{"get_resource": "project"}]}

    def validate(self, properties: Properties) -> None:
        projects = properties["projects"]
        if properties["is_public"] is True and isinstance(projects, list) and projects:
            what = "A public volume type cannot have 'projects'."
            raise Unacceptable(what, "Add 'is_public: false'.", at="projects")

    def token_query(self, target: Target) -> Json:
        return {"is_public": "none"}

    def fields_to_create(self, target: Target) -> Json:
        fields = super().fields_to_create(target)
        fields["os-volume-type-access:is_public"] = fields.pop("is_public")
        return fields | {"extra_specs": as_text(target.properties.get("metadata"))}

    def get(self, target: Target) -> Json | None:
        if (shown := super().get(target)) is None or "name" not in target.properties:
            return shown  # it is gone, or external
        return shown | {"projects": [] if shown["is_public"] else sorted(self._allowed(target))}

    def update(self, target: Target) -> Seen | None:
        if (shown := super().get(target)) is None:
            return None
        wanted = target.properties
        if "metadata" in target.changed:
            path, specs = f"{self.object_path(target)}/extra_specs", as_text(wanted.get("metadata"))
            set_extra_specs(self.api(target), path, shown["extra_specs"], specs)
        # Cinder lets only a private type's projects be changed.
        is_access_changed = {"projects", "is_public"}.intersection(target.changed)
        if is_access_changed and not shown["is_public"]:
            self._allow(target, wanted["projects"])
        if fields := self.fields_to_update(target):
            self.put(target, fields)
            if shown["is_public"] and fields.get("is_public") is False:
                self._allow(target, wanted["projects"])
        return self.observe(target)

    def _allowed(self, target: Target) -> set[str]:
        listed = self.api(target).get(f"{self.object_path(target)}/os-volume-type-access")
        return {it["project_id"] for it in listed["volume_type_access"]}

    def _allow(self, target: Target, projects: Collection[str]) -> None:
        wanted = {target.cloud.id_of("project", it) for it in projects if it}
        actual = self._allowed(target)
        for verb, ids in (("add", wanted - actual), ("remove", actual - wanted)):
            for project_id in sorted(ids):
                action = {f"{verb}ProjectAccess": {"project": project_id}}
                self.api(target).post(f"{self.object_path(target)}/action", action)


class EncryptedVolumeType(CloudType, DeletesBeforeReplace):
    """Has the volumes of a type encrypted. Its reference is that type's id."""

    name = "OS::Cinder::EncryptedVolumeType"
    service, service_name = "block_storage", "Cinder"
    synchronous = is_admin_only = True
    unique = ("volume_type",)
    properties = {
        "volume_type": String("The type's name or id.", required=True, refers_to="type"),
        "provider": String("The format, such as `luks`.", required=True, in_place=True),
        "control_location": String(
            "Whether Nova or Cinder encrypts.",
            default="front-end",
            choices=("front-end", "back-end"),
            in_place=True,
        ),
        "cipher": String(
            "The algorithm.", choices=("aes-xts-plain64", "aes-cbc-essiv"), in_place=True
        ),
        "key_size": Integer("The key's size in bits.", in_place=True),
    }
    example = f"""{EXAMPLE_TYPE}
        it:
          type: OS::Cinder::EncryptedVolumeType
          properties: {{volume_type: {{get_resource: type}}, provider: luks}}
    """
    example_change = {"cipher": "aes-xts-plain64", "key_size": 256}

    @property
    def carries_token(self) -> bool:
        return False

    def reference(self, me: Instance) -> Any:
        return lift(_type_id, me.physical_id)

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return may_set(new, "volume_type", old["volume_type"])

    def create(self, target: Target) -> Seen:
        own_id = self._id_for(target)
        target.cloud.volume.post(_path(own_id), self._body(target, self.properties))
        return Seen(Phase.BUSY, own_id)

    def find(self, target: Target) -> list[str]:
        with suppress(NotFound):
            if target.cloud.volume.get(_path(own_id := self._id_for(target))):
                return [own_id]
        return []

    def observe(self, target: Target) -> Seen | None:
        if not (shown := target.cloud.volume.get_if_present(_path(target.id))):
            return None
        found = {it: shown.get(it) for it in self.properties} | {"volume_type": _type_id(target.id)}
        return Seen(id=target.id, attributes={"show": dict(shown)}, properties=found)

    def update(self, target: Target) -> Seen | None:
        target.cloud.volume.put(f"{_path(target.id)}/provider", self._body(target, target.changed))
        return self.observe(target)

    def delete(self, target: Target) -> None:
        if self.observe(target):
            target.cloud.volume.delete(f"{_path(target.id)}/provider")

    def _id_for(self, target: Target) -> str:
        """It differs from the type's own id, since each stands for one resource."""
        return f"{target.cloud.id_of('type', target.properties['volume_type'])}:encryption"

    def _body(self, target: Target, names: Collection[str]) -> Json:
        fields = (it for it in names if it != "volume_type")
        return {"encryption": {it: target.properties.get(it) for it in fields}}


def _type_id(own_id: str) -> str:
    return own_id.partition(":")[0]


def _path(own_id: str) -> str:
    return f"/types/{_type_id(own_id)}/encryption"
