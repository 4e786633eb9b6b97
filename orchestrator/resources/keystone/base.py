"""What Keystone's types share."""

from contextlib import suppress

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound

from ..base import Target
from ..rest import InText, RestType
from ..schema import Boolean, String

NAME = String("Its name.", in_place=True)
DESCRIPTION = String("What it is for.", in_place=True)
ENABLED = Boolean("Whether it may be used.", default=True, in_place=True)
# As in Heat, a change is sent. Keystone's refusal is better than a replacement that loses it all.
DOMAIN = String(
    "Its domain's name or id. Keystone refuses to move it to another.",
    default="default",
    in_place=True,
    refers_to="domain",
)


class KeystoneType(RestType):
    service, service_name = "identity", "Keystone"
    update_method = "PATCH"
    marker = InText("description", longest=65535)
    synchronous = True
    is_admin_only = True
    is_listed_in_full = False  # a listing has no roles, and a directory may be huge

    def token_query(self, target: Target) -> Json:
        """Keystone cannot filter by description, and a directory may hold very many users."""
        query = {"name": target.properties.get("name")}
        if domain := target.properties.get("domain"):
            with suppress(NotFound):
                query["domain_id"] = target.cloud.id_of("domain", domain)
        return {key: it for key, it in query.items() if it}
