import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import secret

from ..base import TOKEN_PREFIX, Claim, CloudType, Properties, Seen, Target, adding
from ..contract.protocols import DeletesBeforeReplace, Prepares
from ..schema import Boolean, String

_MARKER = re.compile(rf"\s{TOKEN_PREFIX}[0-9a-f-]{{36}}\s*$")


class _PublicKey(String):
    def canonical(self, value: Any) -> Any:
        return value.strip()


class KeyPair(CloudType, DeletesBeforeReplace, Prepares):
    """A public key for servers to trust. It belongs to a user, and its name is its id."""

    name = "OS::Nova::KeyPair"
    service_name = "Nova"
    findable_as = "keypair"
    properties = {
        "name": String("Its name.", required=True),
        "public_key": _PublicKey("A key to import. Without one, a pair is generated."),
        "save_private_key": Boolean("Whether to keep a generated private key.", default=False),
        "type": String("ssh if left out.", choices=("ssh", "x509"), implied="ssh"),
        "user": String("Its owner's name or id, which only an administrator may choose."),
    }
    attributes = {
        "public_key": "The public key.",
        "private_key": "The private key, if it was generated and saved.",
    }
    why_unwatched = dict.fromkeys(properties, "Nova lets no one change a key pair.")
    portable = {"private_key": "private_key"}
    example = """
        it:
          type: OS::Nova::KeyPair
          properties: {name: {get_param: "OS::stack_id"}, save_private_key: true}
    """

    def validate(self, properties: Properties) -> None:
        if isinstance(name := properties["name"], str) and not 0 < len(name) < 256:
            raise Unacceptable("A key pair's name has 1 to 255 characters.", at="name")

    def claims(self, properties: Properties) -> Iterable[Claim]:
        yield Claim("name", (self.name, properties.get("name"), properties.get("user", "")))

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return bool(old["name"] == new["name"])

    def prepare(self, target: Target) -> Mapping[str, Any]:
        # Generate the key here. Nova returned a generated key only once, and no longer generates
        # any.
        wanted = target.properties
        if wanted.get("public_key"):
            return {"public_key": wanted["public_key"], "private_key": ""}
        from .keys import generate  # noqa: PLC0415

        public, private = generate(wanted.get("type", "ssh"), target.now)
        is_saved = wanted["save_private_key"]
        return {"public_key": public, "private_key": secret(private) if is_saved else ""}

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        private = secret(data["private_key"]) if data.get("private_key") else ""
        return adding(super().adopt(target, data), private_key=private)

    def create(self, target: Target) -> Seen:
        name, kind = target.properties["name"], target.properties.get("type", "ssh")
        # Only a comment after the key can carry a token.
        gap = " " if kind == "ssh" else "\n"
        key = f"{target.attributes['public_key'].rstrip()}{gap}{target.token}\n"
        fields = {"name": name, "type": kind, "public_key": key, **_owner(target)}
        version = "2.92" if {".", "@"} & set(name) else None
        made = target.cloud.compute.post("/os-keypairs", {"keypair": fields}, version)
        return _seen(made["keypair"], target.attributes["public_key"])

    def find(self, target: Target) -> list[str]:
        found = target.cloud.compute.get_if_present(_path(target.properties["name"], target))
        is_ours = found and target.token in found["keypair"]["public_key"]
        return [found["keypair"]["name"]] if is_ours else []

    def observe(self, target: Target) -> Seen | None:
        if (pair := _fetch(target)) is None:
            return None
        if "private_key" not in target.attributes:  # external, or about to be adopted
            return _seen(pair, "")
        return _seen(pair, target.attributes["public_key"]) if _is_own(pair, target) else None

    def delete(self, target: Target) -> None:
        if (pair := _fetch(target)) and _is_own(pair, target):
            target.cloud.compute.delete(_path(target.id, target))


def _fetch(target: Target) -> Json | None:
    found = target.cloud.compute.get_if_present(_path(target.id, target))
    return found["keypair"] if found else None


def _is_own(pair: Json, target: Target) -> bool:
    """Whether Nova's key pair is this resource's. Its name may have been reused, or looked up among
    another user's keys.

    Key pairs are immutable, so an adopted one has no token and is matched by its stored details.
    """
    if target.token in pair["public_key"]:
        return True
    known = target.attributes.get("show", {})
    is_same_key = known.get("public_key") == _MARKER.sub("", pair["public_key"])
    return is_same_key and all(
        known.get(it) == pair.get(it) for it in ("id", "user_id", "created_at")
    )


def _seen(pair: Json, written: str) -> Seen:
    public = written or _MARKER.sub("", pair["public_key"])
    shown = {"public_key": public, "show": pair | {"public_key": public}}
    return Seen(id=pair["name"], attributes=shown)


def _owner(target: Target) -> Json:
    if not (user := target.properties.get("user")):
        return {}
    # Few users may look up others, so pass an id through.
    is_id = re.fullmatch("[0-9a-f]{32,64}", user)
    return {"user_id": user if is_id else target.cloud.id_of("user", user)}


def _path(name: str, target: Target) -> str:
    query = "".join(f"?{key}={value}" for key, value in _owner(target).items())
    return f"/os-keypairs/{quote(name, safe='')}{query}"
