"""A cloud's service catalog: choosing the region, and registering Hearth's endpoints."""

from .client import Json
from .entries import BadEntry, Entry
from .keystone import Keystone

ORCHESTRATION = "orchestration"
INTERFACES = ("public", "internal")


def regions_in(catalog: list[Json], interface: str) -> set[str]:
    return {
        endpoint.get("region_id") or endpoint.get("region") or ""
        for service in catalog
        for endpoint in service["endpoints"]
        if endpoint["interface"] == interface and service["type"] != "identity"
    }


def region_of(entry: Entry, catalog: list[Json]) -> str:
    """The region that the entry names, or the cloud's only region."""
    interface, named = entry["interface"], entry["region_name"]
    if not (regions := regions_in(catalog, interface)):
        raise BadEntry(f"The cloud lists no service with the interface '{interface}'.")
    if named in regions or (not named and len(regions) == 1):
        return str(named or regions.pop())
    raise BadEntry(f"Set 'region_name' to one of: {', '.join(sorted(regions))}.")


def register(keystone: Keystone, region: str, url: str, *, replace: bool) -> None:
    """Register `url` as the region's orchestration endpoint, which needs an administrator.

    A different existing URL is overwritten only with `replace`.
    """
    token = keystone.sign_in().token
    services = keystone.call(token, "GET", f"/services?type={ORCHESTRATION}")["services"]
    ids = [it["id"] for it in services if it["enabled"]]
    present = [
        it
        for it in keystone.call(token, "GET", "/endpoints")["endpoints"]
        if it["service_id"] in ids and (it["region_id"] or "") == region
    ]
    if not replace and (other := next((it for it in present if it["url"] != url), None)):
        raise BadEntry(f"The catalog has {other['url']} there. Add --replace to take its place.")
    if not ids:
        service = {"type": ORCHESTRATION, "name": "hearth"}
        ids = [keystone.call(token, "POST", "/services", {"service": service})["service"]["id"]]
    for endpoint in present:
        changes = {"url": url, "enabled": True}
        keystone.call(token, "PATCH", f"/endpoints/{endpoint['id']}", {"endpoint": changes})
    for interface in sorted(set(INTERFACES) - {it["interface"] for it in present}):
        new = {"service_id": ids[0], "interface": interface, "region_id": region or None}
        keystone.call(token, "POST", "/endpoints", {"endpoint": new | {"url": url}})
