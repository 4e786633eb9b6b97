"""What Octavia's collections share. Every part is a record that names its load balancer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from django.db.models import QuerySet

from orchestrator.json_bodies import Shape

from ..collection import RecordCollection
from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, Service, add_record, change_record, find_record

TEXT: Shape = (str, None)
_LABELS: dict[str, Shape] = {"name?": TEXT, "admin_state_up?": (bool, None), "tags?": ([str], None)}
_BLANK: Json = {"name": "", "admin_state_up": True, "tags": []}
_RANGES = {"protocol_port": (1, 65535), "weight": (0, 256), "max_retries": (1, 10)}
_STEP = 0.1

service = Service(
    "/v2.0",
    {"id": "v2.5"},
    lambda refusal: {"faultcode": "Client", "faultstring": refusal.message, "debuginfo": None},
)


def invalid(detail: str) -> Refusal:
    return Refusal(400, f"Validation failure: {detail}")


def parts(tenant: Tenant, noun: str, **fields: object) -> QuerySet[Record]:
    return tenant.records.filter(kind=noun, **{f"fields__{key}": it for key, it in fields.items()})


def ids(records: Iterable[Record]) -> list[Json]:
    return [{"id": it.uuid} for it in records]


def work_on(record: Record, request: Request, status: str, share: float = _STEP) -> None:
    record.fields["provisioning_status"] = status
    outcome = None if status == "PENDING_DELETE" else {"provisioning_status": "ACTIVE"}
    record.schedule(request.now, share, outcome)


def occupy(request: Request, balancer_id: str) -> None:
    """Put the load balancer in PENDING_UPDATE, as any change to a part does. 409 unless ACTIVE."""
    balancer = find_balancer(request.tenant, balancer_id)
    if balancer.fields["provisioning_status"] != "ACTIVE":
        raise Refusal(409, f"Load Balancer {balancer_id} is immutable and cannot be updated.")
    work_on(balancer, request, "PENDING_UPDATE")


def find_balancer(tenant: Tenant, uuid: str) -> Record:
    return find_record(tenant, "loadbalancer", uuid, "Load Balancer {} not found.")


@dataclass(frozen=True)
class Collection:
    noun: str
    title: str
    fixed: Mapping[str, Shape]
    mutable: Mapping[str, Shape]
    defaults: Json
    relations: Callable[[Record], Json] = field(default=lambda record: {})

    @property
    def post_body(self) -> Shape:
        return {self.noun: {**_LABELS, **self.fixed, **self.mutable}}

    @property
    def put_body(self) -> Shape:
        optional = {f"{key.rstrip('?')}?": it for key, it in self.mutable.items()}
        return {self.noun: {**_LABELS, **optional}}

    @property
    def objects(self) -> RecordCollection:
        missing = f"{self.title} {{}} not found."
        return RecordCollection(f"/lbaas/{self.noun}s", self.noun, self.noun, missing, self.show)

    def find(self, tenant: Tenant, uuid: str) -> Record:
        return self.objects.find(tenant, uuid)

    def show(self, record: Record) -> Json:
        status = "ONLINE" if record.fields["admin_state_up"] else "OFFLINE"
        facts = {"project_id": record.tenant_id, "operating_status": status}
        return {**record.fields, **facts, **self.relations(record)}

    def make(self, tenant: Tenant, fields: Json) -> Record:
        return add_record(tenant, self.noun, {**_BLANK, **self.defaults, **fields})

    def add(self, request: Request, **derived: object) -> Record:
        """Create a record. `derived` has the computed fields, such as the load balancer's id."""
        record = self.make(request.tenant, self._sent(request, self.fixed) | derived)
        work_on(record, request, "PENDING_CREATE")
        return record

    def change(self, request: Request, record: Record) -> Json:
        changes = self._sent(request, {})
        occupy(request, record.fields.get("loadbalancer_id", record.uuid))
        change_record(record, changes)
        work_on(record, request, "PENDING_UPDATE")
        return {self.noun: self.show(record)}

    def remove(self, request: Request, record: Record, *with_it: Record) -> None:
        occupy(request, record.fields["loadbalancer_id"])
        for each in (record, *with_it):
            work_on(each, request, "PENDING_DELETE")

    def _sent(self, request: Request, also: Iterable[str]) -> Json:
        """The request's validated fields, with each null replaced by the default."""
        known = {key.rstrip("?") for key in (*_LABELS, *self.mutable, *also)}
        sent, defaults = request.body[self.noun], _BLANK | self.defaults
        if unknown := sorted(sent.keys() - known):
            raise Refusal(400, f"Unknown attribute for argument {self.noun}: {', '.join(unknown)}")
        for key, (least, most) in _RANGES.items():
            if sent.get(key) is not None and not least <= sent[key] <= most:
                rule = f"Value should be from {least} to {most}"
                raise Refusal(400, f"Invalid input for field/attribute {key}. {rule}")
        return {key: defaults.get(key) if it is None else it for key, it in sent.items()}
