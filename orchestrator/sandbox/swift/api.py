"""Swift's API."""

from base64 import b64decode, b64encode
from hashlib import md5

from django.db.models import QuerySet

from ..models import Record
from ..rest import Headed, Json, Refusal, Request, Service, add_record, change_record, page
from .headers import merged, visible

LONGEST_KEPT = 256 * 1024
"""Of a larger object, the sandbox keeps only the name, size and hash."""

service = Service(
    "",
    {},
    lambda refusal: {"message": refusal.message},
    takes_bytes=True,
    headers={"X-Trans-Id": "txsandbox"},
)


@service.route("GET", "")
def list_containers(request: Request) -> Headed:
    containers = [_usage(request, it.name) for it in _records(request, "container")]
    account = _records(request, "account").first()
    headers = {
        **visible(account.fields["headers"] if account else {}, request),
        "x-account-container-count": str(len(containers)),
        "x-account-object-count": str(sum(it["count"] for it in containers)),
        "x-account-bytes-used": str(sum(it["bytes"] for it in containers)),
    }
    return Headed(headers, _listing(containers, request))


@service.route("HEAD", "", 204)
def show_account(request: Request) -> Headed:
    return Headed(list_containers(request).headers)


@service.route("POST", "", 204)
def change_account(request: Request) -> None:
    _keep_headers(request, _record(request, "account", "Swift"))


@service.route("PUT", "/{}", 201)
def put_container(request: Request, name: str) -> None:
    _keep_headers(request, _record(request, "container", name))


@service.route("POST", "/{}", 204)
def change_container(request: Request, name: str) -> None:
    _keep_headers(request, _find(request, "container", name))


@service.route("HEAD", "/{}", 204)
def show_container(request: Request, name: str) -> Headed:
    kept, usage = _find(request, "container", name).fields["headers"], _usage(request, name)
    counts = {
        "x-container-object-count": str(usage["count"]),
        "x-container-bytes-used": str(usage["bytes"]),
    }
    return Headed(visible(kept, request) | counts)


@service.route("GET", "/{}")
def list_objects(request: Request, name: str) -> Headed:
    headers = show_container(request, name).headers
    return Headed(headers, _listing(_objects(request, name), request))


@service.route("DELETE", "/{}", 204)
def delete_container(request: Request, name: str) -> None:
    if _objects(request, name):
        raise Refusal(409, "There was a conflict when trying to complete your request.")
    _find(request, "container", name).delete()


@service.route("PUT", "/{}/*", 201)
def put_object(request: Request, container: str, name: str) -> Headed:
    _find(request, "container", container)
    listed = {
        "name": name,
        "bytes": len(request.body),
        "hash": (digest := md5(request.body, usedforsecurity=False).hexdigest()),
        "content_type": request.headers.get("content-type") or "application/octet-stream",
        "last_modified": f"{request.now:%Y-%m-%dT%H:%M:%S.%f}",
    }
    record = _record(request, "object", f"{container}/{name}")
    content = b64encode(request.body).decode() if len(request.body) <= LONGEST_KEPT else None
    change_record(record, {"container": container, "listed": listed, "content": content})
    return Headed({"etag": digest})


@service.route("GET", "/{}/*")
def get_object(request: Request, container: str, name: str) -> Headed:
    content = _find(request, "object", f"{container}/{name}").fields.get("content")
    if content is None:
        raise Refusal(405, "The simulated cloud has not kept this object's content.")
    # Never its own type, which a browser might run.
    return Headed({"content-type": "application/octet-stream"}, b64decode(content))


@service.route("DELETE", "/{}/*", 204)
def delete_object(request: Request, container: str, name: str) -> None:
    _find(request, "object", f"{container}/{name}").delete()


def _records(request: Request, kind: str) -> QuerySet[Record]:
    return request.tenant.records.filter(kind=kind)


def _find(request: Request, kind: str, name: str) -> Record:
    if (record := _records(request, kind).filter(name=name).first()) is None:
        raise Refusal(404, "The resource could not be found.")
    return record


def _record(request: Request, kind: str, name: str) -> Record:
    """Get the record, creating it if needed."""
    present = _records(request, kind).filter(name=name).first()
    return present or add_record(request.tenant, kind, {"name": name})


def _keep_headers(request: Request, record: Record) -> None:
    headers = merged(record.fields.get("headers", {}), request, record.kind)
    change_record(record, {"headers": headers})


def _objects(request: Request, container: str) -> list[Json]:
    fields = (it.fields for it in _records(request, "object"))
    return [it["listed"] for it in fields if it["container"] == container]


def _usage(request: Request, container: str) -> Json:
    objects = _objects(request, container)
    return {"name": container, "count": len(objects), "bytes": sum(it["bytes"] for it in objects)}


def _listing(items: list[Json], request: Request) -> list[Json]:
    query = dict(request.query)
    marker, prefix = (query.pop(key, [""])[0] for key in ("marker", "prefix"))
    wanted = (it for it in items if it["name"] > marker and it["name"].startswith(prefix))
    return page(sorted(wanted, key=lambda it: it["name"]), query)
