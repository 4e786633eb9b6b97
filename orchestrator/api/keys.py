"""Authenticates callers that have no token, by a secret key stored on one resource."""

from uuid import UUID

from django.utils.crypto import constant_time_compare

from orchestrator.language.values import reveal
from orchestrator.models import Resource


def holder_of(key: str, resource_id: UUID, attribute: str) -> Resource | None:
    """The resource, if it is not deleted and `attribute` holds this key. Otherwise None."""
    resource = Resource.objects.filter(id=resource_id, deleted_at=None).first()
    expected = reveal(resource.attributes.get(attribute)) if resource else None
    return resource if expected and constant_time_compare(key, expected) else None
