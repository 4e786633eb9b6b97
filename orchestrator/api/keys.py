"""For callers with no token, whose credential is a key that one resource holds."""

from uuid import UUID

from django.utils.crypto import constant_time_compare

from orchestrator.language.values import reveal
from orchestrator.models import Resource


def holder_of(key: str, resource_id: UUID, attribute: str) -> Resource | None:
    """None unless the resource stands, and has this key in that attribute."""
    resource = Resource.objects.filter(id=resource_id, deleted_at=None).first()
    expected = reveal(resource.attributes.get(attribute)) if resource else None
    return resource if expected and constant_time_compare(key, expected) else None
