from orchestrator.cloud.client import id_in_reference
from orchestrator.json_bodies import Shape

from ..models import Record, Tenant
from ..rest import Json, Request, known_as
from .api import Collection, invalid, service
from .secrets import SECRETS

_BODY: Shape = {
    "type": str,
    "name?": (str, None),
    "secret_refs?": [{"name?": (str, None), "secret_ref": str}],
}
_NAMES = {
    "rsa": ({"public_key", "private_key"}, {"private_key_passphrase"}),
    "certificate": ({"certificate"}, {"private_key", "private_key_passphrase", "intermediates"}),
}
"""For a type of container, the names of the secrets that it must have, and that it may have."""


def _visible(container: Record, request: Request) -> Json:
    """A deleted secret drops out of its containers."""
    secrets = request.tenant.records.filter(kind=SECRETS.kind)
    held = container.fields["secret_refs"]
    kept = [it for it in held if secrets.filter(uuid=id_in_reference(it["secret_ref"])).exists()]
    return {**container.fields, "secret_refs": kept, "consumers": []}


CONTAINERS = Collection("container", _visible)


def stub_container(tenant: Tenant, name_or_id: str) -> None:
    named = known_as(id_in_reference(name_or_id))
    CONTAINERS.add(tenant, {"type": "generic", "secret_refs": [], **named})


@service.route("POST", "/containers", 201, body=_BODY)
def create_container(request: Request) -> Json:
    kind, sent = request.body["type"], request.body.get("secret_refs", [])
    held = [{"name": it.get("name"), "secret_ref": it["secret_ref"]} for it in sent]
    names = {it["name"] for it in held}
    ids = {SECRETS.find(request.tenant, it["secret_ref"]).uuid for it in held}
    if kind not in ("generic", *_NAMES):
        raise invalid("Container", f"'{kind}' is not one of generic, rsa, certificate")
    if min(len(names), len(ids)) < len(held):
        raise invalid("Container", "Duplicate reference names or secret ids are not allowed")
    required, optional = _NAMES.get(kind, (set(), names))
    if held and not required <= names <= required | optional:
        needs, takes = (", ".join(sorted(it)) for it in (required, optional))
        raise invalid("Container", f"The type {kind} needs {needs}, and may have {takes}")
    fields = {"name": request.body.get("name"), "type": kind, "secret_refs": held}
    return CONTAINERS.add(request.tenant, fields)
