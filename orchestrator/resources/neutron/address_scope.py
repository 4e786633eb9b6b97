from ..rest import InText
from ..schema import Boolean, Integer, String
from .base import NeutronType
from .values import OWNER


class AddressScope(NeutronType):
    """A set of subnet pools whose addresses must not overlap."""

    name = "OS::Neutron::AddressScope"
    path, envelope = "/address-scopes", "address_scope"
    marker = InText("name", filter="exact")  # it has neither a description nor tags
    findable_as = "address_scope"
    properties = {
        "name": String("Its name; Hearth's token is appended.", required=True, in_place=True),
        "ip_version": Integer("The IP version of its pools.", choices=(4, 6), default=4),
        "shared": Boolean(
            "Whether all projects may use it. That cannot be undone.",
            default=False,
            in_place=True,
            only_grows=True,
            shown_as=["shared"],
        ),
        "tenant_id": OWNER,
    }
    example = "it: {type: OS::Neutron::AddressScope, properties: {name: office, ip_version: 6}}"
    example_change = {"name": "campus"}
