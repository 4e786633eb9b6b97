"""Generates the clouds.yaml with which OpenStack's clients sign in to Hearth."""

from typing import Any

import yaml

from orchestrator.api.identity.documents import DOMAIN, REGION
from orchestrator.models import ApplicationCredential, Project

CLOUD = "hearth"


def for_credential(base: str, credential: ApplicationCredential, secret: str) -> str:
    auth = {"application_credential_id": credential.id, "application_credential_secret": secret}
    return _written(base, "v3applicationcredential", auth)


def for_password(base: str, project: Project, username: str) -> str:
    """A clouds.yaml for password sign-in. It omits the password, which `openstack` prompts for."""
    auth = {"username": username, "user_domain_name": DOMAIN["name"], "project_id": project.id}
    return _written(base, "password", auth)


def _written(base: str, auth_type: str, auth: dict[str, Any]) -> str:
    entry = {
        "auth_type": auth_type,
        "auth": {"auth_url": f"{base}/identity/v3", **auth},
        "region_name": REGION,
        "identity_api_version": 3,
    }
    return yaml.safe_dump({"clouds": {CLOUD: entry}}, sort_keys=False)
