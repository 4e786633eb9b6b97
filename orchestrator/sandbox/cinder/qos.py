"""QoS specs, and their associations with volume types. They slow nothing down."""

from ..collection import RecordCollection
from ..models import Record
from ..rest import Json, Refusal, Request, add_record, change_record
from .api import service
from .types import changeable_type

QOS_SPECS = RecordCollection("/qos-specs", "qos_specs", "qos_specs", "No such QoS spec {}.")
USUAL_SPECS: Json = {"consumer": "back-end", "specs": {}}
QOS_SPECS.serve_reads(service)


def _changeable(request: Request, specs_id: str) -> Record:
    request.require_admin()
    return QOS_SPECS.find(request.tenant, specs_id)


def _set(record: Record, sent: Json) -> None:
    specs = record.fields["specs"] | sent
    consumer = specs.pop("consumer", record.fields["consumer"])
    if consumer not in ("front-end", "back-end", "both"):
        raise Refusal(400, "Valid consumer of QoS specs are: front-end, back-end, both.")
    change_record(record, {"consumer": consumer, "specs": specs})


def _types(record: Record) -> list[Record]:
    return list(record.tenant.records.filter(kind="volume_type", fields__qos_specs_id=record.uuid))


@service.route("POST", "/qos-specs", body={"qos_specs": {str: str}})
def create_specs(request: Request) -> Json:
    request.require_admin()
    sent = dict(request.body["qos_specs"])
    if not (name := sent.pop("name", "")):
        raise Refusal(400, "'name' is a required property.")
    if QOS_SPECS.records(request.tenant).filter(name=name):
        raise Refusal(409, f"QoS Specs {name} already exists.")
    _set(record := add_record(request.tenant, QOS_SPECS.kind, USUAL_SPECS | {"name": name}), sent)
    return QOS_SPECS.one(record)


@service.route("PUT", "/qos-specs/{}", body={"qos_specs": {str: str}})
def update_specs(request: Request, specs_id: str) -> Json:
    _set(_changeable(request, specs_id), request.body["qos_specs"])
    return {"qos_specs": request.body["qos_specs"]}


@service.route("PUT", "/qos-specs/{}/delete_keys", 202, {"keys": [str]})
def delete_keys(request: Request, specs_id: str) -> None:
    specs = (record := _changeable(request, specs_id)).fields["specs"]
    change_record(record, {"specs": {it: specs[it] for it in specs.keys() - request.body["keys"]}})


@service.route("DELETE", "/qos-specs/{}", 202)
def delete_specs(request: Request, specs_id: str) -> None:
    for volume_type in _types(record := _changeable(request, specs_id)):
        if request.query.get("force", [""])[0].lower() != "true":
            raise Refusal(400, "Qos specs still in use.")
        change_record(volume_type, {"qos_specs_id": None})
    record.delete()


@service.route("GET", "/qos-specs/{}/associations")
def list_associations(request: Request, specs_id: str) -> Json:
    types = _types(QOS_SPECS.find(request.tenant, specs_id))
    shown = [{"association_type": "volume_type", "id": it.uuid, "name": it.name} for it in types]
    return {"qos_associations": shown}


@service.route("GET", "/qos-specs/{}/associate", 202)
def associate(request: Request, specs_id: str) -> None:
    volume_type = _named_type(request, specs_id)
    if volume_type.fields.get("qos_specs_id") not in (None, specs_id):
        raise Refusal(400, f"Type {volume_type.uuid} is already associated with another qos specs.")
    change_record(volume_type, {"qos_specs_id": specs_id})


@service.route("GET", "/qos-specs/{}/disassociate", 202)
def disassociate(request: Request, specs_id: str) -> None:
    if (volume_type := _named_type(request, specs_id)).fields.get("qos_specs_id") == specs_id:
        change_record(volume_type, {"qos_specs_id": None})


def _named_type(request: Request, specs_id: str) -> Record:
    if not request.may_change:  # Cinder makes these changes on a GET, which a reader may send
        raise Refusal(403, "You can read this project, but not change it.")
    _changeable(request, specs_id)
    return changeable_type(request, request.query.get("vol_type_id", [""])[0])
