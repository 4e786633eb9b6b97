from base64 import b64decode, b64encode
from datetime import UTC

from orchestrator.cloud.client import id_in_reference
from orchestrator.json_bodies import Shape
from orchestrator.language.formats import has_format, parse_time

from ..models import Record, Tenant
from ..rest import Headed, Json, Refusal, Request, known_as
from .api import Collection, invalid, service

TEXT, BINARY = "text/plain", "application/octet-stream"
NOTES: dict[str, Shape] = {
    "name?": (str, None),
    "bit_length?": int,
    **dict.fromkeys(("algorithm?", "mode?", "expiration?"), str),
}
"""The fields that a secret and an order's `meta` share."""
_BODY: Shape = {
    **NOTES,
    "payload_content_type?": (str, None),
    **dict.fromkeys(("payload?", "payload_content_encoding?", "secret_type?"), str),
}
_LARGEST_PAYLOAD = 20_000


def _visible(secret: Record, request: Request) -> Json:
    return {key: it for key, it in secret.fields.items() if key != "payload"}


SECRETS = Collection("secret", _visible)


def store(tenant: Tenant, notes: Json, payload: bytes, content_type: str) -> Json:
    fields = {key.rstrip("?"): notes.get(key.rstrip("?")) for key in NOTES}
    fields["secret_type"] = notes.get("secret_type", "opaque")
    if expiration := fields["expiration"]:
        if not has_format("expiration", expiration):
            raise invalid("Secret", "'expiration' must be a time that is still to come")
        fields["expiration"] = f"{parse_time(expiration).astimezone(UTC):%Y-%m-%dT%H:%M:%S}"
    if payload:
        fields["content_types"] = {"default": content_type}
        fields["payload"] = b64encode(payload).decode()
    return SECRETS.add(tenant, fields)


def stub_secret(tenant: Tenant, name_or_id: str) -> None:
    SECRETS.add(tenant, known_as(id_in_reference(name_or_id)))


@service.route("POST", "/secrets", 201, body=_BODY)
def create_secret(request: Request) -> Json:
    sent = request.body
    content_type, payload = (
        sent.get("payload_content_type"),
        sent.get("payload", "").strip().encode(),
    )
    if len(payload) > _LARGEST_PAYLOAD:
        raise Refusal(413, "Provided information too large to process")
    if bool(payload) != (content_type in (TEXT, BINARY)):
        raise invalid("Secret", f"A payload needs the content type {TEXT} or {BINARY}")
    if (content_type == BINARY) != (sent.get("payload_content_encoding") == "base64"):
        raise invalid("Secret", f"{BINARY}, and no other type, needs the encoding base64")
    try:
        payload = b64decode(payload) if content_type == BINARY else payload
    except ValueError:
        raise invalid("Secret", "Invalid payload for payload_content_encoding") from None
    return store(request.tenant, sent, payload, content_type)


@service.route("GET", "/secrets/{}/payload")
def show_payload(request: Request, uuid: str) -> Headed:
    fields = SECRETS.find(request.tenant, uuid).fields
    if not request.may_change:
        raise Refusal(403, "Secret payload retrieval attempt not allowed")
    if "payload" not in fields:
        raise Refusal(404, "Not Found. Sorry but your secret has no payload.")
    return Headed(
        {"Content-Type": fields["content_types"]["default"]}, b64decode(fields["payload"])
    )
