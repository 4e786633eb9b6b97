"""A project's own images. An import fetches nothing, and so always succeeds."""

from orchestrator.json_bodies import BadBody, Shape, check_shape

from ..models import Record
from ..rest import Json, Refusal, Request, add_record, change_record, known_as
from .api import IMAGES, service, show_image

_BLANK: Json = {
    **dict.fromkeys(("name", "disk_format", "container_format")),
    "min_disk": 0,
    "min_ram": 0,
    "protected": False,
    "os_hidden": False,
    "visibility": "shared",
    "tags": [],
}
_SHAPES: dict[str, Shape] = {
    key: (str, None) if it is None else type(it) for key, it in _BLANK.items()
}
_SHAPES["tags"] = [str]
_READ_ONLY = ("id", "status", "size", "checksum", "created_at", "updated_at")
_ACTIONS = {"deactivate": "deactivated", "reactivate": "active"}
_DOWNLOAD = 0.5


def _own(request: Request, uuid: str) -> Record:
    show_image(request, uuid)
    if uuid in IMAGES:
        raise Refusal(403, "You are not authorized to complete modify_image action.")
    return request.tenant.records.get(uuid=uuid)


def _check(request: Request, key: str, value: object) -> None:
    if key in _READ_ONLY or key.startswith("os_glance"):
        raise Refusal(403, f"Attribute '{key}' is read-only.")
    try:
        check_shape(value, _SHAPES.get(key, str), key)
    except BadBody as fault:
        raise Refusal(400, f"Provided object does not match schema 'image': {fault}") from None
    if key == "visibility" and value not in ("public", "private", "community", "shared"):
        raise Refusal(400, f"Invalid visibility value: {value}")
    is_public = key == "visibility" and value == "public"
    is_given_away = key == "owner" and value != request.tenant.id
    if (is_public or is_given_away) and not request.tenant.assume("an administrator's rights"):
        action = "publicize_image" if is_public else "modify_image"
        raise Refusal(403, f"You are not authorized to complete {action} action.")


@service.route("POST", "/images", 201, body={"id?": str})
def create_image(request: Request) -> Json:
    tenant, uuid = request.tenant, request.body.get("id")
    for key in request.body.keys() - {"id"}:
        _check(request, key, request.body[key])
    if uuid is not None and "id" not in known_as(uuid):
        raise Refusal(400, "Provided object does not match schema 'image': 'id' is no UUID.")
    if uuid in IMAGES or tenant.records.filter(uuid=uuid).exists():
        raise Refusal(409, f"Image ID {uuid} already exists!")
    fields = {**_BLANK, "owner": tenant.id, **request.body, "status": "queued"}
    return dict(add_record(tenant, "image", fields).fields)


@service.route("PATCH", "/images/{}", body=[{"op": str, "path": str}])
def change_image(request: Request, uuid: str) -> Json:
    image = _own(request, uuid)
    for step in request.body:
        key = step["path"].removeprefix("/").replace("~1", "/").replace("~0", "~")
        if step["op"] not in ("add", "replace", "remove"):
            raise Refusal(400, f"Invalid operation: `{step['op']}`.")
        if step["op"] != "add" and key not in image.fields:
            raise Refusal(409, f"Property {key} does not exist.")
        if step["op"] != "remove":
            _check(request, key, step.get("value"))
            change_record(image, {key: step.get("value")})
        elif key in (*_BLANK, *_READ_ONLY, "owner"):
            raise Refusal(403, f"Property {key} may not be removed.")
        else:
            del image.fields[key]
    image.save()
    return dict(image.fields)


@service.route("POST", "/images/{}/import", 202, body={"method": {"name": str, "uri?": str}})
def import_image(request: Request, uuid: str) -> None:
    image, method = _own(request, uuid), request.body["method"]
    if method["name"] != "web-download":
        raise Refusal(400, f"Unknown import method name '{method['name']}'.")
    if image.fields["status"] != "queued":
        raise Refusal(409, "Image needs to be in 'queued' state to use 'web-download' method")
    if not method.get("uri", "").lower().startswith(("http://", "https://")):
        raise Refusal(400, "URI for web-download does not pass filtering")
    image.fields |= {"status": "importing", "os_glance_failed_import": ""}
    image.schedule(request.now, _DOWNLOAD, {"status": "active"})


@service.route("POST", "/images/{}/actions/{}", 204)
def act_on_image(request: Request, uuid: str, action: str) -> None:
    image = _own(request, uuid)
    if action not in _ACTIONS:
        raise Refusal(404, "The resource could not be found.")
    if request.body is not None:
        raise Refusal(400, "A body is not expected with this request.")
    if (status := image.fields["status"]) not in _ACTIONS.values():
        raise Refusal(403, f"Not allowed to {action} image in status '{status}'")
    change_record(image, {"status": _ACTIONS[action]})


@service.route("DELETE", "/images/{}", 204)
def delete_image(request: Request, uuid: str) -> None:
    if (image := _own(request, uuid)).fields.get("protected"):
        raise Refusal(403, f"Image {uuid} is protected and cannot be deleted.")
    request.tenant.records.filter(kind="image_member", fields__image_id=uuid).delete()
    image.delete()


def _members(request: Request, uuid: str) -> dict[str, Record]:
    if _own(request, uuid).fields.get("visibility") != "shared":
        raise Refusal(403, "Only shared images have members.")
    found = request.tenant.records.filter(kind="image_member", fields__image_id=uuid)
    return {it.name: it for it in found}


def _show_member(member: Record) -> Json:
    return {"member_id": member.name, "image_id": member.fields["image_id"], "status": "pending"}


@service.route("GET", "/images/{}/members")
def list_members(request: Request, uuid: str) -> Json:
    return {"members": [_show_member(it) for it in _members(request, uuid).values()]}


@service.route("POST", "/images/{}/members", body={"member": str})
def add_member(request: Request, uuid: str) -> Json:
    if (member := request.body["member"]) in _members(request, uuid):
        raise Refusal(409, f"Member {member} is duplicated for image {uuid}")
    fields = {"name": member, "image_id": uuid}
    return _show_member(add_record(request.tenant, "image_member", fields))


@service.route("DELETE", "/images/{}/members/{}", 204)
def remove_member(request: Request, uuid: str, member: str) -> None:
    if member not in (members := _members(request, uuid)):
        raise Refusal(404, f"{member} not found in the member list of the image {uuid}.")
    members[member].delete()
