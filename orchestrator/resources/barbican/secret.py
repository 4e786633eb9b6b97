from base64 import b64decode

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known, secret

from ..base import Properties, Target, may_set
from ..schema import Integer, SecretString, String
from .base import EXPIRATION, NAME, BarbicanType, read_payload

TEXT, BINARY = "text/plain", "application/octet-stream"
_SECRET_TYPES = ("symmetric", "public", "private", "certificate", "passphrase", "opaque")
_TYPE, _ENCODING = "payload_content_type", "payload_content_encoding"


class Secret(BarbicanType):
    """A key, certificate or password that Barbican stores."""

    name = "OS::Barbican::Secret"
    path, id_field = "/secrets", "secret_ref"
    findable_as = holds_data = "secret"
    properties = {
        "name": NAME,
        "payload": SecretString("What it stores. Without it, the payload can be sent later."),
        _TYPE: String("Text, unless this says otherwise.", choices=(TEXT, BINARY), implied=TEXT),
        _ENCODING: String("For a binary payload.", choices=("base64",)),
        "secret_type": String("What kind it is.", choices=_SECRET_TYPES, default="opaque"),
        "algorithm": String("A note of its algorithm."),
        "bit_length": Integer("A note of its length.", min=0),
        "mode": String("A note of its cipher's mode."),
        "expiration": EXPIRATION,
    }
    attributes = {"status": "ACTIVE, as a rule.", "decrypted_payload": "Its payload; secret."}
    why_unwatched = dict.fromkeys(("payload", _TYPE, _ENCODING), "A payload cannot change.")
    example = "it: {type: OS::Barbican::Secret, properties: {name: db, payload: correct-horse}}"

    def validate(self, properties: Properties) -> None:
        payload, content_type = properties.get("payload"), properties.get(_TYPE)
        if content_type and is_known(content_type) and not payload:
            raise Unacceptable(f"'{_TYPE}' means nothing without 'payload'.", "Add it.", at=_TYPE)
        if properties.get(_ENCODING) == "base64" and not may_set(properties, _TYPE, BINARY):
            what = f"'{_ENCODING}' is only for {BINARY}."
            raise Unacceptable(what, f"Remove it, or set '{_TYPE}'.", at=_ENCODING)
        if content_type == BINARY and not properties.get(_ENCODING):
            raise Unacceptable(f"{BINARY} needs '{_ENCODING}'.", "Set it to base64.", at=_TYPE)
        if content_type == BINARY and isinstance(payload, str):
            try:
                b64decode(payload)
            except ValueError:
                raise Unacceptable("'payload' is not base64.", "Encode it.", at="payload") from None

    def fields_to_create(self, target: Target) -> Json:
        fields = {key: it for key, it in super().fields_to_create(target).items() if it}
        return {_TYPE: TEXT, **fields} if "payload" in fields else fields

    def more_attributes(self, target: Target, shown: Json) -> Json:
        known = target.attributes.get("decrypted_payload")  # a payload can be set only once
        return {
            "decrypted_payload": secret(known) if known else read_payload(self.api(target), shown)
        }
