"""The extra specs of Nova's flavors, and of Cinder's and Manila's types."""

from collections.abc import Callable

from .models import Record
from .rest import Json, Refusal, Request, Service, change_record


def serve_extra_specs(service: Service, path: str, find: Callable[[Request, str], Record]) -> None:
    """`find` returns the record to change, or refuses."""

    @service.route("POST", path, body={"extra_specs": {str: str}})
    def add(request: Request, object_id: str) -> Json:
        record, added = find(request, object_id), request.body["extra_specs"]
        change_record(record, {"extra_specs": record.fields.get("extra_specs", {}) | added})
        return {"extra_specs": added}

    @service.route("DELETE", path + "/*", 202)
    def remove(request: Request, object_id: str, key: str) -> None:
        specs = dict((record := find(request, object_id)).fields.get("extra_specs", {}))
        if specs.pop(key, None) is None:
            raise Refusal(404, f"{object_id} has no extra specs with key {key}.")
        change_record(record, {"extra_specs": specs})
