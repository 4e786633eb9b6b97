"""The reads that nearly every request makes. Compiling one costs more than running it."""

from typing import Any, TypeVar

from django.db.models import QuerySet

from orchestrator.models.statements import Prepared

from .models import Owned, Record, Tenant

Row = TypeVar("Row", bound=Owned)


@Prepared
def tenant_of(project_id: str, *, locked: bool) -> QuerySet[Tenant]:
    found = Tenant.objects.filter(id=project_id)
    return found.select_for_update() if locked else found


def by_uuid(model: type[Row], tenant: Tenant, uuid: str) -> Row | None:
    return next(iter(_of(tenant, _by_uuid(tenant.id, uuid, model=model))), None)


def records_of(tenant: Tenant, kind: str) -> list[Record]:
    return _of(tenant, _records(tenant.id, kind))


@Prepared
def _by_uuid(tenant_id: str, uuid: str, *, model: type[Owned]) -> QuerySet[Any]:
    return model._default_manager.filter(tenant_id=tenant_id, uuid=uuid)


@Prepared
def _records(tenant_id: str, kind: str) -> QuerySet[Record]:
    return Record.objects.filter(tenant_id=tenant_id, kind=kind)


def _of(tenant: Tenant, rows: list[Row]) -> list[Row]:
    """Give the rows the request's own copy of their tenant, which counts the ids it issues."""
    for row in rows:
        row.tenant = tenant
    return rows
