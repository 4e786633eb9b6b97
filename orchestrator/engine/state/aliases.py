"""The name and addresses that an object has in its cloud, by which the search finds its row."""

from collections.abc import Mapping
from ipaddress import ip_address
from typing import Any

from orchestrator.language.values import leaves

_HOLD_ITS_ADDRESSES = ("addresses", "fixed_ips", "floating_ip_address", "vip_address", "ip")


def aliases_in(attributes: Mapping[str, Any]) -> str:
    """Return them with a newline around each. Secrets are left out: they are not plain strings."""
    if not isinstance(shown := attributes.get("show"), dict):
        return ""
    addresses = filter(_is_address, leaves([shown.get(it) for it in _HOLD_ITS_ADDRESSES]))
    found = [it for it in (shown.get("name"), *addresses) if it and isinstance(it, str)]
    return "\n".join(["", *found, ""]).replace("\0", "") if found else ""


def _is_address(value: object) -> bool:
    try:
        ip_address(str(value))
    except ValueError:
        return False
    return True
