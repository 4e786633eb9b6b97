"""Response bodies in Keystone's format."""

from datetime import datetime
from typing import Any

from orchestrator.models import Membership, Project

from .keystone_mode import PLANNER_ROLE
from .tokens import Token

Json = dict[str, Any]

DOMAIN = {"id": "default", "name": "Default"}
REGION = "RegionOne"
_MAGNUM = "container-infrastructure-management"
_INTERFACES = ("public", "internal", "admin")


def version(base: str) -> Json:
    return {
        "id": "v3.14",
        "status": "stable",
        "updated": "2020-04-07T00:00:00Z",
        "links": [{"rel": "self", "href": f"{base}/identity/v3/"}],
        "media-types": [
            {"base": "application/json", "type": "application/vnd.openstack.identity-v3+json"}
        ],
    }


def services(project: Project, base: str) -> list[tuple[str, str, str]]:
    """The type, name and URL of each service in the project's catalog."""
    own = [
        ("identity", "keystone", f"{base}/identity/v3"),
        ("orchestration", "heat", f"{base}/v1/{project.id}"),
    ]
    simulated = [
        ("compute", "simulated-nova", f"{base}/sandbox/compute/v2.1"),
        ("network", "simulated-neutron", f"{base}/sandbox/network"),
        ("image", "simulated-glance", f"{base}/sandbox/image"),
        ("block-storage", "simulated-cinder", f"{base}/sandbox/block-storage/v3"),
        ("object-store", "simulated-swift", f"{base}/sandbox/object-store"),
        ("dns", "simulated-designate", f"{base}/sandbox/dns"),
        ("database", "simulated-trove", f"{base}/sandbox/database/v1.0"),
        ("load-balancer", "simulated-octavia", f"{base}/sandbox/load-balancer"),
        ("alarming", "simulated-aodh", f"{base}/sandbox/alarming"),
        ("key-manager", "simulated-barbican", f"{base}/sandbox/key-manager"),
        ("shared-file-system", "simulated-manila", f"{base}/sandbox/shared-file-system/v2"),
        (_MAGNUM, "simulated-magnum", f"{base}/sandbox/{_MAGNUM}/v1"),
        ("metric-storage", "simulated-aetos", f"{base}/sandbox/metric-storage"),
    ]
    return own + simulated if project.is_simulated else own


def catalog(project: Project, base: str) -> list[Json]:
    def endpoint(kind: str, interface: str, url: str) -> Json:
        place = {"region": REGION, "region_id": REGION}
        return {"id": f"{kind}-{interface}", "interface": interface, "url": url, **place}

    return [
        {
            "id": kind,
            "type": kind,
            "name": name,
            "endpoints": [endpoint(kind, interface, url) for interface in _INTERFACES],
        }
        for kind, name, url in services(project, base)
    ]


def show_project(project: Project, base: str) -> Json:
    return {
        "id": project.id,
        "name": project.name,
        "description": "On a simulated cloud" if project.is_simulated else "",
        "domain_id": DOMAIN["id"],
        "parent_id": DOMAIN["id"],
        "enabled": True,
        "is_domain": False,
        "tags": [],
        "links": {"self": f"{base}/identity/v3/projects/{project.id}"},
    }


def show_token(token: Token, base: str, *, with_catalog: bool) -> Json:
    user = {"id": str(token.user.pk), "name": token.user.username, "domain": DOMAIN}
    shown: Json = {
        "methods": token.methods,
        "user": {**user, "password_expires_at": None},
        "audit_ids": [token.audit_id],
        "issued_at": _time(token.issued_at),
        "expires_at": _time(token.expires_at),
    }
    if credential := token.credential:
        named = {"id": credential.id, "name": credential.name}
        shown["application_credential"] = {**named, "restricted": True}
    if caller := token.caller:
        # An owner's token is a member's: the API has nothing that only owners may do.
        roles = [Membership.Role.READER, *[Membership.Role.MEMBER] * caller.may_change]
        shown["roles"] = [
            {"id": role, "name": role}
            for role in ([PLANNER_ROLE] if caller.is_plan_only else roles)
        ]
        shown["project"] = {"id": caller.project.id, "name": caller.project.name, "domain": DOMAIN}
        shown["is_domain"] = False
        if with_catalog:
            shown["catalog"] = catalog(caller.project, base)
    return {"token": shown}


def _time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%S.%fZ}"
