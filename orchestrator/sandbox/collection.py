"""A REST collection whose objects are stored as `Record` rows."""

from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import QuerySet

from .models import Record, Tenant
from .rest import Json, Request, Service, add_record, find_record, known_as, matching, page


def stored_fields(record: Record) -> Json:
    return {"id": record.uuid, "name": record.name, **record.fields}


@dataclass(frozen=True)
class RecordCollection:
    path: str
    envelope: str
    """The key that wraps one object, if any."""
    kind: str
    """The `Record.kind` of its rows."""
    missing: str
    """The message for a 404, in which `{}` stands for the id."""
    show: Callable[[Record], Json] = stored_fields
    plural: str | None = None
    """The key that holds a listing, if it does not follow from `path`. Empty for a bare list."""

    def records(self, tenant: Tenant, **fields: object) -> QuerySet[Record]:
        having = {f"fields__{key}": it for key, it in fields.items()}
        return tenant.records.filter(kind=self.kind, **having)

    def find(self, tenant: Tenant, uuid: str) -> Record:
        return find_record(tenant, self.kind, uuid, self.missing)

    def one(self, record: Record) -> Json:
        return {self.envelope: self.show(record)} if self.envelope else self.show(record)

    def listing(self, request: Request, **fields: object) -> Json | list[Json]:
        shown = [self.show(it) for it in self.records(request.tenant, **fields)]
        items = page(matching(shown, request.query), request.query)
        key = self.path.rpartition("/")[2].replace("-", "_") if self.plural is None else self.plural
        return {key: items} if key else items

    def stub(self, tenant: Tenant, name_or_id: str, **fields: object) -> None:
        add_record(tenant, self.kind, fields | known_as(name_or_id))

    def serve_reads(self, service: Service) -> None:
        service.route("GET", self.path)(self.listing)

        @service.route("GET", self.path + "/{}")
        def show_one(request: Request, uuid: str) -> Json:
            return self.one(self.find(request.tenant, uuid))
