"""An entry of clouds.yaml, cut down to what Hearth stores.

Nothing that is kept can name a file or a plug-in, so an entry may come from a form.
"""

import re
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from .errors import CloudError

Entry = dict[str, Any]

PASSWORD, CREDENTIAL = "v3password", "v3applicationcredential"

_USER = ("username", "user_id", "user_domain_id", "user_domain_name")
_PROJECT = ("project_id", "project_name", "project_domain_id", "project_domain_name")
_CREDENTIAL = ("application_credential_id", "application_credential_name")
_SECRET = {PASSWORD: "password", CREDENTIAL: "application_credential_secret"}
_NAMES = {PASSWORD: (*_USER, *_PROJECT), CREDENTIAL: (*_USER, *_CREDENTIAL)}
_OLD_SPELLINGS = {
    "tenant_id": "project_id",
    "tenant_name": "project_name",
    "endpoint_type": "interface",
}
_INTERFACES = ("public", "internal", "admin")
_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----[\w\s+/=]+-----END CERTIFICATE-----")


class BadEntry(Exception):
    """Says what is wrong with an entry, and never quotes a secret."""


def entry_from(written: Any, ca: str = "") -> Entry:
    """`ca` is the content of the file that the entry's `cacert` names."""
    if not isinstance(written, Mapping) or not isinstance(written.get("auth"), Mapping):
        raise BadEntry("The entry has no 'auth' section.")
    given = _texts(written) | _texts(written["auth"])
    if "cert" in given:
        raise BadEntry("Hearth cannot sign in with a client certificate ('cert').")
    auth_type = _auth_type(given)
    entry: Entry = {
        "auth_type": auth_type,
        "auth": _auth(given, auth_type),
        "region_name": given.get("region_name") or _first_region(written),
        "interface": given.get("interface", "public").removesuffix("URL"),
    }
    if entry["interface"] not in _INTERFACES:
        raise BadEntry(f"'interface' must be one of {', '.join(_INTERFACES)}.")
    if re.search("[{}]", entry["region_name"]):  # openstacksdk would fill those in
        raise BadEntry("'region_name' must hold no braces.")
    for key in given:
        if re.fullmatch("[a-z_]+_endpoint_override", key):
            entry[key] = _address(given, key)
    if given.get("verify", "").lower() == "false" or given.get("insecure", "").lower() == "true":
        entry["verify"] = False
    elif ca:
        entry["ca"] = certificates_in(ca)
    return entry


def identity_url(entry: Entry) -> str:
    return str(entry["auth"]["auth_url"])


def through_trust(trustee: Entry, trust_id: str) -> Entry:
    auth = {key: it for key, it in trustee["auth"].items() if key not in _PROJECT}
    return trustee | {"auth": auth | {"trust_id": trust_id}}


def in_region(entry: Entry, region: str) -> Entry:
    """The entry for another region.

    Endpoint overrides belong to the original region and are dropped, except Keystone's, which
    serves all regions.
    """
    if re.search("[{}]", region):
        raise CloudError("A region's name must hold no braces.")
    shared = {
        key: it
        for key, it in entry.items()
        if key.startswith("identity_") or not key.endswith("_endpoint_override")
    }
    return shared | {"region_name": region, "identity_region_name": entry.get("region_name")}


def _texts(section: Mapping[Any, Any]) -> dict[str, str]:
    named = {str(key).replace("-", "_"): it for key, it in section.items()}
    return {
        _OLD_SPELLINGS.get(key, key): str(it)
        for key, it in named.items()
        if isinstance(it, str | int | float) and it != ""
    }


def _auth_type(given: dict[str, str]) -> str:
    named = given.get("auth_type", "password")
    if named not in ("password", PASSWORD, CREDENTIAL):
        raise BadEntry(f"'auth_type' must be password or {CREDENTIAL}. Others do not last.")
    is_implied = _SECRET[CREDENTIAL] in given and "password" not in given
    return CREDENTIAL if named == CREDENTIAL or is_implied else PASSWORD


def _auth(given: dict[str, str], auth_type: str) -> dict[str, str]:
    url, secret = _address(given, "auth_url").rstrip("/").removesuffix("/v3"), _SECRET[auth_type]
    if secret not in given:
        raise BadEntry(f"The entry has no '{secret}'. Add it under 'auth'.")
    auth = {key: given[key] for key in (*_NAMES[auth_type], secret) if key in given}
    if not auth.keys() & {"username", "user_id", "application_credential_id"}:
        lacking = "username" if auth_type == PASSWORD else "application_credential_id"
        raise BadEntry(f"The entry has no '{lacking}'. Add it under 'auth'.")
    for name, owner in (("username", "user"), ("project_name", "project")):
        if name in auth and not auth.keys() & {f"{owner}_domain_id", f"{owner}_domain_name"}:
            if domain := given.get("domain_name") or given.get("default_domain_name"):
                auth[f"{owner}_domain_name"] = domain
            else:
                ids = (given.get(it) for it in ("domain_id", "default_domain_id", "default_domain"))
                auth[f"{owner}_domain_id"] = next(filter(None, ids), "default")
    return {"auth_url": f"{url}/v3", **auth}


def _address(given: dict[str, str], key: str) -> str:
    url = given.get(key, "").strip()
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"[{}@\s]", url):
        raise BadEntry(f"'{key}' must be an address such as https://cloud.example.com:5000.")
    return url


def _first_region(written: Mapping[str, Any]) -> str:
    match written.get("regions"):
        case [str(name), *_] | [{"name": str(name)}, *_]:
            return name
    return ""


def certificates_in(text: str) -> str:
    """Extract the certificates from a PEM file, dropping any comments and private keys."""
    found = "\n".join(_CERTIFICATE.findall(text))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=found)
    except (ssl.SSLError, ValueError, TypeError):
        raise BadEntry("The CA is no certificate in PEM format.") from None
    return found
