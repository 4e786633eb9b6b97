"""The calls with which an administrator sets a project's quotas."""

from collections.abc import Mapping

from .models import MOST_QUOTA, UNLIMITED
from .rest import Json, Refusal, Request, Service

_FLAGS = ("force", "check_limit", "skip_validation", "id", "tenant_id", "project_id")
"""Keys that clients send beside the quotas."""


def serve_quotas(service: Service, path: str, envelope: str, columns: Mapping[str, str]) -> None:
    """`columns` gives the field of `Tenant` for each of the service's names for a quota."""

    @service.route("GET", path + "/{}")
    def show(request: Request, project_id: str) -> Json:
        require_own(request, project_id)
        return {envelope: {name: getattr(request.tenant, it) for name, it in columns.items()}}

    @service.route("PUT", path + "/{}", body={envelope: dict})
    def update(request: Request, project_id: str) -> Json:
        if not request.is_admin:
            raise Refusal(403, "Only an administrator may set quotas.", "PolicyNotAuthorized")
        for name, written in request.body[envelope].items():
            if name in columns:
                setattr(request.tenant, columns[name], _limit(name, written))
            elif name not in _FLAGS and _limit(name, written) != UNLIMITED:
                what = f"The sandbox has no quota '{name}', only: {', '.join(columns)}."
                raise Refusal(400, what, "HTTPBadRequest")
        request.tenant.save(update_fields=columns.values())
        return show(request, project_id)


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
