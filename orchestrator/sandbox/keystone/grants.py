"""Role assignments and group memberships. Each is a record of the ids that it joins."""

from django.db.models import QuerySet

from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, add_record
from .objects import COLLECTIONS, service

_SCOPES, _ACTORS = ("project", "domain"), ("user", "group")


def _joining(tenant: Tenant, kind: str, ids: Json) -> QuerySet[Record]:
    return tenant.records.filter(kind=kind, **{f"fields__{key}": it for key, it in ids.items()})


def _serve(kind: str, *nouns: str) -> None:
    def joined(request: Request, given: tuple[str, ...]) -> Json:
        request.require_admin()
        pairs = zip(nouns, given, strict=True)
        return {
            f"{noun}_id": COLLECTIONS[noun].find(request.tenant, it)["id"] for noun, it in pairs
        }

    path = "".join(f"/{it}s/{{}}" for it in nouns)

    @service.route("PUT", path, 204)
    def grant(request: Request, *given: str) -> None:
        if not _joining(request.tenant, kind, ids := joined(request, given)):
            add_record(request.tenant, kind, ids)

    @service.route("DELETE", path, 204)
    def revoke(request: Request, *given: str) -> None:
        if not _joining(request.tenant, kind, joined(request, given)).delete()[0]:
            raise Refusal(404, f"Could not find that {kind.removeprefix('identity:')}.")


_serve("identity:membership", "group", "user")
for scope in _SCOPES:
    for actor in _ACTORS:
        _serve("identity:assignment", scope, actor, "role")


@service.route("GET", "/users/{}/groups")
def list_groups_of(request: Request, user_id: str) -> Json:
    tenant = request.tenant
    COLLECTIONS["user"].find(tenant, user_id)
    memberships = _joining(tenant, "identity:membership", {"user_id": user_id})
    return {
        "groups": [COLLECTIONS["group"].find(tenant, it.fields["group_id"]) for it in memberships]
    }


@service.route("GET", "/role_assignments")
def list_assignments(request: Request) -> Json:
    def parts(ids: Json, *nouns: str) -> Json:
        return {it: {"id": ids[f"{it}_id"]} for it in nouns if f"{it}_id" in ids}

    asked = {it: request.query.get(f"{it}.id") for it in (*_ACTORS, "role")}
    asked |= {it: request.query.get(f"scope.{it}.id") for it in _SCOPES}
    wanted = {f"{noun}_id": values[0] for noun, values in asked.items() if values}
    found = (it.fields for it in _joining(request.tenant, "identity:assignment", wanted))
    shown = [{**parts(it, "role", *_ACTORS), "scope": parts(it, *_SCOPES)} for it in found]
    return {"role_assignments": shown}
