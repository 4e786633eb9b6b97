"""Key pairs. In Nova they are a user's; here the project's users share them."""

import re
from hashlib import md5

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
    load_ssh_public_key,
)
from cryptography.x509 import load_pem_x509_certificate

from orchestrator.json_bodies import Shape

from ..models import Record, Tenant
from ..rest import Json, Refusal, Request, add_record
from .api import service

MOST = 100
_FIELDS: Shape = {"name": str, "public_key?": str, "type?": str, "user_id?": str}
_READERS = {"ssh": load_ssh_public_key, "x509": load_pem_x509_certificate}


def named(tenant: Tenant, name: str) -> Record | None:
    return tenant.records.filter(kind="keypair", name=name).first()


def _find(tenant: Tenant, name: str) -> Record:
    if (pair := named(tenant, name)) is None:
        raise Refusal(404, f"Keypair {name} not found for user {tenant.id}")
    return pair


def _show(pair: Record) -> Json:
    digest = md5(pair.fields["public_key"].encode(), usedforsecurity=False).digest()
    shown = {key: pair.fields[key] for key in ("name", "type", "public_key")}
    shown |= pair.fields.get("origin", {})
    return {"keypair": shown | {"fingerprint": digest.hex(":")}}


def _is_key(kind: str, text: str) -> bool:
    try:
        _READERS[kind](text.encode())
    except (KeyError, ValueError, UnsupportedAlgorithm):
        return False
    return True


@service.route("POST", "/os-keypairs", 201, body={"keypair": _FIELDS})
def add_key_pair(request: Request) -> Json:
    """Without a public key, generate the pair, as Nova does below version 2.92."""
    if "public_key" in (fields := {"type": "ssh"} | request.body["keypair"]):
        return _import(request, fields)
    key = Ed25519PrivateKey.generate()
    public = key.public_key().public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()
    private = key.private_bytes(Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()).decode()
    shown = _import(request, fields | {"public_key": public})["keypair"]
    return {"keypair": shown | {"private_key": private}}


def _import(request: Request, fields: Json) -> Json:
    tenant = request.tenant
    if not re.fullmatch(r"[\w@. -]{1,255}", name := fields["name"], re.ASCII):
        raise Refusal(400, f"Invalid input for field/attribute name. Value: {name[:255]}.")
    if "user_id" in fields and not tenant.assume("an administrator's rights"):
        raise Refusal(
            403, "Policy doesn't allow os_compute_api:os-keypairs:create to be performed."
        )
    # A rehearsal is often given a dummy key.
    if not (_is_key(fields["type"], fields["public_key"]) or tenant.assume("a valid public key")):
        raise Refusal(400, "Keypair data is invalid: failed to generate fingerprint")
    if named(tenant, name):
        raise Refusal(409, f"Key pair '{name}' already exists.")
    if tenant.records.filter(kind="keypair").count() >= MOST:
        raise Refusal(403, "Quota exceeded, too many key pairs.")
    origin = {"id": tenant.ids_issued, "created_at": f"{request.now:%Y-%m-%dT%H:%M:%S.%f}"}
    return _show(add_record(tenant, "keypair", fields | {"id": None, "origin": origin}))


@service.route("GET", "/os-keypairs")
def list_key_pairs(request: Request) -> Json:
    return {"keypairs": [_show(it) for it in request.tenant.records.filter(kind="keypair")]}


@service.route("GET", "/os-keypairs/{}")
def show_key_pair(request: Request, name: str) -> Json:
    return _show(_find(request.tenant, name))


@service.route("DELETE", "/os-keypairs/{}", 204)
def delete_key_pair(request: Request, name: str) -> None:
    _find(request.tenant, name).delete()
