"""The calls with which an administrator sets a project's quotas."""

from collections.abc import Mapping
from dataclasses import replace

from django.db.models import QuerySet

from .keystone.objects import PROJECTS
from .models import MOST_QUOTA, UNLIMITED, Record, Tenant
from .rest import Json, Refusal, Request, Service, add_record, change_record

_FLAGS = ("force", "check_limit", "skip_validation", "id", "tenant_id", "project_id")
"""Keys that clients send beside the quotas."""


def serve_quotas(
    service: Service,
    path: str,
    envelope: str,
    columns: Mapping[str, str],
    unenforced: Mapping[str, int] = {},
) -> None:
    """`columns` gives the field of `Tenant` for each of the service's names for a quota, and
    `unenforced` the defaults of its other quotas.

    Only Hearth's administrator changes the quotas that bind a sandbox. What a template sets, with
    the rights that a permissive sandbox assumes, is recorded and shown but binds nothing.
    """
    defaults = {name: getattr(Tenant(), it) for name, it in columns.items()} | {**unenforced}
    kind = f"identity:quotas:{service.prefix}{path}"  # so that they go with their project

    def recorded(request: Request, project_id: str) -> QuerySet[Record]:
        if all(it["id"] != project_id for it in PROJECTS.all(request.tenant)):
            require_own(request, project_id)
        return request.tenant.records.filter(kind=kind, fields__project_id=project_id)

    @service.route("GET", path + "/{}")
    def show(request: Request, project_id: str) -> Json:
        shown = dict(defaults)
        if project_id == request.tenant.id:
            shown |= {name: getattr(request.tenant, it) for name, it in columns.items()}
        for record in recorded(request, project_id):
            shown |= record.fields["limits"]
        return {envelope: shown}

    @service.route("GET", path + "/{}/defaults")
    @service.route("GET", path + "/{}/default")  # Neutron's spelling
    def show_defaults(request: Request, project_id: str) -> Json:
        return {envelope: defaults}

    @service.route("PUT", path + "/{}", body={envelope: dict})
    def update(request: Request, project_id: str) -> Json:
        request.require_admin()
        tenant, records = request.tenant, recorded(request, project_id)
        sent = {
            key: _limit(key, it) for key, it in request.body[envelope].items() if key not in _FLAGS
        }
        is_binding = request.is_admin and project_id == tenant.id
        known = columns if is_binding else defaults
        if unknown := [it for it in sent if it not in known and sent[it] != UNLIMITED]:
            what = f"The sandbox has no quota '{unknown[0]}', only: {', '.join(known)}."
            raise Refusal(400, what, "HTTPBadRequest")
        sent = {name: it for name, it in sent.items() if name in known}
        if is_binding:
            records.delete()
            for name, limit in sent.items():
                setattr(tenant, columns[name], limit)
            tenant.save(update_fields=columns.values())
        elif record := records.first():
            change_record(record, {"limits": record.fields["limits"] | sent})
        else:
            add_record(tenant, kind, {"project_id": project_id, "limits": sent})
        return show(request, project_id)

    @service.route("DELETE", path + "/{}", 202)
    def reset(request: Request, project_id: str) -> None:
        usual = {name: defaults[name] for name in columns}
        update(replace(request, body={envelope: usual}), project_id)
        recorded(request, project_id).delete()


def require_own(request: Request, project_id: str) -> None:
    if project_id != request.tenant.id:
        what = "Each project has its own sandbox. Sign in to that project to reach its quotas."
        raise Refusal(403, what, "PolicyNotAuthorized")


def _limit(name: str, written: object) -> int:
    """Read a limit. Like the real services, accept a number that is sent as text."""
    try:
        if UNLIMITED <= (limit := int(str(written))) <= MOST_QUOTA:
            return limit
    except ValueError:
        pass
    what = f"The quota '{name}' must be a whole number up to {MOST_QUOTA}, or -1 for no limit."
    raise Refusal(400, what, "HTTPBadRequest")
