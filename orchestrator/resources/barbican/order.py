from orchestrator.cloud.client import Json, Service, id_in_reference
from orchestrator.cloud.errors import NotYet
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import reveal, secret

from ..base import Phase, Properties, Seen, Target
from ..schema import Integer, SecretString, String, unsupported
from .base import EXPIRATION, BarbicanType, read_payload
from .containers import secrets_in

_TOKEN = "hearth_token"
"""The key in the order's `meta`. The name stays as it is, since the secrets inherit it."""


class Order(BarbicanType):
    """Has Barbican generate a key or a key pair, which is deleted with the order."""

    name = "OS::Barbican::Order"
    path, id_field = "/orders", "order_ref"
    holds_data = "key"
    properties = {
        "type": String(
            "One key, or a pair. Barbican no longer issues certificates.",
            required=True,
            choices=("key", "asymmetric", "certificate"),
        ),
        "name": String("The name of its secrets."),
        "algorithm": String("Such as aes or rsa."),
        "bit_length": Integer("The key's length."),
        "mode": String("A note of its cipher's mode."),
        "pass_phrase": SecretString("For a pair: what encrypts the private key."),
        "payload_content_type": String("The type of its secrets' payloads."),
        "expiration": EXPIRATION,
        **unsupported("request_type subject_dn source_container_ref ca_id profile request_data"),
    }
    attributes = {
        "status": "ACTIVE, as a rule.",
        "order_ref": "Its reference.",
        "secret_ref": "For one key: its secret.",
        "container_ref": "For a pair: the container of its secrets.",
        "public_key": "For a pair: the public key.",
        "private_key": "For a pair: the private key, which is secret.",
    }
    unsupported_attributes = ("certificate", "intermediates")
    renamed = {"pass_phrase": "passphrase"}
    example = """
        it:
          type: OS::Barbican::Order
          properties: {type: asymmetric, algorithm: rsa, bit_length: 2048}
    """

    def validate(self, properties: Properties) -> None:
        if (kind := properties["type"]) == "certificate":
            what = "Hearth does not support certificate orders, which Barbican has dropped."
            advice = "Store a certificate from elsewhere in an OS::Barbican::Secret."
            raise Unacceptable(what, advice, at="type", code="unsupported")
        for name in ("algorithm", "bit_length"):
            if not properties.get(name):
                raise Unacceptable(f"It needs '{name}'.", "Add it.", code="missing-property")
        if kind == "key" and isinstance(phrase := properties.get("pass_phrase"), str) and phrase:
            what = "Only an asymmetric order takes 'pass_phrase'."
            raise Unacceptable(what, "Remove it.", at="pass_phrase")

    def fields_to_create(self, target: Target) -> Json:
        meta = self.fields(target, target.properties.keys() - {"type"})
        return {"type": target.properties["type"], "meta": meta | {_TOKEN: target.token}}

    def find(self, target: Target) -> list[str]:
        found = self.list_all(target, meta=target.token)
        return [it["order_ref"] for it in found if it["meta"].get(_TOKEN) == target.token]

    def describe(self, shown: Json, phase: Phase) -> str:
        return shown.get("error_reason") or super().describe(shown, phase)

    def tidy(self, shown: Json, target: Target) -> Json:
        hidden = (_TOKEN, "passphrase", "pass_phrase")
        return shown | {"meta": {key: it for key, it in shown["meta"].items() if key not in hidden}}

    def properties_in(self, shown: Json) -> Properties:
        return super().properties_in(shown["meta"] | {"type": shown["type"]})

    def more_attributes(self, target: Target, shown: Json) -> Json:
        if private := target.attributes.get("private_key"):
            return {"private_key": secret(private), "public_key": target.attributes["public_key"]}
        barbican, keys = self.api(target), {}
        for name, reference in _pair(barbican, shown).items():
            if name in self.attributes and (found := barbican.get_if_present(_at(reference))):
                keys[name] = read_payload(barbican, found)
        return keys | {"public_key": reveal(keys.get("public_key"))}

    def delete(self, target: Target) -> Seen | None:
        """Delete what it generated first, since only the order records that."""
        if (order := self.get(target)) is None:
            return None
        if self.phase(order) is Phase.BUSY:
            raise NotYet("Barbican is still generating its key.")
        barbican = self.api(target)
        for reference in filter(None, [order.get("secret_ref"), *_pair(barbican, order).values()]):
            barbican.delete(_at(reference))
        if container := order.get("container_ref"):
            barbican.delete(_at(container, "containers"))
        return super().delete(target)


def _at(reference: str, collection: str = "secrets") -> str:
    return f"/{collection}/{id_in_reference(reference)}"


def _pair(barbican: Service, order: Json) -> dict[str, str]:
    """The references of the secrets in the order's container, by name."""
    reference = order.get("container_ref")
    container = reference and barbican.get_if_present(_at(reference, "containers"))
    return secrets_in(container) if container else {}
