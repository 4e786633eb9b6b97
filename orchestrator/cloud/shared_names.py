"""Resolves a name that several objects share, such as the `default` security group.

An administrator's listings hold every project's objects, and a member's those that are shared.
"""

import re
from collections.abc import Iterable, Mapping

from .client import Json

OWNER_FIELDS: Mapping[str, str] = {
    "network": "project_id",
    "load_balancer": "project_id",
    "image": "owner",
}
"""For each service, the field (and filter) that holds an object's project.

Other services list only the project's own objects.
"""


def best_matches(listed: Iterable[Json], name: str, owner_field: str, project_id: str) -> set[str]:
    """The ids of the project's own objects with that name, or else of shared or public ones."""
    named = [it for it in listed if it.get("name") == name]
    own = [it for it in named if it.get(owner_field) == project_id]
    return {it["id"] for it in own or filter(_is_offered, named)}


def split_domain(written: str) -> tuple[str, str]:
    """Read Heat's `NAME{DOMAIN}`, which names one of Keystone's objects in that domain."""
    match = re.fullmatch(r"([^{]+)\{(.+)\}", written)
    return (match[1], match[2]) if match else (written, "")


def _is_offered(shown: Json) -> bool:
    is_public = shown.get("visibility") == "public"
    return bool(is_public or shown.get("shared") or shown.get("router:external"))
