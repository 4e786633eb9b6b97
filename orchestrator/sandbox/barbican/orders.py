"""Orders, which are carried out at once, as by a Barbican without a queue."""

from secrets import token_bytes

from orchestrator.json_bodies import Shape
from orchestrator.language.values import MASK

from ..models import Record, Tenant
from ..rest import Json, Request
from .api import Collection, invalid, service
from .containers import CONTAINERS
from .secrets import BINARY, NOTES, TEXT, store

_BODY: Shape = {
    "type": str,
    "meta": {**NOTES, "algorithm": str, "bit_length": int, "passphrase?": (str, None)},
}
_SYMMETRIC = ("aes", "des", "3des", "hmacsha1", "hmacsha256", "hmacsha384", "hmacsha512")
_OFFERED = {"key": (_SYMMETRIC, (64, 128, 192, 256)), "asymmetric": (("rsa",), (1024, 2048, 4096))}
"""For each type of order, its algorithms and bit lengths."""


def _visible(order: Record, request: Request) -> Json:
    meta = order.fields["meta"]
    hidden = {} if request.may_change else dict.fromkeys(meta.keys() & {"passphrase"}, MASK)
    return {**order.fields, "meta": meta | hidden}


ORDERS = Collection("order", _visible)


@service.route("POST", "/orders", 202, body=_BODY)
def create_order(request: Request) -> Json:
    tenant, kind, meta = request.tenant, request.body["type"], request.body["meta"]
    if kind not in _OFFERED:
        raise invalid("Order", f"'{kind}' is not one of {', '.join(_OFFERED)}")
    algorithms, lengths = _OFFERED[kind]
    if meta["algorithm"].lower() not in algorithms or meta["bit_length"] not in lengths:
        reason = "Process TypeOrder issue seen - Secret generate supported plugin not found."
        outcome = {"status": "ERROR", "error_status_code": "400", "error_reason": reason}
    elif kind == "key":
        key = token_bytes(meta["bit_length"] // 8)
        outcome = store(tenant, meta | {"secret_type": "symmetric"}, key, BINARY)
    else:
        outcome = _generate_pair(tenant, meta)
    return ORDERS.add(tenant, {"type": kind, "meta": meta, **outcome})


def _generate_pair(tenant: Tenant, meta: Json) -> Json:
    from cryptography.hazmat.primitives import serialization as formats  # noqa: PLC0415
    from cryptography.hazmat.primitives.asymmetric import rsa  # noqa: PLC0415

    key, phrase = rsa.generate_private_key(65537, meta["bit_length"]), meta.get("passphrase") or ""
    pem, plain = formats.Encoding.PEM, formats.NoEncryption()
    encryption = formats.BestAvailableEncryption(phrase.encode()) if phrase else plain
    private = key.private_bytes(pem, formats.PrivateFormat.PKCS8, encryption)
    public = key.public_key().public_bytes(pem, formats.PublicFormat.SubjectPublicKeyInfo)
    parts = {
        "private_key": ("private", private, BINARY),
        "public_key": ("public", public, BINARY),
        "private_key_passphrase": ("passphrase", phrase.encode(), TEXT),
    }
    held = [
        {"name": name, **store(tenant, meta | {"secret_type": kind}, payload, content_type)}
        for name, (kind, payload, content_type) in parts.items()
        if payload
    ]
    return CONTAINERS.add(tenant, {"name": meta.get("name"), "type": "rsa", "secret_refs": held})
