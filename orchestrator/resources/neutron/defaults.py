"""What Neutron gives a field that a create request leaves out."""

from collections.abc import Mapping
from typing import Any

USUAL: Mapping[str, Any] = {
    "admin_state_up": True,
    "allowed_address_pairs": [],
    "availability_zone_hints": [],
    "binding:vnic_type": "normal",
    "description": "",
    "device_id": "",
    "device_owner": "",
    "dns_domain": "",
    "dns_name": "",
    "dns_nameservers": [],
    "enable_dhcp": True,
    "external_gateway_info": {},
    "host_routes": [],
    "qos_policy_id": None,
    "router:external": False,
    "service_types": [],
    "shared": False,
}
"""A create omits these values, since sending the field may need an extension or an
owner's rights.
"""


def without_usual(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: it for name, it in fields.items() if name not in USUAL or it != USUAL[name]}
