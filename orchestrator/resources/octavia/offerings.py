"""The flavors and zones that an administrator offers to load balancers, and their profiles."""

import json
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from orchestrator.cloud.client import Json

from ..base import Seen, Target
from ..neutron.values import Formatted
from ..rest import InText, RestType
from ..schema import Boolean, String

_PROFILE = {
    "name": String("Its name; Hearth's token is appended.", in_place=True),
    "provider_name": String("Octavia's driver for it, such as amphora.", in_place=True),
}
_OFFER = {
    "description": String("Its description.", default="", in_place=True),
    "enabled": Boolean("Whether new load balancers may use it.", default=True, in_place=True),
}
_FLAVOR_PROFILE_EXAMPLE = """
    profile:
      type: OS::Octavia::FlavorProfile
      properties: {provider_name: amphora, flavor_data: '{"loadbalancer_topology": "SINGLE"}'}
"""
_ZONE_PROFILE_EXAMPLE = """
    profile:
      type: OS::Octavia::AvailabilityZoneProfile
      properties: {provider_name: amphora, availability_zone_data: '{}'}
"""


class _Json(Formatted):
    def canonical(self, value: Any) -> Any:
        with suppress(ValueError):
            return json.dumps(json.loads(value), sort_keys=True)
        return value


_SETTINGS = _Json("The driver's settings.", format="json_string", required=True, in_place=True)


class _Offering(RestType):
    service, service_name = "load_balancer", "Octavia"
    synchronous = is_admin_only = True


class FlavorProfile(_Offering):
    """A driver's settings for the load balancers of a flavor."""

    name = "OS::Octavia::FlavorProfile"
    path, envelope = "/lbaas/flavorprofiles", "flavorprofile"
    marker = InText("name")
    findable_as = "flavor_profile"
    properties = {**_PROFILE, "flavor_data": _SETTINGS}
    example = _FLAVOR_PROFILE_EXAMPLE.replace(" profile:", " it:")
    example_change = {"flavor_data": '{"loadbalancer_topology": "ACTIVE_STANDBY"}'}


class Flavor(_Offering):
    """The name by which load balancers choose a flavor profile."""

    name = "OS::Octavia::Flavor"
    path, envelope = "/lbaas/flavors", "flavor"
    marker = InText("description")
    findable_as = "load_balancer_flavor"
    properties = {
        "name": String("Its name.", in_place=True),
        "flavor_profile": String("Its profile.", required=True, refers_to="flavor_profile"),
        **_OFFER,
    }
    attributes = {"flavor_profile_id": "Its profile."}
    unique = ("name",)
    example = f"""{_FLAVOR_PROFILE_EXAMPLE}
    it: {{type: OS::Octavia::Flavor, properties: {{flavor_profile: {{get_resource: profile}}}}}}
    """
    example_change = {"description": "One amphora", "enabled": False}


class AvailabilityZoneProfile(_Offering):
    """A driver's settings for the load balancers of a zone."""

    name = "OS::Octavia::AvailabilityZoneProfile"
    path, envelope = "/lbaas/availabilityzoneprofiles", "availability_zone_profile"
    plural = "availability_zone_profiles"
    marker = InText("name")
    findable_as = "availability_zone_profile"
    properties = {**_PROFILE, "availability_zone_data": _SETTINGS}
    attributes = {"availability_zone_profile_id": "Its id."}
    example = _ZONE_PROFILE_EXAMPLE.replace(" profile:", " it:")
    example_change = {"name": "north"}

    def more_attributes(self, target: Target, shown: Json) -> Json:
        return {"availability_zone_profile_id": shown["id"]}


class AvailabilityZone(_Offering):
    """The name by which load balancers choose a zone's profile."""

    name = "OS::Octavia::AvailabilityZone"
    path, envelope = "/lbaas/availabilityzones", "availability_zone"
    plural, id_field = "availability_zones", "name"
    marker = InText("description")
    properties = {
        "name": String("Its name, which is also its id.", shown_as=["name"]),
        "availability_zone_profile": String(
            "Its profile.", required=True, refers_to="availability_zone_profile"
        ),
        **_OFFER,
    }
    attributes = {"availability_zone_profile_id": "Its profile."}
    unique = ("name",)
    example = f"""{_ZONE_PROFILE_EXAMPLE}
    it:
      type: OS::Octavia::AvailabilityZone
      properties: {{availability_zone_profile: {{get_resource: profile}}}}
    """
    example_change = {"description": "The north hall", "enabled": False}

    def object_path(self, target: Target) -> str:
        return f"{self.path}/{quote(target.id, safe='')}"

    def get(self, target: Target) -> Json | None:
        """A zone of the same name with another profile, which cannot change, is someone else's."""
        shown, key = super().get(target), "availability_zone_profile_id"
        return shown if shown and target.attributes.get(key) in (None, shown[key]) else None

    def delete(self, target: Target) -> Seen | None:
        return super().delete(target) if self.get(target) else None
