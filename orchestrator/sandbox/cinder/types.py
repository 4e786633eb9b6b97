"""Volume types: the three that every sandbox has, and those that an administrator adds."""

from orchestrator.json_bodies import Shape

from ..extra_specs import serve_extra_specs
from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, add_record, change_record, matching, page
from .api import service

DEFAULT_TYPE = "__DEFAULT__"
MULTIATTACH = {"multiattach": "<is> True"}
_GIVEN: list[Json] = [
    {"id": "a6a49fea-4fc8-441b-899e-12f56be173a1", "name": DEFAULT_TYPE},
    {"id": "5b0c7e52-6d1f-4c3a-9a57-0e8f3d2b71c4", "name": "ssd"},
    {"id": "c31d9f08-27ab-4e65-8d14-b96a50e7f2d3", "name": "shared", "extra_specs": MULTIATTACH},
]
_USUAL: Json = {"description": None, "extra_specs": {}, "is_public": True, "qos_specs_id": None}
_IS_PUBLIC = "os-volume-type-access:is_public"
_TEXT: Shape = (str, None)
_NEW: Shape = {
    "name": str,
    "description?": _TEXT,
    "extra_specs?": {str: str},
    f"{_IS_PUBLIC}?": bool,
}
_CHANGES: Shape = {"name?": str, "description?": _TEXT, "is_public?": bool}
_ACCESS: Shape = {"project": str}
_ENCRYPTION: dict[str, Shape] = {
    **dict.fromkeys(("provider?", "control_location?", "cipher?"), _TEXT),
    "key_size?": (int, None),
}


def _types(tenant: Tenant) -> list[Json]:
    """A stored type hides a given one of the same name or id."""
    stored = [it.fields for it in tenant.records.filter(kind="volume_type")]
    taken = {it[key] for it in stored for key in ("id", "name")}
    given = [it for it in _GIVEN if taken.isdisjoint((it["id"], it["name"]))]
    return [_USUAL | it for it in given + stored]


def find_type(tenant: Tenant, name_or_id: str) -> Json:
    for volume_type in _types(tenant):
        if name_or_id in (volume_type["id"], volume_type["name"]):
            return volume_type
    raise Refusal(404, f"Volume type with name {name_or_id} could not be found.")


def changeable_type(request: Request, type_id: str) -> Record:
    request.require_admin()
    found = find_type(request.tenant, type_id)
    record = request.tenant.records.filter(kind="volume_type", uuid=found["id"]).first()
    return record or add_record(request.tenant, "volume_type", found)


def _show(volume_type: Json) -> Json:
    shown = {key: it for key, it in volume_type.items() if key not in ("projects", "encryption")}
    return shown | {_IS_PUBLIC: shown["is_public"]}


def _require_free(tenant: Tenant, name: str) -> None:
    is_given = name in (it["name"] for it in _GIVEN)
    if tenant.records.filter(kind="volume_type", name=name) or (
        is_given and not tenant.assume(f"no volume type '{name}' yet")
    ):
        raise Refusal(409, f"Volume Type {name} already exists.")


def _volumes(record: Record) -> list[Record]:
    return list(record.tenant.records.filter(kind="volume", fields__volume_type=record.name))


def _unused(request: Request, type_id: str) -> Record:
    if _volumes(record := changeable_type(request, type_id)):
        raise Refusal(400, "Target volume type is still in use.")
    return record


@service.route("GET", "/types/default")
def show_default_type(request: Request) -> Json:
    return show_type(request, DEFAULT_TYPE)


@service.route("GET", "/types")
def list_types(request: Request) -> Json:
    query = {key: it for key, it in request.query.items() if key != "is_public"}
    return {"volume_types": page(matching(list(map(_show, _types(request.tenant))), query), query)}


@service.route("GET", "/types/{}")
def show_type(request: Request, name_or_id: str) -> Json:
    return {"volume_type": _show(find_type(request.tenant, name_or_id))}


@service.route("POST", "/types", body={"volume_type": _NEW})
def create_type(request: Request) -> Json:
    request.require_admin()
    _require_free(request.tenant, (sent := request.body["volume_type"])["name"])
    fields = {it: sent[it] for it in sent.keys() & {"name", "description", "extra_specs"}}
    fields["is_public"] = sent.get(_IS_PUBLIC, True)
    return show_type(request, add_record(request.tenant, "volume_type", fields).uuid)


@service.route("PUT", "/types/{}", body={"volume_type": _CHANGES})
def update_type(request: Request, type_id: str) -> Json:
    record, sent = changeable_type(request, type_id), request.body["volume_type"]
    if (name := sent.get("name", record.name)) != record.name:
        _require_free(request.tenant, name)
        for volume in _volumes(record):
            change_record(volume, {"volume_type": name})
    change_record(
        record, {it: sent[it] for it in sent.keys() & {"name", "description", "is_public"}}
    )
    return show_type(request, record.uuid)


@service.route("DELETE", "/types/{}", 202)
def delete_type(request: Request, type_id: str) -> None:
    if (record := _unused(request, type_id)).uuid in (it["id"] for it in _GIVEN):
        raise Refusal(403, f"The type {record.name} is part of the sandbox, and stays.")
    record.delete()


serve_extra_specs(service, "/types/{}/extra_specs", changeable_type)


@service.route("GET", "/types/{}/os-volume-type-access")
def list_access(request: Request, type_id: str) -> Json:
    if (found := find_type(request.tenant, type_id))["is_public"]:
        raise Refusal(404, "Access list not available for public volume types.")
    allowed = found.get("projects", ())
    return {"volume_type_access": [{"volume_type_id": type_id, "project_id": it} for it in allowed]}


@service.route(
    "POST",
    "/types/{}/action",
    202,
    {"addProjectAccess?": _ACCESS, "removeProjectAccess?": _ACCESS},
)
def change_access(request: Request, type_id: str) -> None:
    if (record := changeable_type(request, type_id)).fields.get("is_public", True):
        raise Refusal(400, "Type access modification is not applicable to public volume type.")
    added, removed = (request.body.get(f"{it}ProjectAccess", {}) for it in ("add", "remove"))
    allowed = {*record.fields.get("projects", ()), added.get("project")}
    change_record(record, {"projects": sorted(allowed - {None, removed.get("project")})})


@service.route("GET", "/types/{}/encryption")
def show_encryption(request: Request, type_id: str) -> Json:
    return dict(find_type(request.tenant, type_id).get("encryption", {}))


@service.route(
    "POST", "/types/{}/encryption", body={"encryption": {**_ENCRYPTION, "provider": str}}
)
def create_encryption(request: Request, type_id: str) -> Json:
    if show_encryption(request, type_id):
        raise Refusal(400, f"Volume type encryption for type {type_id} already exists.")
    return _set_encryption(request, type_id, {"volume_type_id": type_id})


@service.route("PUT", "/types/{}/encryption/{}", body={"encryption": _ENCRYPTION})
def update_encryption(request: Request, type_id: str, _: str) -> Json:
    if not (present := show_encryption(request, type_id)):
        raise Refusal(404, f"Volume type encryption for type {type_id} does not exist.")
    return _set_encryption(request, type_id, present)


@service.route("DELETE", "/types/{}/encryption/{}", 202)
def delete_encryption(request: Request, type_id: str, _: str) -> None:
    change_record(_unused(request, type_id), {"encryption": {}})


def _set_encryption(request: Request, type_id: str, present: Json) -> Json:
    sent = request.body["encryption"]
    change_record(_unused(request, type_id), {"encryption": present | sent})
    return {"encryption": sent}
