"""Limits on the speed of volumes, and the types that they apply to."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound

from ..base import Claim, Properties, Seen, Target
from ..rest import InMap, RestType
from ..schema import List, String
from ..settings import BEFORE, Setting
from ..text_maps import TextMap, as_text
from .volume_type import EXAMPLE_TYPE

_USUAL_CONSUMER = "back-end"


class QoSSpecs(RestType):
    """Limits, such as on operations per second, for the volumes of some types."""

    name = "OS::Cinder::QoSSpecs"
    service, service_name = "block_storage", "Cinder"
    path, envelope = "/qos-specs", "qos_specs"
    # A driver may refuse a spec that it does not know, so the update that follows the create
    # removes the token.
    marker = InMap("specs")
    synchronous = is_admin_only = is_updated_after_create = True
    is_listed_in_full = False
    findable_as, unique = "qos_spec", ("name",)
    properties = {
        "name": String("Its name."),
        "specs": TextMap("The limits, and maybe `consumer`.", required=True, in_place=True),
    }
    example = "it: {type: OS::Cinder::QoSSpecs, properties: {specs: {read_iops_sec: 100}}}"
    example_change = {"specs": {"write_iops_sec": 50, "consumer": "front-end"}}

    def fields_to_create(self, target: Target) -> Json:
        return self.marker.stamp({}, target) | self.fields(target, ["name"])

    def get(self, target: Target) -> Json | None:
        shown, wanted = super().get(target), target.properties.get("specs", ())
        if shown and ("consumer" in wanted or shown["consumer"] != _USUAL_CONSUMER):
            return shown | {"specs": shown["specs"] | {"consumer": shown["consumer"]}}
        return shown

    def update(self, target: Target) -> Seen | None:
        if "specs" in target.kept or (shown := super().get(target)) is None:
            return self.observe(target)
        wanted = {"consumer": _USUAL_CONSUMER} | as_text(target.properties["specs"])
        self.put(target, wanted)
        if dropped := sorted(shown["specs"].keys() - wanted.keys()):
            self.api(target).put(f"{self.object_path(target)}/delete_keys", {"keys": dropped})
        return self.observe(target)

    def delete(self, target: Target) -> None:
        """As in Heat, any volume types that still have the specs lose them."""
        self.api(target).delete(f"{self.object_path(target)}?force=true")


class QoSAssociation(Setting):
    """Applies QoS specs to volume types."""

    name = "OS::Cinder::QoSAssociation"
    service, service_name = "block_storage", "Cinder"
    is_admin_only = True
    subject = "qos_specs"
    properties = {
        "qos_specs": String("The specs' name or id.", required=True, refers_to="qos_spec"),
        "volume_types": List(
            "The types' names or ids.",
            of=String(refers_to="type"),
            required=True,
            in_place=True,
            is_set=True,
        ),
    }
    example = f"""{EXAMPLE_TYPE}
        other:
          type: OS::Cinder::VolumeType
          properties: {{name: {{get_resource: specs}}, is_public: false}}
        specs: {{type: OS::Cinder::QoSSpecs, properties: {{specs: {{read_iops_sec: 100}}}}}}
        it:
          type: OS::Cinder::QoSAssociation
          properties: {{qos_specs: {{get_resource: specs}}, volume_types: [{{get_resource: type}}]}}
    """
    example_change = {"volume_types": [{"get_resource": "other"}]}

    def claims(self, properties: Properties) -> Iterable[Claim]:
        types = properties.get("volume_types")
        for each in types if isinstance(types, list) else ():
            yield Claim("volume type", (self.name, each))

    def wanted_settings(self, target: Target) -> Json:
        """Each key is the ids of the specs and of a type."""
        id_of, wanted = target.cloud.id_of, target.properties
        specs_id = id_of("qos_spec", wanted["qos_specs"])
        return {f"{specs_id}:{id_of('type', it)}": True for it in wanted["volume_types"] if it}

    def property_for(self, key: str) -> str:
        return "volume_types"

    def is_subject_gone(self, target: Target) -> bool:
        ids = {key.partition(":")[0] for key in target.attributes.get(BEFORE, ())}
        return any(not target.cloud.volume.get_if_present(f"/qos-specs/{it}") for it in ids)

    def read_settings(self, target: Target, keys: Collection[str]) -> Json:
        found: Json = {}
        for specs_id in {key.partition(":")[0] for key in keys}:
            with suppress(NotFound):
                listed = target.cloud.volume.get(f"/qos-specs/{specs_id}/associations")
                found |= {f"{specs_id}:{it['id']}": True for it in listed["qos_associations"]}
        return found

    def write_settings(self, target: Target, changes: Json) -> None:
        for key, is_associated in changes.items():
            specs_id, _, type_id = key.partition(":")
            verb = "associate" if is_associated else "disassociate"
            target.cloud.volume.get(f"/qos-specs/{specs_id}/{verb}", vol_type_id=type_id)

    def properties_in(self, settings: Json, target: Target) -> Properties:
        return {"volume_types": [key.partition(":")[2] for key in settings]}
