import secrets
from hashlib import sha256
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from .projects import Project


def new_credential_id() -> str:
    return uuid4().hex


def _hashed(secret: str) -> str:
    """The secret is 256 random bits, so a slow hash would add nothing."""
    return sha256(secret.encode()).hexdigest()


class ApplicationCredential(models.Model):
    """Lets a program act as a user in one project. Deleting the row revokes it."""

    id = models.CharField(
        primary_key=True, max_length=32, default=new_credential_id, editable=False
    )
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="credentials")
    project = models.ForeignKey(Project, models.CASCADE, related_name="credentials")
    name = models.CharField(max_length=64)
    secret_hash = models.CharField(max_length=64, editable=False)
    read_only = models.BooleanField(default=False)
    plan_only = models.BooleanField(db_default=False, default=False)
    """It can make plans, which withhold the stacks' secrets, and do nothing else."""
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)
    """When it was last exchanged for a token."""

    class Meta:
        ordering = ("-created_at",)
        # A client may name a credential by its user and its name, with no project.
        constraints = (models.UniqueConstraint(fields=["user", "name"], name="credential_name"),)

    def __str__(self) -> str:
        return self.name

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    def make_secret(self) -> str:
        """Generate and return a secret.

        Only its hash is stored, so the caller has the only copy.
        """
        secret = secrets.token_hex(32)
        self.secret_hash = _hashed(secret)
        return secret

    def accepts(self, secret: str) -> bool:
        return constant_time_compare(_hashed(secret), self.secret_hash) and not self.has_expired
