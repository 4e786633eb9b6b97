from collections.abc import Iterable
from typing import ClassVar

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Properties, Target
from ..schema import List, Map, Property, String
from .base import NAME, BarbicanType

_SECRETS_EXAMPLE = """
        one: {type: OS::Barbican::Secret, properties: {payload: correct-horse}}
        two: {type: OS::Barbican::Secret, properties: {payload: battery-staple}}"""


def _secret(doc: str, *, required: bool = False) -> String:
    return String(doc, required=required, refers_to="secret")


_PRIVATE_KEY: dict[str, Property] = {
    "private_key_ref": _secret("The secret that holds the private key."),
    "private_key_passphrase_ref": _secret("The secret that holds that key's passphrase."),
}


class _Container(BarbicanType):
    path, id_field = "/containers", "container_ref"
    findable_as = "container"
    holds_data = "container of secrets"
    container_type: ClassVar[str]
    attributes = {
        "status": "ACTIVE, as a rule.",
        "container_ref": "Its reference.",
        "secret_refs": "Its secrets' references, by name.",
        "consumers": "The services that have registered their use of it.",
    }

    def entries(self, properties: Properties) -> Iterable[tuple[str, str]]:
        """The name in the container, and the reference, of each secret."""
        named = ((key, it) for key, it in properties.items() if key != "name" and it)
        return [(key.removesuffix("_ref"), it) for key, it in named]

    def validate(self, properties: Properties) -> None:
        references = [it for _, it in self.entries(properties) if is_known(it)]
        if len({*references}) < len(references):
            raise Unacceptable("It names one secret twice.", "Name each secret once.")

    def fields_to_create(self, target: Target) -> Json:
        secrets = [
            {"name": name, "secret_ref": target.cloud.id_of("secret", it)}
            for name, it in self.entries(target.properties)
        ]
        return {"name": self.stamped(target), "type": self.container_type, "secret_refs": secrets}

    def more_attributes(self, target: Target, shown: Json) -> Json:
        return {"secret_refs": secrets_in(shown)}

    def properties_in(self, shown: Json) -> Properties:
        held = secrets_in(shown)
        found = {key: held.get(key.removesuffix("_ref")) for key in self.properties}
        return found | {"name": shown["name"]}


def secrets_in(container: Json) -> dict[str, str]:
    return {it["name"]: it["secret_ref"] for it in container.get("secret_refs", ())}


class GenericContainer(_Container):
    """Groups any secrets under names of your choice."""

    name = "OS::Barbican::GenericContainer"
    container_type = "generic"
    properties = {
        "name": NAME,
        "secrets": List(
            "Its secrets.",
            of=Map(fields={"name": String(required=True), "ref": _secret("", required=True)}),
            is_set=True,
        ),
    }
    example = f"""{_SECRETS_EXAMPLE}
        it:
          type: OS::Barbican::GenericContainer
          properties:
            secrets:
            - {{name: db, ref: {{get_resource: one}}}}
            - {{name: mail, ref: {{get_resource: two}}}}
    """

    def entries(self, properties: Properties) -> Iterable[tuple[str, str]]:
        listed = it if isinstance(it := properties.get("secrets"), list) else []
        return [(each["name"], each["ref"]) for each in listed if isinstance(each, dict)]

    def properties_in(self, shown: Json) -> Properties:
        secrets = [{"name": name, "ref": it} for name, it in secrets_in(shown).items()]
        return {"name": shown["name"], "secrets": secrets}


class CertificateContainer(_Container):
    """Groups a certificate with its key and chain, as a TLS listener needs them."""

    name = "OS::Barbican::CertificateContainer"
    container_type = "certificate"
    properties = {
        "name": NAME,
        "certificate_ref": _secret("The secret that holds the certificate."),
        "intermediates_ref": _secret("The secret that holds the rest of its chain."),
        **_PRIVATE_KEY,
    }
    example = f"""{_SECRETS_EXAMPLE}
        it:
          type: OS::Barbican::CertificateContainer
          properties:
            certificate_ref: {{get_resource: one}}
            private_key_ref: {{get_resource: two}}
    """


class RSAContainer(_Container):
    """Groups the two halves of an RSA key."""

    name = "OS::Barbican::RSAContainer"
    container_type = "rsa"
    properties = {
        "name": NAME,
        "public_key_ref": _secret("The secret that holds the public key."),
        **_PRIVATE_KEY,
    }
    example = f"""{_SECRETS_EXAMPLE}
        it:
          type: OS::Barbican::RSAContainer
          properties:
            public_key_ref: {{get_resource: one}}
            private_key_ref: {{get_resource: two}}
    """
