"""What Octavia does with flavors, zones and their profiles, which are declared collections."""

from functools import partial

from ..collection import RecordCollection
from ..models import Record, Tenant
from ..rest import Behaviour, Json, Refusal
from .api import invalid, parts, service

_PROVIDERS = ("amphora", "octavia", "ovn")
FLAVORS = RecordCollection("/lbaas/flavors", "flavor", "load_balancer:flavor", "")
_ZONES = RecordCollection("/lbaas/availabilityzones", "", "load_balancer:availability_zone", "")


def check_choices(tenant: Tenant, balancer: Json) -> None:
    """Refuse a new load balancer's provider, zone or flavor unless it is on offer."""
    _check_provider(tenant, balancer.get("provider") or _PROVIDERS[0])
    if name := balancer.get("availability_zone"):
        zone = _ZONES.records(tenant).filter(name=name).first()
        if zone or not tenant.assume(f"the load balancer zone '{name}'"):
            _check_enabled(zone, "availability zone", "availability_zone")
    if uuid := balancer.get("flavor_id"):
        _check_enabled(FLAVORS.records(tenant).filter(uuid=uuid).first(), "flavor_id", "flavor")


def _check_enabled(offer: Record | None, field: str, noun: str) -> None:
    if offer is None:
        raise invalid(f"Invalid {field}.")
    if not offer.fields["enabled"]:
        raise Refusal(400, f"The selected {noun} is not allowed in this deployment: {offer}")


def _check_provider(tenant: Tenant, name: str) -> None:
    if name not in _PROVIDERS and not tenant.assume(f"the load balancer provider '{name}'"):
        raise Refusal(400, f"Provider '{name}' is not enabled.")


def _check_profile(offer: str, noun: str, profile: Record, before: Json) -> None:
    if not (provider := profile.fields["provider_name"]):
        raise Refusal(
            400, "Invalid input for field/attribute provider_name. Mandatory field missing."
        )
    _check_provider(profile.tenant, provider)
    is_changed = any(
        before.get(it) != profile.fields[it] for it in ("provider_name", f"{noun}_data")
    )
    if is_changed and parts(profile.tenant, offer, **{f"{noun}_profile_id": profile.uuid}):
        raise Refusal(409, f"The profile {profile.uuid} is in use and cannot be modified.")


def _check_unused(field: str, key: str, offer: Record) -> None:
    if parts(offer.tenant, "loadbalancer", **{field: offer.fields[key]}):
        raise Refusal(409, f"{offer.fields[key]} is in use and cannot be modified.")


service.behaviours |= {
    "/lbaas/flavorprofiles": Behaviour(partial(_check_profile, FLAVORS.kind, "flavor")),
    "/lbaas/availabilityzoneprofiles": Behaviour(
        partial(_check_profile, _ZONES.kind, "availability_zone")
    ),
    FLAVORS.path: Behaviour(on_delete=partial(_check_unused, "flavor_id", "id")),
    _ZONES.path: Behaviour(on_delete=partial(_check_unused, "availability_zone", "name")),
}
