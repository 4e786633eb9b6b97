"""What Octavia's collections share. Every part is a record that names its load balancer."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from django.db.models import QuerySet

from orchestrator.json_bodies import Shape

from ..collection import RecordCollection
from ..models import UNLIMITED, Record, Tenant
from ..quota_sets import serve_quotas
from ..rest import Json, Refusal, Request, Service, add_record, change_record, find_record

TEXT: Shape = (str, None)
_LABELS: dict[str, Shape] = {"name?": TEXT, "admin_state_up?": (bool, None), "tags?": ([str], None)}
_BLANK: Json = {"name": "", "admin_state_up": True, "tags": []}
_RANGES = {
    "protocol_port": (1, 65535),
    "weight": (0, 256),
    "max_retries": (1, 10),
    "position": (1, 2**31 - 1),
}
_STEP = 0.1
_QUOTAS = ("loadbalancer", "listener", "pool", "member", "healthmonitor", "l7policy", "l7rule")
NO_PARENT = "NoParent"
"""The kind of a 404 for the pool in a member's path, which Octavia's router words differently."""


def _error_body(refusal: Refusal) -> Json:
    if refusal.kind == NO_PARENT:
        return {"code": 404, "title": "Not Found", "description": refusal.message}
    return {"faultcode": "Client", "faultstring": refusal.message, "debuginfo": None}


service = Service("/v2.0", {"id": "v2.5"}, _error_body)
serve_quotas(service, "/lbaas/quotas", "quota", {}, dict.fromkeys(_QUOTAS, UNLIMITED))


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


def occupy(request: Request, balancer_id: str, pool_id: str | None = None) -> None:
    """Put the load balancer in PENDING_UPDATE, as any change to a part does. 409 unless ACTIVE.

    A change within a pool does the same to that pool and its listeners.
    """
    tenant = request.tenant
    balancer = find_balancer(tenant, balancer_id)
    pools = list(parts(tenant, "pool").filter(uuid=pool_id)) if pool_id else []
    if any(it.fields["provisioning_status"].startswith("PENDING") for it in pools):
        raise Refusal(409, f"Pool {pool_id} is immutable and cannot be updated.")
    if balancer.fields["provisioning_status"] != "ACTIVE":
        raise Refusal(409, f"Load Balancer {balancer_id} is immutable and cannot be updated.")
    listeners = parts(tenant, "listener", default_pool_id=pool_id) if pool_id else ()
    for each in (balancer, *pools, *listeners):
        work_on(each, request, "PENDING_UPDATE")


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
        path = f"/lbaas/{self.noun}s".replace("policys", "policies")
        return RecordCollection(path, self.noun, self.noun, missing, self.show)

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
        occupy(
            request, record.fields.get("loadbalancer_id", record.uuid), record.fields.get("pool_id")
        )
        change_record(record, changes)
        work_on(record, request, "PENDING_UPDATE")
        return {self.noun: self.show(record)}

    def remove(self, request: Request, record: Record, *with_it: Record) -> None:
        occupy(request, record.fields["loadbalancer_id"], record.fields.get("pool_id"))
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
